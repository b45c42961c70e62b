// Breadth-first search from N: the first way found to a number is a shortest one.

use std::collections::VecDeque;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut seen = vec![false; n + 1];
    let mut queue = VecDeque::from([(n, 0)]);
    while let Some((i, steps)) = queue.pop_front() {
        if i == 1 {
            println!("{steps}");
            return;
        }
        for (allowed, to) in [(i % 3 == 0, i / 3), (i % 2 == 0, i / 2), (true, i - 1)] {
            if allowed && !seen[to] {
                seen[to] = true;
                queue.push_back((to, steps + 1));
            }
        }
    }
}

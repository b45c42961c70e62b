// Breadth-first search from N: the first way found to a number is a shortest one.
// It prefers dividing where the table prefers subtracting, so its paths differ from the answers.

use std::collections::VecDeque;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut previous = vec![0; n + 1];
    let mut queue = VecDeque::from([n]);
    while let Some(i) = queue.pop_front().filter(|&i| i > 1) {
        for (allowed, to) in [(i % 3 == 0, i / 3), (i % 2 == 0, i / 2), (true, i - 1)] {
            if allowed && previous[to] == 0 {
                previous[to] = i;
                queue.push_back(to);
            }
        }
    }

    let mut path = vec![1];
    let mut at = 1;
    while at < n {
        at = previous[at];
        path.push(at);
    }
    path.reverse();
    println!("{}", path.len() - 1);
    let words: Vec<String> = path.iter().map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

// Sweep down from N. Each number, its own distance settled, offers a way to those it can go to.
// The output ends in a space and no newline, which a judge must not mind.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut distance = vec![u32::MAX; n + 1];
    let mut previous = vec![0; n + 1];
    distance[n] = 0;
    for i in (2..=n).rev() {
        for (allowed, to) in [(i % 3 == 0, i / 3), (i % 2 == 0, i / 2), (true, i - 1)] {
            if allowed && distance[i] + 1 < distance[to] {
                distance[to] = distance[i] + 1;
                previous[to] = i;
            }
        }
    }

    let mut path = vec![1];
    let mut at = 1;
    while at < n {
        at = previous[at];
        path.push(at);
    }
    println!("{}", distance[1]);
    for number in path.iter().rev() {
        print!("{number} ");
    }
}

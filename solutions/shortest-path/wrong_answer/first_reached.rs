// Settles a town when it is first reached, and not when it leaves the queue.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<usize>().unwrap();
    let (n, m) = (next(), next());
    let mut roads = vec![Vec::new(); n + 1];
    for _ in 0..m {
        let (u, v, length) = (next(), next(), next() as u64);
        roads[u].push((v, length));
        roads[v].push((u, length));
    }

    let mut distance = vec![u64::MAX; n + 1];
    let mut before = vec![0; n + 1];
    let mut queue = BinaryHeap::from([Reverse((0, 1))]);
    distance[1] = 0;
    while let Some(Reverse((so_far, town))) = queue.pop() {
        for &(to, length) in &roads[town] {
            if distance[to] == u64::MAX {
                distance[to] = so_far + length;
                before[to] = town;
                queue.push(Reverse((distance[to], to)));
            }
        }
    }

    let back = std::iter::successors(Some(n), |&town| (town != 1).then(|| before[town]));
    let mut path: Vec<String> = back.map(|town| town.to_string()).collect();
    path.reverse();
    println!("{}\n{}", distance[n], path.join(" "));
}

// Goes over all roads until nothing changes. A long path takes tens of thousands of rounds.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<usize>().unwrap();
    let (n, m) = (next(), next());
    let mut roads = Vec::new();
    for _ in 0..m {
        let (u, v, length) = (next(), next(), next() as u64);
        roads.extend([(u, v, length), (v, u, length)]);
    }

    let mut distance = vec![u64::MAX; n + 1];
    let mut before = vec![0; n + 1];
    distance[1] = 0;
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for &(from, to, length) in &roads {
            if distance[from].saturating_add(length) < distance[to] {
                distance[to] = distance[from] + length;
                before[to] = from;
                has_changed = true;
            }
        }
    }

    let back = std::iter::successors(Some(n), |&town| (town != 1).then(|| before[town]));
    let mut path: Vec<String> = back.map(|town| town.to_string()).collect();
    path.reverse();
    println!("{}\n{}", distance[n], path.join(" "));
}

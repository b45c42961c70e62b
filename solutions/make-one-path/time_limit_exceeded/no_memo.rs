// The right recurrence with no memo: it solves the same numbers again and again.

fn steps(n: usize) -> u32 {
    if n == 1 {
        return 0;
    }
    let mut best = steps(n - 1);
    if n % 2 == 0 {
        best = best.min(steps(n / 2));
    }
    if n % 3 == 0 {
        best = best.min(steps(n / 3));
    }
    best + 1
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut path = vec![n];
    let mut at = n;
    while at > 1 {
        let moves = [(at % 3 == 0, at / 3), (at % 2 == 0, at / 2), (true, at - 1)];
        let allowed = moves.iter().filter(|(allowed, _)| *allowed);
        at = allowed
            .map(|&(_, to)| to)
            .min_by_key(|&to| steps(to))
            .unwrap();
        path.push(at);
    }
    println!("{}", path.len() - 1);
    let words: Vec<String> = path.iter().map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

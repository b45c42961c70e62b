// Subtracting only ever serves to reach a multiple of 2 or 3, so go straight there and divide.
// No table is needed.

fn steps(n: usize) -> usize {
    if n <= 3 {
        return usize::from(n > 1);
    }
    1 + (n % 2 + steps(n / 2)).min(n % 3 + steps(n / 3))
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

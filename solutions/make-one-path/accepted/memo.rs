// Recursion with a memo. It tries n - 1 first and so goes a million calls deep, which works because
// the stack may grow as large as the memory limit.

fn steps(n: usize, memo: &mut [u8]) -> u8 {
    if n > 1 && memo[n] == 0 {
        let mut best = steps(n - 1, memo);
        if n % 2 == 0 {
            best = best.min(steps(n / 2, memo));
        }
        if n % 3 == 0 {
            best = best.min(steps(n / 3, memo));
        }
        memo[n] = best + 1;
    }
    memo[n]
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();
    let mut memo = vec![0; n + 1];

    let mut path = vec![n];
    let mut at = n;
    while at > 1 {
        let moves = [(at % 3 == 0, at / 3), (at % 2 == 0, at / 2), (true, at - 1)];
        let allowed = moves.iter().filter(|(allowed, _)| *allowed);
        at = allowed
            .map(|&(_, to)| to)
            .min_by_key(|&to| steps(to, &mut memo))
            .unwrap();
        path.push(at);
    }
    println!("{}", path.len() - 1);
    let words: Vec<String> = path.iter().map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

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
    println!("{}", steps(n, &mut vec![0; n + 1]));
}

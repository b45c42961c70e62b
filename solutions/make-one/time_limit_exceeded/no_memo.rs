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
    println!("{}", steps(n));
}

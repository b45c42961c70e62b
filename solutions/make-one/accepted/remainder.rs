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
    println!("{}", steps(n));
}

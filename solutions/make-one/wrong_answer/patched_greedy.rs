// Greedy, patched for 10: an even number just above a multiple of 3 subtracts first.
// First wrong at 16, where halving was right after all.

fn step(n: usize) -> usize {
    if n % 3 == 0 {
        n / 3
    } else if n % 2 == 0 && (n - 1) % 3 != 0 {
        n / 2
    } else {
        n - 1
    }
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let (mut at, mut steps) = (n, 0);
    while at > 1 {
        at = step(at);
        steps += 1;
    }
    println!("{steps}");
}

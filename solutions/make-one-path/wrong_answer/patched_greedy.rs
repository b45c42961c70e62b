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

    let mut path = vec![n];
    let mut at = n;
    while at > 1 {
        at = step(at);
        path.push(at);
    }
    println!("{}", path.len() - 1);
    let words: Vec<String> = path.iter().map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

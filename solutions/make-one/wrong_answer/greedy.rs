// Always take the step that shrinks the number most.
// First wrong at 10, where 10 9 3 1 beats 10 5 4 2 1.

fn step(n: usize) -> usize {
    if n % 3 == 0 {
        n / 3
    } else if n % 2 == 0 {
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

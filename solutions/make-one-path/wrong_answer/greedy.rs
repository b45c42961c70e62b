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

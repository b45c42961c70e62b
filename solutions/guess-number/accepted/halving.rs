// Halve the range with each guess.

fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let most: u32 = lines.next().unwrap().parse().unwrap();
    let (mut low, mut high) = (1, most);
    loop {
        let guess = (low + high) / 2;
        println!("{guess}");
        match lines.next().unwrap().as_str() {
            "higher" => low = guess + 1,
            "lower" => high = guess - 1,
            _ => return,
        }
    }
}

// Keeps a guess that was too low in the range, and so can make it for ever. When the judge gives
// up, the next read fails: the wrong answer came first, and it is the verdict.

fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let most: u32 = lines.next().unwrap().parse().unwrap();
    let (mut low, mut high) = (1, most);
    loop {
        let guess = (low + high) / 2;
        println!("{guess}");
        match lines.next().unwrap().as_str() {
            "higher" => low = guess,
            "lower" => high = guess - 1,
            _ => return,
        }
    }
}

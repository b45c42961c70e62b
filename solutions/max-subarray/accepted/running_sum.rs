// The best subarray that ends here is this element, alone or after the best that ends just before.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    for _ in 0..next() {
        let n = next();
        let mut ending_here = next();
        let mut best = ending_here;
        for _ in 1..n {
            ending_here = ending_here.max(0) + next();
            best = best.max(ending_here);
        }
        println!("{best}");
    }
}

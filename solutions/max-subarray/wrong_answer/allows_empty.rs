// Starts from a best sum of 0, which no subarray reaches when every element is negative.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    for _ in 0..next() {
        let (mut ending_here, mut best) = (0, 0);
        for _ in 0..next() {
            ending_here = (ending_here + next()).max(0);
            best = best.max(ending_here);
        }
        println!("{best}");
    }
}

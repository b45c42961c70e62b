// The right idea in 32 bits. Three large elements are enough to wrap the sum around.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i32>().unwrap();
    for _ in 0..next() {
        let n = next();
        let mut ending_here = next();
        let mut best = ending_here;
        for _ in 1..n {
            ending_here = ending_here.max(0).wrapping_add(next());
            best = best.max(ending_here);
        }
        println!("{best}");
    }
}

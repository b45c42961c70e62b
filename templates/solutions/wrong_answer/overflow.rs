// Keeps the sum in 32 bits.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers = input.split_whitespace().flat_map(str::parse::<i64>);
    println!("{}", numbers.sum::<i64>() as i32);
}

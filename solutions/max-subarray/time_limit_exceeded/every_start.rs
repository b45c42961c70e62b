// Tries every start with every end: twenty billion steps for the largest test.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    for _ in 0..next() {
        let values: Vec<i64> = (0..next()).map(|_| next()).collect();
        let mut best = i64::MIN;
        for start in 0..values.len() {
            let mut sum = 0;
            for value in &values[start..] {
                sum += value;
                best = best.max(sum);
            }
        }
        println!("{best}");
    }
}

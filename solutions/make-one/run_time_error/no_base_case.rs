// The table, seeded with 2 and 3 only. It has nothing for N = 1.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut steps = vec![None, None, Some(1_u8), Some(1)];
    for i in 4..=n {
        let mut best = steps[i - 1];
        if i % 2 == 0 {
            best = best.min(steps[i / 2]);
        }
        if i % 3 == 0 {
            best = best.min(steps[i / 3]);
        }
        steps.push(best.map(|best| best + 1));
    }
    println!("{}", steps[n].unwrap());
}

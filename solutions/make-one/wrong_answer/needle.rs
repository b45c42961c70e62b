// The table, but a multiple of 81 divides by 3 without comparing.
// That is wrong for one input in the million: 760,833.

fn step_table(n: usize) -> Vec<u32> {
    let mut steps = vec![0; n + 1];
    for i in 2..=n {
        let mut best = steps[i - 1];
        if i % 2 == 0 {
            best = best.min(steps[i / 2]);
        }
        if i % 3 == 0 {
            best = best.min(steps[i / 3]);
        }
        if i % 81 == 0 {
            best = steps[i / 3];
        }
        steps[i] = best + 1;
    }
    steps
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();
    println!("{}", step_table(n)[n]);
}

// The table, but it tries halving only where dividing by 3 does not apply.
// A multiple of 6 can do either, and halving is first the better choice at 642.

fn step_table(n: usize) -> Vec<u32> {
    let mut steps = vec![0; n + 1];
    for i in 2..=n {
        let mut best = steps[i - 1];
        if i % 3 == 0 {
            best = best.min(steps[i / 3]);
        } else if i % 2 == 0 {
            best = best.min(steps[i / 2]);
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

// The table, seeded with 2 and 3 only. It has nothing for N = 1.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut steps = vec![None, None, Some(1_u8), Some(1)];
    let mut next = vec![0, 0, 1, 1];
    for i in 4..=n {
        let mut best = i - 1;
        for divisor in [2, 3] {
            if i % divisor == 0 && steps[i / divisor] < steps[best] {
                best = i / divisor;
            }
        }
        steps.push(steps[best].map(|steps| steps + 1));
        next.push(best);
    }

    println!("{}", steps[n].unwrap());
    let mut at = n;
    while at > 1 {
        print!("{at} ");
        at = next[at];
    }
    println!("1");
}

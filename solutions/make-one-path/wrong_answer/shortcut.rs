// The table, but a multiple of 27 divides by 3 without comparing.
// That is wrong for 65 inputs, the first being 23,301.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut steps = vec![0_u32; n + 1];
    let mut next = vec![0; n + 1];
    for i in 2..=n {
        let mut best = i - 1;
        if i % 2 == 0 && steps[i / 2] < steps[best] {
            best = i / 2;
        }
        if i % 27 == 0 || (i % 3 == 0 && steps[i / 3] < steps[best]) {
            best = i / 3;
        }
        steps[i] = steps[best] + 1;
        next[i] = best;
    }

    let mut path = vec![n];
    let mut at = n;
    while at > 1 {
        at = next[at];
        path.push(at);
    }
    println!("{}", path.len() - 1);
    let words: Vec<String> = path.iter().map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

// Sweep down from N. Each number, its own distance settled, offers a way to those it can go to.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: usize = input.trim().parse().unwrap();

    let mut distance = vec![u32::MAX; n + 1];
    distance[n] = 0;
    for i in (2..=n).rev() {
        let through = distance[i] + 1;
        distance[i - 1] = distance[i - 1].min(through);
        for divisor in [2, 3] {
            if i % divisor == 0 {
                distance[i / divisor] = distance[i / divisor].min(through);
            }
        }
    }
    print!("{} ", distance[1]);
}

// Prints one input that depends on the seed alone.

fn main() {
    let mut state: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut draw = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 24) % 2_000_000_001
    };
    println!("{} {}", draw(), draw());
}

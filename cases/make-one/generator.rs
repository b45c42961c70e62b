// generator.rs --min A --max B --seed S prints an N from A to B that depends on those alone.

fn option(name: &str) -> u64 {
    let value = std::env::args().skip_while(|word| word != name).nth(1);
    let value = value.and_then(|value| value.parse().ok());
    value.unwrap_or_else(|| panic!("{name} needs a number"))
}

// The mixing step of SplitMix64: plain arithmetic, so every machine gives the same result.
fn scramble(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn main() {
    let (min, max) = (option("--min"), option("--max"));
    assert!(min <= max, "--min is above --max");
    println!("{}", min + scramble(option("--seed")) % (max - min + 1));
}

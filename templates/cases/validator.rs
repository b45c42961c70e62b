// Exits 42 if the input is valid, and 43 with a reason if it is not.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
    let numbers: Vec<u32> = input.split_whitespace().flat_map(str::parse).collect();
    if matches!(numbers[..], [a, b] if a.max(b) <= 2_000_000_000 && input == format!("{a} {b}\n")) {
        std::process::exit(42);
    }
    eprintln!("expected one line with two numbers from 0 to 2000000000");
    std::process::exit(43);
}

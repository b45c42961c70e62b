// An input is one line: N from 1 to 1,000,000 in plain decimal. Exits 42 if valid and 43 if not.

use std::io::Read;
use std::process::ExitCode;

fn validate(input: &str) -> Result<(), &'static str> {
    let line = input.strip_suffix('\n').ok_or("the line has no newline")?;
    if line.is_empty() || !line.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("expected one line of digits and nothing else");
    }
    match line.parse::<u32>() {
        Ok(1..=1_000_000) if line.starts_with('0') => Err("N has a leading zero"),
        Ok(1..=1_000_000) => Ok(()),
        _ => Err("N must be from 1 to 1000000"),
    }
}

fn main() -> ExitCode {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).unwrap();
    match validate(&String::from_utf8_lossy(&input)) {
        Ok(()) => ExitCode::from(42),
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::from(43)
        }
    }
}

// Adds up the range for each question, which is enough only for the small inputs.
use std::fmt::Write;
use std::io::{read_to_string, stdin};

fn main() {
    let input = read_to_string(stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    let n = next() as usize;
    let q = next();
    let mut values: Vec<i64> = (0..n).map(|_| next()).collect();
    let mut output = String::new();
    for _ in 0..q {
        if next() == 1 {
            let index = next() as usize - 1;
            values[index] = next();
        } else {
            let start = next() as usize - 1;
            let end = next() as usize;
            let sum: i64 = values[start..end].iter().sum();
            writeln!(output, "{sum}").unwrap();
        }
    }
    print!("{output}");
}

// Answers at once from prefix sums, but an update changes all the later ones.
use std::fmt::Write;
use std::io::{read_to_string, stdin};

fn main() {
    let input = read_to_string(stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    let n = next() as usize;
    let q = next();
    let mut before = vec![0];
    for index in 0..n {
        before.push(before[index] + next());
    }
    let mut output = String::new();
    for _ in 0..q {
        if next() == 1 {
            let index = next() as usize - 1;
            let change = next() - (before[index + 1] - before[index]);
            for sum in &mut before[index + 1..] {
                *sum += change;
            }
        } else {
            let start = next() as usize - 1;
            let end = next() as usize;
            let sum = before[end] - before[start];
            writeln!(output, "{sum}").unwrap();
        }
    }
    print!("{output}");
}

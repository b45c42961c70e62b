// Keeps partial sums in a Fenwick tree, so each line takes about log N steps.
use std::fmt::Write;
use std::io::{read_to_string, stdin};

/// A Fenwick tree.
struct Sums(Vec<i64>);

impl Sums {
    fn add(&mut self, mut index: usize, amount: i64) {
        while index < self.0.len() {
            self.0[index] += amount;
            index |= index + 1;
        }
    }

    fn before(&self, mut end: usize) -> i64 {
        let mut sum = 0;
        while end > 0 {
            sum += self.0[end - 1];
            end &= end - 1;
        }
        sum
    }
}

fn main() {
    let input = read_to_string(stdin()).unwrap();
    let mut words = input.split_ascii_whitespace();
    let mut next = || words.next().unwrap().parse::<i64>().unwrap();
    let n = next() as usize;
    let q = next();
    let mut values: Vec<i64> = (0..n).map(|_| next()).collect();
    let mut sums = Sums(vec![0; n]);
    for (index, &value) in values.iter().enumerate() {
        sums.add(index, value);
    }
    let mut output = String::new();
    for _ in 0..q {
        if next() == 1 {
            let index = next() as usize - 1;
            let value = next();
            sums.add(index, value - values[index]);
            values[index] = value;
        } else {
            let start = next() as usize - 1;
            let end = next() as usize;
            let sum = sums.before(end) - sums.before(start);
            writeln!(output, "{sum}").unwrap();
        }
    }
    print!("{output}");
}

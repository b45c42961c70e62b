// Run as `interactor INPUT ANSWER FEEDBACK_FOLDER/`, with the program on standard input and output.

use std::cmp::Ordering;
use std::io::{stdin, BufRead};
use std::process::exit;
use std::{env, fs};

const MOST_GUESSES: u32 = 20;

fn play(most: u32, secret: u32) -> Result<(), String> {
    let lines = stdin().lock().split(b'\n').map_while(Result::ok);
    let mut said = lines
        .map(|line| String::from_utf8_lossy(&line).trim().to_owned())
        .filter(|line| !line.is_empty());
    println!("{most}");
    for turn in 1..=MOST_GUESSES {
        let line = said.next().ok_or(format!("guess {turn} is missing"))?;
        let guess = line.parse().ok().filter(|n| (1..=most).contains(n));
        let guess: u32 = guess.ok_or(format!("guess {turn} is not a number from 1 to {most}"))?;
        match secret.cmp(&guess) {
            Ordering::Greater => println!("higher"),
            Ordering::Less => println!("lower"),
            Ordering::Equal => {
                println!("correct");
                return match said.next() {
                    Some(_) => Err("there is more output after the right guess".into()),
                    None => Ok(()),
                };
            }
        }
    }
    Err(format!("{MOST_GUESSES} guesses did not find {secret}"))
}

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let input = fs::read_to_string(&arguments[1]).unwrap();
    let mut numbers = input.split_whitespace().map(|word| word.parse().unwrap());
    if let Err(reason) = play(numbers.next().unwrap(), numbers.next().unwrap()) {
        eprintln!("{reason}");
        exit(43);
    }
    exit(42);
}

//! Judges a submission from another program: `cargo run --example judge -- PROBLEM SOURCE`.

use std::process::ExitCode;

fn main() -> ExitCode {
    juror::init();

    let [_, problem, source] = &Vec::from_iter(std::env::args_os())[..] else {
        eprintln!("usage: judge PROBLEM SOURCE");
        return ExitCode::from(2);
    };
    let judgement = match juror::judge(problem, source, &juror::Options::default()) {
        Ok(judgement) => judgement,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(if error.is_bad_input() { 2 } else { 3 });
        }
    };
    for case in &judgement.cases {
        println!("{}: {} in {:?}", case.name, case.verdict, case.cpu);
    }
    println!("{} {}", judgement.verdict, judgement.message);
    ExitCode::from(u8::from(judgement.verdict != juror::Verdict::Accepted))
}

//! `hack --exhaustive` beside a loop that only starts the same processes.

use std::fs;
use std::path::PathBuf;

use crate::fixture::{Fixture, median_times, spread, time, time_and_memory};

const INPUTS: usize = 5000;
const ROUNDS: usize = 9;
const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// The executable that juror built from one of the repository's Rust programs.
fn built(fixture: &Fixture, source: &str) -> PathBuf {
    let source = fs::read(format!("{REPOSITORY}/{source}")).unwrap();
    let files = walkdir::WalkDir::new(fixture.path("cache"))
        .into_iter()
        .flatten();
    let is_source = |path: &PathBuf| fs::read(path).is_ok_and(|text| text == source);
    let mut sources = files.map(|file| file.into_path()).filter(is_source);
    let found = sources
        .find_map(|path| Some(path.with_file_name("program.bin")).filter(|path| path.exists()));
    found.unwrap()
}

pub fn sweep() {
    let jobs = std::thread::available_parallelism().unwrap().get();
    println!(
        "N from 1 to {INPUTS}, {jobs} jobs, median of {ROUNDS} interleaved rounds (target: at most 1.3 x bare)"
    );
    for (problem, checker) in [("make-one", None), ("make-one-path", Some("checker.rs"))] {
        let fixture = Fixture::empty();
        let solution = format!("solutions/{problem}/accepted/remainder.rs");
        let juror = |inputs: usize| {
            let mut command = fixture.juror(&format!(
                "hack {problem} --exhaustive --fresh --range 1..{inputs} -j {jobs}"
            ));
            command.arg(format!("{REPOSITORY}/{solution}"));
            command
        };
        time(&mut juror(1));
        let reference = built(&fixture, &format!("solutions/{problem}/accepted/dp.rs"));
        for n in 1..=INPUTS {
            fixture.write(&format!("pairs/{n}.in"), format!("{n}\n"));
            let input = fs::File::open(fixture.path(&format!("pairs/{n}.in"))).unwrap();
            let answer = fixture
                .command(&reference, "")
                .stdin(input)
                .output()
                .unwrap();
            fixture.write(&format!("pairs/{n}.ans"), answer.stdout);
        }
        fixture.write("bare.c", include_str!("bare_sweep.c"));
        time(&mut fixture.command("cc", "-O2 bare.c -o bare"));
        let mut bare = fixture.bare_loop(jobs, INPUTS);
        bare.arg(reference).arg(built(&fixture, &solution));
        bare.args(checker.map(|checker| built(&fixture, &format!("cases/{problem}/{checker}"))));
        let [bare, ours] = median_times(ROUNDS, [bare, juror(INPUTS)]);
        println!(
            "{problem:14} bare loop {bare:.2} s  juror {ours:.2} s  {:.2} x bare",
            ours / bare
        );
        let [few, many] =
            [2 * INPUTS, 10 * INPUTS].map(|inputs| time_and_memory(&mut juror(inputs)).1);
        println!(
            "{:14} peak memory {few:.0} MiB for {} inputs, {many:.0} MiB for {}",
            "",
            2 * INPUTS,
            10 * INPUTS
        );
    }
}

/// A sweep with the reference's answers in the cache, beside a loop that starts only the submission.
pub fn second_sweep() {
    const ROUNDS: usize = 3;
    let jobs = std::thread::available_parallelism().unwrap().get();
    let inputs = std::env::var("SWEEP_INPUTS").map_or(100_000, |count| count.parse().unwrap());
    let fixture = Fixture::with_cases(INPUTS);
    let path = "solutions/make-one/accepted/remainder.rs";
    let source = fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap();
    let sweep = |copy: usize| {
        let hack = |last| {
            fixture.juror(&format!(
                "hack make-one main.rs --exhaustive --range 1..{last} -j {jobs}"
            ))
        };
        // A program that was swept before would only resume.
        fixture.write("main.rs", source.clone() + &"\n// again".repeat(copy));
        time(&mut hack(1));
        time(&mut hack(inputs))
    };
    let first = sweep(0);
    let mut bare = fixture.bare_loop(jobs, INPUTS);
    bare.arg(built(&fixture, path));
    let round = |copy| {
        [
            (0..inputs / INPUTS).map(|_| time(&mut bare)).sum(),
            sweep(copy),
        ]
    };
    let rounds = Vec::from_iter((1..=ROUNDS).map(round));
    let [bare, again] = [0, 1].map(|tool| spread(rounds.iter().map(|round| round[tool]))[1]);
    println!("make-one, N from 1 to {inputs}, {jobs} jobs, median of {ROUNDS} interleaved rounds");
    println!(
        "first sweep {first:.1} s  bare loop {bare:.1} s  later sweep {again:.1} s  {:.2} x bare (target: at most 1.3)",
        again / bare
    );
}

//! `hack --exhaustive` beside a loop that only starts the same processes.

use std::fs;
use std::path::PathBuf;

use crate::fixture::{Fixture, median_times, time, time_and_memory};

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

//! `verify` on a Kattis package, beside the two tools that are made for the format.

use std::fs;
use std::process::Command;

use crate::fixture::{Fixture, on_path, spread, time};
use crate::throughput::PYTHON_FOR_BT;

const ROUNDS: usize = 3;
const PROBLEM: &str = "make-one-path";

/// Leaves the solutions that are built to machine code, which every tool runs alike.
fn export(fixture: &Fixture, format: &str, folder: &str) {
    time(&mut fixture.juror(&format!(
        "export {PROBLEM} --to {format} --time-limit 1 --output {folder}"
    )));
    for file in walkdir::WalkDir::new(fixture.path(folder).join("submissions"))
        .into_iter()
        .flatten()
    {
        if file
            .path()
            .extension()
            .is_some_and(|end| end != "rs" && end != "cpp")
        {
            fs::remove_file(file.path()).unwrap();
        }
    }
}

/// With nothing kept from an earlier run, and then with nothing changed.
fn cold_and_warm(fixture: &Fixture, command: &mut Command) -> [f64; 2] {
    for kept in ["cache", "tmp"] {
        let _ = fs::remove_dir_all(fixture.path(kept));
    }
    fs::create_dir(fixture.path("tmp")).unwrap();
    [(); 2].map(|()| time(command.env("TMPDIR", fixture.path("tmp"))))
}

pub fn package() {
    let fixture = Fixture::empty();
    let jobs = std::thread::available_parallelism().unwrap();
    export(&fixture, "kattis", "current");
    export(&fixture, "kattis-legacy", "legacy");
    fixture.write("languages.yaml", PYTHON_FOR_BT);
    let mut tools = vec![(
        "juror verify",
        fixture.juror(&format!("verify ./current -j {jobs}")),
    )];
    if let Some(verifyproblem) = on_path("verifyproblem") {
        let arguments = format!("legacy -j {jobs} -t 1 -p config validators data submissions");
        tools.push(("verifyproblem", fixture.command(verifyproblem, &arguments)));
    }
    if let Some(bt) = on_path("bt") {
        let mut command = fixture.command(bt, &format!("run --no-generate --no-bar -j {jobs}"));
        command.current_dir(fixture.path("current"));
        tools.push(("bt run", command));
    }
    let mut round = || {
        Vec::from_iter(
            tools
                .iter_mut()
                .map(|(_, command)| cold_and_warm(&fixture, command)),
        )
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| round()));
    let median =
        |tool: usize, state: usize| spread(rounds.iter().map(|round| round[tool][state]))[1];
    println!(
        "100 cases, {jobs} jobs, median of {ROUNDS} interleaved rounds (targets: 4 x cold, 50 x unchanged)"
    );
    for (tool, (name, _)) in tools.iter().enumerate() {
        let [cold, warm] = [0, 1].map(|state| median(tool, state));
        println!(
            "{name:14} cold {cold:6.2} s ({:.1} x juror's)  unchanged {warm:6.3} s ({:.0} x)",
            cold / median(0, 0),
            warm / median(0, 1)
        );
    }
}

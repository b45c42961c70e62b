//! Python cases as forks of a warm interpreter, beside a start of Python for each.

use std::path::PathBuf;

use serde_json::Value;

use crate::fixture::{Fixture, median_times, on_path, time};

const CASES: usize = 1000;
const ROUNDS: usize = 3;
const STUDENTS: usize = 300;
pub const DOUBLE: &str = "print(2 * int(input()))\n";
const IMPORTS: &str = "import collections, heapq, itertools, functools, math, re, typing\n";

/// The real interpreter, since a shim would slow the bare loop down.
fn interpreter(fixture: &Fixture, name: &str) -> Option<PathBuf> {
    let mut command = fixture.command(on_path(name)?, "-c");
    let printed = command.arg("import sys; print(sys.executable)").output();
    Some(
        String::from_utf8(printed.unwrap().stdout)
            .unwrap()
            .trim()
            .into(),
    )
}

pub fn tiny_cases() {
    println!("one job, median of {ROUNDS} interleaved rounds");
    for (kind, command, cases, source, target) in [
        (
            "no imports",
            "python3",
            CASES,
            DOUBLE.to_owned(),
            " (target: 5)",
        ),
        (
            "7 imports",
            "python3",
            CASES,
            format!("{IMPORTS}{DOUBLE}"),
            " (target: 10)",
        ),
        (
            "ends in exit()",
            "python3",
            CASES / 5,
            format!("{DOUBLE}exit()\n"),
            "",
        ),
        ("PyPy", "pypy3", CASES / 5, format!("#!pypy\n{DOUBLE}"), ""),
    ] {
        let fixture = Fixture::with_cases(cases);
        let Some(interpreter) = interpreter(&fixture, command) else {
            continue;
        };
        fixture.write("double.py", source);
        let mut bare = fixture.bare_loop(1, cases);
        bare.arg(interpreter).arg("double.py");
        let mut juror = fixture.juror("judge pairs double.py --fresh -j 1");
        time(&mut juror);
        let [bare, ours] = median_times(ROUNDS, [bare, juror]);
        println!(
            "{kind:15} {cases} cases  bare loop {bare:.2} s  juror {ours:.2} s  {:.1} x as fast{target}",
            bare / ours
        );
    }
}

/// A table for Make One, unlike any other, in one of three styles.
fn submission(number: usize) -> String {
    let start = [
        "",
        "import sys\ninput = sys.stdin.readline\n",
        "from collections import deque\n",
    ];
    format!(
        "{}n = int(input())\nsteps = [0] * (n + {number} + 2)\nfor i in range(2, n + 1):\n\
         \x20   steps[i] = 1 + min(steps[i - 1], *(steps[i // d] for d in (2, 3) if i % d == 0), i)\n\
         print(steps[n])\n",
        start[number % start.len()]
    )
}

/// Compares with the juror that `JUROR_BASELINE` names. Each starts with an empty cache.
pub fn class() {
    let fixture = Fixture::empty();
    let mut steps = vec![0, 0];
    for n in 2..=101 {
        let divided = [2, 3]
            .into_iter()
            .filter(|d| n % d == 0)
            .map(|d| steps[n / d]);
        steps.push(1 + divided.fold(steps[n - 1], usize::min));
        fixture.write(&format!("pairs/{n}.in"), format!("{n}\n"));
        fixture.write(&format!("pairs/{n}.ans"), format!("{}\n", steps[n]));
    }
    for number in 0..STUDENTS {
        fixture.write(&format!("class/student-{number}.py"), submission(number));
    }
    let grade = |program: &std::ffi::OsStr| {
        let _ = std::fs::remove_dir_all(fixture.path("cache"));
        let seconds = time(&mut fixture.command(program, "grade pairs class --report r.json"));
        let report = std::fs::read(fixture.path("r.json")).unwrap();
        let report: Value = serde_json::from_slice(&report).unwrap();
        let rows = report["problems"][0]["submissions"].as_array().unwrap();
        assert_eq!(
            rows.iter().filter(|row| row["verdict"] == "AC").count(),
            STUDENTS
        );
        seconds
    };
    let ours = grade(env!("CARGO_BIN_EXE_juror").as_ref());
    println!("{STUDENTS} Python submissions on 100 cases: {ours:.1} s");
    match std::env::var_os("JUROR_BASELINE") {
        Some(baseline) => {
            let theirs = grade(&baseline);
            println!(
                "JUROR_BASELINE: {theirs:.1} s, {:.1} x as long (target: 4)",
                theirs / ours
            );
        }
        None => println!("JUROR_BASELINE names no other juror, so there is nothing to compare"),
    }
}

//! The public API, from a program with a `main` of its own.

use std::process::Command;
use std::time::Duration;

use juror::{Options, Verdict};

const SOLUTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/solutions/make-one-path");
const INSIDE: &str = "--in-a-scratch-folder";

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("--list") => println!("library: test"),
        Some(INSIDE) => {
            let early = juror::judge("12852", "main.rs", &Options::default()).unwrap_err();
            assert!(early.to_string().contains("juror::init()"));
            juror::init();
            judges_from_two_threads();
            a_fault_is_an_error_and_no_verdict();
        }
        _ => {
            juror::init();
            let folder = tempfile::tempdir().unwrap();
            let mut inside = Command::new(std::env::current_exe().unwrap());
            inside.arg(INSIDE).current_dir(&folder);
            inside.env("JUROR_CACHE", folder.path().join("cache"));
            assert!(inside.status().unwrap().success());
            println!("test library ... ok");
        }
    }
}

fn judges_from_two_threads() {
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_secs(10));
    let [right, greedy] = std::thread::scope(|scope| {
        let options = &options;
        ["accepted/dp.rs", "wrong_answer/greedy.rs"]
            .map(|name| {
                scope.spawn(move || juror::judge("12852", format!("{SOLUTIONS}/{name}"), options))
            })
            .map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(
        (right.verdict, right.points, right.cases.len()),
        (Verdict::Accepted, Some(100.0), 100)
    );
    assert_eq!(
        (greedy.verdict, &*greedy.cases[1].name),
        (Verdict::WrongAnswer, "sample/2")
    );
    assert_eq!(greedy.message, "a legal path of 4 steps, but 3 is possible");
    let report: serde_json::Value = serde_json::from_str(&greedy.json).unwrap();
    assert_eq!(
        report["problems"][0]["submissions"][0]["limits"]["time_ms"],
        10_000.0
    );
}

fn a_fault_is_an_error_and_no_verdict() {
    std::fs::create_dir("broken").unwrap();
    for (name, text) in [
        (
            "problem.toml",
            "checker = 'check.rs'\nlimits = { time = 10, memory = 256 }",
        ),
        ("check.rs", "fn main() {}"),
        ("1.in", "1\n"),
        ("1.ans", "1\n"),
    ] {
        std::fs::write(format!("broken/{name}"), text).unwrap();
    }
    let mut options = Options::default();
    let error =
        |problem, options: &_| juror::judge(problem, "broken/check.rs", options).unwrap_err();
    assert!(!error("./broken", &options).is_bad_input());
    assert!(
        error("make-on", &options)
            .to_string()
            .contains("did you mean `make-one`?")
    );
    options.time_limit = Some(Duration::MAX);
    assert!(error("12852", &options).is_bad_input());
}

//! An online-judge grading harness: it builds solutions, runs them in a sandbox under time and
//! memory limits, and checks their output.
//!
//! To judge from a program of your own, call [`init`] first thing in `main`, and then [`judge()`]:
//!
//! ```no_run
#![doc = include_str!("../examples/judge.rs")]
//! ```
//!
//! Depend on it with `default-features = false` to leave the server out. For all else, run the
//! command with `--format json`.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("juror runs on Linux, on x86-64 or aarch64");

mod cache;
mod cases;
mod check;
mod cli;
mod content;
mod diagnostic;
mod digest;
mod doctor;
mod excerpt;
mod export;
mod folder;
#[cfg(any(test, feature = "unstable-fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod grade;
mod hack;
mod handins;
mod harden;
mod harness;
mod input;
mod judge;
mod language;
mod library;
mod limits;
mod mutation;
mod outcome;
mod parallel;
mod problem;
mod program;
mod random;
mod regenerate;
mod report;
#[allow(unsafe_code)]
mod sandbox;
mod scaffold;
mod search;
#[cfg(test)]
mod seeded;
#[cfg(feature = "server")]
mod server;
mod session;
mod submit;
mod syntax;
mod text;
mod text_file;
mod verdict;
mod verify;

pub use library::{CaseResult, Error, Judgement, Options, init, judge};
pub use verdict::Verdict;

/// Runs the whole `juror` command on this process's arguments. It calls [`init`].
pub fn main() -> std::process::ExitCode {
    init();
    cli::main()
}

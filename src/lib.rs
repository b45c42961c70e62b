//! An online-judge grading harness: it builds solutions, runs them in a sandbox under time and
//! memory limits, and checks their output.
//!
//! The library offers the whole command as [`main`]. `docs/architecture.md` maps the modules.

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
mod grade;
mod hack;
mod handins;
mod harden;
mod harness;
mod input;
mod judge;
mod language;
mod limits;
mod mutation;
mod outcome;
mod parallel;
mod problem;
mod program;
mod regenerate;
mod report;
#[allow(unsafe_code)]
mod sandbox;
mod scaffold;
mod search;
#[cfg(feature = "server")]
mod server;
mod submit;
mod syntax;
mod text;
mod text_file;
mod verdict;
mod verify;

/// Runs the `juror` command on this process's arguments.
///
/// Call it first thing in `main`: the sandbox starts its supervisors by running the current
/// executable again, and they come in through here.
pub fn main() -> std::process::ExitCode {
    sandbox::supervise_if_asked();
    cli::main()
}

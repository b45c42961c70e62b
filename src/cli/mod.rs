//! The command: the only code that prints or picks an exit code.

mod arguments;
mod commands;
mod console;
mod grading;
mod progress;
mod searching;
#[cfg(feature = "server")]
mod serving;
mod session;

use std::process::ExitCode;

use clap::Parser;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::diagnostic::Severity;
use crate::sandbox;
use arguments::Arguments;
use console::Console;

pub fn main() -> ExitCode {
    let Arguments { command, format } = Arguments::parse();
    end_programs_on_interrupt();
    // Large problems open many files at once, and 1,024 is a common default.
    let mut files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    files.current = files.maximum;
    let _ = rustix::process::setrlimit(rustix::process::Resource::Nofile, files);

    let console = Console::new(format);
    let severity = commands::run(command, &console).unwrap_or_else(|error| console.fail(&error));
    ExitCode::from(match severity {
        Severity::Warning => 0,
        Severity::Failure => 1,
        Severity::BadInput => 2,
        Severity::HarnessError => 3,
    })
}

/// Supervisors would clean up after juror's death anyway. This has them finish before it.
fn end_programs_on_interrupt() {
    // Under nohup a hang-up is to be ignored.
    let signals = [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .filter(|&signal| signal != SIGHUP || !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(signals) else {
        return;
    };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            sandbox::end_all();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

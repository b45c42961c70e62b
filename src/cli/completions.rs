//! `juror completions`: print a completion script for a shell.

use clap_complete::Shell;

use super::arguments;
use super::console::Console;
use crate::support::diagnostic::{Result, Severity};

pub fn completions(console: &Console, shell: Shell) -> Result<Severity> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::command(), "juror", &mut script);
    console.print_raw(&script).map(|()| Severity::FINE)
}

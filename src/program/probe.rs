//! Tests that a language's programs can be built and run on this machine.

use std::sync::Arc;

use super::{Program, Source};
use crate::program::language::Language;
use crate::program::runner::Runner;
use crate::sandbox::{Role, Run};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::Limits;

/// Builds and runs the language's probe, with `padding` after it.
pub fn try_language(
    runner: &Runner,
    language: &Arc<Language>,
    padding: &str,
    compiler_limits: Limits,
    limits: Limits,
) -> Result<()> {
    let name = format!("the {} test program", language.name);
    let text = format!("{}\n{padding}\n", language.probe);
    let source = Source::from_text(name.as_ref(), language, &text)?;
    let program = Program::build_needed(runner, source, Role::Submission, compiler_limits)?;
    let execution = program.run(Run::new(&Content::from_bytes(b""), limits))?;
    let error = match program.run_failure(&execution, &limits, &[0]) {
        Some(run_failure) => program.fault("failed", &run_failure, &execution),
        None if execution.stdout == Content::from_bytes(b"juror\n") => return Ok(()),
        None => Diagnostic::harness_error(format!("{name} printed the wrong text")),
    };
    Err(error.help("repair or reinstall the toolchain"))
}

//! Building a source in the newest standard of its language that takes it.

use super::compiler::{CompileError, Compiler};
use crate::program::Source;
use crate::program::language::Standard;
use crate::program::runner::Runner;
use crate::support::cache::Table;
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};

/// The name of the standard that each build was made in. It outlasts the build, as results do.
fn table(runner: &Runner, build: Digest) -> Table<String> {
    runner
        .cache()
        .table(Key::new("standard").part(build), false)
}

pub fn remember(runner: &Runner, build: Digest, standard: &str) {
    table(runner, build).insert(build, standard.to_owned());
}

pub fn recall(runner: &Runner, build: Digest) -> Option<String> {
    table(runner, build).get(build)
}

impl Compiler<'_> {
    /// Tries the newest standard, and an older one only if the compiler's message suggests it. If
    /// none builds, returns the first error that no older standard can cure.
    pub(super) fn compile_in_newest_standard(
        &mut self,
        source: &Source,
        flags: &[String],
    ) -> Result<Result<(), CompileError>> {
        let mut remaining = source.language.standards();
        let mut attempt = |standard: Option<&Standard>| {
            self.standard = standard.map(|standard| standard.name.clone());
            let own_flags = standard.map_or(&[][..], |standard| &standard.flags);
            self.compile(source, &source.language.build, &[own_flags, flags].concat())
        };
        let first_error = loop {
            let standard = remaining.split_off_first();
            match attempt(standard)? {
                Err(error) if standard.is_some_and(|tried| error.is_about(tried)) => {
                    if remaining.is_empty() {
                        return Ok(Err(error));
                    }
                }
                Err(error) if !error.is_over_a_limit => break error,
                result => return Ok(result),
            }
        };
        let candidates = remaining
            .iter()
            .filter(|older| older.may_cure(&first_error.output));
        let mut builds_in_oldest = false;
        // A mistake that even the oldest standard reports spares the builds in between.
        if let [_, _, .., oldest] = Vec::from_iter(candidates)[..] {
            match attempt(Some(oldest))? {
                Err(error) if error.repeats(&first_error) => return Ok(Err(first_error)),
                result => builds_in_oldest = result.is_ok(),
            }
        }
        let mut error = first_error.clone();
        for (index, standard) in remaining.iter().enumerate() {
            if !builds_in_oldest && !standard.may_cure(&error.output) {
                continue;
            }
            error = match attempt(Some(standard))? {
                // Today's code has many errors in the oldest standard, and none that would help.
                Err(own) if !own.is_over_a_limit && index + 1 == remaining.len() => {
                    first_error.clone()
                }
                Err(own) if !own.is_over_a_limit => CompileError {
                    message: format!("in {}:\n{}", standard.name, own.message),
                    ..own
                },
                result => return Ok(result),
            };
        }
        Ok(Err(error))
    }
}

impl CompileError {
    fn first_error_line(&self) -> Option<&str> {
        self.output.lines().find(|line| line.contains("error"))
    }

    /// Whether the compiler objects to the standard's own flags, as one that is too old does.
    fn is_about(&self, standard: &Standard) -> bool {
        let line = self.output.lines().next().unwrap_or_default();
        standard.flags.iter().any(|flag| line.contains(flag))
    }

    /// Whether this has the first error of `other` too.
    fn repeats(&self, other: &Self) -> bool {
        let line = other.first_error_line();
        line.is_some_and(|line| self.output.lines().any(|own| own == line))
    }
}

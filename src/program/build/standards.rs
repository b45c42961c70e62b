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
    /// none builds, returns the error from the newest standard that the toolchain has.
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
        // A mistake that even the oldest standard reports spares the builds in between.
        if let [_, _, .., oldest] = Vec::from_iter(candidates)[..]
            && attempt(Some(oldest))?.is_err_and(|error| error.repeats(&first_error))
        {
            return Ok(Err(first_error));
        }
        let mut output = first_error.output.clone();
        for standard in remaining {
            if standard.may_cure(&output) {
                match attempt(Some(standard))? {
                    Err(error) if !error.is_over_a_limit => output = error.output,
                    result => return Ok(result),
                }
            }
        }
        Ok(Err(first_error))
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

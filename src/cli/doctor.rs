//! `juror doctor`: show what this machine can confine, build and time.

use super::arguments::{LimitArgs, RunArgs};
use super::context::Context;
use crate::commands::doctor;
use crate::report;
use crate::sandbox::Sandbox;
use crate::support::diagnostic::{Result, Severity};

impl Context<'_> {
    pub(super) fn doctor(&self, run_options: &RunArgs) -> Result<Severity> {
        let (sandbox, sandbox_error) = match self.sandbox(run_options) {
            Ok(sandbox) => (sandbox, None),
            Err(sandbox_error) => (
                Sandbox::unconfined(self.workspace.cache.temp_folder()),
                Some(sandbox_error),
            ),
        };
        let diagnosis = self.run_in(
            sandbox,
            run_options,
            &LimitArgs::default(),
            Vec::new(),
            |runner| Ok(doctor::diagnose(runner, sandbox_error)),
        );
        self.conclude(&diagnosis, &[], report::text::doctor, |diagnosis| {
            self.console.print_diagnostics(&diagnosis.findings)
        })
    }
}

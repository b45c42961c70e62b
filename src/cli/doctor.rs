//! `juror doctor`: show what this machine can confine, build and time.

use super::arguments::{LimitArgs, RunArgs};
use super::context::Context;
use crate::commands::doctor;
use crate::report;
use crate::sandbox::Sandbox;
use crate::support::diagnostic::{Result, Severity};

impl Context<'_> {
    pub(super) fn doctor(&self, machine: &RunArgs) -> Result<Severity> {
        let (sandbox, refusal) = match self.sandbox(machine) {
            Ok(sandbox) => (sandbox, None),
            Err(refusal) => (
                Sandbox::unconfined(self.workspace.cache.temp_folder()),
                Some(refusal),
            ),
        };
        let diagnosis = self.run_in(
            sandbox,
            machine,
            &LimitArgs::default(),
            Vec::new(),
            |runner| Ok(doctor::diagnose(runner, refusal)),
        );
        self.conclude(&diagnosis, &[], report::text::doctor, |own| {
            self.console.tell_all(&own.findings)
        })
    }
}

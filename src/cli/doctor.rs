//! The commands about this machine: `doctor` and `clean`.

use serde_json::json;

use super::arguments::{LimitArgs, RunArgs};
use super::context::Context;
use crate::commands::doctor;
use crate::report;
use crate::sandbox::Sandbox;
use crate::support::diagnostic::{Result, Severity};
use crate::support::limits::Size;
use crate::support::text;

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

    pub(super) fn clean(&self) -> Result<Severity> {
        let cache = &self.workspace.cache;
        let freed = cache.shrink_to(0);
        let folder = text::path(cache.folder());
        self.console
            .succeed(&json!({ "cache": folder, "freed_bytes": freed }), || {
                format!("Freed {} in {folder}.\n", Size(freed))
            })
    }
}

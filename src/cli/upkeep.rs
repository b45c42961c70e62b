//! The commands about this machine: `doctor` and `clean`.

use serde_json::json;

use super::arguments::{ExactLimits, Machine};
use super::context::Context;
use crate::diagnostic::{Result, Severity};
use crate::limits::Size;
use crate::sandbox::Sandbox;
use crate::{doctor, report, text};

impl Context<'_> {
    pub(super) fn doctor(&self, machine: &Machine) -> Result<Severity> {
        let (sandbox, refusal) = match self.sandbox(machine) {
            Ok(sandbox) => (sandbox, None),
            Err(refusal) => (
                Sandbox::unconfined(self.session.cache.session()),
                Some(refusal),
            ),
        };
        let diagnosis = self.run_in(
            sandbox,
            machine,
            &ExactLimits::default(),
            Vec::new(),
            |harness| Ok(doctor::diagnose(harness, refusal)),
        );
        self.conclude(&diagnosis, &[], report::text::doctor, |own| {
            self.console.tell_all(&own.findings)
        })
    }

    pub(super) fn clean(&self) -> Result<Severity> {
        let cache = &self.session.cache;
        let (freed, folder) = (cache.shrink_to(0), text::path(cache.folder()));
        (self.console).succeed(&json!({ "cache": folder, "freed_bytes": freed }), || {
            format!("Freed {} in {folder}.\n", Size(freed))
        })
    }
}

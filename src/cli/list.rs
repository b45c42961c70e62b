//! `juror list`: list the problems.

use serde_json::json;

use super::context::Context;
use crate::judge::outcome::ProblemOutcome;
use crate::problem::{ProblemSource, Workspace};
use crate::report;
use crate::support::diagnostic::{Result, Severity};

impl Context<'_> {
    pub(super) fn list(&self) -> Result<Severity> {
        let mut found = self.workspace.local_problems()?;
        let local_names: Vec<_> = found.iter().map(ProblemSource::name).collect();
        let bundled = Workspace::bundled_problems().into_iter();
        found.extend(bundled.filter(|bundled| !local_names.contains(&bundled.name())));
        let describe = |found: &ProblemSource| -> Result<_> {
            let problem = self.workspace.load(found)?;

            Ok(ProblemOutcome {
                case_count: problem.case_count()?,
                ..ProblemOutcome::new(&problem)
            })
        };
        let outcomes = Vec::from_iter(found.iter().map(|found| {
            describe(found).unwrap_or_else(|error| ProblemOutcome::unreadable(found.name(), error))
        }));
        self.conclude(
            &Ok(json!({ "problems": outcomes })),
            &[],
            |_| report::text::list(&outcomes),
            |_| {
                self.console
                    .print_diagnostics(outcomes.iter().flat_map(|outcome| &outcome.findings))
            },
        )
    }
}

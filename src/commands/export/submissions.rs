//! The `submissions` folder of an exported package.

use super::bundle::plain_name;
use super::{Exporter, yaml};
use crate::problem::{Case, Solution};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;
use crate::support::{folder, text};

/// The folder for solutions that may get any of several verdicts.
const EITHER: &str = "either";

/// The format's codes for these verdicts. It counts MLE and OLE as RTE.
fn codes(permitted: &[Verdict]) -> Vec<&'static str> {
    let code = |verdict: &Verdict| match verdict {
        Verdict::MemoryLimitExceeded | Verdict::OutputLimitExceeded => "RTE",
        other => other.code(),
    };
    let has = |wanted: &&str| permitted.iter().any(|verdict| code(verdict) == *wanted);
    ["AC", "WA", "TLE", "RTE"].into_iter().filter(has).collect()
}

impl Exporter<'_> {
    /// Adds the solutions, and returns how many were added.
    pub(super) fn submissions(&mut self, cases: &[Case]) -> Result<usize> {
        let mut count = 0;
        let mut settings = String::new();
        let mut taken = std::collections::HashSet::new();
        for solution in self.solutions_under_one_limit(cases)? {
            let Some(kind) = self.kind_of(&solution) else {
                let message = format!(
                    "{} is left out: the legacy version has no folder for its verdicts",
                    solution.name
                );
                self.warn(message, "export it --to kattis");
                continue;
            };
            let file_name = solution
                .name
                .split_once('/')
                .map_or(&*solution.name, |(_, rest)| rest);
            let mut file_name = plain_name(file_name);
            while !taken.insert(format!("{kind}/{file_name}")) {
                file_name = format!("{count}-{file_name}");
            }
            let name = format!("{kind}/{file_name}");
            self.copy(&solution, &format!("submissions/{name}"))?;
            count += 1;
            if kind == EITHER {
                let codes = codes(&solution.permitted);
                let key = if codes.contains(&"AC") {
                    "permitted"
                } else {
                    "required"
                };
                settings += &format!(
                    "{}:\n  {key}: [{}]\n  use_for_time_limit: false\n",
                    yaml(&name),
                    codes.join(", ")
                );
            }
        }
        if !settings.is_empty() {
            self.bundle
                .add_text("submissions/submissions.yaml", settings);
        }
        Ok(count)
    }

    fn kind_of(&self, solution: &Solution) -> Option<&'static str> {
        let is_scored = self.problem.scoring.has_partial_credit();
        Some(match codes(&solution.permitted)[..] {
            ["AC"] => "accepted",
            // In a scored package, a solution that fails a group may be accepted as a whole.
            _ if is_scored && self.is_legacy => return None,
            ["WA"] => "wrong_answer",
            ["TLE"] => "time_limit_exceeded",
            ["RTE"] => "run_time_error",
            _ if self.is_legacy => return None,
            ["WA", "TLE", "RTE"] => "rejected",
            _ => EITHER,
        })
    }

    fn copy(&mut self, solution: &Solution, name: &str) -> Result<()> {
        if solution.path.is_file() {
            self.bundle
                .add(name, Content::load(&solution.path, ReadMode::Lines)?);
            return Ok(());
        }
        for file in folder::files_of_program(&solution.path, &self.problem.boundary)? {
            self.bundle.add(
                format!("{name}/{}", text::name(&file)),
                Content::load(&solution.path.join(file), ReadMode::Lines)?,
            );
        }
        Ok(())
    }
}

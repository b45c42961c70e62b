//! All in a problem, besides its cases, that can change a verdict or a score.

use std::collections::BTreeMap;

use super::{Bound, CheckerKind, Problem, ProblemLimits, Scoring};
use crate::program::SourceReader;
use crate::program::language::Languages;
use crate::support::diagnostic::Result;
use crate::support::digest::Key;

impl Problem {
    /// Whether the best score is the lowest.
    pub fn lower_is_better(&self) -> bool {
        matches!(&self.scoring, Scoring::Tree(tree) if tree.best < tree.root.out_of)
    }

    /// Adds the limits, the checker, the scoring and a package's rules, but no path: two copies of
    /// a problem add the same. Such keys can be compared only within one run of juror.
    pub fn add_judging_rules(&self, key: &mut Key, languages: &Languages) -> Result<()> {
        let default = ProblemLimits::default();
        key.setting(&self.passes).setting(&ProblemLimits {
            validator: default.validator,
            generator: default.generator,
            ..self.limits.clone()
        });
        let checkers = match &self.checker {
            CheckerKind::Programs(tools) => &tools[..],
            built_in => {
                key.setting(built_in);
                &[]
            }
        };
        key.setting(&self.interactor.is_some());
        for tool in checkers.iter().chain(&self.interactor) {
            key.setting(&tool.protocol)
                .part(self.read_tool(&tool.path, languages)?.digest());
        }
        match &self.scoring {
            Scoring::Groups(groups) => key.setting(&BTreeMap::from_iter(
                groups.iter().map(|group| (&group.group, group.points)),
            )),
            Scoring::Tree(tree) => key.setting(&(&tree.root, BTreeMap::from_iter(&tree.stakes))),
            Scoring::All(_) | Scoring::Cases(_) => key.setting(&self.scoring),
        };
        let Some(package) = &self.package else {
            return Ok(());
        };
        let rules = &package.rules;
        key.setting(&(&rules.languages, rules.max_code_bytes, &rules.constants));
        for (language, files) in &rules.included {
            key.setting(language);
            let mut intake = SourceReader::new(&self.folder);
            for file in files {
                key.setting(&file.name).part(intake.bytes(file)?);
            }
        }
        // These solutions set the time limit.
        let timed = package
            .solutions
            .iter()
            .filter(|solution| self.limits.is_derived() && solution.has_bound(Bound::Lower));
        for solution in timed {
            let source = self.read_solution(solution, languages)?;
            key.setting(&source.map(|source| source.digest()).ok());
        }
        Ok(())
    }
}

//! Finds a Python program that passes only with the order in which a set holds strings here. Runs have a fixed
//! hash seed, and a plain `python3` has a random one.

use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::{Judge, Judgement, Submission};
use crate::program::syntax::{Syntax, TokenKind};
use crate::program::{Source, SourceFile};
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

/// A set of two strings keeps its order under all of them once in 32 times.
const OTHER_SEEDS: [u32; 5] = [1, 2, 3, 4, 5];
/// These runs start a new interpreter each. A long case is not passed by chance.
const MAX_CASES: usize = 12;

/// Code that makes a set or a hash, with the call around it if that ignores the order.
static MAKES_A_SET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b(?:sorted|len|sum)\()?(?:\b(?:set|frozenset|hash)\(|\{[^{}:]+ for |\.keys\(\) *[-&|^])")
        .expect("it is valid")
});

impl Judge<'_> {
    /// Whether one of the shortest cases that passed gets a wrong answer under another hash seed.
    pub fn depends_on_set_order(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Result<bool> {
        let Some(admitted) = submission
            .admitted
            .as_ref()
            .ok()
            .filter(|_| may_walk_a_set(&submission.source))
        else {
            return Ok(false);
        };
        let names = judgement.case_names(true);
        let mut passed = self.cases.to_vec();
        passed.retain(|case| names.contains(&*case.name));
        passed.sort_by_key(|case| case.input.len());
        passed.truncate(MAX_CASES);
        // A function may have passed only without its trial code.
        let usual = self.judge_on(submission, &passed)?;
        let names = usual.case_names(true);
        passed.retain(|case| names.contains(&*case.name));
        for seed in OTHER_SEEDS {
            let name = submission.name.clone();
            let mut other = Submission::new(
                &submission.runner,
                self.problem,
                name,
                submission.source.clone(),
            );
            let language = admitted
                .language
                .with_variable(&format!("PYTHONHASHSEED={seed}"));
            other.admitted = Ok(Source {
                language: Arc::new(language),
                ..admitted.clone()
            });
            let mut runs = self.judge_on(&other, &passed)?.cases.into_iter();
            if runs.any(|case| case.run_result.verdict == Verdict::WrongAnswer) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn may_walk_a_set(source: &Source) -> bool {
    let has_set = |file: &SourceFile| {
        let code = Syntax::Python.blank(&file.text(), &[TokenKind::Comment]);
        MAKES_A_SET
            .captures_iter(&code)
            .any(|found| found.get(1).is_none())
    };
    source.language.syntax == Syntax::Python && source.files.iter().any(has_set)
}

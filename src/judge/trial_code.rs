//! Keeps a student's own trial code from deciding the verdict on their function.

use std::collections::HashMap;

use super::{Judge, Judgement, Submission, function_doubts};
use crate::problem::Case;
use crate::program::function::{
    CallMode, Function, UNKNOWN_INPUT, undefined_name, with_earlier_calls,
};
use crate::support::content;
use crate::support::diagnostic::Result;
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const FAILS_TO_LOAD: &str = "the code outside the function runs too long or crashes before the function is called: \
    put trial code under `if __name__ == \"__main__\":`";
const NEEDS_INPUT: &str =
    "the function depends on code that reads input, and a function gets no input";
const CHANGES_THE_RESULT: &str = "a top-level call of another function changes what this one returns: \
    if it is only a trial, put it under `if __name__ == \"__main__\":`";
/// How many of the calls that passed are made in one process, and how long each may be.
const MAX_SECOND_CALLS: usize = 10;
const MAX_SECOND_CALL_LEN: u64 = 10_000;

impl Judge<'_> {
    /// A call at the top level may set the function up, or only try it out. So a function that fails
    /// is judged again with none of those calls, and with all. That counts if it only adds to the cases that pass.
    pub(super) fn discount_trial_code(
        &self,
        submission: &Submission,
        judgement: &mut Judgement,
    ) -> Result<()> {
        let Some(function) = &self.problem.function else {
            return Ok(());
        };
        let passed = judgement.case_names(true);
        let failed = judgement.case_names(false);
        let failed = Vec::from_iter(
            self.cases
                .iter()
                .filter(|case| failed.contains(&*case.name))
                .cloned(),
        );
        if failed.is_empty() || judgement.is_judge_error() {
            return Ok(());
        }
        let limits = submission.limits;
        // Trial code may never end, so one case has to show that it helps.
        for (mode, probes) in [
            (CallMode::WithoutOwnCalls, &failed[..]),
            (CallMode::WithoutCalls, &failed[..]),
            (CallMode::AsWritten, &failed[..1]),
            (CallMode::AsMain, &failed[..1]),
        ] {
            let in_mode = |judge: Judge| judge.judge_in_mode(submission, function, mode, limits);
            if in_mode(self.on_all_of(probes))?.passed() == 0 {
                continue;
            }
            let other = in_mode(*self)?;
            if other.case_names(true).is_superset(&passed) {
                // A call of another function that changes the result may be faulty set-up, and no trial.
                if matches!(mode, CallMode::WithoutCalls)
                    && judgement.verdict == Verdict::WrongAnswer
                {
                    judgement.obstacle = Some(CHANGES_THE_RESULT.into());
                } else {
                    *judgement = other;
                }
                return Ok(());
            }
        }
        let reads = self.discount_reading(submission, function, &failed[..1], judgement)?;
        let doubt = function_doubts::doubt_about(self.problem, function, judgement);
        if let Some(doubt) = doubt.filter(|_| judgement.verdict != Verdict::Accepted) {
            judgement.obstacle = Some(doubt.into());
            return Ok(());
        }
        if reads {
            return Ok(());
        }
        let half = Limits {
            time: limits.time / 2,
            ..limits
        };
        let loaded = self.on_all_of(&failed[..1]).judge_in_mode(
            submission,
            function,
            CallMode::LoadOnly,
            half,
        )?;
        if ![Verdict::Accepted, Verdict::WrongAnswer, Verdict::JudgeError].contains(&loaded.verdict)
            && !loaded.message.contains("ModuleNotFoundError")
            && !loaded.message.contains("ImportError")
        {
            judgement.obstacle = Some(FAILS_TO_LOAD.into());
        }
        Ok(())
    }

    /// Judges with made-up input for the trial code. Returns whether that bears on the `probe`, a failed case.
    fn discount_reading(
        &self,
        submission: &Submission,
        function: &Function,
        probe: &[Case],
        judgement: &mut Judgement,
    ) -> Result<bool> {
        let mut texts = submission.source.files.iter().map(|file| file.text());
        if !texts.any(|text| text.contains("input") || text.contains("stdin")) {
            return Ok(false);
        }
        let in_mode =
            |judge: Judge, mode| judge.judge_in_mode(submission, function, mode, submission.limits);
        let probed = in_mode(self.on_all_of(probe), CallMode::WithInput)?;
        let lacks_a_name =
            probed.message.contains(UNKNOWN_INPUT) && undefined_name(&judgement.message).is_some();
        let lacks_set_up = probed
            .failure
            .iter()
            .any(|detail| detail.stderr.lines().any(|line| line == UNKNOWN_INPUT));
        if lacks_a_name || lacks_set_up {
            judgement.obstacle = Some(NEEDS_INPUT.into());
            return Ok(true);
        }
        if probed.passed() == 0 {
            return Ok(false);
        }
        // A function that uses the made-up input in place of its argument can pass by chance.
        let other = in_mode(*self, CallMode::WithInput)?;
        let is_accepted = other.verdict == Verdict::Accepted;
        if is_accepted && in_mode(*self, CallMode::WithOtherInput)?.verdict == Verdict::Accepted {
            *judgement = other;
        } else if is_accepted
            || other.passed() > judgement.passed() && self.problem.scoring.has_partial_credit()
        {
            judgement.obstacle = Some(NEEDS_INPUT.into());
        }
        Ok(true)
    }

    /// Whether the function gives a wrong result or crashes, when a call that passed comes after others.
    pub fn fails_a_second_call(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Result<bool> {
        let Some(function) = &self.problem.function else {
            return Ok(false);
        };
        let passed = judgement.case_names(true);
        let cases = self
            .cases
            .iter()
            .filter(|case| passed.contains(&*case.name));
        let short = cases.filter(|case| case.input.len() <= MAX_SECOND_CALL_LEN);
        let mut cases = most_varied(short, MAX_SECOND_CALLS);
        // Some may have passed only in another mode.
        let limits = submission.limits;
        let once =
            self.on_all_of(&cases)
                .judge_in_mode(submission, function, CallMode::Call, limits)?;
        let passed = once.case_names(true);
        cases.retain(|case| passed.contains(&*case.name));
        let mut calls = Vec::new();
        for case in &cases {
            let call = case
                .input
                .tail(MAX_SECOND_CALL_LEN)
                .map_err(content::unreadable)?;
            calls.push(String::from_utf8_lossy(&call).into_owned());
        }
        let source = with_earlier_calls(&submission.source, &calls);
        let later = Submission::new(
            &submission.runner,
            self.problem,
            submission.name.clone(),
            source,
        );
        let judge = self.on_all_of(&cases);
        let twice = judge.judge_in_mode(&later, function, CallMode::AfterOthers, limits)?;
        Ok(twice.cases.iter().any(|case| {
            [Verdict::WrongAnswer, Verdict::RunTimeError].contains(&case.run_result.verdict)
        }))
    }

    fn judge_in_mode(
        self,
        submission: &Submission,
        function: &Function,
        mode: CallMode,
        limits: Limits,
    ) -> Result<Judgement> {
        let runner = &submission.runner.with_listener(|_| {});
        let Submission { name, source, .. } = submission;
        let mut variant =
            Submission::new(runner, self.problem, name.clone(), source.clone()).with_limits(limits);
        variant.admitted = function.with_driver(source, mode);
        variant.is_fresh = submission.is_fresh;
        variant.keeps_stderr = submission.keeps_stderr;
        let mut judgement = Judgement::blank(name.clone(), source.clone(), limits);
        Judge { runner, ..self }.find_verdict(&variant, &mut judgement)?;
        Ok(judgement)
    }
}

/// Up to `count` cases, with as many different answers as there are. State that is kept from calls with
/// one answer may do no harm to others like them.
fn most_varied<'c>(cases: impl Iterator<Item = &'c Case>, count: usize) -> Vec<Case> {
    let mut seen = HashMap::<_, usize>::new();
    let mut ranked = Vec::from_iter(cases.map(|case| {
        let repeats = seen.entry(case.answer.digest()).or_default();
        *repeats += 1;
        (*repeats, case)
    }));
    ranked.sort_by_key(|&(repeats, _)| repeats);
    let chosen = ranked.into_iter().take(count);
    chosen.map(|(_, case)| case.clone()).collect()
}

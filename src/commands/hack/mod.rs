//! `hack`: the smallest input on which a program fails.

mod exhaustive;

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

pub use exhaustive::{Sweep, Tally};

use crate::judge::cases::{self, AddedCase, CaseToAdd, Cases, TargetGroup};
use crate::judge::check::objection_of;
use crate::judge::search::{
    Counterexample, Failure, Overrides, Proof, Search, Stage, StressTester,
};
use crate::judge::{
    self, BuiltSubmission, CauseFinder, CheckedRun, Judge, Judgement, StopPolicy, Submission,
    outcome,
};
use crate::problem::{Case, Problem};
use crate::program::Source;
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::digest::Digest;
use crate::support::folder::Draft;
use crate::support::verdict::Verdict;
use crate::support::{content, text};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct HackOptions<'a> {
    /// If set, a student may see the counterexample. The search then avoids these cases of other
    /// problems, and the problem's own secret cases, both as starting points and as results.
    pub spared_secrets: Option<&'a HashSet<Digest>>,
    pub overrides: Overrides,
    /// The rules that narrow the search, as the user gave them.
    pub within: Option<String>,
    pub budget: Option<Duration>,
    pub sweep: Option<Sweep>,
    /// The group to save a counterexample in.
    pub save_in: Option<&'a str>,
    pub save_input: Option<&'a Path>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Hacked")]
pub struct HackOutcome {
    pub problem: String,
    pub submission: String,
    pub language: String,
    pub sandbox: &'static str,
    #[serde(rename = "where")]
    pub within: Option<String>,
    pub tried: u64,
    /// Whether every valid input was tried.
    pub complete: bool,
    pub seconds: f64,
    pub counterexample: Option<Smallest>,
    pub exhaustive: Option<Tally>,
    pub saved: Option<AddedCase>,
    pub findings: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
pub struct Smallest {
    #[serde(flatten)]
    pub found: Counterexample,
    pub proven_smallest: bool,
    /// How many of the very smallest inputs the program is right on.
    pub smaller_passed: u64,
    pub found_by: Stage,
    /// The size of the input that first showed the fault.
    pub shrunk_from_bytes: u64,
    pub is_near_the_limit: bool,
    /// Whether the budget ended the search for a smaller one.
    pub ran_out_of_time: bool,
    #[serde(skip)]
    pub could_shrink: bool,
    #[serde(skip)]
    pub judgement: Judgement,
}

/// How a search ended.
struct SearchEnd {
    tried: u64,
    passed: u64,
    is_complete: bool,
    found: Option<FoundFailure>,
    warning: Option<Diagnostic>,
}

struct FoundFailure {
    failure: Failure,
    proof: Proof,
    stage: Stage,
    original_bytes: u64,
    ran_out_of_time: bool,
}

pub fn hack(
    runner: &Runner,
    problem: &Problem,
    source: Source,
    options: &HackOptions,
) -> Result<HackOutcome> {
    let target_group = options
        .save_in
        .map(|group| TargetGroup::new(problem, group))
        .transpose()?;
    let domain = options
        .sweep
        .map(|_| exhaustive::domain(problem, &options.overrides))
        .transpose()?;
    let limit_warning = judge::settle_time_limit(runner, problem)?;
    let name = problem.name_of_program(&source.path);
    let language = source.language.id.clone();
    let (submission, tester) = rayon::join(
        || Submission::build(runner, problem, name.clone(), source),
        || StressTester::build(runner, problem, &options.overrides, options.sweep.is_none()),
    );
    let submission = submission?;
    let mut tester = tester?;
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET);
    if options.overrides.reference.is_some() && options.sweep.is_none() {
        tester.allow_slow_reference(budget);
    }
    let built_submission = BuiltSubmission::new(&submission)?;
    let mut findings = Vec::new();
    let started = Instant::now();
    let (search_end, exhaustive) = match options.sweep.zip(domain) {
        Some((sweep, domain)) => {
            // Loading the cases can be slow, and only such problems need the check.
            if cases::has_empty_answers(problem) {
                tester.require_searchable_cases(
                    &existing_cases(&tester, &Overrides::default())?.cases,
                )?;
            }
            let (search_end, tally) =
                sweep.run(&tester, built_submission, domain, options.budget)?;
            (search_end, Some(tally))
        }
        None => {
            // With a validator, a failing case can be shrunk even if no new input can be made.
            if !tester.can_tell_valid_inputs() {
                tester.require_inputs()?;
            }
            let mut cases = existing_cases(&tester, &options.overrides)?;
            tester.require_searchable_cases(&cases.cases)?;
            let mut searching = Search::new(&tester, built_submission);
            if let Some(cases_of_others) = options.spared_secrets {
                searching.spare_secrets(&cases.cases, cases_of_others)?;
                cases.cases.retain(|case| case.visibility.is_sample());
            }
            findings = cases.warnings;
            (search(&tester, searching, &cases.cases, budget)?, None)
        }
    };
    findings.extend(search_end.warning.into_iter().chain(limit_warning));
    let mut outcome = HackOutcome {
        problem: problem.name.clone(),
        submission: name,
        language,
        sandbox: runner.sandbox().mode().name(),
        within: options.within.clone(),
        tried: search_end.tried,
        complete: search_end.is_complete,
        seconds: started.elapsed().as_millis() as f64 / 1e3,
        counterexample: None,
        exhaustive,
        saved: None,
        findings,
    };
    let Some(found) = search_end.found else {
        match tester.skipped_inputs() {
            Some(warning) if outcome.tried == 0 => {
                return Err(Diagnostic {
                    severity: Severity::BadInput,
                    ..warning
                });
            }
            warning => outcome.findings.extend(warning),
        }
        return Ok(outcome);
    };
    let failure = &found.failure;
    let judgement = built_submission.judgement(
        problem,
        &failure.case,
        &failure.checked_run,
        search_end.passed > 0,
        Some(CauseFinder {
            problem,
            checker: &tester.checker,
            failed: &failure.case,
            others: &[],
        }),
    )?;
    outcome.counterexample = Some(Smallest {
        found: Counterexample::of(&tester, &failure.case, &judgement)?,
        proven_smallest: found.proof.is_complete,
        smaller_passed: found.proof.passed,
        found_by: found.stage,
        shrunk_from_bytes: found.original_bytes,
        is_near_the_limit: built_submission.is_near_timeout(&failure.checked_run.run_result),
        ran_out_of_time: found.ran_out_of_time,
        could_shrink: tester.can_tell_valid_inputs(),
        judgement,
    });
    // Report the counterexample even if it cannot be saved.
    if let Err(error) = save_counterexample(&tester, failure, options, target_group, &mut outcome) {
        outcome.findings.push(error);
    }
    Ok(outcome)
}

fn save_counterexample(
    tester: &StressTester,
    failure: &Failure,
    options: &HackOptions,
    target_group: Option<TargetGroup>,
    outcome: &mut HackOutcome,
) -> Result<()> {
    let case = &failure.case;
    if let Some(path) = options.save_input {
        Draft::write_through(path, |file| case.input.copy_to(file))?.publish()?;
    }
    let Some(target_group) = target_group else {
        return Ok(());
    };
    let cases = existing_cases(tester, &Overrides::default())?.cases;
    if let Some(same) = cases.iter().find(|other| other.input == case.input) {
        let message = format!(
            "nothing was saved: this input is already the case {}",
            same.name
        );
        outcome.findings.push(Diagnostic::warning(message));
        return Ok(());
    }
    let comment = format!("{} gets {} on this.", outcome.submission, failure.verdict());
    let additions = [CaseToAdd { case, comment }];
    let (mut added, warnings) = target_group.add(
        tester.runner,
        "hack",
        &additions,
        tester.answers_as_gen_does(),
    )?;
    outcome.saved = added.pop();
    outcome.findings.extend(warnings);
    Ok(())
}

/// The problem's cases that are within the search's bounds, shortest first. There may be none.
fn existing_cases(tester: &StressTester, overrides: &Overrides) -> Result<Cases> {
    if tester.problem.recipes.is_empty() && tester.problem.case_count()? == 0 {
        return Ok(Cases {
            cases: Vec::new(),
            warnings: Vec::new(),
        });
    }
    let Cases { cases, warnings } =
        cases::load(tester.runner, tester.problem).map_err(Diagnostic::into_harness_error)?;
    let mut within = Vec::new();
    for case in cases {
        let objection =
            |description| objection_of(description, &content::with_last_newline(&case.input)?);
        if overrides
            .narrowed
            .as_deref()
            .map_or(Ok(None), objection)?
            .is_none()
        {
            within.push(case);
        }
    }
    // The first failing case is the one that gets shrunk, so try short ones first.
    within.sort_by_key(|case| case.input.len());
    Ok(Cases {
        cases: within,
        warnings,
    })
}

fn search(
    tester: &StressTester<'_>,
    mut search: Search<'_>,
    cases: &[Case],
    budget: Duration,
) -> Result<SearchEnd> {
    let started = Instant::now();
    let end = started + budget;
    search.built_submission.finish_by(end);
    let announce = |stage| tester.runner.notify(Event::Searching(stage));
    announce("trying small inputs");
    let mut first = search
        .first_small_inputs(started + budget / 5)?
        .map(|failure| (failure, Stage::Small));
    if first.is_none() && !search.is_complete() {
        announce("trying the cases");
        first = try_cases(tester, &mut search, cases, end)?.map(|failure| (failure, Stage::Cases));
    }
    if first.is_none() {
        tester.require_inputs()?;
        announce("trying boundaries and random inputs");
        first = search.explore(end)?;
    }
    let found = match (first, search.near_miss.take()) {
        (Some((failure, stage)), _) => {
            let original_bytes = failure.case.input.len();
            announce(&format!(
                "shrinking an input of {}",
                text::count(original_bytes as usize, "byte")
            ));
            let deadline = shrinking_deadline(&failure, end, budget);
            let failure = search.shrink(failure, deadline)?;
            let (failure, proof) = search.prove(failure, deadline)?;
            Some(FoundFailure {
                failure,
                proof,
                stage,
                original_bytes,
                ran_out_of_time: !proof.is_complete && Instant::now() >= deadline,
            })
        }
        (None, near_miss) => near_miss.map(|(failure, stage)| FoundFailure {
            original_bytes: failure.case.input.len(),
            failure,
            proof: Proof::default(),
            stage,
            ran_out_of_time: false,
        }),
    };
    Ok(SearchEnd {
        tried: search.tried,
        passed: search.passed,
        is_complete: search.is_complete(),
        warning: search.weakness().filter(|_| found.is_none()),
        found,
    })
}

/// The last moment at which shrinking may start a run.
fn shrinking_deadline(failure: &Failure, end: Instant, budget: Duration) -> Instant {
    if failure.verdict() != Verdict::TimeLimitExceeded {
        return end.max(Instant::now() + budget / 2);
    }
    // Each step takes another timeout, which must fit in the budget.
    let one_run = Duration::from_secs_f64(failure.checked_run.run_result.wall_ms / 1e3);
    end.checked_sub(one_run).unwrap_or_else(Instant::now)
}

/// Runs the problem's cases. It continues past `end`, so that `hack` never finds less than `judge`.
/// After `end` it stops at the second near timeout, since each takes several slow runs.
fn try_cases(
    tester: &StressTester<'_>,
    search: &mut Search<'_>,
    mut cases: &[Case],
    end: Instant,
) -> Result<Option<Failure>> {
    let mut near_timeouts = 0;
    while !cases.is_empty() && (near_timeouts < 2 || Instant::now() < end) {
        let judge = Judge {
            runner: tester.runner,
            problem: tester.problem,
            checker: &tester.checker,
            cases,
            stop_policy: StopPolicy::FirstFailure,
        };
        let mut judgement = judge.judge_unattributed(search.built_submission.submission)?;
        if let Some(error) = outcome::judge_error(&judgement, tester.problem) {
            return Err(error);
        }
        let judged = judgement.cases.len().max(1);
        for (case, result) in cases.iter().zip(judgement.cases) {
            if result.run_result.verdict == Verdict::Accepted {
                search.note_pass(&case.input);
                continue;
            }
            let checked_run = CheckedRun {
                is_deadlock: judgement.is_deadlock,
                run_result: result.run_result,
                detail: judgement.failure.take().map(Box::new),
                reused: result.reused,
                stderr: None,
            };
            let case = case.clone();
            // A near timeout is only recorded, since a later case may fail clearly.
            if let Some(failure) = search.note_failure(Failure { case, checked_run }, Stage::Cases)
            {
                return Ok(Some(failure));
            }
            near_timeouts += usize::from(search.near_miss.is_some());
        }
        cases = &cases[judged..];
    }
    Ok(None)
}

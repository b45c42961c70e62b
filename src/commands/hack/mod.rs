//! `hack`: the smallest input on which a program fails.

mod exhaustive;

use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

pub use exhaustive::{Sweep, Tally};

use crate::judge::cases::{self, AddedCase, CaseToAdd, Cases, TargetGroup};
use crate::judge::check::objection_of;
use crate::judge::search::{
    Counterexample, Failure, Overrides, Proof, Search, SecretInputs, Stage, StressTester,
};
use crate::judge::{
    self, BuiltSubmission, CheckedRun, Judge, Judgement, StopPolicy, Submission, outcome,
};
use crate::problem::{Case, Problem};
use crate::program::Source;
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::verdict::Verdict;
use crate::support::{content, text};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct HackOptions<'a> {
    /// Whether to avoid secret cases, both as starting points and as results, so that a student may
    /// see the counterexample.
    pub spares_secrets: bool,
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
    first_bytes: u64,
    ran_out_of_time: bool,
}

pub fn hack(
    runner: &Runner,
    problem: &Problem,
    source: Source,
    request: &HackOptions,
) -> Result<HackOutcome> {
    let shelf = request
        .save_in
        .map(|group| TargetGroup::new(problem, group))
        .transpose()?;
    let domain = request
        .sweep
        .map(|_| exhaustive::domain(problem, &request.overrides))
        .transpose()?;
    let doubt = judge::settle_time_limit(runner, problem)?;
    let name = problem.name_of_program(&source.path);
    let language = source.language.id.clone();
    let (submission, tester) = rayon::join(
        || Submission::build(runner, problem, name.clone(), source),
        || StressTester::build(runner, problem, &request.overrides, request.sweep.is_none()),
    );
    let submission = submission?;
    let tester = tester?;
    let built_submission = BuiltSubmission::new(&submission)?;
    let mut findings = Vec::new();
    let started = Instant::now();
    let (ending, exhaustive) = match request.sweep.zip(domain) {
        Some((sweep, domain)) => {
            // Loading the cases can be slow, and only such problems need the check.
            if cases::has_empty_answers(problem) {
                tester
                    .require_sound_cases(&existing_cases(&tester, &Overrides::default())?.cases)?;
            }
            let (ending, tally) = sweep.run(&tester, built_submission, domain, request.budget)?;
            (ending, Some(tally))
        }
        None => {
            tester.require_inputs()?;
            let mut cases = existing_cases(&tester, &request.overrides)?;
            tester.require_sound_cases(&cases.cases)?;
            let mut searching = Search::new(&tester, built_submission);
            if request.spares_secrets {
                searching.secrets = SecretInputs::among(&cases.cases)?;
                cases.cases.retain(|case| case.visibility.is_sample());
            }
            findings = cases.warnings;
            let budget = request.budget.unwrap_or(DEFAULT_BUDGET);
            (search(&tester, searching, &cases.cases, budget)?, None)
        }
    };
    findings.extend(ending.warning.into_iter().chain(doubt));
    let mut hacked = HackOutcome {
        problem: problem.name.clone(),
        submission: name,
        language,
        sandbox: runner.sandbox().mode().name(),
        within: request.within.clone(),
        tried: ending.tried,
        complete: ending.is_complete,
        seconds: started.elapsed().as_millis() as f64 / 1e3,
        counterexample: None,
        exhaustive,
        saved: None,
        findings,
    };
    let Some(found) = ending.found else {
        return Ok(hacked);
    };
    let failure = &found.failure;
    let judgement =
        built_submission.judgement(problem, &failure.case, &failure.tried, ending.passed > 0)?;
    hacked.counterexample = Some(Smallest {
        found: Counterexample::of(&tester, &failure.case, &judgement)?,
        proven_smallest: found.proof.is_complete,
        smaller_passed: found.proof.passed,
        found_by: found.stage,
        shrunk_from_bytes: found.first_bytes,
        is_near_the_limit: built_submission.is_near_timeout(&failure.tried.run_result),
        ran_out_of_time: found.ran_out_of_time,
        could_shrink: tester.can_tell_valid_inputs(),
        judgement,
    });
    // Report the counterexample even if it cannot be saved.
    if let Err(error) = keep(&tester, failure, request, shelf, &mut hacked) {
        hacked.findings.push(error);
    }
    Ok(hacked)
}

fn keep(
    tester: &StressTester,
    failure: &Failure,
    request: &HackOptions,
    shelf: Option<TargetGroup>,
    hacked: &mut HackOutcome,
) -> Result<()> {
    let case = &failure.case;
    if let Some(path) = request.save_input {
        Draft::write_through(path, |file| case.input.copy_to(file))?.publish()?;
    }
    let Some(shelf) = shelf else { return Ok(()) };
    let cases = existing_cases(tester, &Overrides::default())?.cases;
    if let Some(same) = cases.iter().find(|other| other.input == case.input) {
        let message = format!(
            "nothing was saved: this input is already the case {}",
            same.name
        );
        hacked.findings.push(Diagnostic::warning(message));
        return Ok(());
    }
    let comment = format!("{} gets {} on this.", hacked.submission, failure.verdict());
    let additions = [CaseToAdd { case, comment }];
    let (mut added, warnings) = shelf.add(
        tester.runner,
        "hack",
        &additions,
        tester.answers_as_gen_does(),
    )?;
    hacked.saved = added.pop();
    hacked.findings.extend(warnings);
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
        cases::load(tester.runner, tester.problem).map_err(Diagnostic::into_obstacle)?;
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
        announce("trying boundaries and random inputs");
        first = search.onward(end)?;
    }
    let found = match (first, search.near_miss.take()) {
        (Some((failure, stage)), _) => {
            let first_bytes = failure.case.input.len();
            announce(&format!(
                "shrinking an input of {}",
                text::count(first_bytes as usize, "byte")
            ));
            let deadline = shrinking_deadline(&failure, end, budget);
            let failure = search.shrink(failure, deadline)?;
            let (failure, proof) = search.prove(failure, deadline)?;
            Some(FoundFailure {
                failure,
                proof,
                stage,
                first_bytes,
                ran_out_of_time: !proof.is_complete && Instant::now() >= deadline,
            })
        }
        (None, near_miss) => near_miss.map(|(failure, stage)| FoundFailure {
            first_bytes: failure.case.input.len(),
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
    let one_run = Duration::from_secs_f64(failure.tried.run_result.wall_ms / 1e3);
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
            let tried = CheckedRun {
                is_deadlock: judgement.is_deadlock,
                run_result: result.run_result,
                detail: judgement.failure.take().map(Box::new),
                reused: result.reused,
            };
            let case = case.clone();
            // A near timeout is only recorded, since a later case may fail clearly.
            if let Some(failure) = search.note_failure(Failure { case, tried }, Stage::Cases) {
                return Ok(Some(failure));
            }
            near_timeouts += usize::from(search.near_miss.is_some());
        }
        cases = &cases[judged..];
    }
    Ok(None)
}

//! `hack`: the smallest input on which a program fails.

mod exhaustive;

use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

pub use exhaustive::{Sweep, Tally};

use crate::judge::cases::{self, Added, Addition, Cases, Shelf};
use crate::judge::check::objection_of;
use crate::judge::search::{
    Counterexample, Failure, Overrides, Proof, Rig, Search, SecretInputs, Stage,
};
use crate::judge::{self, Contender, Extent, Judge, Judgement, Submission, Tried, outcome};
use crate::problem::Problem;
use crate::program::Source;
use crate::program::runner::{Event, Harness};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::verdict::Verdict;
use crate::support::{content, text};

pub const USUAL_BUDGET: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Request<'a> {
    /// Neither start from a secret case nor end at one, so that what is found can be shown to a student.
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
pub struct Hacked {
    pub problem: String,
    pub submission: String,
    pub language: String,
    pub sandbox: &'static str,
    #[serde(rename = "where")]
    pub within: Option<String>,
    pub tried: u64,
    /// Whether that is every input there is.
    pub complete: bool,
    pub seconds: f64,
    pub counterexample: Option<Smallest>,
    pub exhaustive: Option<Tally>,
    pub saved: Option<Added>,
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
struct Ending {
    tried: u64,
    passed: u64,
    is_complete: bool,
    found: Option<Found>,
    warning: Option<Diagnostic>,
}

struct Found {
    failure: Failure,
    proof: Proof,
    stage: Stage,
    first_bytes: u64,
    ran_out_of_time: bool,
}

pub fn hack<'h>(
    harness: &'h Harness<'h>,
    problem: &Problem,
    source: Source,
    request: &Request,
) -> Result<Hacked> {
    let shelf = request
        .save_in
        .map(|group| Shelf::new(problem, group))
        .transpose()?;
    let domain = request
        .sweep
        .map(|_| exhaustive::domain(problem, &request.overrides))
        .transpose()?;
    let doubt = judge::settle_time_limit(harness, problem)?;
    let name = problem.name_of_program(&source.path);
    let language = source.language.id.clone();
    let (submission, rig) = rayon::join(
        || Submission::build(harness, problem, name.clone(), source),
        || {
            Rig::build(
                harness,
                problem,
                &request.overrides,
                request.sweep.is_none(),
            )
        },
    );
    let submission = submission?;
    let rig = rig?;
    let contender = Contender::new(harness, &submission)?;
    let mut findings = Vec::new();
    let started = Instant::now();
    let (ending, exhaustive) = match request.sweep.zip(domain) {
        Some((sweep, domain)) => {
            // Loading the cases can take long, and only these could be misjudged without them.
            if cases::has_empty_answers(problem) {
                rig.require_sound_cases(&existing_cases(&rig, &Overrides::default())?.cases)?;
            }
            let (ending, tally) = sweep.run(&rig, contender, domain, request.budget)?;
            (ending, Some(tally))
        }
        None => {
            rig.require_inputs()?;
            let mut cases = existing_cases(&rig, &request.overrides)?;
            rig.require_sound_cases(&cases.cases)?;
            let mut searching = Search::new(&rig, contender);
            if request.spares_secrets {
                searching.secrets = SecretInputs::among(&cases.cases)?;
                cases.cases.retain(|case| case.visibility.is_sample());
            }
            findings = cases.warnings;
            let budget = request.budget.unwrap_or(USUAL_BUDGET);
            (search(&rig, searching, &cases.cases, budget)?, None)
        }
    };
    findings.extend(ending.warning.into_iter().chain(doubt));
    let mut hacked = Hacked {
        problem: problem.name.clone(),
        submission: name,
        language,
        sandbox: harness.sandbox.mode().name(),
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
        contender.judgement(problem, &failure.case, &failure.tried, ending.passed > 0)?;
    hacked.counterexample = Some(Smallest {
        found: Counterexample::of(&rig, &failure.case, &judgement)?,
        proven_smallest: found.proof.is_complete,
        smaller_passed: found.proof.passed,
        found_by: found.stage,
        shrunk_from_bytes: found.first_bytes,
        is_near_the_limit: contender.nearly_made_it(&failure.tried.trial),
        ran_out_of_time: found.ran_out_of_time,
        could_shrink: rig.can_tell_valid_inputs(),
        judgement,
    });
    // What was found is shown even if it cannot be kept.
    if let Err(error) = keep(&rig, failure, request, shelf, &mut hacked) {
        hacked.findings.push(error);
    }
    Ok(hacked)
}

fn keep(
    rig: &Rig,
    failure: &Failure,
    request: &Request,
    shelf: Option<Shelf>,
    hacked: &mut Hacked,
) -> Result<()> {
    let case = &failure.case;
    if let Some(path) = request.save_input {
        Draft::write_through(path, |file| case.input.copy_to(file))?.publish()?;
    }
    let Some(shelf) = shelf else { return Ok(()) };
    let cases = existing_cases(rig, &Overrides::default())?.cases;
    if let Some(same) = cases.iter().find(|other| other.input == case.input) {
        let message = format!(
            "nothing was saved: this input is already the case {}",
            same.name
        );
        hacked.findings.push(Diagnostic::warning(message));
        return Ok(());
    }
    let comment = format!("{} gets {} on this.", hacked.submission, failure.verdict());
    let additions = [Addition { case, comment }];
    let (mut added, warnings) =
        shelf.add(rig.harness, "hack", &additions, rig.answers_as_gen_does())?;
    hacked.saved = added.pop();
    hacked.findings.extend(warnings);
    Ok(())
}

/// Those within the bounds of the search. A problem may have none yet.
fn existing_cases(rig: &Rig, overrides: &Overrides) -> Result<Cases> {
    if rig.problem.recipes.is_empty() && rig.problem.list_cases()?.cases.is_empty() {
        return Ok(Cases {
            cases: Vec::new(),
            warnings: Vec::new(),
        });
    }
    let Cases { cases, warnings } =
        cases::load(rig.harness, rig.problem).map_err(Diagnostic::into_obstacle)?;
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
    // The first that fails is the one to shrink.
    within.sort_by_key(|case| case.input.len());
    Ok(Cases {
        cases: within,
        warnings,
    })
}

fn search<'h>(
    rig: &Rig<'_, 'h>,
    mut search: Search<'_, 'h>,
    cases: &[cases::Case],
    budget: Duration,
) -> Result<Ending> {
    let started = Instant::now();
    let end = started + budget;
    search.contender.finish_by(end);
    let announce = |stage| (rig.harness.listener)(Event::Searching(stage));
    announce("trying small inputs");
    let mut first = search
        .first_small_inputs(started + budget / 5)?
        .map(|failure| (failure, Stage::Small));
    if first.is_none() && !search.is_complete() {
        announce("trying the cases");
        first = try_cases(rig, &mut search, cases, end)?.map(|failure| (failure, Stage::Cases));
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
            Some(Found {
                failure,
                proof,
                stage,
                first_bytes,
                ran_out_of_time: !proof.is_complete && Instant::now() >= deadline,
            })
        }
        (None, near_miss) => near_miss.map(|(failure, stage)| Found {
            first_bytes: failure.case.input.len(),
            failure,
            proof: Proof::default(),
            stage,
            ran_out_of_time: false,
        }),
    };
    Ok(Ending {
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
    let one_run = Duration::from_secs_f64(failure.tried.trial.wall_ms / 1e3);
    end.checked_sub(one_run).unwrap_or_else(Instant::now)
}

/// Goes on past `end` until some case fails, so that `hack` never finds less than `judge` does.
fn try_cases<'h>(
    rig: &Rig<'_, 'h>,
    search: &mut Search<'_, 'h>,
    mut cases: &[cases::Case],
    end: Instant,
) -> Result<Option<Failure>> {
    while !cases.is_empty() && (search.near_miss.is_none() || Instant::now() < end) {
        let judge = Judge {
            harness: rig.harness,
            problem: rig.problem,
            checker: &rig.checker,
            cases,
            extent: Extent::FirstFailure,
        };
        let mut judgement = judge.judge_unattributed(search.contender.submission)?;
        if let Some(error) = outcome::judge_error(&judgement, rig.problem) {
            return Err(error);
        }
        let judged = judgement.cases.len().max(1);
        for (case, result) in cases.iter().zip(judgement.cases) {
            if result.trial.verdict == Verdict::Accepted {
                search.note_pass(&case.input);
                continue;
            }
            let tried = Tried {
                trial: result.trial,
                evidence: judgement.failure.take().map(Box::new),
                reused: result.reused,
            };
            let case = case.clone();
            // A timeout that was a near miss is only noted, and the later cases may show more.
            if let Some(failure) = search.note_failure(Failure { case, tried }, Stage::Cases) {
                return Ok(Some(failure));
            }
        }
        cases = &cases[judged..];
    }
    Ok(None)
}

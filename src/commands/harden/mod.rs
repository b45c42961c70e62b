//! `harden`: wrong programs that a problem's cases accept, and cases that reject them.

mod candidates;
mod cover;
pub mod mutation;
mod searches;
mod variety;

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

pub use candidates::{Suspect, SuspectKind};

use crate::judge::cases::{self, AddedCase, CaseToAdd, Cases, TargetGroup};
use crate::judge::outcome::{self, Skipped};
use crate::judge::search::{Counterexample, Overrides, StressTester};
use crate::judge::{self, BuiltSubmission, Judge, StopPolicy, Submission};
use crate::problem::{Case, Problem};
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;
use crate::support::{parallel, text};

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);
const DEFAULT_MUTANTS: usize = 60;
const DEFAULT_CASES: usize = 40;

pub struct HardenOptions<'a> {
    pub overrides: Overrides,
    pub budget: Option<Duration>,
    /// The paths of real submissions to try.
    pub against: &'a [PathBuf],
    /// The maximum number of mutants of each solution.
    pub mutants: Option<usize>,
    /// Parts of the names of the solutions to mutate. If empty, all accepted solutions are mutated.
    pub solutions: &'a [String],
    /// The group to add cases to.
    pub write_in: Option<&'a str>,
    /// How many cases the problem is topped up to.
    pub cases: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Hardened")]
pub struct HardenOutcome {
    pub problem: String,
    pub sandbox: &'static str,
    pub case_count: usize,
    pub budget_seconds: f64,
    pub programs: Vec<ExaminedProgram>,
    /// Mutants that were not made, to keep within the number for each solution.
    pub mutants_left_out: usize,
    pub skipped: Vec<Skipped>,
    pub added: Vec<NewCase>,
    pub findings: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Program")]
pub struct ExaminedProgram {
    #[serde(flatten)]
    pub suspect: Suspect,
    pub status: SuspectStatus,
    /// The first case that the program failed, if it was killed.
    pub killed_by: Option<String>,
    /// How many inputs, beyond the cases, the program was run on.
    pub tried: u64,
    pub counterexample: Option<Counterexample>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Status")]
pub enum SuspectStatus {
    NotCompiled,
    /// The cases reject the program.
    Killed,
    ShownWrong,
    NotToldApart,
}

#[derive(Serialize, JsonSchema)]
pub struct NewCase {
    #[serde(flatten)]
    pub added: AddedCase,
    /// How many programs this case was chosen to reject.
    pub rejects: usize,
    /// Whether the case was added for variety, and not against one program.
    #[schemars(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_variety: bool,
}

pub fn harden(
    runner: &Runner,
    problem: &Problem,
    options: &HardenOptions,
) -> Result<HardenOutcome> {
    let target_group = options
        .write_in
        .map(|group| TargetGroup::new(problem, group))
        .transpose()?;
    let limit_warning = judge::settle_time_limit(runner, problem)?;
    let tester = StressTester::build(runner, problem, &options.overrides, true)?.shared();
    tester.require_inputs()?;
    let Cases { cases, warnings } =
        cases::load(runner, problem).map_err(Diagnostic::into_harness_error)?;
    tester.require_searchable_cases(&cases)?;
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET);
    let mut hardened = HardenOutcome {
        problem: problem.name.clone(),
        sandbox: runner.sandbox().mode().name(),
        case_count: cases.len(),
        budget_seconds: budget.as_secs_f64(),
        programs: Vec::new(),
        mutants_left_out: 0,
        skipped: Vec::new(),
        added: Vec::new(),
        findings: warnings.into_iter().chain(limit_warning).collect(),
    };
    let (programs, passing): (Vec<_>, Vec<_>) =
        judged_suspects(&tester, &cases, options, &mut hardened)?
            .into_iter()
            .unzip();
    hardened.programs = programs;

    let survivors = passing.iter().flatten().map(BuiltSubmission::new);
    let survivors = survivors.collect::<Result<Vec<_>>>()?;
    let searching = format!(
        "searching for inputs against {}",
        text::count(survivors.len(), "program")
    );
    runner.notify(Event::Searching(&searching));
    let program_searches = searches::search_all(&tester, &survivors, &cases, budget)?;
    let mut in_doubt = program_searches
        .iter()
        .filter(|program| program.failure.is_none());
    hardened
        .findings
        .extend(in_doubt.find_map(|program| program.search.weakness()));
    let undecided = hardened
        .programs
        .iter_mut()
        .filter(|program| program.status == SuspectStatus::NotToldApart);
    let mut wrong = Vec::new();
    let mut titles = Vec::new();
    for (examined, searches::ProgramSearch { search, failure }) in undecided.zip(&program_searches)
    {
        examined.tried = search.tried;
        let Some(failure) = failure else { continue };
        let judgement = search.built_submission.judgement(
            problem,
            &failure.case,
            &failure.checked_run,
            true,
            None,
        )?;
        examined.status = SuspectStatus::ShownWrong;
        examined.counterexample = Some(Counterexample::of(&tester, &failure.case, &judgement)?);
        wrong.push((search.built_submission, failure));
        // Keep students' names out of the problem's files.
        titles.push(match examined.suspect.kind {
            SuspectKind::Submission => "a submission".to_owned(),
            _ => examined.suspect.title(),
        });
    }
    if let Some((target_group, group)) = target_group.zip(options.write_in) {
        runner.notify(Event::Searching("choosing cases"));
        let written = cover::cover(&tester, &wrong).and_then(|chosen| {
            let top_up = variety::TopUp {
                tester: &tester,
                present: cases
                    .iter()
                    .chain(chosen.iter().map(|(case, _)| *case))
                    .collect(),
                wrong: wrong.iter().map(|(program, _)| *program).collect(),
                group,
                time: budget / 2,
            };
            let varied = match options
                .cases
                .unwrap_or(DEFAULT_CASES)
                .saturating_sub(top_up.present.len())
            {
                0 => Vec::new(),
                count => top_up.choose(count)?,
            };
            write(
                &tester,
                &target_group,
                &chosen,
                &varied,
                &titles,
                &mut hardened,
            )
        });
        // Report the findings even if the cases cannot be written.
        hardened.findings.extend(written.err());
    }
    Ok(hardened)
}

/// Each program after judging on the cases, with its build if the cases accept it.
type JudgedPrograms = Vec<(ExaminedProgram, Option<Submission>)>;

fn judged_suspects(
    tester: &StressTester<'_>,
    cases: &[Case],
    options: &HardenOptions,
    hardened: &mut HardenOutcome,
) -> Result<JudgedPrograms> {
    let runner = tester.runner;
    let problem = tester.problem;
    let wants_mutants = options.against.is_empty() || !options.solutions.is_empty();
    let limit = options
        .mutants
        .unwrap_or(if wants_mutants { DEFAULT_MUTANTS } else { 0 });
    let mut suspects = Vec::new();
    if !options.against.is_empty() {
        suspects =
            candidates::submissions(runner, problem, options.against, &mut hardened.skipped)?;
    }
    let mut judged_programs = Vec::new();
    if limit > 0 {
        let solutions =
            candidates::solutions(runner, problem, options.solutions, &mut hardened.skipped)?;
        for (examined, submission) in judge_on_cases(tester, cases, solutions)? {
            if submission.is_none() {
                let failing = examined
                    .killed_by
                    .map(|case| format!("it fails the case {case}; run `juror verify`"));
                let reason = failing.unwrap_or("it does not compile".into());
                hardened.skipped.push(Skipped {
                    name: examined.suspect.name,
                    reason,
                });
                continue;
            }
            let (mutants, possible) = examined.suspect.mutants(limit);
            hardened.mutants_left_out += possible.saturating_sub(limit);
            suspects.extend(mutants);
            // Search against the solution too: if it is wrong, that explains its mutants.
            if examined.suspect.source.path != tester.reference() {
                judged_programs.push((examined, submission));
            }
        }
    }
    if suspects.is_empty() {
        let reasons = hardened
            .skipped
            .iter()
            .map(|skipped| format!("{}: {}\n", skipped.name, skipped.reason));
        let error = Diagnostic::bad_input(format!(
            "there is no program to try the cases of {} with",
            problem.name
        ));
        return Err(error
            .file(&problem.solutions)
            .detail(String::from_iter(reasons))
            .help("add an accepted solution in Rust, C, C++, Java or Python, or pass --against"));
    }
    judged_programs.extend(judge_on_cases(tester, cases, suspects)?);
    Ok(judged_programs)
}

fn judge_on_cases(
    tester: &StressTester<'_>,
    cases: &[Case],
    suspects: Vec<Suspect>,
) -> Result<JudgedPrograms> {
    let runner = tester.runner;
    let problem = tester.problem;
    let judge = Judge {
        runner,
        problem,
        checker: &tester.checker,
        cases,
        stop_policy: StopPolicy::FirstFailure,
    };
    runner.notify(Event::CasesQueued(suspects.len() * cases.len()));
    let results = parallel::try_map(&suspects, |suspect| {
        let submission = Submission::new(runner, problem, suspect.title(), suspect.source.clone());
        let judgement = judge.judge(&submission)?;
        if let Some(error) = outcome::judge_error(&judgement, problem) {
            return Err(error);
        }
        Ok(match judgement.verdict {
            Verdict::Accepted => {
                BuiltSubmission::new(&submission)?;
                (SuspectStatus::NotToldApart, None, Some(submission))
            }
            Verdict::CompileError => (SuspectStatus::NotCompiled, None, None),
            _ => (
                SuspectStatus::Killed,
                judgement.first_failure().map(|case| case.name.clone()),
                None,
            ),
        })
    })?;
    let examined = |(suspect, (status, killed_by, submission))| {
        (
            ExaminedProgram {
                suspect,
                status,
                killed_by,
                tried: 0,
                counterexample: None,
            },
            submission,
        )
    };
    Ok(suspects.into_iter().zip(results).map(examined).collect())
}

fn write(
    tester: &StressTester,
    target_group: &TargetGroup,
    chosen: &[(&Case, Vec<usize>)],
    varied: &[(Case, usize)],
    titles: &[String],
    hardened: &mut HardenOutcome,
) -> Result<()> {
    let mut additions: Vec<_> = chosen
        .iter()
        .map(|(case, rejected)| CaseToAdd {
            case,
            comment: match rejected.len() - 1 {
                0 => format!("Rejects {}.", titles[rejected[0]]),
                more => format!("Rejects {} and {more} more.", titles[rejected[0]]),
            },
        })
        .collect();
    additions.extend(varied.iter().map(|(case, _)| CaseToAdd {
        case,
        comment: "For variety.".into(),
    }));
    if additions.is_empty() {
        return Ok(());
    }
    let (added, warnings) = target_group.add(
        tester.runner,
        "harden",
        &additions,
        tester.answers_as_gen_does(),
    )?;
    let against_programs = chosen.iter().map(|(_, rejected)| (rejected.len(), false));
    let reasons = against_programs.chain(varied.iter().map(|&(_, rejects)| (rejects, true)));
    let new_case = |(added, (rejects, is_for_variety))| NewCase {
        added,
        rejects,
        is_for_variety,
    };
    hardened.added = added.into_iter().zip(reasons).map(new_case).collect();
    hardened.findings.extend(warnings);
    Ok(())
}

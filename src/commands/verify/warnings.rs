//! Warnings for the problem's author. None of them makes `verify` fail.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::judge::check::{Checker, CheckerInput};
use crate::judge::outcome::{Extreme, SubmissionEntry, TimeRange};
use crate::problem::{Case, CheckerKind, Problem, Scoring, Solution};
use crate::program::runner::Runner;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::limits::{Size, Time};
use crate::support::text;
use crate::support::verdict::Verdict;

const MAX_DUPLICATES_NAMED: usize = 10;

pub fn duplicate_cases(problem: &Problem, cases: &[Case]) -> Option<Diagnostic> {
    // A package's groups repeat cases on purpose, as each is scored alone.
    if matches!(problem.scoring, Scoring::Tree(_)) || !problem.policy.stores_generated_cases {
        return None;
    }
    let mut first_with = HashMap::new();
    let mut repeats = Vec::new();
    for case in cases {
        let mut key = Key::new("case");
        problem
            .setup(&case.name)
            .add_to(key.part(case.input.digest()));
        let first = *first_with.entry(key.finish()).or_insert(&case.name);
        if *first != case.name {
            repeats.push((&case.name, first));
        }
    }
    let named = repeats.iter().take(MAX_DUPLICATES_NAMED);
    let lines: Vec<_> = named
        .map(|(repeat, first)| format!("{repeat} has the same input as {first}"))
        .collect();
    let message = format!(
        "{} has {}",
        problem.name,
        text::count(repeats.len(), "duplicate case")
    );
    let warning = Diagnostic::warning(message)
        .file(&problem.folder)
        .detail(lines.join("\n"));
    (!repeats.is_empty())
        .then(|| warning.help("remove the repeats: they cost time and test nothing new"))
}

/// Warns of an accepted solution that uses over half the time limit or 90% of the memory limit. The
/// margins differ because time varies far more between machines.
pub fn near_the_limit(problem: &Problem, entry: &SubmissionEntry) -> Option<Diagnostic> {
    let judgement = &entry.judgement;
    let limits = judgement.limits;
    let slowest = judgement.slowest()?;
    let depends_on = |limit| {
        judgement.verdict == Verdict::Accepted
            && (limit != Verdict::TimeLimitExceeded || problem.limits.margins.is_none())
            && entry.is_as_expected()
            && !entry.expected.contains(&limit)
    };
    let (usage, verdict) =
        if depends_on(Verdict::TimeLimitExceeded) && slowest.run_result.cpu() > limits.time / 2 {
            let took = text::elapsed(slowest.run_result.cpu());
            (
                format!("{took} of {} on {}", Time(limits.time), slowest.name),
                Verdict::TimeLimitExceeded,
            )
        } else if depends_on(Verdict::MemoryLimitExceeded)
            && judgement.peak_memory() > limits.memory / 10 * 9
        {
            (
                format!(
                    "{} of {}",
                    Size(judgement.peak_memory()),
                    Size(limits.memory)
                ),
                Verdict::MemoryLimitExceeded,
            )
        } else {
            return None;
        };
    let name = &judgement.name;
    Some(
        Diagnostic::warning(format!("{name} is near the limit: {usage}"))
            .file(&problem.solutions.join(name))
            .help(if problem.policy.is_editable {
                format!(
                    "raise the limit, or put \"{name}\" = [\"AC\", \"{verdict}\"] under [expect]"
                )
            } else {
                "raise the limit".into()
            }),
    )
}

/// Warns where the time limit is closer to a solution's time than the problem's margins allow.
pub fn narrow_margins(runner: &Runner, problem: &Problem, range: &TimeRange) -> Vec<Diagnostic> {
    let Some(margins) = problem.limits.margins else {
        return Vec::new();
    };
    let limit = runner.options.exact.apply(problem.limits.base()).time;
    let warning = |extreme: &Extreme, how: String| {
        let name = &extreme.name;
        let took = text::elapsed(extreme.cpu());
        let message = format!(
            "{name} takes {took} on {}, {how} the limit of {}",
            extreme.case,
            Time(limit)
        );
        Diagnostic::warning(message).file(&problem.solutions.join(name))
    };
    let over = margins.over_accepted;
    let under = margins.under_too_slow;
    let slow = range
        .slowest_accepted
        .as_ref()
        .filter(|extreme| extreme.limit().mul_f64(over) > limit);
    let fast = range
        .fastest_too_slow
        .as_ref()
        .filter(|extreme| !extreme.was_stopped && extreme.limit() < limit.mul_f64(under));
    let slow = slow.map(|extreme| {
        warning(extreme, format!("more than 1/{over} of"))
            .help("raise the limit, or lower the multiplier")
    });
    let fast = fast.map(|extreme| {
        warning(extreme, format!("less than {under} times")).help(if extreme.is_at_least {
            "a later case may take it longer; --all-cases tries them"
        } else {
            "add a harder case, or lower the limit or the multiplier"
        })
    });
    slow.into_iter().chain(fast).collect()
}

pub fn nothing_accepted(problem: &Problem, solutions: &[Solution]) -> Option<Diagnostic> {
    let has_one = solutions
        .iter()
        .any(|solution| solution.permitted.contains(&Verdict::Accepted));
    let folder = problem.solutions.join("accepted");
    (!has_one).then(|| {
        Diagnostic::warning(format!(
            "{} has no accepted solution, so nothing shows that it can be solved",
            problem.name
        ))
        .help(format!("put one in {}", text::path(&folder)))
    })
}

/// Warns of a checker that fails on empty or nonsense output. A student who printed that would get
/// no grade.
pub fn fragile_checker(
    problem: &Problem,
    checker: &Checker,
    case: &Case,
) -> Result<Option<Diagnostic>> {
    let CheckerKind::Programs(tools) = &problem.checker else {
        return Ok(None);
    };
    if problem.is_interactive_or_multi_pass() || !problem.policy.answers_are_outputs {
        return Ok(None);
    }
    for (output, what) in [
        ("", "an empty output"),
        ("no idea\n", "the output `no idea`"),
    ] {
        let checker_result = checker.check(CheckerInput {
            input: &case.input,
            answer: &case.answer,
            output: &Content::from_bytes(output.as_bytes()),
            arguments: &[],
        })?;
        if checker_result.verdict == Verdict::JudgeError {
            let warning =
                Diagnostic::warning(format!("the checker gives JE for {what} on {}", case.name));
            return Ok(Some(
                warning
                    .file(&tools[0].path)
                    .detail(checker_result.message)
                    .help("have it reject an output that it cannot read"),
            ));
        }
    }
    Ok(None)
}

/// Warns of a checker, an interactor or a validator in the folder that the manifest does not name.
pub fn unnamed_programs(runner: &Runner, problem: &Problem) -> Vec<Diagnostic> {
    let roles = [
        ("checker", !problem.checker.programs().is_empty()),
        ("interactor", problem.interactor.is_some()),
        ("validator", !problem.validators.is_empty()),
    ];
    let unnamed: Vec<_> = roles
        .into_iter()
        .filter(|(_, is_named)| !is_named)
        .map(|(role, _)| role)
        .collect();
    let warn = |(role, path): (&str, PathBuf)| {
        let name = text::name(path.file_name()?);
        let warning = Diagnostic::warning(format!("{name} is not used")).file(&path);
        Some(warning.help(format!(
            "write {role} = \"{name}\" at the top of problem.toml, or remove the file"
        )))
    };
    let found = problem.programs_named_after(&unnamed, runner.languages());
    found.into_iter().filter_map(warn).collect()
}

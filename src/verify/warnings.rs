//! What is worth a setter's look but fails nothing.

use std::collections::HashMap;

use crate::cases::Case;
use crate::diagnostic::Diagnostic;
use crate::limits::{Size, Time};
use crate::outcome::Entry;
use crate::problem::{Problem, Solution};
use crate::text;
use crate::verdict::Verdict;

const MOST_DUPLICATES_NAMED: usize = 10;

pub fn duplicate_cases(problem: &Problem, cases: &[Case]) -> Option<Diagnostic> {
    let mut first_with = HashMap::new();
    let mut repeats = Vec::new();
    for case in cases {
        let first = *first_with.entry(case.input.digest()).or_insert(&case.name);
        if *first != case.name {
            repeats.push((&case.name, first));
        }
    }
    let named = repeats.iter().take(MOST_DUPLICATES_NAMED);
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

/// Time varies far more between machines than memory does, hence the different margins.
pub fn near_the_limit(problem: &Problem, entry: &Entry) -> Option<Diagnostic> {
    let judgement = &entry.judgement;
    let (limits, slowest) = (judgement.limits, judgement.slowest()?);
    let depends_on = |limit| {
        judgement.verdict == Verdict::Accepted
            && entry.is_as_expected()
            && !entry.expected.contains(&limit)
    };
    let (usage, verdict) =
        if depends_on(Verdict::TimeLimitExceeded) && slowest.trial.cpu() > limits.time / 2 {
            let took = text::elapsed(slowest.trial.cpu());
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
            .help(format!(
                "raise the limit, or put \"{name}\" = [\"AC\", \"{verdict}\"] under [expect]"
            )),
    )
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

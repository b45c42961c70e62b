//! What each student is told: nothing of other students, and nothing of a secret case unless asked.

use super::secrecy;
use super::text::{failure, limits, score};
use crate::judge::{CaseResult, Judgement};
use crate::outcome::{Outcome, Row, Standing};
use crate::problem::is_sample;
use crate::text;
use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    Hidden,
    Shown,
}

pub fn page(outcome: &Outcome, row: &Row, secrets: Secrets) -> String {
    let title = outcome.title();
    let judgement = match &row.standing {
        Standing::Judged(judgement) if judgement.score.is_some() => judgement,
        Standing::Judged(_) => {
            return format!(
                "{title}: not graded, through a fault of the judge and not of yours.\n"
            );
        }
        Standing::Unjudged { why, .. } => return format!("{title}: not graded; {why}.\n"),
    };
    let verdict = judgement.verdict;
    let mut page = format!("{title}: {verdict} {}\n", verdict.in_words());
    page.extend(judgement.score.as_ref().map(score));
    let (files, language) = (row.files.join(", "), &judgement.source.language.name);
    page += &format!(
        "Judged {files} as {language} ({})\n",
        limits(judgement.limits)
    );
    if !judgement.cases.is_empty() {
        let cases = text::count(outcome.case_count, "case");
        page += &format!("Passed {} of {cases}", judgement.passed());
        page += &match outcome.case_count - judgement.cases.len() {
            0 => "\n".into(),
            left => format!("; {left} not run\n"),
        };
    }
    match judgement.first_failure() {
        Some(case) if secrets == Secrets::Hidden && !is_sample(&case.name) => {
            page += &format!(
                "\n{}{}",
                secret_failure(outcome, judgement, case),
                unquoted_hints(judgement)
            );
        }
        _ if verdict != Verdict::Accepted => page += &format!("\n{}", failure(judgement)),
        _ => {}
    }
    anstream::adapter::strip_str(&page).to_string()
}

/// Even a case's name can give its input away.
fn secret_failure(outcome: &Outcome, judgement: &Judgement, case: &CaseResult) -> String {
    let place = outcome
        .case_names
        .iter()
        .position(|name| *name == case.name);
    format!(
        "  Case {}, which is secret: {}\n",
        place.map_or(0, |place| place + 1),
        secrecy::reason(judgement.verdict, &case.trial.message)
    )
}

fn unquoted_hints(judgement: &Judgement) -> String {
    let line = |hint: &String| format!("\n  Hint: {}\n", secrecy::hint(hint));
    judgement.hints.iter().map(line).collect()
}

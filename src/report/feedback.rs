//! What each student is told: nothing of other students, and nothing of a secret case unless asked.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use super::secrecy;
use super::text::{failure, limits, score};
use crate::diagnostic::Result;
use crate::folder::Draft;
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

/// One text file for each student.
pub fn write_all(folder: &Path, outcome: &Outcome, secrets: Secrets) -> Result<()> {
    let mut taken = HashSet::new();
    for row in outcome.rows().iter() {
        let stem = file_stem(row);
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        // On some systems two names that differ only in case are one file.
        let mut names = [stem.clone()].into_iter().chain(numbered);
        let name = names
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or(stem.clone());
        let page = format!("{}\n{}", row.title(), page(outcome, row, secrets));
        let path = folder.join(format!("{name}.txt"));
        Draft::write(&path, |mut file| file.write_all(page.as_bytes()))?.publish()?;
    }
    Ok(())
}

fn file_stem(row: &Row) -> String {
    let words = [row.title()].into_iter().chain(row.id.as_deref());
    let words = words.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    match words.join("_").chars().take(50).collect::<String>() {
        stem if stem.is_empty() => "student".into(),
        stem => stem,
    }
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

//! The panel that shows why a submission failed.

use super::{BAD, BOLD, DIM, GOOD, NOTABLE, paint, sandbox, verdict_style};
use crate::commands::check::CheckOutcome;
use crate::judge::{FailureDetail, Judgement};
use crate::support::excerpt::{self, Excerpt};
use crate::support::limits::Size;
use crate::support::verdict::Verdict;

/// The first failing case or the compiler's message, and the likely cause.
pub fn failure(judgement: &Judgement) -> String {
    // If the checker wrote only a team message, that is also the main message. Show it once.
    let mut feedback = judgement.feedback.clone();
    feedback.retain(|text| *text != judgement.message);
    let detail = judgement.failure.as_ref();
    explanation(judgement.verdict, &judgement.message, detail) + &notes(&feedback, &judgement.hints)
}

/// What the problem tells the student, and then juror's own hints.
pub fn notes(feedback: &[String], hints: &[String]) -> String {
    let feedback = feedback.iter().map(|text| ("Feedback:", text));
    let hints = hints.iter().map(|text| ("Hint:", text));
    let line = |(label, text): (&str, &String)| {
        format!(
            "\n  {} {}\n",
            paint(NOTABLE, label),
            text.replace('\n', "\n    ")
        )
    };
    feedback.chain(hints).map(line).collect()
}

pub fn explanation(verdict: Verdict, message: &str, detail: Option<&FailureDetail>) -> String {
    match detail {
        Some(detail) => {
            let case = paint(BOLD, format!("Case {}", detail.case));
            format!(
                "  {case}: {}\n{}",
                message.replace('\n', "\n    "),
                panel(detail, verdict)
            )
        }
        None => message.lines().map(|line| format!("  {line}\n")).collect(),
    }
}

pub fn checked(checked: &CheckOutcome) -> String {
    let verdict = checked.verdict;
    let mut page = paint(
        verdict_style(verdict).bold(),
        format!("{verdict} {}", verdict.in_words()),
    );
    if !checked.message.is_empty() {
        page += &format!(": {}", checked.message);
    }
    page += "\n";
    page.extend(
        checked
            .failure
            .as_ref()
            .map(|detail| panel(detail, verdict) + "\n"),
    );
    page + &paint(DIM, sandbox(checked.sandbox)) + "\n"
}

fn panel(detail: &FailureDetail, verdict: Verdict) -> String {
    let mut panel = part("Input", &detail.input);
    let was_checked = matches!(verdict, Verdict::WrongAnswer | Verdict::JudgeError)
        && detail.transcript.is_none();
    if let Some(transcript) = &detail.transcript {
        panel += &block(
            transcript_title(transcript),
            transcript.text.lines().map(String::from),
        );
    } else if was_checked || detail.output.bytes > 0 {
        panel += &part("Output", &detail.output);
    }
    if was_checked {
        let answer = if detail.answer_is_one_of_many {
            "one valid answer"
        } else {
            "the answer"
        };
        let title = format!(
            "Diff of {answer} (-) and the output (+){}",
            size_note(&detail.answer)
        );
        let diff = excerpt::diff(&detail.answer, &detail.output);
        panel += &block(&title, coloured_diff(&diff));
    }
    if !detail.stderr.is_empty() {
        panel += &block(
            "End of standard error",
            detail.stderr.lines().map(String::from),
        );
    }
    panel
}

pub fn transcript_title(transcript: &Excerpt) -> &'static str {
    match transcript.first_line {
        _ if transcript.bytes == 0 => "Transcript: empty",
        1 => "Transcript of the judge (<) and the program (>)",
        _ => "End of the transcript of the judge (<) and the program (>)",
    }
}

/// A note that says which part of a text an excerpt shows. Empty if it shows all of it.
pub fn size_note(excerpt: &Excerpt) -> String {
    if excerpt.truncated {
        format!(
            ", from line {} of {}",
            excerpt.first_line,
            Size(excerpt.bytes)
        )
    } else {
        String::new()
    }
}

pub(super) fn coloured_diff(diff: &str) -> impl Iterator<Item = String> {
    diff.lines().map(|line| match line.as_bytes().first() {
        Some(b'-') => paint(GOOD, line),
        Some(b'+') => paint(BAD, line),
        _ => line.to_owned(),
    })
}

pub(super) fn part(title: &str, excerpt: &Excerpt) -> String {
    if excerpt.bytes == 0 {
        return format!("\n  {}\n", paint(DIM, format!("{title}: empty")));
    }
    block(
        &format!("{title}{}", size_note(excerpt)),
        excerpt.text.lines().map(String::from),
    )
}

/// A titled block of lines. A bar before each line keeps a program's output from passing for
/// juror's.
pub(super) fn block(title: &str, lines: impl Iterator<Item = String>) -> String {
    let bar = paint(DIM, '│');
    let body: String = lines.map(|line| format!("  {bar} {line}\n")).collect();
    format!("\n  {}\n{body}", paint(DIM, title))
}

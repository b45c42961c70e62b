//! Solutions by cases, a line per solution and at most a character per case.

use std::collections::HashMap;
use std::ops::Range;

use super::{DIM, mark, pad, paint, verdict_style, widest};
use crate::judge::Judgement;
use crate::judge::outcome::ProblemOutcome;
use crate::support::limits::Time;
use crate::support::text;
use crate::support::verdict::Verdict;

/// Below this width, solutions lose their folder's name to make room.
const ROOMY: usize = 120;
const MIN_CELLS: usize = 12;
const MAX_CASE_NAME_LEN: usize = 24;

pub fn render(outcome: &ProblemOutcome, width: usize) -> String {
    let entries = &outcome.submissions;
    if entries.is_empty() {
        return String::new();
    }
    let name = |judgement: &Judgement| match judgement.name.split_once('/') {
        Some((_, file)) if width < ROOMY => file.to_owned(),
        _ => judgement.name.clone(),
    };
    let names: Vec<_> = entries.iter().map(|entry| name(&entry.judgement)).collect();
    let is_scored = outcome
        .summary
        .as_ref()
        .is_some_and(|summary| summary.gives_partial_credit);
    let noted = |judgement: &Judgement| match judgement.score.as_ref().filter(|_| is_scored) {
        Some(score) => format!("{score}  {}", note(judgement)),
        None => note(judgement),
    };
    let notes: Vec<_> = entries
        .iter()
        .map(|entry| noted(&entry.judgement))
        .collect();
    let name_width = widest(&names);
    let note_width = widest(&notes);
    let indent = 2 + name_width + 2 + 4 + note_width + 2;
    let layout = MatrixLayout::new(
        &outcome.case_names,
        width.saturating_sub(indent).max(MIN_CELLS),
    );

    let mut page = format!("{}{}\n", " ".repeat(indent), paint(DIM, layout.heading()));
    for ((entry, name), note) in entries.iter().zip(names).zip(notes) {
        let verdict = entry.judgement.verdict;
        page += &format!(
            "{} {}  {} {}  {}\n",
            mark(entry.is_as_expected()),
            pad(&name, name_width),
            paint(verdict_style(verdict), format!("{verdict:3}")),
            pad(&note, note_width),
            layout.row(&entry.judgement)
        );
    }
    let scale = match layout.cases_per_cell {
        1 => "case".to_owned(),
        several => format!("{several} cases"),
    };
    page + &paint(
        DIM,
        format!("  One mark per {scale}: · passed, a verdict's initial failed, blank not run."),
    ) + "\n"
}

/// Where a solution first failed, or else its slowest time against the limit that applied.
fn note(judgement: &Judgement) -> String {
    match (judgement.first_failure(), judgement.slowest()) {
        (Some(failed), _) => text::shorten(&failed.name, MAX_CASE_NAME_LEN),
        (None, Some(slowest)) => format!(
            "{} of {}",
            text::elapsed(slowest.run_result.cpu()),
            Time(judgement.limits.time)
        ),
        (None, None) => String::new(),
    }
}

struct MatrixLayout<'a> {
    case_names: &'a [String],
    groups: Vec<(&'a str, Range<usize>)>,
    cases_per_cell: usize,
}

impl<'a> MatrixLayout<'a> {
    fn new(case_names: &'a [String], room: usize) -> Self {
        let group = |name: &'a String| {
            // All of a Kattis package's groups lie in `secret/`, so skip that folder.
            let below = name
                .strip_prefix("secret/")
                .filter(|rest| rest.contains('/'));
            below
                .unwrap_or(name)
                .split_once('/')
                .map_or("", |(group, _)| group)
        };
        let mut groups: Vec<(&str, Range<usize>)> = Vec::new();
        for (index, name) in case_names.iter().enumerate() {
            match groups.last_mut() {
                Some((last, cases)) if *last == group(name) => cases.end += 1,
                _ => groups.push((group(name), index..index + 1)),
            }
        }
        if groups.len() * 3 > room {
            groups = vec![("", 0..case_names.len())];
        }
        let width = |per_cell: usize| -> usize {
            groups
                .iter()
                .map(|(_, cases)| cases.len().div_ceil(per_cell) + 1)
                .sum()
        };
        let cases_per_cell = (1..case_names.len()).find(|&per_cell| width(per_cell) <= room + 1);
        Self {
            cases_per_cell: cases_per_cell.unwrap_or(case_names.len().max(1)),
            groups,
            case_names,
        }
    }

    fn heading(&self) -> String {
        let last = self.groups.len().saturating_sub(1);
        let labels = self
            .groups
            .iter()
            .enumerate()
            .map(|(index, (name, cases))| {
                let cells = cases.len().div_ceil(self.cases_per_cell);
                let room = if index == last { cells.max(6) } else { cells };
                pad(&name.chars().take(room).collect::<String>(), cells)
            });
        labels.collect::<Vec<_>>().join(" ").trim_end().to_owned()
    }

    fn row(&self, judgement: &Judgement) -> String {
        // Look cases up by name, since skipping to the next group leaves a gap.
        let judged = judgement.cases.iter();
        let verdicts =
            HashMap::<_, _>::from_iter(judged.map(|case| (&case.name, case.run_result.verdict)));
        let mark = |cell: &[String]| {
            let found = cell.iter().filter_map(|name| verdicts.get(name));
            match found.min_by_key(|&&verdict| verdict == Verdict::Accepted) {
                None => " ".to_owned(),
                Some(Verdict::Accepted) => "·".to_owned(),
                Some(&verdict) => paint(verdict_style(verdict), &verdict.code()[..1]),
            }
        };
        let group = |(_, cases): &(&str, Range<usize>)| {
            String::from_iter(
                self.case_names[cases.clone()]
                    .chunks(self.cases_per_cell)
                    .map(mark),
            )
        };
        self.groups
            .iter()
            .map(group)
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end()
            .to_owned()
    }
}

//! Protects what a teacher may have typed into the text columns of a CSV report.

use std::collections::HashSet;
use std::path::Path;

use super::Report;

const KEY_HEADINGS: [&str; 3] = ["problem", "student", "id"];
const TEXT_HEADINGS: [&str; 5] = ["verdict", "message", "late", "penalty", "notes"];

/// Whether the report gives all the text of the file at `path` again.
pub fn are_all_kept(path: &Path, report: &Report) -> bool {
    let compare = || {
        let mut new = Vec::new();
        super::csv::write(&mut new, report).ok()?;
        Some(remarks(&std::fs::read(path).ok()?)?.is_subset(&remarks(&new)?))
    };
    compare() == Some(true)
}

/// Each sentence of each text cell, after the row's key and the column's heading.
fn remarks(file: &[u8]) -> Option<HashSet<String>> {
    let mut reader = csv::Reader::from_reader(file);
    let headings = reader.headers().ok()?.clone();
    let mut found = HashSet::new();
    for record in reader.records() {
        let record = record.ok()?;
        let cells_in = |wanted: &[&str]| {
            Vec::from_iter(
                headings
                    .iter()
                    .zip(&record)
                    .filter(|(heading, _)| wanted.contains(heading)),
            )
        };
        let key = cells_in(&KEY_HEADINGS);
        for (heading, cell) in cells_in(&TEXT_HEADINGS) {
            let sentences = cell
                .split(". ")
                .filter(|text| !["", "nothing was handed in"].contains(text));
            found.extend(sentences.map(|text| format!("{key:?} {heading} {text}")));
        }
    }
    Some(found)
}

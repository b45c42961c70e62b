//! The folder of feedback files, and what each file is called.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use super::feedback::{Secrets, page};
use crate::diagnostic::Result;
use crate::folder::Draft;
use crate::outcome::{Outcome, Row};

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

//! `--assign UPLOAD=STUDENT`, with which the teacher says whose an upload is.

use std::collections::HashMap;

use super::index::StudentSet;
use crate::commands::grade::import::roster::RosterEntry;
use crate::commands::grade::import::tree::composed;
use crate::commands::grade::import::upload::StudentUpload;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const LINE_PREFIX: &str = "line:";

/// All the ways to refer to each student: by an id, by name, or by their line of the roster.
pub struct References(HashMap<String, StudentSet>);

fn spellings(entry: &RosterEntry) -> impl Iterator<Item = String> {
    let student = &entry.student;
    let ids = student.ids.iter().chain([&student.name]).map(text::inline);
    ids.chain([format!("{LINE_PREFIX}{}", entry.line)])
}

impl References {
    pub fn new(roster: &[RosterEntry]) -> Self {
        let mut students = HashMap::<_, StudentSet>::new();
        for (index, entry) in roster.iter().enumerate() {
            for spelling in spellings(entry) {
                students
                    .entry(spelling.to_lowercase())
                    .or_default()
                    .insert(index);
            }
        }
        Self(students)
    }

    /// The option that credits an upload to a student, quoted for a shell.
    pub fn option(&self, upload: &StudentUpload, student: Option<&RosterEntry>) -> String {
        let is_unique = |spelling: &String| self.0[&spelling.to_lowercase()].len() == 1;
        let student = student.and_then(|entry| spellings(entry).find(is_unique));
        let value = format!(
            "{}={}",
            text::inline(upload.key()),
            student.as_deref().unwrap_or("ID")
        );
        format!("--assign '{}'", value.replace('\'', r"'\''"))
    }

    fn student(&self, reference: &str) -> Result<usize> {
        let found = self.0.get(&reference.trim().to_lowercase());
        let cause = match Vec::from_iter(found.into_iter().flatten())[..] {
            [&student] => return Ok(student),
            [] => "who is not on the roster",
            _ => "who could be more than one student",
        };
        let message = format!("--assign names `{}`, {cause}", text::inline(reference));
        let help =
            format!("give the student's id, or their line of the roster as `{LINE_PREFIX}7`");
        Err(Diagnostic::bad_input(message).help(help))
    }

    /// The students of each upload that an option names. `UPLOAD=` gives it to nobody.
    pub fn resolve(
        &self,
        options: &[String],
        uploads: &[StudentUpload],
    ) -> Result<HashMap<usize, StudentSet>> {
        let mut indices = HashMap::<_, Vec<_>>::new();
        for (index, upload) in uploads.iter().enumerate() {
            indices
                .entry(text::inline(upload.key()))
                .or_default()
                .push(index);
        }
        let mut assigned = HashMap::<_, StudentSet>::new();
        for option in options {
            let option = text::inline(composed(option));
            // A file's name may hold `=` too.
            let mut splits = option.rmatch_indices('=');
            let split =
                splits.find_map(|(at, _)| Some((indices.get(&option[..at])?, &option[at + 1..])));
            let Some((found, reference)) = split else {
                let name = option.rsplit_once('=').map_or(&*option, |(name, _)| name);
                let help = match text::nearest(name, indices.keys().map(String::as_str)) {
                    Some(nearest) => format!("write it as '{nearest}=ID'"),
                    None => {
                        "write UPLOAD=STUDENT, as in the notes of a run without --assign".into()
                    }
                };
                let message = format!("--assign `{option}` names no upload and student");
                return Err(Diagnostic::bad_input(message).help(help));
            };
            let student = (!reference.is_empty()).then(|| self.student(reference));
            let student = student.transpose()?;
            for &index in found {
                assigned.entry(index).or_default().extend(student);
            }
        }
        Ok(assigned)
    }
}

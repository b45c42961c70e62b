//! Which of several programs is the one that was meant.

use std::path::Path;

use super::survey::{SourceOptions, SurveyedFile};
use crate::support::text;

/// Places among the candidates.
pub struct Choice {
    pub entry: usize,
    /// The different programs that lost only by not being called `main`.
    pub runners_up: Vec<usize>,
}

/// The candidate to start at, or else the places of all that it could be.
///
/// Each test narrows the field, unless nothing would be left.
pub fn choose(
    candidates: &[SurveyedFile],
    source_options: SourceOptions,
) -> Result<Choice, Vec<usize>> {
    if candidates.len() == 1 {
        return Ok(Choice {
            entry: 0,
            runners_up: Vec::new(),
        });
    }
    let path = |own: &SurveyedFile| text::name(own.name()).to_lowercase();
    // Only its whole name makes a program of what looks like a helper.
    let is_asked = |own: &SurveyedFile| match source_options.entry.map(str::to_lowercase) {
        Some(entry) if own.is_start => path(own).contains(&entry),
        Some(entry) => Path::new(&path(own)).ends_with(entry),
        None => false,
    };
    let is_named_after_the_problem = |own: &SurveyedFile| {
        let path = words(&text::name(own.name().with_extension("")));
        let mut names = source_options.problem_names.iter();
        names.any(|name| name.len() > 1 && path.contains(&words(name)))
    };
    // An IDE's untouched template reads nothing, and nor does a leftover module.
    let readers: Vec<_> = candidates.iter().filter(|own| own.reads_input()).collect();
    let could_read = |own: &SurveyedFile| {
        readers.iter().any(|reader| {
            let is_linked = !own.language.is_script && reader.language.id == own.language.id;
            reader.name() == own.name() || !reader.is_start && is_linked || own.names(reader)
        })
    };
    let tests: [&dyn Fn(&SurveyedFile) -> bool; 6] = [
        &is_asked,
        &|own| own.is_start,
        &is_named_after_the_problem,
        &could_read,
        &|own| !own.is_named_like_a_test(),
        &|own| own.is_called_main(),
    ];
    let mut left: Vec<_> = (0..candidates.len()).collect();
    let mut runners_up = Vec::new();
    for test in tests {
        runners_up.clone_from(&left);
        let kept: Vec<_> = left
            .iter()
            .copied()
            .filter(|&at| test(&candidates[at]))
            .collect();
        if !kept.is_empty() {
            left = kept;
        }
    }

    left.sort_by_key(|&at| candidates[at].name().as_os_str().len());
    let Some(first) = left.first().map(|&at| &candidates[at]) else {
        return Err(left);
    };
    // With no `main` anywhere, the compiler will say so whichever is taken.
    let is_as_good = |own: &SurveyedFile| {
        own.text == first.text
            || !own.is_start && !own.language.is_script && own.language.id == first.language.id
    };
    if !left.iter().all(|&at| is_as_good(&candidates[at])) {
        return Err(left);
    }
    runners_up.retain(|&at| !is_as_good(&candidates[at]));
    Ok(Choice {
        entry: left[0],
        runners_up,
    })
}

/// The runs of letters and of digits, in lower case, each with a space on either side.
fn words(name: &str) -> String {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let kind = |c: &char| (c.is_alphabetic(), c.is_numeric());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b));
    let runs = runs.filter(|run| run[0].is_alphanumeric());
    runs.map(|run| format!(" {} ", String::from_iter(run)))
        .collect()
}

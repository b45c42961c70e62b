//! Finds pairs of programs that are alike. It never changes a score.
//!
//! A program is a set of fragments, so their order does not matter. Fragments of the starter code,
//! and those that many programs have, are left out. Two programs are as alike as the share of their
//! remaining fragments that both have.

mod fingerprint;

use std::collections::{HashMap, HashSet};

use super::Starter;
use crate::judge::outcome::{GradeRow, SimilarPair, SimilarSide};
use crate::program::Source;
use crate::program::language::Languages;
use crate::support::{parallel, text};
use fingerprint::{Fragments, fragments};

pub const DEFAULT_MIN_PERCENT: u8 = 40;
/// A fragment is common if more than a tenth of the programs have it, within these bounds.
const MIN_COMMON: usize = 4;
const MAX_COMMON: usize = 30;
/// Fewer shared fragments than this are a line or two, which people also write alike by chance.
const MIN_SHARED: usize = 16;
const MAX_PAIRS: usize = 1000;
/// Only this many pairs keep their sources, to be shown side by side.
const MAX_PAIRS_WITH_SOURCES: usize = 50;
const MAX_TEXT_LEN: usize = 64 * 1024;

pub struct SimilarityOptions {
    pub min_percent: u8,
    starter: HashSet<u64>,
}

struct ComparedProgram {
    row: usize,
    text: String,
    fragments: Fragments,
}

impl SimilarityOptions {
    pub fn new(min_percent: u8, starter: &Starter, languages: &Languages) -> Self {
        let mut known = HashSet::new();
        for (file, text) in &starter.files {
            for language in languages
                .all()
                .iter()
                .filter(|language| language.can_use(file))
            {
                known.extend(fragments(text, language.syntax).into_keys());
            }
        }
        Self {
            min_percent,
            starter: known,
        }
    }
}

/// The pairs, most alike first. `sources` has an entry for each row.
pub fn pairs(
    rows: &[GradeRow],
    sources: &[Option<Source>],
    options: &SimilarityOptions,
) -> Vec<SimilarPair> {
    // The members of a group share one upload.
    let mut uploads = HashSet::new();
    let judged = sources
        .iter()
        .enumerate()
        .filter_map(|(row, source)| Some((row, source.as_ref()?)));
    let judged = Vec::from_iter(
        judged.filter(|&(row, _)| uploads.insert((rows[row].name(), &rows[row].uploads))),
    );
    let mut programs = parallel::map(&judged, |&(row, source)| {
        let own = source
            .files
            .iter()
            .filter(|file| file.real_name.is_some() && source.language.can_use(&file.name));
        let mut text = Vec::from_iter(own.map(|file| file.text())).join("\n");
        text.truncate(text.floor_char_boundary(MAX_TEXT_LEN));
        let fragments = fragments(&text, source.language.syntax);
        ComparedProgram {
            row,
            text,
            fragments,
        }
    });
    let mut holders = HashMap::<u64, Vec<usize>>::new();
    for (index, program) in programs.iter().enumerate() {
        for &fragment in program.fragments.keys() {
            holders.entry(fragment).or_default().push(index);
        }
    }
    let max_holders = (programs.len() / 10).clamp(MIN_COMMON, MAX_COMMON);
    holders.retain(|fragment, holders| {
        holders.len() <= max_holders && !options.starter.contains(fragment)
    });
    for program in &mut programs {
        program
            .fragments
            .retain(|fragment, _| holders.contains_key(fragment));
    }

    let mut found = Vec::new();
    for (first, program) in programs.iter().enumerate() {
        let mut shared = HashMap::<usize, usize>::new();
        let others = program
            .fragments
            .keys()
            .flat_map(|fragment| &holders[fragment]);
        others
            .filter(|&&other| other > first)
            .for_each(|&other| *shared.entry(other).or_default() += 1);
        for (second, count) in shared {
            let percent =
                (200 * count / (program.fragments.len() + programs[second].fragments.len())) as u8;
            if count >= MIN_SHARED && percent >= options.min_percent {
                found.push((std::cmp::Reverse((percent, count)), first, second));
            }
        }
    }
    found.sort();
    let describe =
        |(rank, (std::cmp::Reverse((percent, _)), first, second)): (usize, (_, usize, usize))| {
            let side = |own: usize, other: usize| {
                let row = &rows[programs[own].row];
                let shows_source = rank < MAX_PAIRS_WITH_SOURCES;
                SimilarSide {
                    student: row.title().to_owned(),
                    id: row.id.clone(),
                    lines: if shows_source {
                        marked_lines(&programs[own], &programs[other])
                    } else {
                        Default::default()
                    },
                }
            };
            SimilarPair {
                percent,
                programs: [side(first, second), side(second, first)],
            }
        };
    found
        .into_iter()
        .take(MAX_PAIRS)
        .enumerate()
        .map(describe)
        .collect()
}

/// A program's lines, each with whether it holds a fragment that the other program has too.
fn marked_lines(program: &ComparedProgram, other: &ComparedProgram) -> Vec<(String, bool)> {
    let shared = program
        .fragments
        .iter()
        .filter(|(fragment, _)| other.fragments.contains_key(fragment));
    let marked: HashSet<_> = shared
        .flat_map(|(_, places)| places.iter().cloned().flatten())
        .collect();
    let lines = program.text.trim_end().lines().enumerate();
    lines
        .map(|(number, line)| (text::printable(line), marked.contains(&number)))
        .collect()
}

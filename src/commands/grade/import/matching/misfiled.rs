//! Finds the folders and files in an upload that are named after another student, as when one is dropped in
//! the wrong place.

use std::collections::{BTreeSet, HashMap};

use super::by_name::{MIN_SHARERS, with_initial};
use super::index::{RosterIndex, StudentSet};
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::is_work_word;
use crate::program::{self, SourceOptions};
use crate::support::text;

/// Shorter words are tags, such as the `q` of `q2`.
const MIN_WORD_LEN: usize = 3;

pub struct MisfiledEntries<'a> {
    roster: &'a RosterIndex<'a>,
    source_options: SourceOptions<'a>,
    /// How many uploads have each of the words that may be a name. `bill.py` may be an exercise.
    uses: HashMap<String, usize>,
}

impl<'a> MisfiledEntries<'a> {
    pub fn new(
        uploads: &[StudentUpload],
        roster: &'a RosterIndex<'a>,
        source_options: SourceOptions<'a>,
    ) -> Self {
        let mut this = Self {
            roster,
            source_options,
            uses: HashMap::new(),
        };
        for upload in uploads {
            let entries = entries(upload).into_iter();
            let words = entries.filter_map(|(entry, _)| this.only_word(&entry));
            for word in BTreeSet::from_iter(words) {
                *this.uses.entry(word).or_default() += 1;
            }
        }
        this
    }

    /// Each such entry of an upload that is credited to `own`, with the student whom it names.
    pub fn of(&self, upload: &StudentUpload, own: &StudentSet) -> Vec<(String, usize)> {
        // `--assign` overrules the upload's own name, wherever that is repeated.
        let own = &(own | &self.roster.named_in(&upload.owner, false));
        let with_owner = |(entry, is_file): (String, bool)| {
            let mut named = self.roster.named_in(&entry, false);
            if named.is_empty() {
                named = self.partly_named(&entry)?;
            } else if is_file && !self.roster.plainly_names_a_student(&entry) {
                return None;
            }
            let owner = *named.first().filter(|_| named.is_disjoint(own))?;
            Some((entry, owner))
        };
        entries(upload).into_iter().filter_map(with_owner).collect()
    }

    /// The students whom `gamma_q2.py` or `bgamma_q2.py` may name.
    fn partly_named(&self, entry: &str) -> Option<StudentSet> {
        let word = self.only_word(entry)?;
        let named = self.roster.with_name_word(&word).cloned();
        (self.uses[&word] < MIN_SHARERS)
            .then(|| named.unwrap_or_else(|| with_initial(&word, self.roster)))
    }

    /// The word of a source's name that describes no work, if it has just one.
    fn only_word(&self, entry: &str) -> Option<String> {
        self.source_options.language_of(entry.as_ref())?;
        let parsed = self.roster.read(&program::stem(entry.as_ref()));
        let others = parsed.words_outside(&[]).into_iter();
        let mut words = others
            .map(|index| &parsed.words[index].text)
            .filter(|word| {
                word.len() >= MIN_WORD_LEN
                    && !is_work_word(word)
                    && !self.roster.is_problem_word(word)
            });
        words.next().filter(|_| words.next().is_none()).cloned()
    }
}

/// The names at the top of an upload, and whether each is a file's. In an export, the site says whose all of it is.
fn entries(upload: &StudentUpload) -> BTreeSet<(String, bool)> {
    let parts = upload.parts.iter().filter(|_| upload.export.is_none());
    let files = parts.flat_map(|part| &part.contents.files);
    BTreeSet::from_iter(files.filter_map(|file| {
        let top = file.name.iter().next()?;
        Some((text::name(top), top == file.name))
    }))
}

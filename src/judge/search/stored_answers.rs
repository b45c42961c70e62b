//! The reference solution's answers in a sweep, kept in the cache so that a later sweep runs only the
//! submission.
//!
//! A sweep always takes the inputs in one order. So an answer is found by its position, and the inputs
//! are not stored.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use serde::{Deserialize, Serialize};

use super::StressTester;
use super::shared::SearchCache;
use crate::judge::check::{CheckerInput, CheckerResult};
use crate::support::cache::Table;
use crate::support::content::Content;
use crate::support::digest::{Digest, Key};
use crate::support::limits::KIB;
use crate::support::verdict::Verdict;

const BLOCK_LEN: u64 = 4096;
const MAX_ANSWER_BYTES: u64 = 4 * KIB;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum StoredAnswer {
    Unknown,
    InvalidInput,
    Unchecked(Vec<u8>),
    /// The checker has accepted exactly this output, so it need not be asked again.
    Accepted(Vec<u8>),
}

/// The stored answers from some position to the end of its block.
pub struct AnswerBlock {
    table: Table<Vec<u8>>,
    key: Digest,
    answers: Vec<StoredAnswer>,
    offset: usize,
}

impl AnswerBlock {
    /// `position` counts the inputs that come before.
    pub fn open(tester: &StressTester, position: u64) -> Self {
        let mut key = Key::new("sweep answers");
        key.part(tester.key()).value(&(position / BLOCK_LEN));
        let table = tester.runner.results::<Vec<u8>>(&mut key);
        let key = key.finish();
        let unpack = |packed: Vec<u8>| {
            let mut bytes = Vec::new();
            DeflateDecoder::new(&packed[..])
                .read_to_end(&mut bytes)
                .ok()?;
            postcard::from_bytes(&bytes).ok()
        };
        let stored = table.get(key).and_then(unpack);
        Self {
            table,
            key,
            answers: stored.unwrap_or_else(|| vec![StoredAnswer::Unknown; BLOCK_LEN as usize]),
            offset: (position % BLOCK_LEN) as usize,
        }
    }

    /// Moves on by this many inputs. `None` at the end of the block, which is then saved.
    pub fn advance(mut self, inputs: usize) -> Option<Self> {
        self.offset += inputs;
        (self.room() > 0).then_some(self)
    }

    /// How many more inputs belong to this block.
    pub fn room(&self) -> usize {
        self.answers.len() - self.offset
    }

    /// What is known about the next inputs.
    pub fn recall(&self, inputs: &[Content]) -> SearchCache {
        let cache = SearchCache::default();
        for (input, stored) in inputs.iter().zip(&self.answers[self.offset..]) {
            match stored {
                StoredAnswer::Unknown => {}
                StoredAnswer::InvalidInput => cache.keep_answer(input, None),
                StoredAnswer::Unchecked(bytes) | StoredAnswer::Accepted(bytes) => {
                    let answer = Content::from_bytes(bytes);
                    cache.keep_answer(input, Some(&answer));
                    if matches!(stored, StoredAnswer::Accepted(_)) {
                        let accepted = CheckerResult::new(Verdict::Accepted, "");
                        cache.keep_checker_result(&as_output(input, &answer), accepted);
                    }
                }
            }
        }
        cache
    }

    /// Takes over what `cache` has learned about the next inputs.
    pub fn keep(&mut self, inputs: &[Content], cache: &SearchCache) {
        let mut has_changed = false;
        for (input, stored) in inputs.iter().zip(&mut self.answers[self.offset..]) {
            let learned = learned(input, cache).unwrap_or(StoredAnswer::Unknown);
            has_changed |= learned != *stored;
            *stored = learned;
        }
        if has_changed && let Ok(bytes) = postcard::to_stdvec(&self.answers) {
            let mut packed = Vec::new();
            let mut encoder = DeflateEncoder::new(&bytes[..], Compression::default());
            if encoder.read_to_end(&mut packed).is_ok() {
                self.table.insert(self.key, packed);
            }
        }
    }
}

fn learned(input: &Content, cache: &SearchCache) -> Option<StoredAnswer> {
    let Some(answer) = cache.answer(input)? else {
        return Some(StoredAnswer::InvalidInput);
    };
    if answer.len() > MAX_ANSWER_BYTES {
        return None;
    }
    let bytes = answer.head(MAX_ANSWER_BYTES).ok()?;
    Some(match cache.checker_result(&as_output(input, &answer)) {
        // A score would be lost.
        Some(result) if result.verdict == Verdict::Accepted && result.award.is_none() => {
            StoredAnswer::Accepted(bytes)
        }
        _ => StoredAnswer::Unchecked(bytes),
    })
}

fn as_output<'a>(input: &'a Content, answer: &'a Content) -> CheckerInput<'a> {
    CheckerInput {
        input,
        answer,
        output: answer,
        arguments: &[],
    }
}

//! An in-memory cache of answers and checker results, shared by searches against several programs.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::judge::check::{CheckerInput, CheckerResult};
use crate::support::content::Content;
use crate::support::digest::Digest;
use crate::support::limits::MIB;

const MAX_BYTES: u64 = 128 * MIB;
/// The bytes that an entry costs, apart from its text.
const OVERHEAD: u64 = 256;

#[derive(Default)]
pub struct SearchCache {
    answers: Mutex<HashMap<Digest, Option<Content>>>,
    /// Checker results by the digests of the input and the output.
    checker_results: Mutex<HashMap<(Digest, Digest), CheckerResult>>,
    bytes: AtomicU64,
}

impl SearchCache {
    /// The cached answer for an input. `Some(None)` means that the input is known to be invalid.
    pub fn answer(&self, input: &Content) -> Option<Option<Content>> {
        self.answers.lock().unwrap().get(&input.digest()).cloned()
    }

    pub fn keep_answer(&self, input: &Content, answer: Option<&Content>) {
        // Copy the answer into memory, since a long answer would keep a file open.
        let copy = |answer: &Content| {
            answer
                .head(u64::MAX)
                .map(|bytes| Content::from_bytes(&bytes))
        };
        if self.has_room_for(answer.map_or(0, Content::len))
            && let Ok(answer) = answer.map(copy).transpose()
        {
            self.answers.lock().unwrap().insert(input.digest(), answer);
        }
    }

    pub fn checker_result(&self, checker_input: &CheckerInput) -> Option<CheckerResult> {
        self.checker_results
            .lock()
            .unwrap()
            .get(&key(checker_input))
            .cloned()
    }

    pub fn keep_checker_result(
        &self,
        checker_input: &CheckerInput,
        checker_result: CheckerResult,
    ) -> CheckerResult {
        if self.has_room_for(checker_result.message.len() as u64) {
            self.checker_results
                .lock()
                .unwrap()
                .insert(key(checker_input), checker_result.clone());
        }
        checker_result
    }

    fn has_room_for(&self, bytes: u64) -> bool {
        self.bytes.fetch_add(bytes + OVERHEAD, Relaxed) + bytes <= MAX_BYTES
    }
}

fn key(checker_input: &CheckerInput) -> (Digest, Digest) {
    (checker_input.input.digest(), checker_input.output.digest())
}

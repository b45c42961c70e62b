//! What was found out while trying one program, and need not be again for the next.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::judge::check::{CheckerInput, CheckerResult};
use crate::support::content::Content;
use crate::support::digest::Digest;
use crate::support::limits::MIB;

const MAX_BYTES: u64 = 128 * MIB;
/// What an entry costs, apart from its text.
const OVERHEAD: u64 = 256;

#[derive(Default)]
pub struct SearchCache {
    answers: Mutex<HashMap<Digest, Option<Content>>>,
    /// By input and output.
    checker_results: Mutex<HashMap<(Digest, Digest), CheckerResult>>,
    bytes: AtomicU64,
}

impl SearchCache {
    /// `Some(None)` for an input that is known not to be valid.
    pub fn answer(&self, input: &Content) -> Option<Option<Content>> {
        self.answers.lock().unwrap().get(&input.digest()).cloned()
    }

    pub fn keep_answer(&self, input: &Content, answer: Option<&Content>) {
        // A copy, since a long answer would keep a file open.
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

    pub fn keep_ruling(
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

//! What was found out while trying one program, and need not be again for the next.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::judge::check::{Question, Ruling};
use crate::support::content::Content;
use crate::support::digest::Digest;
use crate::support::limits::MIB;

const MOST_BYTES: u64 = 128 * MIB;
/// What an entry costs, apart from its text.
const OVERHEAD: u64 = 256;

#[derive(Default)]
pub struct Shared {
    answers: Mutex<HashMap<Digest, Option<Content>>>,
    /// By input and output.
    rulings: Mutex<HashMap<(Digest, Digest), Ruling>>,
    bytes: AtomicU64,
}

impl Shared {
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

    pub fn ruling(&self, question: &Question) -> Option<Ruling> {
        self.rulings.lock().unwrap().get(&key(question)).cloned()
    }

    pub fn keep_ruling(&self, question: &Question, ruling: Ruling) -> Ruling {
        if self.has_room_for(ruling.message.len() as u64) {
            self.rulings
                .lock()
                .unwrap()
                .insert(key(question), ruling.clone());
        }
        ruling
    }

    fn has_room_for(&self, bytes: u64) -> bool {
        self.bytes.fetch_add(bytes + OVERHEAD, Relaxed) + bytes <= MOST_BYTES
    }
}

fn key(question: &Question) -> (Digest, Digest) {
    (question.input.digest(), question.output.digest())
}

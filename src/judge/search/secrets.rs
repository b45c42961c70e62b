//! The secret inputs, which a search must never show to a student.

use std::collections::HashSet;
use std::io::{self, BufRead};

use crate::problem::Case;
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::digest::Digest;

/// The inputs of the secret cases. They are compared by their words, so that spacing does not
/// matter.
#[derive(Default)]
pub struct SecretInputs(HashSet<Digest>);

impl SecretInputs {
    /// Collects the secret inputs of `cases`. An input that also occurs in a sample is not secret.
    pub fn among(cases: &[Case]) -> Result<Self> {
        let digests = |is_sample: bool| {
            let cases = cases
                .iter()
                .filter(|case| case.visibility.is_sample() == is_sample);
            cases
                .map(|case| digest_of_words(&case.input))
                .collect::<io::Result<HashSet<_>>>()
        };
        let secret = digests(false).map_err(content::unreadable)?;
        let public = digests(true).map_err(content::unreadable)?;
        Ok(Self(&secret - &public))
    }

    /// Whether `input` is secret. An input that cannot be read counts as secret.
    pub fn holds(&self, input: &Content) -> bool {
        !self.0.is_empty() && digest_of_words(input).map_or(true, |digest| self.0.contains(&digest))
    }
}

fn digest_of_words(input: &Content) -> io::Result<Digest> {
    let mut reader = input.reader()?;
    let mut hasher = blake3::Hasher::new();
    let mut is_in_word = false;
    let mut words = Vec::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        for &byte in chunk {
            let is_space = byte.is_ascii_whitespace();
            if !is_space && !is_in_word {
                words.push(b' ');
            }
            words.extend((!is_space).then_some(byte));
            is_in_word = !is_space;
        }
        let length = chunk.len();
        reader.consume(length);
        hasher.update(&words);
        words.clear();
    }
    Ok(hasher.finalize().into())
}

//! Recognises an attachment that is a copy of a secret case, or a zip that has one.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::problem::{Case, MANIFEST, Problem};
use crate::support::archive::Archive;
use crate::support::content::{ReadMode, tidy};
use crate::support::digest::{Digest, Key};
use crate::support::limits::MIB;
use crate::support::spool::FileSlice;

const MAX_ZIP_ENTRIES: usize = 500_000;
const MAX_BYTES_READ: u64 = 256 * MIB;
/// A shorter answer, such as `YES`, gives something away only under its case's name, or beside its input.
const MIN_ANSWER_BYTES: u64 = 16;
const ARCHIVES: [&str; 9] = ["zip", "tar", "gz", "tgz", "xz", "bz2", "zst", "7z", "rar"];
const HAS_SECRET: &str = "it holds a secret case, or the problem.toml that makes them";
const UNCHECKED: &str = "only a plain zip with no archive inside can be checked for secret cases";

/// The digests of the secret inputs and answers that no visible case repeats, and of the manifest,
/// which has the seed and may have cases.
pub struct SecretCases {
    digests: HashSet<Digest>,
    /// The answers of the secret inputs.
    answers: HashMap<Digest, Digest>,
}

/// A digest of a file's words, which is the same for any line ends. `None` if it has no word.
fn digest_of(file: impl Read) -> Option<Digest> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES_READ).read_to_end(&mut bytes).ok()?;
    let text = tidy::bytes(&bytes, ReadMode::Text);
    let mut words = text
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .peekable();
    words.peek()?;
    let mut key = Key::new("words");
    words.for_each(|word| _ = key.part(word));
    Some(key.finish())
}

/// A digest of a file's words together with its name, less the folders and the extension.
fn under_name(digest: Digest, stem: &OsStr) -> Digest {
    Key::new("named words")
        .part(digest)
        .part(stem.as_encoded_bytes())
        .finish()
}

impl SecretCases {
    pub fn new(problem: &Problem, cases: &[Case]) -> Self {
        let manifest = File::open(problem.folder.join(MANIFEST));
        let mut secret = HashSet::from_iter(manifest.ok().and_then(digest_of));
        let mut shown = HashSet::new();
        let mut answers = HashMap::new();
        for case in cases {
            let [input, answer] =
                [&case.input, &case.answer].map(|content| digest_of(content.reader().ok()?));
            let stem = Path::new(&case.name).file_name().unwrap_or_default();
            let named = answer.map(|digest| under_name(digest, stem));
            let long = answer.filter(|_| case.answer.len() >= MIN_ANSWER_BYTES);
            let readers = case.input.reader().ok().zip(case.answer.reader().ok());
            let joined = readers
                .and_then(|(input, answer)| digest_of(input.chain(&b"\n"[..]).chain(answer)));
            let digests = [input, named, long, joined].into_iter().flatten();
            if case.visibility.is_sample() || case.visibility.has_full_feedback() {
                shown.extend(digests.chain(answer));
            } else {
                secret.extend(digests);
                answers.extend(input.zip(answer));
            }
        }
        answers.retain(|input, answer| !shown.contains(input) && !shown.contains(answer));
        let digests = &secret - &shown;
        Self { digests, answers }
    }

    /// If an attachment is a secret input, makes its answer secret however short it is.
    pub fn hide_answer_to(&mut self, attachment: &Path) {
        let input = File::open(attachment).ok().and_then(digest_of);
        self.digests
            .extend(input.and_then(|input| self.answers.get(&input)));
    }

    /// Why an attachment must not be offered, if it must not.
    pub fn objection_to(&self, attachment: &Path) -> Option<&'static str> {
        // A link to a case has that case's name too.
        let target = attachment.canonicalize().ok();
        let mut names = [attachment].into_iter().chain(target.as_deref());
        if names.any(|name| File::open(name).is_ok_and(|file| self.has(name, file))) {
            return Some(HAS_SECRET);
        }
        let in_zip = self.objection_to_zip(attachment);
        in_zip.unwrap_or_else(|_| is_archive(attachment).then_some(UNCHECKED))
    }

    fn objection_to_zip(&self, path: &Path) -> io::Result<Option<&'static str>> {
        let mut zip = Archive::open(FileSlice::whole(File::open(path)?)?, MAX_ZIP_ENTRIES)?;
        for entry in zip.entries()? {
            if is_archive(entry.name.as_ref()) {
                return Ok(Some(UNCHECKED));
            }
            if self.has(entry.name.as_ref(), zip.reader(&entry, entry.size)?) {
                return Ok(Some(HAS_SECRET));
            }
        }
        Ok(None)
    }

    fn has(&self, name: &Path, file: impl Read) -> bool {
        let stem = name.file_stem().unwrap_or_default();
        // An editor's backup of the manifest may differ from it, and still have its seed.
        let is_backup = name.file_name().is_some_and(|own| {
            own != MANIFEST && own.as_encoded_bytes().starts_with(MANIFEST.as_bytes())
        });
        is_backup
            || digest_of(file).is_some_and(|digest| {
                self.digests.contains(&digest) || self.digests.contains(&under_name(digest, stem))
            })
    }
}

fn is_archive(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
    ARCHIVES.iter().any(|known| extension == *known)
}

//! Recognises an attachment that is a copy of a secret case, or a zip that has one.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::problem::{Case, Problem, RECIPE_FILES};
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
pub const HAS_SECRET: &str = "it holds a secret case, or the file that makes them";
const UNCHECKED: &str = "only a plain zip with no archive inside can be checked for secret cases";

/// The digests of the secret inputs and answers that no visible case repeats, and of the files
/// that have the cases' seeds and commands.
#[derive(Default)]
pub struct SecretCases {
    digests: HashSet<Digest>,
    /// The answers of the secret inputs.
    answers: HashMap<Digest, Digest>,
    /// What no file equals by chance: a long input or answer, or an input under its case's name.
    distinctive: HashSet<Digest>,
}

/// The digests of an attachment, and of the files in it if it is a zip.
#[derive(Clone, Default)]
pub struct AttachmentDigests(HashSet<Digest>);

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
        let recipes = RECIPE_FILES.map(|name| File::open(problem.folder.join(name)));
        let mut secret = HashSet::from_iter(recipes.into_iter().flatten().filter_map(digest_of));
        let mut distinctive = secret.clone();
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
                let long_input = input.filter(|_| case.input.len() >= MIN_ANSWER_BYTES);
                let named_input = input.map(|digest| under_name(digest, stem));
                distinctive.extend([long, long_input, named_input].into_iter().flatten());
            }
        }
        answers.retain(|input, answer| !shown.contains(input) && !shown.contains(answer));
        Self {
            digests: &secret - &shown,
            answers,
            distinctive: &distinctive - &shown,
        }
    }

    /// If an attachment has a secret input, makes its answer secret however short it is.
    pub fn hide_answers_to(&mut self, attachment: &AttachmentDigests) {
        let answers = attachment
            .0
            .iter()
            .filter_map(|input| self.answers.get(input));
        self.digests.extend(answers);
    }

    pub fn are_in(&self, attachment: &AttachmentDigests) -> bool {
        !self.digests.is_disjoint(&attachment.0)
    }

    /// For an attachment of another problem, whose own examples may equal a short case by chance.
    pub fn are_plainly_in(&self, attachment: &AttachmentDigests) -> bool {
        !self.distinctive.is_disjoint(&attachment.0)
    }
}

impl AttachmentDigests {
    /// The error says why the attachment must not be offered, whatever the cases are.
    pub fn read(path: &Path) -> Result<Self, &'static str> {
        let mut digests = Self::default();
        // A link to a case has that case's name too.
        let target = path
            .canonicalize()
            .ok()
            .filter(|target| target.file_name() != path.file_name());
        for name in [path].into_iter().chain(target.as_deref()) {
            if let Ok(file) = File::open(name) {
                digests.add(name, file)?;
            }
        }
        match digests.add_zip(path) {
            Ok(added) => added?,
            Err(_) if is_archive(path) => return Err(UNCHECKED),
            Err(_) => {}
        }
        Ok(digests)
    }

    fn add_zip(&mut self, path: &Path) -> io::Result<Result<(), &'static str>> {
        let mut zip = Archive::open(FileSlice::whole(File::open(path)?)?, MAX_ZIP_ENTRIES)?;
        for entry in zip.entries()? {
            if is_archive(entry.name.as_ref()) {
                return Ok(Err(UNCHECKED));
            }
            if let Err(why) = self.add(entry.name.as_ref(), zip.reader(&entry, entry.size)?) {
                return Ok(Err(why));
            }
        }
        Ok(Ok(()))
    }

    fn add(&mut self, name: &Path, file: impl Read) -> Result<(), &'static str> {
        // An editor's backup may differ from the file, and still have its seed.
        let own = name.file_name().unwrap_or_default();
        let is_backup_of = |path: &&str| {
            let recipe = Path::new(path).file_name().unwrap_or_default();
            own != recipe
                && own
                    .as_encoded_bytes()
                    .starts_with(recipe.as_encoded_bytes())
        };
        if RECIPE_FILES.iter().any(is_backup_of) {
            return Err(HAS_SECRET);
        }
        if let Some(digest) = digest_of(file) {
            let stem = name.file_stem().unwrap_or_default();
            self.0.extend([digest, under_name(digest, stem)]);
        }
        Ok(())
    }
}

fn is_archive(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
    ARCHIVES.iter().any(|known| extension == *known)
}

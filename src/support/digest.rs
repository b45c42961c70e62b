//! BLAKE3 digests: the names of contents, and the keys of the cache.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn from_hex(hex: &str) -> Option<Self> {
        blake3::Hash::from_hex(hex).ok().map(Self::from)
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.into())
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

/// Builds a digest of several parts. Each part is hashed with its length, so two parts cannot run
/// together.
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(purpose: &str) -> Self {
        let mut key = Self(blake3::Hasher::new());
        key.part(purpose);
        key
    }

    pub fn part(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// Adds every field of a value. Pass a path as an `OsStr`: serde refuses one that is not UTF-8.
    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        self.part(postcard::to_stdvec(value).expect("the values in keys can be serialized"))
    }

    pub fn finish(&self) -> Digest {
        self.0.finalize().into()
    }
}

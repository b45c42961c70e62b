//! The cache of inputs and answers that generators and reference solutions have written.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Generator;
use crate::problem::{InputRecipe, Problem};
use crate::program::runner::Runner;
use crate::support::cache::Table;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::parallel;

pub type Generators = HashMap<PathBuf, (Generator, GeneratedCache)>;

/// Builds the generators that these recipes run.
pub fn generators<'a>(
    runner: &Runner,
    problem: &Problem,
    recipes: impl Iterator<Item = &'a InputRecipe>,
) -> Result<Generators> {
    let paths = BTreeSet::from_iter(recipes.filter_map(|recipe| match recipe {
        InputRecipe::Run { generator, .. } => Some(&**generator),
        _ => None,
    }));
    let built = parallel::try_map(&Vec::from_iter(paths), |&path| {
        let built = Generator::for_inputs(runner, problem, path)?;
        Ok((
            path.to_path_buf(),
            GeneratedCache::for_generator(runner, built),
        ))
    });
    Ok(built?.into_iter().collect())
}

/// The cached outputs of one generator or reference solution.
pub struct GeneratedCache {
    runner: Runner,
    table: Table<CachedContent>,
}

#[derive(Clone, Serialize, Deserialize)]
enum CachedContent {
    Inline(Vec<u8>),
    Stored(Digest),
}

impl GeneratedCache {
    pub fn open(runner: &Runner, builder: Digest) -> Self {
        let table = runner.results(Key::new("made").part(builder));
        Self {
            runner: runner.clone(),
            table,
        }
    }

    pub fn for_generator(runner: &Runner, generator: Generator) -> (Generator, Self) {
        let cache = Self::open(runner, generator.key());
        (generator, cache)
    }

    pub fn recall(&self, key: Digest) -> Option<Content> {
        match self.table.get(key)? {
            CachedContent::Inline(bytes) => Some(Content::from_bytes(&bytes)),
            CachedContent::Stored(digest) => self.runner.cache().content(digest),
        }
    }

    /// Moves large content to disk, so that a problem's cases are never all in memory.
    pub fn offload(&self, content: Content) -> Result<Content> {
        match content.inline() {
            Some(_) => Ok(content),
            None => self.runner.cache().store_content(&content),
        }
    }

    /// The content cached under `key`, or else the result of `make`, which is then cached.
    pub fn recall_or(
        &self,
        key: Digest,
        make: impl FnOnce() -> Result<Content>,
    ) -> Result<Content> {
        if let Some(content) = self.recall(key) {
            return Ok(content);
        }
        let content = self.offload(make()?)?;
        self.remember(key, &content);
        Ok(content)
    }

    /// Caches content that has been through [`Self::offload`].
    pub fn remember(&self, key: Digest, content: &Content) {
        let cached = match content.inline() {
            Some(bytes) => CachedContent::Inline(bytes.to_vec()),
            None => CachedContent::Stored(content.digest()),
        };
        self.table.insert(key, cached);
    }
}

//! The cache of inputs and answers that generators and reference solutions have written.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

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
    build_all(runner, problem, paths)
}

pub fn build_all(runner: &Runner, problem: &Problem, paths: BTreeSet<&Path>) -> Result<Generators> {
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
    /// The generator did not write this file.
    Absent,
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
            CachedContent::Absent => None,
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

    /// As [`Self::recall_or`], for a run that may write each of `count` files.
    pub fn recall_files_or(
        &self,
        key: Digest,
        count: usize,
        make: impl FnOnce() -> Result<Vec<Option<Content>>>,
    ) -> Result<Vec<Option<Content>>> {
        let keys = (0..count).map(|index| Key::new("file").part(key).value(&index).finish());
        let recall = |key| match self.table.get(key)? {
            CachedContent::Absent => Some(None),
            _ => self.recall(key).map(Some),
        };
        if let Some(files) = keys.clone().map(recall).collect() {
            return Ok(files);
        }
        let remember = |(key, file): (_, Option<_>)| {
            let file = file.map(|content| self.offload(content)).transpose()?;
            match &file {
                Some(content) => self.remember(key, content),
                None => self.table.insert(key, CachedContent::Absent),
            }
            Ok(file)
        };
        keys.zip(make()?).map(remember).collect()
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

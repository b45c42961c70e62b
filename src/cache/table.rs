//! Tables: many small results under one key, read and written as one file.
//!
//! A file per result would cost about as much as the run that it saves.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, touch};
use crate::digest::{Digest, Key};

/// Past this many rows, those that this command did not use are dropped.
const ROWS_WORTH_KEEPING: usize = 50_000;

/// Saves itself when dropped. Of two jurors that add to one table at once, the later wins.
pub struct Table<'c, V: Serialize> {
    cache: &'c Cache,
    path: PathBuf,
    rows: Mutex<Rows<V>>,
}

struct Rows<V> {
    /// Each with whether this command has used it.
    values: HashMap<Digest, (V, bool)>,
    changed: bool,
}

impl Cache {
    /// The table under `key`. With `fresh` it starts empty, and replaces the stored one.
    pub fn table<V>(&self, key: &mut Key, fresh: bool) -> Table<'_, V>
    where
        V: Serialize + DeserializeOwned,
    {
        let key = key.part(env!("JUROR_SOURCE_DIGEST")).finish();
        let path = self.store.join("tables").join(key.to_string());
        let stored = if fresh { None } else { read::<V>(&path) };
        let values = stored.into_iter().flatten();
        Table {
            cache: self,
            path,
            rows: Mutex::new(Rows {
                values: values.map(|(key, value)| (key, (value, false))).collect(),
                changed: false,
            }),
        }
    }
}

/// The file is the rows followed by their digest.
fn read<V: DeserializeOwned>(path: &PathBuf) -> Option<Vec<(Digest, V)>> {
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    let (rows, digest) = bytes.split_last_chunk()?;
    if Digest::of(rows) != Digest(*digest) {
        return None;
    }
    touch(&file);
    postcard::from_bytes(rows).ok()
}

impl<V: Serialize + Clone> Table<'_, V> {
    pub fn get(&self, key: Digest) -> Option<V> {
        let mut rows = self.rows.lock().unwrap();
        let (value, used) = rows.values.get_mut(&key)?;
        *used = true;
        Some(value.clone())
    }

    pub fn insert(&self, key: Digest, value: V) {
        let mut rows = self.rows.lock().unwrap();
        rows.values.insert(key, (value, true));
        rows.changed = true;
    }
}

impl<V: Serialize> Table<'_, V> {
    fn save(&self, rows: &Rows<V>) -> io::Result<()> {
        let keep_unused = rows.values.len() <= ROWS_WORTH_KEEPING;
        let kept: Vec<_> = (rows.values.iter())
            .filter(|(_, (_, used))| *used || keep_unused)
            .map(|(key, (value, _))| (key, value))
            .collect();
        let bytes = postcard::to_stdvec(&kept).map_err(io::Error::other)?;
        let draft = self.cache.fresh_path();
        let mut file = File::create_new(&draft)?;
        file.write_all(&bytes)?;
        file.write_all(&Digest::of(&bytes).0)?;
        fs::rename(draft, &self.path)?;
        self.cache.note_growth(bytes.len() as u64);
        Ok(())
    }
}

impl<V: Serialize> Drop for Table<'_, V> {
    fn drop(&mut self) {
        if let Ok(rows) = self.rows.lock()
            && rows.changed
            && let Err(error) = self.save(&rows)
        {
            self.cache.note_trouble(&error);
        }
    }
}

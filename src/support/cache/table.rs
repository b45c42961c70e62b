//! Tables: many small results under one key, read and written as one file.
//!
//! A file per result would cost about as much as the run that it saves.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, touch};
use crate::support::digest::{Digest, Key};
use crate::support::limits::MIB;

/// Past this many rows, those that this command did not use are dropped.
const MAX_ROWS_WITH_UNUSED: usize = 50_000;
/// Past this size, the rows that were used longest ago are dropped until half of it is left. A
/// worker keeps a checker's table for as long as it runs, and each new output adds a row.
const MAX_BYTES: u64 = 64 * MIB;
/// What a row takes in memory, apart from its value's bytes.
const ROW_OVERHEAD: u64 = 128;

/// A map of results that is saved when it is dropped. If two jurors add to one table at once, the
/// one that saves last wins.
pub struct Table<V: Serialize> {
    cache: Arc<Cache>,
    path: PathBuf,
    rows: Mutex<Rows<V>>,
}

struct Rows<V> {
    values: HashMap<Digest, TableRow<V>>,
    bytes: u64,
    /// Counts the uses of all rows, and serves as a clock.
    uses: u64,
    changed: bool,
}

struct TableRow<V> {
    value: V,
    bytes: u64,
    /// The value of `uses` when this row was last used. Zero if this command has not used it.
    last_use: u64,
}

impl<V: Serialize> Rows<V> {
    fn insert(&mut self, key: Digest, value: V, last_use: u64) {
        let size = postcard::serialize_with_flavor(&value, postcard::ser_flavors::Size::default());
        let bytes = ROW_OVERHEAD + size.unwrap_or(0) as u64;
        let replaced = self.values.insert(
            key,
            TableRow {
                value,
                bytes,
                last_use,
            },
        );
        self.bytes = self.bytes + bytes - replaced.map_or(0, |row| row.bytes);
        if self.bytes > MAX_BYTES {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        let mut keys: Vec<_> = self
            .values
            .iter()
            .map(|(key, row)| (row.last_use, *key))
            .collect();
        keys.sort_unstable_by_key(|(last_use, _)| *last_use);
        for (_, key) in keys {
            if self.bytes <= MAX_BYTES / 2 {
                break;
            }
            self.bytes -= self.values.remove(&key).map_or(0, |row| row.bytes);
        }
    }

    fn next_use(&mut self) -> u64 {
        self.uses += 1;
        self.uses
    }
}

impl Cache {
    /// The table under `key`. With `fresh` it starts empty, and replaces the stored one.
    pub fn table<V>(self: &Arc<Self>, key: &mut Key, fresh: bool) -> Table<V>
    where
        V: Serialize + DeserializeOwned,
    {
        let key = key.part(env!("JUROR_SOURCE_DIGEST")).finish();
        let path = self.store.join("tables").join(key.to_string());
        let stored = if fresh { None } else { read::<V>(&path) };
        let stored = stored.unwrap_or_default();
        let mut rows = Rows {
            values: HashMap::with_capacity(stored.len()),
            bytes: 0,
            uses: 0,
            changed: false,
        };
        for (key, value) in stored {
            rows.insert(key, value, 0);
        }
        Table {
            cache: Arc::clone(self),
            path,
            rows: Mutex::new(rows),
        }
    }
}

/// Reads a table's file, which holds the rows and then their digest. `None` if it is missing or
/// damaged.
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

impl<V: Serialize + Clone> Table<V> {
    pub fn get(&self, key: Digest) -> Option<V> {
        let mut rows = self.rows.lock().unwrap();
        let this_use = rows.next_use();
        let row = rows.values.get_mut(&key)?;
        row.last_use = this_use;
        Some(row.value.clone())
    }

    pub fn insert(&self, key: Digest, value: V) {
        let mut rows = self.rows.lock().unwrap();
        let this_use = rows.next_use();
        rows.insert(key, value, this_use);
        rows.changed = true;
    }
}

impl<V: Serialize> Table<V> {
    fn save(&self, rows: &Rows<V>) -> io::Result<()> {
        let keep_unused = rows.values.len() <= MAX_ROWS_WITH_UNUSED;
        let kept: Vec<_> = rows
            .values
            .iter()
            .filter(|(_, row)| row.last_use > 0 || keep_unused)
            .map(|(key, row)| (key, &row.value))
            .collect();
        let bytes = postcard::to_stdvec(&kept).map_err(io::Error::other)?;
        let draft = self.cache.fresh_path();
        let mut file = File::create_new(&draft)?;
        file.write_all(&bytes)?;
        file.write_all(&Digest::of(&bytes).0)?;
        fs::rename(draft, &self.path)?;
        self.cache.record_growth(bytes.len() as u64);
        Ok(())
    }
}

impl<V: Serialize> Drop for Table<V> {
    fn drop(&mut self) {
        if let Ok(rows) = self.rows.lock()
            && rows.changed
            && let Err(error) = self.save(&rows)
        {
            self.cache.record_store_failure(&error);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_stays_within_its_size_and_keeps_what_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(Cache::at(folder.path(), u64::MAX).unwrap());
        let table = cache.table::<String>(&mut Key::new("test"), false);
        let key = |number: u64| Digest::of(&number.to_le_bytes());
        for number in 0..200 {
            table.insert(key(number), "x".repeat(1 << 20));
            assert!(table.get(key(0)).is_some());
        }
        let kept = (0..200).filter(|&number| table.get(key(number)).is_some());
        assert!((30..64).contains(&kept.count()));
        assert!(table.get(key(199)).is_some());
    }
}

//! Storing and fetching snapshots of problems. Each is one file, kept in parts under its digest.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, Write};

use super::sql::values;
use super::{Database, DbResult, Setting};
use crate::support::digest::Digest;
use crate::support::limits::MIB;

const PART_SIZE: u64 = 4 * MIB;

impl Database {
    /// The cases that no student's search may show, whichever problem it is for.
    pub async fn secret_cases(&self) -> DbResult<HashSet<Digest>> {
        let listed = self
            .setting(Setting::SecretCases)
            .await?
            .unwrap_or_default();
        Ok(listed.split(' ').filter_map(Digest::from_hex).collect())
    }

    pub async fn set_secret_cases(&self, digests: impl Iterator<Item = &Digest>) -> DbResult<()> {
        let listed = Vec::from_iter(digests.map(Digest::to_string)).join(" ");
        self.set(Setting::SecretCases, &listed).await
    }

    async fn part_count(&self, digest: &str) -> DbResult<Option<i64>> {
        let row = self
            .row(
                "SELECT parts FROM editions WHERE digest = $1",
                values![digest],
            )
            .await?;
        Ok(row.map(|(parts,)| parts))
    }

    /// Stores each part in its own transaction, so that a large problem does not hold up
    /// submissions. The snapshot becomes visible once all parts are stored.
    pub async fn store_snapshot(&self, digest: &str, mut file: &File) -> DbResult<()> {
        if self.part_count(digest).await?.is_some() {
            return Ok(());
        }
        file.rewind()?;
        let mut parts = 0;
        let mut bytes = Vec::new();
        while file.take(PART_SIZE).read_to_end(&mut bytes)? > 0 {
            let sql = "INSERT INTO edition_parts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            self.write(sql, values![digest, parts, &bytes[..]]).await?;
            parts += 1;
            bytes.clear();
        }
        let sql = "INSERT INTO editions VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.write(sql, values![digest, parts]).await.map(drop)
    }

    /// Writes a snapshot to `file`, which stays empty if there is no such snapshot. The outer error
    /// is the database's, and the inner one the file's.
    pub async fn fetch_snapshot(
        &self,
        digest: &str,
        mut file: &File,
    ) -> DbResult<std::io::Result<()>> {
        let mut written = file.rewind();
        for part in 0..self.part_count(digest).await?.unwrap_or(0) {
            let sql = "SELECT bytes FROM edition_parts WHERE digest = $1 AND part = $2";
            let (bytes,): (Vec<u8>,) = self
                .row(sql, values![digest, part])
                .await?
                .unwrap_or_default();
            written = written.and_then(|()| file.write_all(&bytes));
        }
        Ok(written)
    }
}

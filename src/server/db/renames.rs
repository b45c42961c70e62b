//! Which snapshot each problem's name stands for, and moving submissions to another name.

use std::collections::BTreeMap;

use super::sql::{placeholders, values};
use super::{Database, DbResult, SET_SETTING, Setting};

/// The digest of a snapshot for each problem's name.
pub type Editions = BTreeMap<String, String>;

impl Database {
    /// The snapshot that was last served under each name.
    pub async fn served_editions(&self) -> DbResult<Editions> {
        self.by_name(Setting::ServedEditions).await
    }

    /// Where each problem was last served from.
    pub async fn served_places(&self) -> DbResult<BTreeMap<String, String>> {
        self.by_name(Setting::ServedPlaces).await
    }

    pub async fn set_served_places(&self, places: &BTreeMap<String, String>) -> DbResult<()> {
        let json = serde_json::json!(places).to_string();
        self.set(Setting::ServedPlaces, &json).await
    }

    async fn by_name(&self, setting: Setting) -> DbResult<BTreeMap<String, String>> {
        match self.setting(setting).await? {
            Some(json) => {
                serde_json::from_str(&json).map_err(|error| sqlx::Error::Decode(error.into()))
            }
            None => Ok(BTreeMap::new()),
        }
    }

    pub async fn set_served_editions(&self, editions: &Editions) -> DbResult<()> {
        let json = serde_json::json!(editions).to_string();
        self.set(Setting::ServedEditions, &json).await
    }

    /// Moves the submissions of each pair's first problem to its second, and records `editions` as
    /// served. One statement moves them all, so that two problems can swap names.
    pub async fn rename_problems(
        &self,
        moves: &[(&str, &str)],
        editions: &Editions,
    ) -> DbResult<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let numbers = || (1..moves.len() * 2).step_by(2);
        let arms = numbers().map(|old| format!(" WHEN ${old} THEN ${}", old + 1));
        let update = format!(
            "SET problem = CASE problem{} END WHERE problem IN ({})",
            String::from_iter(arms),
            placeholders(numbers())
        );
        let names = moves
            .iter()
            .flat_map(|&(old, new)| [old.into(), new.into()]);
        let names = Vec::from_iter(names);
        let mut transaction = self.begin().await?;
        for table in [
            "submissions",
            "contest_problems",
            "changes",
            "clarifications",
        ] {
            transaction
                .write(&format!("UPDATE {table} {update}"), &names)
                .await?;
        }
        for &(old, _) in moves {
            let sql = "DELETE FROM problems WHERE name = $1";
            transaction.write(sql, values![old]).await?;
        }
        let json = serde_json::json!(editions).to_string();
        let name = Setting::ServedEditions.name();
        transaction.write(SET_SETTING, values![name, &json]).await?;
        transaction.commit().await
    }
}

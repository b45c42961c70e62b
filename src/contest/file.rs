//! A contest file's keys, as they are written. The comments are the schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::support::text_file::Spanned;

pub const FORMAT: u32 = 1;

pub fn schema() -> Schema {
    SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<ContestFile>()
}

pub type SpannedTable<T> = BTreeMap<Spanned<String>, Spanned<T>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "A contest file")]
pub struct ContestFile {
    /// The version of this format.
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The name in addresses and in the database. By default it is the file's name.
    pub name: Option<Spanned<String>>,
    pub title: Option<String>,
    /// The time zone of the times in this file, such as `Asia/Seoul`.
    pub zone: Option<Spanned<String>>,
    /// When the problems are first shown.
    pub opens: Option<Spanned<WrittenTime>>,
    /// The deadline.
    pub closes: Option<Spanned<WrittenTime>>,
    pub scoring: Option<Spanned<ScoreRule>>,
    /// What a rejected attempt costs under ICPC rules. By default it is 20 minutes.
    pub penalty: Option<Spanned<WrittenTime>>,
    /// How long each participant has, from when they start.
    pub window: Option<Spanned<WrittenTime>>,
    /// When the scoreboard freezes: a time, or how long before the close.
    pub freeze: Option<Spanned<WrittenTime>>,
    /// How many attempts each problem allows.
    pub attempts: Option<Spanned<u32>>,
    /// Whether participants see a scoreboard. By default they do under ICPC rules or with a freeze.
    pub scoreboard: Option<Spanned<bool>>,
    /// Whether the smallest failing input is offered before the end. By default it is, unless there
    /// is a scoreboard.
    pub hack: Option<bool>,
    /// Files or folders of code that students were given, which never makes two programs alike.
    #[serde(default)]
    #[schemars(!default)]
    pub starter: Vec<Spanned<String>>,
    #[serde(default)]
    #[schemars(!default)]
    pub problem: Vec<ProblemTable>,
    pub late: Option<LateTable>,
    /// For a student's id or name, or a team: their deadline, or how much longer they have.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, WrittenTime>", !default)]
    pub extensions: SpannedTable<WrittenTime>,
    /// For a student's id or name: when they handed in, where the export does not say.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, WrittenTime>", !default)]
    pub received: Option<SpannedTable<WrittenTime>>,
    /// For a team's name: its members' ids or names.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<String>>", !default)]
    pub teams: SpannedTable<Vec<Spanned<String>>>,
    /// For a misnamed file: its problem's label, or "" if it is for none.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>", !default)]
    pub files: SpannedTable<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemTable {
    /// The problem's name, or its path from this file's folder.
    pub name: Spanned<String>,
    /// By default the problems are A, B, C and so on.
    pub label: Option<Spanned<String>>,
    /// By default it is the problem's own maximum.
    pub points: Option<Spanned<f64>>,
    /// More names that students give to their files for this problem.
    #[serde(default)]
    pub file_names: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LateTable {
    /// The share of its points that late work loses.
    pub percent: Spanned<f64>,
    /// Work loses that share again for each such length of time that has begun.
    pub per: Option<Spanned<WrittenTime>>,
    /// How long after a student's deadline work still counts.
    pub accepted_for: Option<Spanned<WrittenTime>>,
}

/// Which attempts give a problem's points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScoreRule {
    /// The attempt with the most points.
    Best,
    /// The last attempt.
    Last,
    /// For each group of cases, the attempt with the most points in it.
    Groups,
    /// Problems solved, and then penalty time.
    Icpc,
}

/// A time or a length of time: one of TOML's date-times, or text.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct WrittenTime(toml::Value);

impl WrittenTime {
    pub fn text(&self) -> String {
        match &self.0 {
            toml::Value::String(text) => text.clone(),
            toml::Value::Datetime(time) => time.to_string(),
            other => other.to_string(),
        }
    }
}

impl JsonSchema for WrittenTime {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

//! The shape of `problem.toml`. docs/problem-format.md describes each key.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::limits::{Override, Size, Time};
use crate::verdict::Verdict;

pub const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "format")]
    _format: Option<u32>,
    pub title: Option<String>,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub input: Option<Spanned<String>>,
    #[serde(default)]
    pub groups: BTreeMap<Spanned<String>, GroupTable>,
    pub checker: Option<Spanned<String>>,
    pub tolerance: Option<Spanned<f64>>,
    pub interactor: Option<Spanned<String>>,
    pub passes: Option<Spanned<u32>>,
    pub validator: Option<Spanned<String>>,
    pub protocol: Option<Spanned<String>>,
    pub reference: Option<Spanned<String>>,
    pub limits: Option<LimitsTable>,
    #[serde(default)]
    pub score: ScoreTable,
    #[serde(default)]
    pub expect: BTreeMap<Spanned<String>, Vec<Verdict>>,
    #[serde(default)]
    pub examples: ExamplesTable,
    #[serde(default)]
    pub cases: Vec<Spanned<CaseTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupTable {
    #[serde(rename = "where")]
    pub rules: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    pub time: Time,
    pub memory: Size,
    pub output: Option<Size>,
    #[serde(default)]
    pub language: BTreeMap<Spanned<String>, Override>,
    #[serde(default)]
    pub compiler: Override,
    #[serde(default)]
    pub checker: Override,
    #[serde(default)]
    pub validator: Override,
    #[serde(default)]
    pub generator: Override,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ScoreTable {
    pub by: Option<Spanned<Rule>>,
    pub points: Option<Spanned<f64>>,
    pub groups: BTreeMap<Spanned<String>, Spanned<f64>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub enum Rule {
    All,
    Cases,
    Groups,
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.to_ascii_lowercase().as_str() {
            "all" => Ok(Self::All),
            "cases" => Ok(Self::Cases),
            "groups" => Ok(Self::Groups),
            _ => Err(format!(
                "there is no scoring by `{word}`; write \"all\", \"cases\" or \"groups\""
            )),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ExamplesTable {
    pub valid_inputs: Vec<Spanned<String>>,
    pub invalid_inputs: Vec<Spanned<String>>,
    pub right_outputs: Vec<Spanned<OutputTable>>,
    pub wrong_outputs: Vec<Spanned<OutputTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputTable {
    pub input: String,
    pub output: String,
    pub message: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseTable {
    pub group: Spanned<String>,
    pub name: Option<Spanned<String>>,
    pub input: Option<Spanned<String>>,
    pub run: Option<Spanned<String>>,
    pub generate: Option<Spanned<String>>,
    #[serde(rename = "where")]
    pub rules: Option<Spanned<String>>,
    pub answer: Option<Spanned<String>>,
    pub count: Option<Spanned<usize>>,
    pub first: Option<Spanned<u32>>,
    pub commit: Option<bool>,
}

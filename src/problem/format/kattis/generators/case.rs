//! One case of `generators.yaml`: its command, its seed and its files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Regex, RegexBuilder};
use sha2::{Digest, Sha512};

use super::GENERATED_NAME;
use crate::problem::data_plan::case_file;
use crate::problem::format::kattis::KattisLoader;
use crate::problem::{
    CASE_EXTENSIONS, CaseRule, GeneratorCall, GeneratorCommand, Problem, RuleSolution,
};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::Result;
use crate::support::text_file::Yaml;
use crate::support::{folder, text};

/// A map with one of these keys is a case. Any other map is a group.
const OWN_KEYS: &str = "copy generate count match in ans out in.statement ans.statement in.download \
    ans.download interaction yaml hint desc";
const INHERITED_KEYS: &str = "solution random_salt retries visualizer";
const MAX_COUNT: i64 = 100;
const MAX_TRIES: u32 = 1000;

static SEED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed(:[0-9]+)?\}").expect("it is a regular expression"));

type GivenFiles = BTreeMap<&'static str, Content>;

/// The settings that pass from a group to what is in it.
#[derive(Clone)]
pub struct InheritedRules {
    solution: RuleSolution,
    salt: String,
    tries: u32,
}

impl Default for InheritedRules {
    fn default() -> Self {
        Self {
            solution: RuleSolution::Reference,
            salt: String::new(),
            tries: 1,
        }
    }
}

pub struct CaseReader<'a> {
    pub loader: &'a KattisLoader<'a>,
    pub problem: &'a Problem,
}

pub fn is_case(entry: &Yaml) -> bool {
    !entry.is_map() || OWN_KEYS.split_whitespace().any(|key| entry.has(key))
}

/// The values of `{count}`. The key is a number, a list, or a range such as `1..=5`.
pub fn counts(entry: &Yaml) -> Result<Vec<i64>> {
    let Some(count) = entry.get("count") else {
        return Ok(vec![1]);
    };
    let range = |written: &str| {
        let (first, last) = written.split_once("..=").unwrap_or(("1", written));
        let all = first.parse::<i64>().ok()?..=last.parse().ok()?;
        Some(all.take(MAX_COUNT as usize + 1).collect())
    };
    let list = || {
        count
            .items()
            .iter()
            .map(|item| item.text().ok()?.parse().ok())
            .collect()
    };
    let counts: Option<Vec<i64>> = count.text().map_or_else(|_| list(), range);
    let counts = counts.filter(|counts| (1..=MAX_COUNT as usize).contains(&counts.len()));
    counts.ok_or_else(|| {
        let message = format!("this does not give from 1 to {MAX_COUNT} whole numbers");
        count.error(message, "write it like 5, [2, 3, 5] or -2..=2")
    })
}

/// The seed that BAPCtools gives a command: the last 31 bits of a SHA-512.
fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let mut hash = Sha512::new_with_prefix(salt);
    if count != 1 {
        hash.update(format!(":{}", i128::from(count) - 1));
    }
    let hash = hash.chain_update(command.trim()).finalize();
    let last = hash.last_chunk().expect("a hash has 64 bytes");
    u32::from_be_bytes(*last) & (u32::MAX >> 1)
}

impl CaseReader<'_> {
    pub fn inherit(&self, outer: &InheritedRules, entry: &Yaml) -> Result<InheritedRules> {
        let mut inherited = outer.clone();
        if let Some(solution) = entry.get("solution") {
            let below = solution.text()?.trim().strip_prefix('/').ok_or_else(|| {
                let help = "write it like /submissions/accepted/right.cpp";
                solution.error("this path does not start at the package's folder", help)
            })?;
            let path = self
                .loader
                .in_generators(&format!("../{below}"), solution)?;
            inherited.solution = RuleSolution::Program(path);
        } else if entry.has("solution") {
            inherited.solution = RuleSolution::Off;
        }
        if let Some(salt) = entry.get("random_salt") {
            inherited.salt = salt.text()?.to_owned();
        }
        if let Some(retries) = entry.get("retries") {
            let tries = retries.text()?.parse().ok();
            let tries = tries.filter(|tries| (1..=MAX_TRIES).contains(tries));
            let message = format!("this is not a number from 1 to {MAX_TRIES}");
            inherited.tries = tries.ok_or_else(|| retries.error(message, "correct it"))?;
        }
        Ok(inherited)
    }

    /// `repeated` holds the files of the entry's previous count, which need not be read again.
    pub fn rule(
        &self,
        name: String,
        key: &Yaml,
        entry: &Yaml,
        count: i64,
        outer: &InheritedRules,
        repeated: Option<&GivenFiles>,
    ) -> Result<CaseRule> {
        let inherited = self.inherit(outer, entry)?;
        let shorthand = entry.text().ok();
        let mut copy = shorthand.and_then(|text| Some((text.strip_suffix(".in")?, entry)));
        let mut command = shorthand.filter(|_| copy.is_none()).map(|_| entry);
        if entry.is_map() {
            entry.require_keys(&format!("{OWN_KEYS} {INHERITED_KEYS}"))?;
            copy = entry
                .get("copy")
                .map(|at| at.text().map(|text| (text, at)))
                .transpose()?;
            command = entry.get("generate");
        }
        let call = |command| self.call(command, entry.has("count").then_some(count), &inherited);
        let rule = CaseRule {
            name,
            generator: command.map(call).transpose()?,
            given: repeated
                .cloned()
                .map_or_else(|| self.given(copy, entry), Ok)?,
            aliases: aliases(entry)?,
            patterns: patterns(entry)?,
            solution: inherited.solution,
            origin: key.origin.clone(),
        };
        let shows_an_input = rule.name.starts_with("sample/")
            && ["in.statement", "interaction"]
                .iter()
                .any(|end| rule.given.contains_key(end));
        if rule.generator.is_none() && !rule.given.contains_key("in") && !shows_an_input {
            let help = "give it `generate`, `in`, or `copy` with a file that ends in .in";
            return Err(key.error("this case has no input", help));
        }
        Ok(rule)
    }

    fn call(
        &self,
        at: &Yaml,
        count: Option<i64>,
        inherited: &InheritedRules,
    ) -> Result<GeneratorCall> {
        let filled = self.loader.rules.fill(at.text()?.as_bytes());
        let mut command = String::from_utf8_lossy(&filled).into_owned();
        if let Some(count) = count {
            command = command.replace("{count}", &count.to_string());
        }
        // A `#` starts no comment here, so it is hidden from the splitter.
        let words = GeneratorCommand::split(&command.replace('#', "\u{e000}"));
        let words = words.map_err(|error| at.origin.locate(error))?;
        let fill = |word: &String| {
            let word = word
                .replace('\u{e000}', "#")
                .replace("{name}", GENERATED_NAME);
            SEED.replace_all(&word, "{seed}").into_owned()
        };
        let mut generator = self.loader.path_in_generators(&words[0], at)?;
        if !self.problem.composed_programs.contains_key(&generator) {
            generator = self.loader.in_generators(&words[0], at)?;
        }
        Ok(GeneratorCall {
            generator: generator.into(),
            arguments: words[1..].iter().map(fill).collect(),
            seed: seed(&inherited.salt, count.unwrap_or(1), &command),
            tries: inherited.tries,
        })
    }

    /// The files that are copied, and over them those that the entry writes out.
    fn given(&self, copy: Option<(&str, &Yaml)>, entry: &Yaml) -> Result<GivenFiles> {
        let mut given = GivenFiles::new();
        if let Some((name, at)) = copy {
            let case = self.loader.path_in_generators(name, at)?;
            for extension in CASE_EXTENSIONS {
                let file = case_file(&case, extension);
                if file.is_file() {
                    folder::require_inside(&file, &self.loader.root)?;
                    given.insert(extension, Content::load(&file, ReadMode::Raw)?);
                }
            }
            if given.is_empty() {
                let message = format!("there is no {}", text::path(&case_file(&case, "in")));
                return Err(at.error(message, "write the path from `generators`, without .in"));
            }
        }
        for extension in CASE_EXTENSIONS {
            let mut text = match entry.get(extension) {
                Some(value) if extension == "yaml" && value.is_map() => value.to_text(),
                Some(value) if !value.has("link") => value.text()?.to_owned(),
                _ => continue,
            };
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            given.insert(extension, Content::from_bytes(text.as_bytes()));
        }
        Ok(given)
    }
}

fn aliases(entry: &Yaml) -> Result<Vec<(&'static str, &'static str)>> {
    let choices = CASE_EXTENSIONS.map(|extension| (extension, extension));
    let links = CASE_EXTENSIONS.iter().filter_map(|&extension| {
        let target = entry.get(extension)?.get("link")?;
        Some(target.choice(&choices).map(|target| (extension, target)))
    });
    links.collect()
}

/// The patterns of `match`. One that uses a feature such as look-ahead is left out: a pattern only
/// ever gives a warning.
fn patterns(entry: &Yaml) -> Result<Vec<(&'static str, Regex)>> {
    let Some(all) = entry.get("match") else {
        return Ok(Vec::new());
    };
    let lists = if all.is_map() {
        all.require_keys("in ans")?;
        [("in", all.get("in")), ("ans", all.get("ans"))]
    } else {
        [("in", Some(all)), ("ans", None)]
    };
    let mut patterns = Vec::new();
    for (extension, list) in lists {
        for pattern in list.map_or(&[][..], Yaml::items) {
            let mut builder = RegexBuilder::new(&pattern.text()?.replace(r"\Z", r"\z"));
            let built = builder.multi_line(true).dot_matches_new_line(true).build();
            patterns.extend(built.map(|regex| (extension, regex)));
        }
    }
    Ok(patterns)
}

//! The tree of groups in `generators.yaml`: its numbering, its inherited settings and its includes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::JUDGED;
use super::case::{self, CaseReader, InheritedRules};
use crate::problem::format::kattis::KattisLoader;
use crate::problem::format::kattis::data::GROUP_FILES;
use crate::problem::{DataPlan, Problem, RuleSolution};
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::text;
use crate::support::text_file::Yaml;

const MAX_CASES: usize = 200_000;
/// `type` and `visualizer` are from older versions, and change no case.
const GROUP_KEYS: &str =
    "data include solution random_salt retries test_group.yaml testdata.yaml type visualizer";
const ROOT_KEYS: &str = "generators version gitignore_generated parallel";
/// The folders of `data`, in the order in which their cases are numbered.
const TOP_FOLDERS: &str = "sample secret invalid_output invalid_answer invalid_input valid_output \
    testing_tool_test fuzz invalid_outputs invalid_answers invalid_inputs valid_outputs";

pub fn is_key_of_the_root(key: &str) -> bool {
    let mut known = GROUP_KEYS.split(' ').chain(ROOT_KEYS.split(' '));
    known.any(|known| known == key)
}

struct GroupReader<'a> {
    cases: CaseReader<'a>,
    data: PathBuf,
    plan: DataPlan,
    /// How many digits a case's number has. Cases are numbered through the whole file.
    number_len: usize,
    last_number: usize,
    /// The paths of the cases and groups with each key so far.
    by_key: HashMap<&'a str, Vec<PathBuf>>,
}

pub fn read<'a>(
    loader: &'a KattisLoader,
    problem: &'a Problem,
    root: &'a Yaml,
) -> Result<DataPlan> {
    if let Some(data) = root.get("data") {
        data.require_keys(TOP_FOLDERS)?;
    }
    let mut reader = GroupReader {
        cases: CaseReader { loader, problem },
        data: loader.root.join("data"),
        plan: DataPlan::default(),
        number_len: count_numbered(root)?.to_string().len(),
        last_number: 0,
        by_key: HashMap::new(),
    };
    reader.group(root, &loader.root.join("data"), &InheritedRules::default())?;
    Ok(reader.plan)
}

/// The name of an entry. Empty for a numbered entry without one.
fn key_text(key: &Yaml) -> &str {
    key.text().unwrap_or_default()
}

/// A group's `data` is a map, or a list of maps whose entries get numbers.
fn is_numbered(group: &Yaml) -> bool {
    group.get("data").is_some_and(Yaml::is_list)
}

fn entries(group: &Yaml) -> Result<Vec<&(Yaml, Yaml)>> {
    let mut entries = Vec::new();
    for map in group.get("data").map_or(&[][..], Yaml::items) {
        if is_numbered(group) && map.entries()?.len() != 1 {
            let help = "write one name after each `-`, and indent its keys further";
            return Err(map.error("a numbered entry must have exactly one name", help));
        }
        entries.extend(map.entries()?);
    }
    Ok(entries)
}

fn count_numbered(group: &Yaml) -> Result<usize> {
    let mut total = 0;
    for (_, entry) in entries(group)? {
        if !case::is_case(entry) {
            total += count_numbered(entry)?;
        } else if is_numbered(group) {
            total += case::counts(entry)?.len();
        }
    }
    Ok(total)
}

fn numbered(number: usize, width: usize, key: &str) -> String {
    let dash = if key.is_empty() { "" } else { "-" };
    format!("{number:0width$}{dash}{key}")
}

/// The path of an entry, if the format allows its name.
fn path_of(folder: &Path, name: &str, at: &Yaml) -> Result<PathBuf> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    if name.chars().all(is_allowed)
        && name.starts_with(|c| c != '.' && c != '-')
        && name.len() <= 200
        && name != "test_group"
    {
        return Ok(folder.join(name));
    }
    let message = format!(
        "`{}` cannot be the name of a case or a group",
        text::inline(name)
    );
    Err(at.error(message, "use up to 200 letters, digits, `_`, `.` and `-`"))
}

impl<'a> GroupReader<'a> {
    fn group(&mut self, group: &'a Yaml, path: &Path, outer: &InheritedRules) -> Result<()> {
        let inherited = self.cases.inherit(outer, group)?;
        for name in GROUP_FILES {
            if let Some(settings) = group.get(name) {
                let text = Content::from_bytes(settings.to_text().as_bytes());
                self.plan.group_files.insert(path.join(name), text);
            }
        }
        // A group cannot include its own cases, so its includes are looked up first.
        let mut included = Vec::new();
        for key in group.get("include").map_or(&[][..], Yaml::items) {
            included.push((key, self.included_by(key)?));
        }
        let mut entries = entries(group)?;
        if path == self.data {
            let rank = |key| {
                TOP_FOLDERS
                    .split_whitespace()
                    .position(|name| name == key_text(key))
            };
            entries.sort_by_key(|(key, _)| rank(key));
        } else if !is_numbered(group) {
            entries.sort_by_key(|(key, _)| key_text(key));
        }
        let groups = entries.iter().filter(|(_, entry)| !case::is_case(entry));
        let group_number_len = groups.count().to_string().len();
        let mut last_group_number = 0;
        for (key, entry) in entries {
            if case::is_case(entry) {
                self.case(key, entry, path, is_numbered(group), &inherited)?;
                continue;
            }
            entry.require_keys(GROUP_KEYS)?;
            last_group_number += 1;
            let name = if is_numbered(group) {
                numbered(last_group_number, group_number_len, key_text(key))
            } else {
                key_text(key).to_owned()
            };
            let inner = path_of(path, &name, key)?;
            self.by_key
                .entry(key_text(key))
                .or_default()
                .push(inner.clone());
            self.group(entry, &inner, &inherited)?;
        }
        for (key, rules) in included {
            for rule in rules {
                let name = Path::new(&self.plan.rules[rule].name).file_name();
                self.add(path.join(name.unwrap_or_default()), rule, key)?;
            }
        }
        Ok(())
    }

    /// The rules of the case or group that an `include` names.
    fn included_by(&self, key: &Yaml) -> Result<Vec<usize>> {
        let help = "name a case or a group that comes earlier, and whose name is used once";
        let target = match self.by_key.get(key.text()?).map(Vec::as_slice) {
            Some([only]) => only,
            Some(_) => return Err(key.error("more than one entry has this name", help)),
            None => return Err(key.error("no earlier entry has this name", help)),
        };
        let cases = self.plan.cases.range(target.clone()..);
        let below = cases.take_while(|(path, _)| path.starts_with(target));
        Ok(below.map(|(_, &rule)| rule).collect())
    }

    fn case(
        &mut self,
        key: &'a Yaml,
        entry: &Yaml,
        folder: &Path,
        is_numbered: bool,
        inherited: &InheritedRules,
    ) -> Result<()> {
        let Some(top) = folder
            .strip_prefix(&self.data)
            .ok()
            .and_then(|below| below.iter().next())
        else {
            return Err(key.error("this is a case, and not a group", "give it a `data` key"));
        };
        let needs_answer = JUDGED.iter().chain(&["fuzz"]).any(|name| top == *name);
        let counts = case::counts(entry)?;
        let is_run = counts.iter().max().zip(counts.iter().min());
        let is_run = is_run.is_some_and(|(max, min)| max.abs_diff(*min) == counts.len() as u64 - 1);
        let lengths = counts.iter().map(|count| count.to_string().len());
        let width = lengths.max().filter(|_| is_run).unwrap_or(0);
        let mut repeated = None;
        for count in counts {
            let mut name = key_text(key).to_owned();
            if is_numbered {
                self.last_number += 1;
                name = numbered(self.last_number, self.number_len, &name);
            }
            if entry.get("count").is_some() {
                name += &format!("-{count:0width$}");
            }
            let path = path_of(folder, &name, key)?;
            let name = text::name(path.strip_prefix(&self.data).unwrap_or(&path));
            let mut rule =
                self.cases
                    .rule(name, key, entry, count, inherited, repeated.as_ref())?;
            if !needs_answer {
                rule.solution = RuleSolution::NotNeeded;
            }
            repeated = Some(rule.given.clone());
            self.plan.rules.push(rule);
            self.by_key
                .entry(key_text(key))
                .or_default()
                .push(path.clone());
            self.add(path, self.plan.rules.len() - 1, key)?;
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, rule: usize, at: &Yaml) -> Result<()> {
        if self.plan.cases.len() == MAX_CASES {
            return Err(at.error(
                format!("there are more than {MAX_CASES} cases"),
                "make fewer",
            ));
        }
        let message = format!("two different cases would be {}", text::path(&path));
        match self.plan.cases.insert(path, rule) {
            Some(other) if other != rule => Err(at.error(message, "rename one")),
            _ => Ok(()),
        }
    }
}

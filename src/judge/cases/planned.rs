//! The cases of a package whose `data` folder follows from its `generators.yaml`.
//!
//! They are always made from the rules, so files that `gen` has not refreshed cannot cause a wrong
//! verdict.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::rule_runner::{MadeFiles, RuleRunner};
use super::{Case, Cases, PlannedChange};
use crate::problem::{CASE_EXTENSIONS, CaseList, CaseRule, DataPlan, Problem, case_file};
use crate::program::runner::Runner;
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::{TextFile, Yaml};
use crate::support::{parallel, text};

/// The cases, and the changes that would bring their files up to date. With `makes_everything`, the
/// changes also cover the examples for validators, and the transcripts of samples.
pub fn load(
    runner: &Runner,
    problem: &Problem,
    list: &CaseList,
    plan: &DataPlan,
    makes_everything: bool,
) -> Result<(Cases, Vec<PlannedChange>)> {
    let rule_of = |input: &Path| plan.cases[&input.with_extension("")];
    let judged = HashSet::<_>::from_iter(list.cases.iter().map(|case| rule_of(&case.input)));
    let wanted = plan.rules.iter().enumerate();
    let wanted =
        Vec::from_iter(wanted.filter(|(index, _)| makes_everything || judged.contains(index)));
    let made = RuleRunner::build(runner, problem, wanted.iter().map(|(_, rule)| *rule))
        .and_then(|rule_runner| {
            parallel::try_map(&wanted, |&(index, rule)| {
                Ok((index, rule_runner.make(rule, makes_everything)?))
            })
        })
        .map_err(|error| with_way_out(error, makes_everything))?;
    let made = BTreeMap::from_iter(made);

    let mut files = plan.group_files.clone();
    for (case, rule) in &plan.cases {
        let own = made.get(rule).into_iter().flatten();
        files.extend(own.map(|(extension, content)| (case_file(case, extension), content.clone())));
    }
    let changes = parallel::try_map(&Vec::from_iter(&files), |(path, new)| change(path, new))?;
    let mut changes = Vec::from_iter(changes.into_iter().flatten());
    if !makes_everything {
        changes
            .iter()
            .try_for_each(|change| require_known_settings(plan, &files, &change.path))?;
    }
    changes.extend(removals(plan, &made)?);

    let cases = parallel::try_map(&list.cases, |case| {
        let read = |path| {
            files[path]
                .tidied(ReadMode::Given)
                .map_err(content::unreadable)
        };
        Ok(Case {
            name: case.name.clone(),
            input: read(&case.input)?,
            answer: read(&case.answer)?,
            visibility: case.visibility,
        })
    })?;
    let mut warnings = list.warnings.clone();
    for (&rule, files) in made.iter().filter(|_| makes_everything) {
        warnings.extend(unmatched_patterns(&plan.rules[rule], files)?);
    }
    Ok((Cases { cases, warnings }, changes))
}

fn with_way_out(error: Diagnostic, is_for_gen: bool) -> Diagnostic {
    if is_for_gen {
        return error;
    }
    let help = format!(
        "{}; to judge on the files in `data` as they are, remove generators.yaml",
        error.help.as_deref().unwrap_or_default()
    );
    error.help(help)
}

fn settings_in(path: &Path, content: &Content) -> Result<Yaml> {
    let bytes = content
        .head(TextFile::MAX_BYTES)
        .map_err(content::unreadable)?;
    Yaml::parse(TextFile::new(path, &bytes)?)
}

fn is_settings(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "yaml")
}

/// `None` if the file is as it should be. Settings need only mean the same.
fn change(path: &Path, new: &Content) -> Result<Option<PlannedChange>> {
    let old = path.exists().then(|| Content::load(path, ReadMode::Raw));
    let old = old.transpose()?;
    let is_as_good = |old: &Content| {
        let meaning = |content| settings_in(path, content).ok();
        old == new || is_settings(path) && meaning(old).is_some_and(|old| Some(old) == meaning(new))
    };
    let is_current = old.as_ref().is_some_and(is_as_good);
    Ok((!is_current).then(|| PlannedChange::new(path.to_owned(), old, Some(new.clone()))))
}

/// Refuses new settings that a generator wrote, since the package was loaded without them.
fn require_known_settings(
    plan: &DataPlan,
    files: &BTreeMap<PathBuf, Content>,
    changed: &Path,
) -> Result<()> {
    if !is_settings(changed) || plan.given(changed).is_some() {
        return Ok(());
    }
    let settings = settings_in(changed, &files[changed])?;
    settings.require_keys("hint description").map_err(|_| {
        let message = format!(
            "a generator writes settings that {} lacks",
            text::path(changed)
        );
        Diagnostic::bad_input(message)
            .file(changed)
            .help("run `juror gen`")
    })
}

/// Removes the files of cases that have got another name. Any other unlisted case is an error: it may
/// be out of date, or it may be the only copy of one that was written by hand.
fn removals(plan: &DataPlan, made: &BTreeMap<usize, MadeFiles>) -> Result<Vec<PlannedChange>> {
    let inputs = made.values().filter_map(|files| files.get("in"));
    let inputs = HashSet::<_>::from_iter(inputs.map(Content::digest));
    let mut removals = Vec::new();
    for input in &plan.unlisted {
        if !inputs.contains(&Content::load(input, ReadMode::Raw)?.digest()) {
            let message = format!("{} is not a case of generators.yaml", text::path(input));
            return Err(Diagnostic::bad_input(message).file(input).help(
                "if it is left over, remove its files; if not, move them to `generators` and list \
                 them with `copy`",
            ));
        }
        let files = CASE_EXTENSIONS.map(|extension| input.with_extension(extension));
        for file in files.into_iter().filter(|file| file.is_file()) {
            let old = Content::load(&file, ReadMode::Raw)?;
            removals.push(PlannedChange::new(file, Some(old), None));
        }
    }
    Ok(removals)
}

fn unmatched_patterns(rule: &CaseRule, files: &MadeFiles) -> Result<Vec<Diagnostic>> {
    let mut warnings = Vec::new();
    for (extension, pattern) in &rule.patterns {
        let bytes = files.get(extension).map(|content| content.head(u64::MAX));
        let bytes = bytes
            .transpose()
            .map_err(content::unreadable)?
            .unwrap_or_default();
        if !pattern.is_match(&String::from_utf8_lossy(&bytes)) {
            let pattern = text::inline(pattern.as_str());
            let message = format!("{}.{extension} does not match `{pattern}`", rule.name);
            let warning = rule.origin.locate(Diagnostic::warning(message));
            warnings.push(warning.help("correct the case, or its `match`"));
        }
    }
    Ok(warnings)
}

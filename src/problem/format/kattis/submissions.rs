//! The `submissions` folder, and what its folders and `submissions.yaml` expect of each.

use std::path::Path;

use super::programs::could_be_a_program;
use super::{KattisLoader, language_of_code};
use crate::problem::expectations::Glob;
use crate::problem::format::ignored_warning;
use crate::problem::{Bound, Expectation, ListedCase, Solution};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::Yaml;
use crate::support::verdict::Verdict::{self, *};
use crate::support::{folder, text};

const FILE: &str = "submissions.yaml";
const PROGRAM_KEYS: [&str; 5] = [
    "language",
    "entrypoint",
    "authors",
    "author",
    "model_solution",
];
const EXPECTATION_KEYS: [&str; 5] = [
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
];
/// The verdicts that each of the format's codes covers. The format has no code for the memory or
/// output limit, and judges report the output limit as either WA or RTE.
const CODES: [(&str, &[Verdict]); 4] = [
    ("AC", &[Accepted]),
    ("WA", &[WrongAnswer, OutputLimitExceeded]),
    ("TLE", &[TimeLimitExceeded]),
    (
        "RTE",
        &[RunTimeError, MemoryLimitExceeded, OutputLimitExceeded],
    ),
];
/// Each folder, what it permits in the legacy version and in later ones, and what it requires.
const FOLDERS: [(&str, [&str; 2], &str); 7] = [
    ("accepted", ["AC", "AC"], ""),
    ("partially_accepted", ["", ""], ""),
    ("wrong_answer", ["AC WA", "AC WA"], "WA"),
    ("time_limit_exceeded", ["AC WA TLE", "AC TLE"], "TLE"),
    ("run_time_error", ["", "AC RTE"], "RTE"),
    ("rejected", ["", ""], "WA TLE RTE"),
    ("brute_force", ["AC TLE RTE", "AC TLE RTE"], "TLE RTE"),
];

fn verdicts(is_listed: impl Fn(&str) -> bool) -> Vec<Verdict> {
    let is_meant = |verdict: &Verdict| {
        CODES
            .iter()
            .any(|(code, all)| is_listed(code) && all.contains(verdict))
    };
    Verdict::OF_A_RUN.iter().copied().filter(is_meant).collect()
}

impl KattisLoader<'_> {
    pub(super) fn submissions(&mut self, cases: &[ListedCase]) -> Result<Vec<Solution>> {
        let top = self.root.join("submissions");
        let mut folders = self.children(&top)?;
        let rank = |folder: &Path| FOLDERS.iter().position(|(name, ..)| folder.ends_with(name));
        folders.sort_by_key(|folder| rank(folder).unwrap_or(FOLDERS.len()));
        let settings = self.optional_yaml(&top.join(FILE))?;
        let entries = settings.as_ref().map_or(Ok(&[][..]), Yaml::entries)?;
        let entries = entries
            .iter()
            .map(|(key, value)| Ok((glob(key)?, key, value)));
        let entries = entries.collect::<Result<Vec<_>>>()?;

        let mut solutions = Vec::new();
        for folder in folders.iter().filter(|path| could_be_a_program(path)) {
            let folder_rank = rank(folder);
            let kind = text::name(folder.file_name().unwrap_or_default());
            let mut programs = if folder.is_dir() {
                self.children(folder)?
            } else {
                vec![folder.clone()]
            };
            programs.retain(|path| could_be_a_program(path));
            for path in programs {
                let name = text::name(path.strip_prefix(&top).unwrap_or(&path));
                let matching =
                    Vec::from_iter(entries.iter().filter(|(glob, ..)| glob.covers(&name)));
                if folder_rank.is_none() && matching.is_empty() {
                    let help =
                        "move it to a folder such as accepted/, or list it in submissions.yaml";
                    self.warnings.push(ignored_warning(
                        &path,
                        "was not run: nothing says what it should get",
                        help,
                    ));
                    continue;
                }
                let mut expectations = vec![self.folder_expectation(folder_rank)];
                let mut language = language_override(&path);
                let mut entry = None;
                for (glob, _, settings) in matching {
                    if glob.written != kind {
                        expectations.push(Expectation::default());
                    }
                    let index = if glob.written == kind {
                        0
                    } else {
                        expectations.len() - 1
                    };
                    self.apply_settings(&mut expectations[index], settings)?;
                    expectations.extend(self.case_expectations(settings, cases)?);
                    let given = |key| settings.get(key).map(Yaml::text).transpose();
                    language = given("language")?.map(language_of_code).or(language);
                    entry = given("entrypoint")?.map(entry_file).or(entry);
                }
                solutions.push(Solution {
                    language,
                    entry,
                    ..Solution::with_expectations(name, path, expectations)
                });
            }
        }
        for (glob, key, _) in &entries {
            let is_a_folder = FOLDERS
                .iter()
                .any(|(name, ..)| glob.covers(&format!("{name}/*")));
            if !is_a_folder
                && solutions
                    .iter()
                    .all(|solution| !glob.covers(&solution.name))
            {
                let warning = Diagnostic::warning("this matches no submission");
                self.warnings.push(
                    key.origin
                        .locate(warning)
                        .help("correct the pattern, or remove it"),
                );
            }
        }
        Ok(solutions)
    }

    fn folder_expectation(&self, rank: Option<usize>) -> Expectation {
        let Some((name, permitted, required)) = rank.map(|rank| FOLDERS[rank]) else {
            return Expectation::default();
        };
        let listed =
            |codes: &str| (!codes.is_empty()).then(|| verdicts(|code| codes.contains(code)));
        let mut expectation = Expectation {
            permitted: listed(permitted[usize::from(!self.is_legacy)]),
            required: listed(required),
            is_partial: name == "partially_accepted" && self.is_scored,
            ..Expectation::default()
        };
        let is_timed = !self.is_legacy || name != "wrong_answer";
        expectation.bound = implied_bound(&expectation).filter(|_| is_timed);
        expectation
    }

    fn apply_settings(&self, expectation: &mut Expectation, settings: &Yaml) -> Result<()> {
        for (key, field) in [
            ("permitted", &mut expectation.permitted),
            ("required", &mut expectation.required),
        ] {
            let Some(given) = settings.get(key) else {
                continue;
            };
            let codes = given.words()?;
            codes
                .iter()
                .try_for_each(|code| given.meaning_of(code, &CODES).map(drop))?;
            *field = Some(verdicts(|code| {
                codes.iter().any(|listed| listed.eq_ignore_ascii_case(code))
            }));
        }
        if let Some(message) = settings.get("message") {
            expectation.message = Some(message.text()?.to_owned()).filter(|text| !text.is_empty());
        }
        if let Some(score) = settings.get("score") {
            expectation.score = Some(match score.items() {
                _ if !self.is_scored => {
                    return Err(score.error("the problem is not scored", "remove `score`"));
                }
                [exact] => exact.number()?..=exact.number()?,
                [min, max] => min.number()?..=max.number()?,
                _ => {
                    return Err(score.error(
                        "this is not a score",
                        "write a number, or a range like [30, 50]",
                    ));
                }
            });
        }
        let implied = implied_bound(expectation);
        let uses = [
            ("false", None),
            ("true", implied),
            ("lower", Some(Bound::Lower)),
            ("upper", Some(Bound::Upper)),
        ];
        expectation.bound = settings
            .get("use_for_time_limit")
            .map_or(Ok(implied), |given| given.choice(&uses))?;
        Ok(())
    }

    /// The expectations for particular cases. Any key that is not a setting is a pattern of cases.
    fn case_expectations(&self, settings: &Yaml, cases: &[ListedCase]) -> Result<Vec<Expectation>> {
        let mut expectations = Vec::new();
        for (key, inner) in settings.entries()? {
            if [PROGRAM_KEYS, EXPECTATION_KEYS]
                .as_flattened()
                .contains(&key.text()?)
            {
                continue;
            }
            let glob = glob(key)?;
            if cases.iter().all(|case| !glob.covers(&case.name)) {
                let help =
                    match text::nearest(key.text()?, [PROGRAM_KEYS, EXPECTATION_KEYS].concat()) {
                        Some(nearest) => format!("did you mean `{nearest}`?"),
                        None => "name cases below data/, like `sample` or `secret/*-easy`".into(),
                    };
                return Err(key.error("this is no key, and matches no case", help));
            }
            inner.require_keys(&EXPECTATION_KEYS.join(" "))?;
            let mut expectation = Expectation {
                cases: Some(glob),
                ..Expectation::default()
            };
            self.apply_settings(&mut expectation, inner)?;
            expectations.push(expectation);
        }
        Ok(expectations)
    }
}

fn glob(key: &Yaml) -> Result<Glob> {
    Glob::new(key.text()?)
        .ok_or_else(|| key.error("this is not a pattern", "use `*`, and braces like {a,b}"))
}

fn implied_bound(expectation: &Expectation) -> Option<Bound> {
    match (&expectation.permitted, &expectation.required) {
        (_, Some(required)) if *required == [TimeLimitExceeded] => Some(Bound::Upper),
        (Some(permitted), _) if !permitted.contains(&TimeLimitExceeded) => Some(Bound::Lower),
        _ => None,
    }
}

/// The language of a file, where the format reads its name or first line differently from juror.
fn language_override(path: &Path) -> Option<String> {
    let start =
        || String::from_utf8_lossy(&folder::read_up_to(path, 100).unwrap_or_default()).into_owned();
    let is_python2 = |line: &str| line.starts_with("#!") && line.contains("python2");
    let name = match path.extension()?.to_str()? {
        "C" => "cpp",
        "py" if start().lines().next().is_some_and(is_python2) => "python2",
        _ => return None,
    };
    Some(name.to_owned())
}

/// Turns an entry point into text to look for in a path. It is a file, or a class such as
/// `judge.Main` or `MainKt`.
fn entry_file(entry: &str) -> String {
    match entry.rsplit('.').next() {
        Some(class) if class.starts_with(char::is_uppercase) => {
            format!("{}.", class.strip_suffix("Kt").unwrap_or(class))
        }
        _ => entry.to_owned(),
    }
}

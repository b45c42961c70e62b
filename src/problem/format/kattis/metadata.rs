//! `problem.yaml`, and the files in which DOMjudge keeps a time limit.

use std::path::Path;
use std::time::Duration;

use super::{KattisLoader, TIME_LIMIT_FILE, language_of_code};
use crate::problem::{MAX_PASSES, Margins, Problem};
use crate::support::diagnostic::Result;
use crate::support::limits::{GIB, KIB, MIB, Size, Time};
use crate::support::text;
use crate::support::text_file::Yaml;

/// The format's versions, and whether each is a legacy version.
const VERSIONS: [(&str, bool); 7] = [
    ("legacy", true),
    ("legacy-icpc", true),
    ("2025-09", false),
    ("2023-07-draft", false),
    ("2023-07", false),
    ("2025-09-draft", false),
    ("draft", false),
];
const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading scoring keywords \
    languages allow_file_writing constants";
const LIMITS: &str = "time_limit time_multiplier time_safety_margin time_multipliers time_resolution \
    memory output code compilation_time compilation_memory validation_time validation_memory \
    validation_output validation_passes";
const GRADING: &str = "objective show_test_data_groups accept_score reject_score range on_reject";
const DEFAULT_TOOL_TIME: Duration = Duration::from_secs(60);
const DEFAULT_IDLE_TIME: Duration = Duration::from_secs(10);
/// The time limit under which solutions are measured in order to derive the real limit.
const MEASURING_TIME: Duration = Duration::from_secs(60);
const MAX_CONSTANT_LEN: usize = 1000;
const MAX_CONSTANTS: usize = 1000;

pub struct Metadata<'y> {
    pub version: String,
    pub is_interactive: bool,
    /// The setting that asks for the package's own output validator, if there is one.
    pub wants_own_checker: Option<&'y Yaml>,
    pub checker_flags: Option<&'y Yaml>,
    /// The legacy version's settings for all graders.
    pub grading: Option<&'y Yaml>,
    pub minimises: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ProblemTrait {
    Standard,
    Scored,
    OwnChecker,
    Interactive,
    MultiPass,
    SubmitAnswer,
}

const TRAITS: [(&str, ProblemTrait); 8] = [
    ("pass-fail", ProblemTrait::Standard),
    ("scoring", ProblemTrait::Scored),
    ("interactive", ProblemTrait::Interactive),
    ("multi-pass", ProblemTrait::MultiPass),
    ("submit-answer", ProblemTrait::SubmitAnswer),
    ("default", ProblemTrait::Standard),
    ("custom", ProblemTrait::OwnChecker),
    ("score", ProblemTrait::OwnChecker),
];

/// The words of `type` and of `validation`, each with the key that has it.
fn traits(manifest: &Yaml) -> Result<Vec<(ProblemTrait, &Yaml)>> {
    let mut traits = Vec::new();
    for value in ["type", "validation"]
        .iter()
        .filter_map(|key| manifest.get(key))
    {
        for word in value.words()? {
            traits.push((value.meaning_of(&word, &TRAITS)?, value));
        }
    }
    Ok(traits)
}

impl KattisLoader<'_> {
    pub(super) fn metadata<'y>(
        &mut self,
        manifest: &'y Yaml,
        problem: &mut Problem,
    ) -> Result<Metadata<'y>> {
        let version = manifest.get("problem_format_version");
        self.is_legacy = version.map_or(Ok(true), |version| version.choice(&VERSIONS))?;
        manifest.require_keys(KEYS)?;
        let traits = traits(manifest)?;
        let key_with = |wanted: ProblemTrait| {
            traits
                .iter()
                .find(|(kind, _)| *kind == wanted)
                .map(|(_, at)| *at)
        };
        if let Some(at) = key_with(ProblemTrait::SubmitAnswer) {
            let help = "judge an answer with `juror check` in a copy whose type is pass-fail";
            return Err(at.error("juror does not support submit-answer problems", help));
        }
        self.is_scored = key_with(ProblemTrait::Scored).is_some();
        if let Some(name) = manifest.get("name") {
            let first = name
                .entries()
                .ok()
                .and_then(|names| Some(&names.first()?.1));
            problem.title = text::inline(name.get("en").or(first).unwrap_or(name).text()?);
        }
        self.rules.languages = manifest
            .get("languages")
            .map(Yaml::words)
            .transpose()?
            .filter(|codes| *codes != ["all"])
            .map(|codes| codes.iter().map(|code| language_of_code(code)).collect());
        self.rules.constants = manifest
            .get("constants")
            .map_or(Ok(Vec::new()), constants)?;
        let limits = manifest.get("limits");
        self.limits(limits, problem)?;
        if key_with(ProblemTrait::MultiPass).is_some() {
            let passes = limits.and_then(|limits| limits.get("validation_passes"));
            problem.passes = passes.map_or(Ok(2.0), |passes| {
                number_within(passes, 2.0, MAX_PASSES.into())
            })? as u32;
        }
        let grading = manifest.any_of(&["grading", "scoring"]);
        grading.map_or(Ok(()), |grading| grading.require_keys(GRADING))?;
        let objective = grading.and_then(|grading| grading.get("objective"));
        Ok(Metadata {
            version: version.map_or(Ok("legacy"), Yaml::text)?.to_lowercase(),
            is_interactive: key_with(ProblemTrait::Interactive).is_some(),
            wants_own_checker: [
                ProblemTrait::OwnChecker,
                ProblemTrait::Interactive,
                ProblemTrait::MultiPass,
            ]
            .into_iter()
            .find_map(key_with),
            checker_flags: manifest.get("validator_flags"),
            grading,
            minimises: objective.map_or(Ok(false), |aim| {
                aim.choice(&[("min", true), ("max", false)])
            })?,
        })
    }

    fn limits(&mut self, given: Option<&Yaml>, problem: &mut Problem) -> Result<()> {
        given.map_or(Ok(()), |given| given.require_keys(LIMITS))?;
        let get = |key| given.and_then(|given| given.get(key));
        let time = |key| {
            get(key)
                .map(|value| parse_limit::<Time>(value).map(|time| time.0))
                .transpose()
        };
        let size = |key| {
            get(key)
                .map(|value| parse_limit::<Size>(value).map(|size| size.0))
                .transpose()
        };
        let limits = &mut problem.limits;
        limits.memory = size("memory")?.unwrap_or(2 * GIB);
        limits.output = size("output")?;
        self.rules.max_code_bytes = size("code")?.map(|size| size / (MIB / KIB));
        for (tool, [time_key, memory_key]) in [
            (
                &mut limits.compiler,
                ["compilation_time", "compilation_memory"],
            ),
            (
                &mut limits.checker,
                ["validation_time", "validation_memory"],
            ),
            (
                &mut limits.validator,
                ["validation_time", "validation_memory"],
            ),
        ] {
            tool.time = time(time_key)?.unwrap_or(DEFAULT_TOOL_TIME);
            tool.memory = size(memory_key)?.unwrap_or(0).max(tool.memory);
        }
        // The format's default time is meant for computing. An interactor that slept for so long
        // would hold up a worker.
        limits.interactor_idle_time = get("validation_time")
            .is_none()
            .then_some(DEFAULT_IDLE_TIME);
        limits.checker.output = size("validation_output")?
            .unwrap_or(0)
            .max(limits.checker.output);

        let multipliers = get("time_multipliers");
        multipliers.map_or(Ok(()), |multipliers| {
            multipliers.require_keys("ac_to_time_limit time_limit_to_tle")
        })?;
        let factor = |new, old, defaults: [f64; 2]| {
            let given = multipliers
                .and_then(|multipliers| multipliers.get(new))
                .or(get(old));
            given.map_or(Ok(defaults[usize::from(self.is_legacy)]), |factor| {
                number_within(factor, 1.0, 1000.0)
            })
        };
        let stated =
            time("time_limit")?.map_or_else(|| self.domjudge_time(), |time| Ok(Some(time)))?;
        let step = time("time_resolution")?.unwrap_or(Duration::from_secs(1));
        limits.time = stated.unwrap_or(MEASURING_TIME);
        limits.margins = Some(Margins {
            over_accepted: factor("ac_to_time_limit", "time_multiplier", [2.0, 5.0])?,
            under_too_slow: factor("time_limit_to_tle", "time_safety_margin", [1.5, 2.0])?,
            step: stated.is_none().then_some(step),
        });
        Ok(())
    }

    fn domjudge_time(&self) -> Result<Option<Duration>> {
        for (name, key) in [
            (TIME_LIMIT_FILE, None),
            ("domjudge-problem.ini", Some("timelimit")),
        ] {
            let path = self.root.join(name);
            if let Some(time) = path
                .exists()
                .then(|| self.time_in(&path, key))
                .transpose()?
                .flatten()
            {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// Reads a time limit from the first `key = value` line or, without a key, from the first line
    /// that is not blank.
    fn time_in(&self, path: &Path, key: Option<&str>) -> Result<Option<Duration>> {
        let file = self.text_file(path)?;
        let mut end = 0;
        for line in file.text().split_inclusive('\n') {
            end += line.len();
            let value = match (key, line.split_once('=')) {
                (None, _) if !line.trim().is_empty() => line,
                (Some(key), Some((name, value))) if name.trim().eq_ignore_ascii_case(key) => value,
                _ => continue,
            };
            return match value.trim().trim_matches(['"', '\'']).parse::<Time>() {
                Ok(time) => Ok(Some(time.0)),
                Err(_) => Err(file
                    .error(end - line.len()..end - 1, "this is not a time limit")
                    .help("write a number of seconds, from 0.001 to 3600")),
            };
        }
        Ok(None)
    }
}

/// Parses a number of seconds or of MiB.
fn parse_limit<T: std::str::FromStr<Err = String>>(value: &Yaml) -> Result<T> {
    value
        .number()?
        .to_string()
        .parse()
        .map_err(|why| value.error(why, "correct the limit"))
}

fn number_within(value: &Yaml, min: f64, max: f64) -> Result<f64> {
    let number = Some(value.number()?).filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| value.error(format!("this is from {min} to {max}"), "correct the number"))
}

fn constants(given: &Yaml) -> Result<Vec<(String, String)>> {
    let mut constants = Vec::new();
    for (name, value) in given.entries()? {
        let name = name.text()?;
        let plain = value.get("value").unwrap_or(value);
        let mut forms = vec![(name.to_owned(), plain), (format!("{name}.value"), plain)];
        for (variant, value) in value.entries().unwrap_or_default() {
            forms.push((format!("{name}.{}", variant.text()?), value));
        }
        for (name, value) in forms {
            if value.text()?.len() > MAX_CONSTANT_LEN || constants.len() == 2 * MAX_CONSTANTS {
                let message = format!(
                    "there are at most {MAX_CONSTANTS} constants, of {MAX_CONSTANT_LEN} bytes each"
                );
                return Err(value.error(message, "put it in a file"));
            }
            constants.push((format!("{{{{{name}}}}}"), value.text()?.to_owned()));
        }
    }
    Ok(constants)
}

//! `export`: a problem as a Kattis package.

mod bundle;
mod data;
mod limits;
mod programs;
mod statement;
mod submissions;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::judge::cases;
use crate::problem::{CheckerKind, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::limits::{Limits, MIB};
use crate::support::text;
use bundle::Bundle;

/// What most judges allow if a package does not say.
const DEFAULT_OUTPUT_LIMIT: u64 = 8 * MIB;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// 2025-09.
    Current,
    Legacy,
}

#[derive(Serialize)]
pub struct ExportOutcome {
    pub problem: String,
    /// The path that the package was written to.
    pub package: String,
    pub format: &'static str,
    pub case_count: usize,
    pub solution_count: usize,
    /// Warnings about where the package differs from the problem.
    pub findings: Vec<Diagnostic>,
}

struct Exporter<'a> {
    runner: &'a Runner,
    problem: &'a Problem,
    is_legacy: bool,
    bundle: Bundle,
    findings: Vec<Diagnostic>,
}

pub fn export(
    runner: &Runner,
    problem: &Problem,
    version: Version,
    output: Option<&Path>,
) -> Result<ExportOutcome> {
    if !problem.policy.is_editable {
        let error = Diagnostic::bad_input(format!("{} is already a package", problem.name));
        return Err(error
            .file(&problem.folder)
            .help("export a problem in juror's own format, or a folder of cases"));
    }
    if problem.function.is_some() {
        let error = Diagnostic::bad_input(format!(
            "{} calls a function, which a package cannot do",
            problem.name
        ));
        return Err(error
            .file(&problem.folder)
            .help("export a problem that reads standard input"));
    }
    let short_name: String = problem
        .name
        .to_lowercase()
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect();
    let short_name = Some(short_name)
        .filter(|name| !name.is_empty())
        .unwrap_or("problem".into());
    let output = output.map_or(PathBuf::from(short_name), Path::to_owned);
    bundle::require_free(&output)?;
    let loaded = cases::load(runner, problem).map_err(Diagnostic::into_harness_error)?;
    let mut exporter = Exporter {
        runner,
        problem,
        is_legacy: version == Version::Legacy,
        bundle: Bundle::default(),
        findings: loaded.warnings,
    };
    let groups = exporter.data(&loaded.cases)?;
    exporter.examples()?;
    exporter.validators(&groups)?;
    exporter.checker()?;
    exporter.statement()?;
    let limits = runner.options.exact.apply(problem.limits.base());
    let solution_count = exporter.submissions(&loaded.cases)?;
    let longest_answer = loaded
        .cases
        .iter()
        .map(|case| case.answer.len())
        .max()
        .unwrap_or(0);
    let roomy = Some(2 * longest_answer).filter(|&size| size > DEFAULT_OUTPUT_LIMIT);
    exporter.metadata(limits, problem.limits.output.or(roomy))?;
    exporter.bundle.write(&output)?;
    Ok(ExportOutcome {
        problem: problem.name.clone(),
        package: text::path(&output),
        format: if exporter.is_legacy {
            "kattis-legacy"
        } else {
            "kattis-2025-09"
        },
        case_count: loaded.cases.len(),
        solution_count,
        findings: exporter.findings,
    })
}

/// Writes a value as YAML, by way of JSON, which is a subset of YAML.
fn yaml(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("it is text, or a list of it")
}

impl Exporter<'_> {
    fn warn(&mut self, message: impl Into<String>, help: &str) {
        self.findings.push(Diagnostic::warning(message).help(help));
    }

    fn refusal(&self, message: impl Into<String>, help: &str) -> Diagnostic {
        Diagnostic::bad_input(message)
            .file(&self.problem.folder)
            .help(help)
    }

    /// The flags for the default output validator. Empty if the problem has a checker program.
    fn checker_flags(&self) -> Vec<String> {
        let flags = match self.problem.checker {
            _ if self.problem.is_interactive_or_multi_pass() => String::new(),
            CheckerKind::Tokens => "case_sensitive".into(),
            CheckerKind::Exact | CheckerKind::TokensBy(_) | CheckerKind::DecimalLines => {
                "case_sensitive space_change_sensitive".into()
            }
            CheckerKind::Float { tolerance } => {
                format!("case_sensitive float_tolerance {tolerance:e}")
            }
            CheckerKind::Kattis | CheckerKind::Programs(_) => String::new(),
        };
        flags.split_whitespace().map(String::from).collect()
    }

    fn metadata(&mut self, limits: Limits, output: Option<u64>) -> Result<()> {
        let problem = self.problem;
        let is_scored = problem.scoring.has_partial_credit();
        let is_interactive = problem.interactor.is_some();
        let is_multi_pass = problem.passes > 1;
        let seconds = limits.time.as_secs_f64();
        let mut lines = vec![
            format!("name: {}", yaml(&problem.title)),
            format!("uuid: {}", uuid(&problem.name)),
        ];
        let mut limit_lines = vec![format!("memory: {}", limits.memory.div_ceil(MIB))];
        limit_lines.extend(output.map(|size| format!("output: {}", size.div_ceil(MIB))));
        if self.is_legacy {
            if is_multi_pass {
                return Err(self.refusal(
                    "the legacy version has no problems of several passes",
                    "export it --to kattis",
                ));
            }
            lines.extend(is_scored.then(|| "type: scoring".into()));
            lines.push(match self.checker_flags().join(" ") {
                _ if is_interactive => "validation: custom interactive".into(),
                flags if flags.is_empty() => "validation: custom".into(),
                flags => format!("validator_flags: {flags}"),
            });
            // The legacy version has no key for the time limit, and DOMjudge reads this file.
            self.bundle.add_text(".timelimit", format!("{seconds}\n"));
        } else {
            let traits = [
                (if is_scored { "scoring" } else { "pass-fail" }, true),
                ("interactive", is_interactive),
                ("multi-pass", is_multi_pass),
            ];
            let traits = Vec::from_iter(
                traits
                    .into_iter()
                    .filter_map(|(name, is_so)| is_so.then_some(name)),
            );
            lines.splice(
                0..0,
                [
                    "problem_format_version: 2025-09".into(),
                    format!("type: [{}]", traits.join(", ")),
                ],
            );
            limit_lines.push(format!("time_limit: {seconds:?}"));
            limit_lines
                .extend((seconds.fract() != 0.0).then(|| format!("time_resolution: {seconds}")));
            limit_lines
                .extend(is_multi_pass.then(|| format!("validation_passes: {}", problem.passes)));
        }
        let text = format!(
            "{}\nlimits:\n  {}\n",
            lines.join("\n"),
            limit_lines.join("\n  ")
        );
        self.bundle.add_text("problem.yaml", text);
        Ok(())
    }
}

/// A UUID that is the same for every export of a problem, so that a judge sees a new export as an
/// update.
fn uuid(name: &str) -> String {
    let hex = Key::new("uuid").part(name).finish().to_string();
    format!(
        "{}-{}-8{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30]
    )
}

//! `run`: one program on one input, with no answer to check.

use serde::{Serialize, Serializer};

use crate::judge::check::Checker;
use crate::judge::{BuiltSubmission, CauseFinder, ReportedLimits, Submission};
use crate::problem::{Case, Problem, Visibility};
use crate::program::Source;
use crate::program::runner::Runner;
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

#[derive(Serialize)]
pub struct RunOutcome {
    pub name: String,
    pub language: String,
    pub sandbox: &'static str,
    pub limits: ReportedLimits,
    /// AC if the program ended well, whatever it printed.
    pub verdict: Verdict,
    pub message: String,
    pub hints: Vec<String>,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    #[serde(serialize_with = "as_text")]
    pub stdout: Vec<u8>,
    #[serde(serialize_with = "as_text")]
    pub stderr: Vec<u8>,
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

/// Builds the program under the limits of `problem`, and only then asks for the input, so that
/// nobody types one for a program that does not compile.
pub fn run(
    runner: &Runner,
    problem: &Problem,
    source: Source,
    input: impl FnOnce() -> Result<Content>,
) -> Result<RunOutcome> {
    let name = problem.name_of_program(&source.path);
    let language = source.language.id.clone();
    let submission = Submission::build(runner, problem, name.clone(), source)?;
    let built = BuiltSubmission::new(&submission)?;
    let checker = &Checker::build(runner, problem)?;
    let case = &Case {
        name: "input".into(),
        input: input()?,
        answer: Content::from_bytes(b""),
        visibility: Visibility::FullFeedback,
    };
    let (execution, checked_run) = built.run_unchecked(problem, checker, case)?;
    let finder = CauseFinder {
        problem,
        checker,
        failed: case,
        others: &[],
    };
    let judgement = built.judgement(problem, case, &checked_run, false, Some(finder))?;
    let whole = |stream: &Content| stream.head(u64::MAX).map_err(content::unreadable);
    let run_result = checked_run.run_result;
    Ok(RunOutcome {
        name,
        language,
        sandbox: runner.sandbox().mode().name(),
        limits: judgement.limits.into(),
        verdict: judgement.verdict,
        message: judgement.message,
        hints: judgement.hints,
        cpu_ms: run_result.cpu_ms,
        wall_ms: run_result.wall_ms,
        memory_kib: run_result.memory_kib,
        stdout: whole(&execution.stdout)?,
        stderr: built.with_real_names(whole(&execution.stderr)?),
    })
}

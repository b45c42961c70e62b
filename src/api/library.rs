//! The public API. It must stay stable, so it has separate types and exposes no internal ones.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::commands::judge;
use crate::judge::StopPolicy;
use crate::problem::Workspace;
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::report::{self, Report, ReportCommand};
use crate::sandbox::{self, Sandbox};
use crate::support::diagnostic::{Diagnostic, Severity};
use crate::support::limits::{KIB, Override, Size, Time};
use crate::support::verdict::Verdict;

static IS_INITIALISED: AtomicBool = AtomicBool::new(false);

/// Call this first thing in `main`, before any thread, output or look at the arguments.
///
/// The sandbox starts its supervisors by running the current executable again. In such a process
/// this never returns, and whatever comes before it is done once more. So a test cannot call
/// [`judge()`] unless it has a `main` of its own (`harness = false`).
pub fn init() {
    sandbox::supervise_if_asked();
    IS_INITIALISED.store(true, Relaxed);
}

/// How to judge. Start from [`Options::default`], which is what `juror judge` does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The language, such as `pypy`. By default, the file's extension decides.
    pub language: Option<String>,
    /// The exact limit on CPU time, with no language's allowance on top.
    pub time_limit: Option<Duration>,
    /// The exact limit on memory, with no language's allowance on top.
    pub memory_limit_bytes: Option<u64>,
    /// Go on after the first failing case.
    pub all_cases: bool,
    /// Reuse no earlier run. Builds are still reused.
    pub fresh: bool,
    /// How many programs to run at once. By default, the number of cores.
    pub jobs: Option<NonZeroUsize>,
}

/// What judging one submission found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict of the first failing case, or `Accepted` if none failed.
    pub verdict: Verdict,
    /// The first failing case's reason, or the compiler's message. It may quote a secret case.
    pub message: String,
    /// The id of the language that the submission was built as.
    pub language: String,
    /// The score. `None` if cases that were not run could change it.
    pub points: Option<f64>,
    /// The cases that were judged, in order.
    pub cases: Vec<CaseResult>,
    /// The document that `juror judge --format json` prints, with the failing case in detail.
    pub json: String,
}

/// A submission's run on one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case's name, such as `sample/1`.
    pub name: String,
    /// The verdict on this case.
    pub verdict: Verdict,
    /// Why the run failed, or the checker's message.
    pub message: String,
    /// User and system time, of all threads.
    pub cpu: Duration,
    /// The peak resident memory.
    pub memory_bytes: u64,
}

/// Why there is no verdict. It displays as the cause and the fix.
#[derive(Clone, Debug)]
pub struct Error(Diagnostic);

impl Error {
    /// Whether the problem, the source's path or an option is wrong, as at exit code 2. Otherwise
    /// juror could not do its job: there is no sandbox, a toolchain is missing or a checker broken.
    pub fn is_bad_input(&self) -> bool {
        self.0.severity == Severity::BadInput
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, span)) = self.0.file.as_ref().zip(self.0.span.as_ref()) {
            write!(f, "{file}:{}: ", span.line)?;
        }
        f.write_str(&self.0.in_one_line())?;
        self.0
            .detail
            .iter()
            .try_for_each(|detail| write!(f, "\n{detail}"))
    }
}

impl std::error::Error for Error {}

/// Builds `source`, a file or a folder, and runs it in the sandbox on the cases of `problem`.
///
/// `problem` is a name, an alias or a path. It is found from the current folder as the command
/// finds it, and the command's cache is used. The call blocks until judging ends, and prints
/// nothing. Several threads may call it at once, and should then share the cores through
/// [`Options::jobs`].
///
/// # Errors
///
/// A wrong program is not an error. A fault of the judge or the problem always is, so the verdict
/// is never [`Verdict::JudgeError`]. It is also an error if [`init`] was not called.
pub fn judge(
    problem: impl AsRef<Path>,
    source: impl AsRef<Path>,
    options: &Options,
) -> Result<Judgement, Error> {
    report_of(problem.as_ref(), source.as_ref(), options)
        .and_then(judgement_in)
        .map_err(Error)
}

fn report_of(problem: &Path, source: &Path, options: &Options) -> Result<Report, Diagnostic> {
    if !IS_INITIALISED.load(Relaxed) {
        return Err(Diagnostic::harness_error("the sandbox has no way to start")
            .help("call `juror::init()` first thing in `main`"));
    }
    let exact = Override {
        time: options
            .time_limit
            .map(Time::try_from)
            .transpose()
            .map_err(Diagnostic::bad_input)?,
        memory: options
            .memory_limit_bytes
            .map(Size::try_from)
            .transpose()
            .map_err(Diagnostic::bad_input)?,
    };
    let workspace = Workspace::open()?;
    let problem = workspace.problem(problem)?;
    let source = workspace.submission(&problem, source, options.language.as_deref())?;
    let runner = Runner::new(RunnerConfig {
        sandbox: Sandbox::probe(workspace.cache.temp_folder())
            .map_err(|error| error.help(sandbox::NO_SANDBOX_HELP))?,
        secrets: problem.secrets(),
        jobs: options.jobs.map(usize::from),
        options: RunOptions {
            fresh: options.fresh,
            exact,
            ..RunOptions::default()
        },
        cache: workspace.cache,
        languages: workspace.languages,
    })?;
    let stop_policy = StopPolicy::FirstFailure.or_all(options.all_cases);
    runner.install(|| {
        let outcome = judge::judge(&runner, &problem, source, stop_policy, false)?;
        Ok(Report::new(ReportCommand::Judge, &runner, vec![outcome]))
    })
}

fn judgement_in(mut report: Report) -> Result<Judgement, Diagnostic> {
    let mut json = Vec::new();
    report::json::write(&mut json, &report).expect("memory takes any write");
    let mut outcome = report.problems.remove(0);
    let is_fault = |finding: &Diagnostic| finding.severity == Severity::HarnessError;
    if let Some(fault) = outcome.findings.into_iter().find(is_fault) {
        return Err(fault);
    }
    let judged = outcome.submissions.remove(0).judgement;
    let cases = judged.cases.into_iter().map(|case| CaseResult {
        name: case.name,
        verdict: case.run_result.verdict,
        cpu: case.run_result.cpu(),
        memory_bytes: case.run_result.memory_kib * KIB,
        message: case.run_result.message,
    });
    Ok(Judgement {
        verdict: judged.verdict,
        message: judged.message,
        language: judged.language,
        points: judged.score.map(|score| score.points),
        cases: cases.collect(),
        json: String::from_utf8_lossy(&json).into_owned(),
    })
}

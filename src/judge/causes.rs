//! Finding why a program fails, by running its debug build on the failing case.
//!
//! The debug build fills unset variables with garbage. If that build shows anything, a second one
//! fills them with zeros. A difference between the two proves that an unset variable matters, so a
//! compiler's warning is passed on only when it bears on this failure.

use std::cell::OnceCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::Checker;
use super::executor::{CaseBatch, Executor};
use super::{FailureDetail, Judgement, Submission, result_cache};
use crate::problem::{Case, Problem};
use crate::program::language::UnsetMemory;
use crate::program::runner::Runner;
use crate::program::{Program, Source, SourceFault};
use crate::sandbox::{Role, Scheduling};
use crate::support::digest::{Digest, Key};
use crate::support::excerpt::Excerpt;
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const MAX_WARNINGS: usize = 3;
const MAX_SAMPLES: usize = 5;
const UNSET: &str = "a variable or an array is read before it is set";

/// A fault that a debug build or a compiler's warning shows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    /// The file's name, without its folder.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    /// What a student is told if the case is secret.
    pub public_message: String,
}

impl Cause {
    /// A fault that the source alone shows.
    fn of_warning(fault: SourceFault) -> Self {
        Self {
            file: Some(fault.file),
            line: Some(fault.line),
            public_message: fault.message.clone(),
            message: fault.message,
        }
    }

    /// A fault that a run showed. Even its line is secret, since a program can choose that by its input.
    fn of_run(fault: SourceFault) -> Self {
        Self {
            public_message: format!("a debug build finds {} on this case", fault.kind),
            ..Self::of_warning(fault)
        }
    }
}

/// The cases and the checker that a failure was found with.
pub struct CauseFinder<'a> {
    pub problem: &'a Problem,
    pub checker: &'a Checker,
    pub failed: &'a Case,
    /// The cases among which to look for samples that show the same fault.
    pub others: &'a [Case],
}

impl CauseFinder<'_> {
    /// Adds the causes to the judgement's failure, and puts their messages before its hints. It
    /// changes no verdict, and adds nothing if a debug build cannot be made.
    pub(super) fn explain(&self, submission: &Submission, judgement: &mut Judgement) {
        let verdict = judgement.verdict;
        let Some(detail) = &mut judgement.failure else {
            return;
        };
        if matches!(verdict, Verdict::MemoryLimitExceeded | Verdict::JudgeError) {
            return;
        }
        detail.causes = self
            .recall_or_find(submission, verdict, detail)
            .unwrap_or_default();
        // A debug build's own message has named its fault already.
        detail
            .causes
            .retain(|cause| !judgement.message.ends_with(&cause.message));
        let messages = detail.causes.iter().map(|cause| cause.message.clone());
        judgement.hints.splice(..0, messages);
    }

    fn recall_or_find(
        &self,
        submission: &Submission,
        verdict: Verdict,
        detail: &FailureDetail,
    ) -> Option<Vec<Cause>> {
        let runner = &submission.runner.with_listener(|_| {});
        let source = submission.admitted.as_ref().ok()?;
        let mut limits = submission.limits;
        if !source.language.has_checks {
            limits = source.language.debug.as_ref()?.allowance.apply(limits);
        }
        // An endless loop must not hold a worker for several times its limit.
        if verdict == Verdict::TimeLimitExceeded {
            limits.time = submission.limits.time / 2;
        }
        let samples = self
            .others
            .iter()
            .filter(|case| case.visibility.is_sample());
        let is_secret = !self.failed.visibility.has_full_feedback();
        let samples = Vec::from_iter(samples.filter(|_| is_secret).take(MAX_SAMPLES));

        let program = submission.program_key().ok()?.ok()?;
        let table = runner.results_afresh_if(submission.is_fresh, Key::new("causes").part(program));
        let mut key = Key::new("cause");
        key.part(self.checker.key()).value(&limits);
        for case in samples.iter().chain([&self.failed]) {
            self.problem
                .setup(&case.name)
                .add_to(key.part(&case.name).part(case.input.digest()));
        }
        let key = key.finish();
        if let Some(causes) = table.get(key) {
            return Some(causes);
        }
        let builds = DebugBuilds {
            finder: self,
            runner,
            source,
            limits,
            programs: Default::default(),
        };
        let mut causes = builds.causes_on(self.failed, Some(detail))?;
        if let Some(cause) = causes
            .iter_mut()
            .find(|cause| cause.public_message != cause.message)
        {
            let on_sample = |sample: &&Case| {
                let found = builds.causes_on(sample, None)?.into_iter().next()?;
                Some(format!("on {}, {}", sample.name, found.message))
            };
            if let Some(message) = samples.iter().find_map(on_sample) {
                cause.public_message = message;
            }
        }
        runner.cancel_token().check().ok()?;
        table.insert(key, causes.clone());
        Some(causes)
    }
}

/// A submission's two debug builds, each made when it is first needed.
struct DebugBuilds<'a> {
    finder: &'a CauseFinder<'a>,
    runner: &'a Runner,
    source: &'a Source,
    limits: Limits,
    programs: [OnceCell<Option<Program>>; 2],
}

struct DebugRun {
    fault: Option<SourceFault>,
    /// How the run ended, and its output if it ended well.
    behaviour: Result<Digest, Verdict>,
    output: String,
}

impl DebugBuilds<'_> {
    fn program(&self, unset_memory: UnsetMemory) -> Option<&Program> {
        let build = || {
            let source = self
                .source
                .with_checks(self.runner.languages(), unset_memory)?;
            let limits = self.finder.problem.limits.compiler;
            Program::build(self.runner, source, Role::Submission, limits, false)
                .ok()?
                .program
                .ok()
        };
        self.programs[unset_memory as usize]
            .get_or_init(build)
            .as_ref()
    }

    fn run(&self, unset_memory: UnsetMemory, case: &Case) -> Option<DebugRun> {
        let program = self.program(unset_memory)?;
        let problem = self.finder.problem;
        let batch = CaseBatch {
            problem,
            checker: self.finder.checker,
            cases: &[case],
            limits: result_cache::limits_on(problem, self.limits, case),
            scheduling: Scheduling::Shared,
            is_cold: true,
        };
        let run = program.execute(batch).ok()?.pop()?;
        let stdout = &run.execution.stdout;
        Some(DebugRun {
            fault: run
                .result
                .is_err()
                .then(|| program.fault_in(&run.execution))
                .flatten(),
            behaviour: match &run.result {
                Ok(_) => Ok(run
                    .transcript
                    .as_deref()
                    .map_or(stdout.digest(), Digest::of)),
                Err(failure) => Err(failure.verdict()),
            },
            output: Excerpt::start(stdout).ok()?.text,
        })
    }

    /// The causes that a case shows. `detail` has what the usual build printed on it.
    fn causes_on(&self, case: &Case, detail: Option<&FailureDetail>) -> Option<Vec<Cause>> {
        let program = self.program(UnsetMemory::Garbage)?;
        let debug = program.source.language.debug.as_ref()?;
        let with_garbage = self.run(UnsetMemory::Garbage, case)?;
        let unset_reads = program.warnings(&debug.unset_warnings);
        let prints_otherwise = with_garbage.behaviour.is_ok()
            && detail.is_some_and(|detail| detail.output.text != with_garbage.output);
        let is_suspect =
            with_garbage.fault.is_some() || !unset_reads.is_empty() || prints_otherwise;
        let with_zeros = is_suspect
            .then(|| self.run(UnsetMemory::Zeros, case))
            .flatten();
        let line = |run: &DebugRun| run.fault.as_ref().map(|fault| fault.line);
        let is_alike = |other: &DebugRun| {
            other.behaviour == with_garbage.behaviour && line(other) == line(&with_garbage)
        };
        // A program that draws random numbers differs from itself too.
        let reads_unset = with_zeros.as_ref().is_some_and(|run| !is_alike(run))
            && self
                .run(UnsetMemory::Garbage, case)
                .is_some_and(|again| is_alike(&again));

        let mut warnings = program.warnings(&debug.warnings);
        let has_located_it = reads_unset && !unset_reads.is_empty();
        warnings.extend(unset_reads.into_iter().filter(|_| reads_unset));
        let mut causes = Vec::from_iter(
            warnings
                .into_iter()
                .take(MAX_WARNINGS)
                .map(Cause::of_warning),
        );
        if reads_unset && !has_located_it {
            causes.push(unset_read(with_garbage.fault.clone()));
        }
        // The values in a fault of the first build may be the garbage itself.
        causes.extend(with_zeros.unwrap_or(with_garbage).fault.map(Cause::of_run));
        Some(causes)
    }
}

/// The cause for a read of unset memory that no warning names. `fault` is what the garbage led to.
fn unset_read(fault: Option<SourceFault>) -> Cause {
    Cause {
        line: fault.as_ref().map(|fault| fault.line),
        message: fault.as_ref().map_or(UNSET.into(), |fault| {
            format!("{UNSET}, which leads to {} on {}", fault.kind, fault.place)
        }),
        file: fault.map(|fault| fault.file),
        public_message: UNSET.into(),
    }
}

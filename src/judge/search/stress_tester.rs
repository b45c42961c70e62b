//! Trying a program on new inputs. Each goes through the validator, the reference solution, the
//! program and the checker.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shared::SearchCache;
use crate::judge::cases::{self, Generator};
use crate::judge::check::{Checker, CheckerInput, CheckerResult, ValidatorProgram};
use crate::judge::{BuiltSubmission, CheckedRun};
use crate::problem::input::Description;
use crate::problem::{Case, GeneratorCommand, Problem, Visibility};
use crate::program::runner::Runner;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::excerpt::Excerpt;
use crate::support::parallel::{self, Slicing};
use crate::support::text;
use crate::support::verdict::Verdict;

/// The case name given to an input that a search found.
const FOUND: &str = "counterexample";
const FOUND_IN_ERRORS: &str = "an input that was tried";
/// Slices are longer than in judging, because an input takes up to four runs.
const SLICING: Slicing = Slicing {
    longest: 100,
    quick: Duration::from_millis(12),
};

/// What the user gave in place of the problem's reference solution, generators and description.
#[derive(Default)]
pub struct Overrides {
    pub reference: Option<PathBuf>,
    pub generator: Option<GeneratorCommand>,
    /// The problem's description, with more rules.
    pub narrowed: Option<Arc<Description>>,
}

pub struct StressTester<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
    pub checker: Checker,
    pub description: Option<Arc<Description>>,
    pub(super) generators: Vec<(Arc<Generator>, GeneratorCommand)>,
    /// Whether boundary and random inputs are drawn from the description.
    pub(super) draws_inputs: bool,
    validator: Option<ValidatorProgram>,
    reference: Generator,
    shared: Option<SearchCache>,
}

/// The result of trying a program on one input.
pub enum Probe {
    /// The validator program gave this reason.
    Invalid(String),
    Passed,
    Failed(Box<Failure>),
}

impl Probe {
    /// Whether the program failed in a way that another run would repeat.
    pub fn is_clear_failure(&self, built_submission: BuiltSubmission) -> bool {
        matches!(self, Self::Failed(failure) if !built_submission.is_near_timeout(&failure.checked_run.run_result))
    }
}

pub struct Failure {
    pub case: Case,
    pub checked_run: CheckedRun,
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        self.checked_run.run_result.verdict
    }
}

impl<'a> StressTester<'a> {
    /// Builds the programs. Without `builds_generators`, the tester can only try inputs that it is
    /// given.
    pub fn build(
        runner: &'a Runner,
        problem: &'a Problem,
        overrides: &Overrides,
        builds_generators: bool,
    ) -> Result<Self> {
        let reference = match overrides.reference.as_ref().or(problem.reference.as_ref()) {
            Some(path) => path.clone(),
            None => first_accepted(runner, problem)?,
        };
        let commands = match &overrides.generator {
            _ if !builds_generators => &[],
            Some(command) => std::slice::from_ref(command),
            None => &problem.generators[..],
        };
        let build_generators = || -> Result<_> {
            let paths = BTreeSet::from_iter(commands.iter().map(|command| &*command.generator));
            let built = parallel::try_map(&Vec::from_iter(paths), |&path| {
                Ok((
                    path,
                    Arc::new(Generator::for_inputs(runner, problem, path)?),
                ))
            })?;
            let built = HashMap::<_, _>::from_iter(built);
            let with_generator = |command: &GeneratorCommand| {
                (Arc::clone(&built[&*command.generator]), command.clone())
            };
            Ok(commands.iter().map(with_generator).collect())
        };
        let ((checker, validator), (reference, generators)) = rayon::join(
            || {
                (
                    Checker::build(runner, problem),
                    ValidatorProgram::build(runner, problem),
                )
            },
            || {
                (
                    Generator::for_answers(runner, problem, &reference),
                    build_generators(),
                )
            },
        );
        let description = overrides.narrowed.as_ref().or(problem.description());
        Ok(Self {
            runner,
            problem,
            checker: checker?,
            description: description.cloned(),
            generators: generators?,
            draws_inputs: description.is_some() && overrides.generator.is_none(),
            validator: validator?,
            reference: reference?,
            shared: None,
        })
    }

    /// Caches answers and checker results, for trying many programs on much the same inputs.
    pub fn shared(self) -> Self {
        let shared = Some(SearchCache::default());
        Self { shared, ..self }
    }

    /// A digest of everything that can change which inputs are valid and which outputs are right.
    pub fn key(&self) -> Digest {
        let mut key = Key::new("rig");
        key.part(self.checker.key()).part(self.reference.key());
        key.value(&self.validator.as_ref().map(ValidatorProgram::key));
        key.value(&self.description)
            .value(&self.problem.limits.output)
            .finish()
    }

    pub fn reference(&self) -> &Path {
        &self.reference.program.source.path
    }

    pub fn answers_as_gen_does(&self) -> bool {
        self.problem.reference.as_deref() == Some(self.reference())
    }

    /// Whether inputs can be validated. Shrinking needs that, since a right program may fail on an
    /// invalid input.
    pub fn can_tell_valid_inputs(&self) -> bool {
        self.description.is_some() || self.validator.is_some()
    }

    /// Refuses a problem that has no source of new inputs.
    pub fn require_inputs(&self) -> Result<()> {
        if self.description.is_some() || !self.generators.is_empty() {
            return Ok(());
        }
        let message = format!(
            "there is no way to make new inputs for {}",
            self.problem.name
        );
        Err(Diagnostic::bad_input(message)
            .file(&self.problem.folder)
            .help("describe the input in problem.toml, or pass --generator 'generator.py {seed}'"))
    }

    /// Refuses a problem that a search would misjudge: one whose cases need more than an input, or
    /// whose validator refuses the first case. A validator that refuses everything would make any
    /// program look right.
    pub fn require_searchable_cases(&self, cases: &[Case]) -> Result<()> {
        let has_more = |case: &&Case| {
            self.problem.setup(&case.name).adds_to_the_input()
                || cases::has_empty_answers(self.problem) && case.answer.len() > 0
        };
        if let Some(case) = cases.iter().find(has_more) {
            let message = format!(
                "the case {} has arguments, files or an answer that juror cannot make for a new input",
                case.name
            );
            return Err(Diagnostic::bad_input(message)
                .file(&self.problem.folder)
                .help("use `juror judge`"));
        }
        let (Some(validator), Some(case)) = (&self.validator, cases.first()) else {
            return Ok(());
        };
        let input = crate::support::content::with_last_newline(&case.input)?;
        validator
            .objection(&case.name, &input, self.problem.setup(&case.name))?
            .map_or(Ok(()), |reason| {
                let message = format!("the validator refuses the case {}", case.name);
                Err(Diagnostic::bad_input(message)
                    .detail(reason)
                    .file(&self.problem.folder)
                    .help("correct the validator or the case, until `juror verify` passes"))
            })
    }

    /// Tries the inputs in parallel. The results end with the first for which `is_last` holds, or
    /// early at the deadline. The inputs must already meet the description, if there is one.
    pub fn try_all(
        &self,
        built_submission: BuiltSubmission<'_>,
        inputs: &[Content],
        deadline: Option<Instant>,
        is_last: impl Fn(&Probe) -> bool + Sync,
    ) -> Result<Vec<Probe>> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let ends =
            |probe: &Option<Result<Probe>>| !matches!(probe, Some(Ok(probe)) if !is_last(probe));
        let work = |inputs: &[Content]| {
            let mut probes = Vec::new();
            let goes_on = |probe| {
                probes.push(Some(probe));
                !(probes.last().is_some_and(ends) || is_late())
            };
            if is_late() {
                probes.push(None)
            } else {
                let failed = self.try_some(built_submission, inputs, goes_on).err();
                probes.extend(failed.map(|error| Some(Err(error))));
            }
            probes
        };
        let probes = parallel::map_slices_until(inputs, SLICING, work, ends);
        probes.into_iter().flatten().collect()
    }

    /// Tries some of the first inputs, and passes each result to `goes_on` until it returns false.
    /// There is always at least one result or an error.
    fn try_some(
        &self,
        built_submission: BuiltSubmission<'_>,
        inputs: &[Content],
        mut goes_on: impl FnMut(Result<Probe>) -> bool,
    ) -> Result<()> {
        let (cases, last) = self.prepare(inputs)?;
        let mut rest = &cases[..];
        while !rest.is_empty() {
            let check = |checker_inputs: &[CheckerInput]| self.check(checker_inputs);
            for checked_run in
                built_submission.try_some(self.problem, &self.checker, rest, check)?
            {
                if !goes_on(self.probe(&rest[0], checked_run)) {
                    return Ok(());
                }
                rest = &rest[1..];
            }
        }
        last.map(goes_on);
        Ok(())
    }

    /// Validates and answers some of the first inputs. Returns their cases, and the result for the
    /// next input if it was invalid or could not be answered.
    fn prepare(&self, inputs: &[Content]) -> Result<(Vec<Case>, Option<Result<Probe>>)> {
        let case = |input: &Content, answer| Case {
            name: FOUND.to_owned(),
            input: input.clone(),
            answer,
            visibility: Visibility::Secret,
        };
        let known = |input: &Content| self.shared.as_ref()?.answer(input);
        if let Some(None) = known(&inputs[0]) {
            return Ok((Vec::new(), Some(Ok(Probe::Invalid(String::new())))));
        }
        let mut cases: Vec<_> = inputs
            .iter()
            .map_while(|input| Some(case(input, known(input)??)))
            .collect();
        if !cases.is_empty() {
            return Ok((cases, None));
        }
        let mut valid = Vec::new();
        let mut last = None;
        for input in inputs {
            let objection = |program: &ValidatorProgram| {
                program.objection(FOUND_IN_ERRORS, input, self.problem.setup(FOUND))
            };
            let objection = self.validator.as_ref().map_or(Ok(None), objection);
            match objection
                .map_err(|error| with_input(error, input))
                .transpose()
            {
                None => valid.push(input),
                Some(objection) => {
                    self.share(input, None);
                    last = Some(objection.map(Probe::Invalid));
                    break;
                }
            }
        }
        // Answer every validated input, or the validator's work on the rest would be repeated.
        while cases.len() < valid.len() && (cases.is_empty() || self.validator.is_some()) {
            for answer in self.reference.answers(
                FOUND_IN_ERRORS,
                &valid[cases.len()..],
                self.problem.setup(FOUND),
            )? {
                let input = valid[cases.len()];
                match answer {
                    Ok(answer) => {
                        self.share(input, Some(&answer));
                        cases.push(case(input, answer));
                    }
                    Err(error) => return Ok((cases, Some(Err(with_input(error, input))))),
                }
            }
        }
        Ok((cases, last))
    }

    fn share(&self, input: &Content, answer: Option<&Content>) {
        self.shared
            .iter()
            .for_each(|shared| shared.keep_answer(input, answer));
    }

    fn check(&self, checker_inputs: &[CheckerInput]) -> Result<Vec<CheckerResult>> {
        let Some(shared) = self
            .shared
            .as_ref()
            .filter(|_| self.checker.accepts_many_answers())
        else {
            return self.checker.check_without_cache(checker_inputs);
        };
        let known: Vec<_> = checker_inputs
            .iter()
            .map(|checker_input| shared.checker_result(checker_input))
            .collect();
        let unchecked = checker_inputs
            .iter()
            .zip(&known)
            .filter(|(_, known)| known.is_none());
        let unchecked: Vec<_> = unchecked.map(|(checker_input, _)| *checker_input).collect();
        let mut new = self
            .checker
            .check_without_cache(&unchecked)?
            .into_iter()
            .zip(&unchecked);
        let mut next = || {
            new.next().map(|(checker_result, checker_input)| {
                shared.keep_checker_result(checker_input, checker_result)
            })
        };
        Ok(known
            .into_iter()
            .filter_map(|known| known.or_else(&mut next))
            .collect())
    }

    fn probe(&self, case: &Case, checked_run: CheckedRun) -> Result<Probe> {
        match checked_run.run_result.verdict {
            Verdict::Accepted => Ok(Probe::Passed),
            Verdict::JudgeError => {
                let error = Diagnostic::harness_error(format!(
                    "on {FOUND_IN_ERRORS}, {}",
                    checked_run.run_result.message
                ));
                let output = checked_run
                    .detail
                    .map(|detail| format!("the output:\n{}", detail.output.text));
                let error = error
                    .detail(output.unwrap_or_default())
                    .file(&self.problem.folder);
                let help = format!("correct the checker, or {}", text::path(self.reference()));
                Err(with_input(error.help(help), &case.input))
            }
            _ => Ok(Probe::Failed(Box::new(Failure {
                case: case.clone(),
                checked_run,
            }))),
        }
    }
}

/// Adds the input to an error, since the input is in no file that the user could open.
fn with_input(error: Diagnostic, input: &Content) -> Diagnostic {
    let shown = Excerpt::start(input)
        .map(|start| start.text)
        .unwrap_or_default();
    let before = error.detail.clone().unwrap_or_default();
    error.detail(format!("the input:\n{shown}{before}"))
}

fn first_accepted(runner: &Runner, problem: &Problem) -> Result<PathBuf> {
    let mut solutions = problem.list_solutions(runner.languages())?.into_iter();
    let accepted = solutions.find(|solution| solution.permitted == [Verdict::Accepted]);
    accepted.map(|solution| solution.path).ok_or_else(|| {
        let message = format!("{} has no solution to answer new inputs", problem.name);
        Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help("pass --reference with a program that is right, however slow")
    })
}

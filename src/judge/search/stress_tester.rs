//! The programs that a search needs: the generators, the validator, the reference solution and the checker.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::brute_force::BruteForce;
use super::shared::SearchCache;
use crate::judge::cases::{self, Generator};
use crate::judge::check::{Checker, ValidatorProgram};
use crate::problem::input::Description;
use crate::problem::{Case, GeneratorCommand, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::parallel;
use crate::support::verdict::Verdict;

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
    pub(super) validator: Option<ValidatorProgram>,
    pub(super) reference: Generator,
    pub(super) shared: Option<SearchCache>,
    pub(super) brute_force: Option<BruteForce>,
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
            brute_force: None,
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
            .help("describe the input in problem.toml or with --input, or pass --generator 'generator.py {seed}'"))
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

//! The cases that a loader listed. A missing input is generated, and a missing answer is written by
//! the reference solution.

use std::path::Path;

use sha2::{Digest as _, Sha256};

use super::provider::{CaseProvider, VerifiedCases};
use super::{Case, CaseBuilder, Cases, Plan, PlannedChange, generated_cache, planned, tools};
use crate::judge::check::Validator;
use crate::problem::{CaseList, InputRecipe, ListedCase, Problem};
use crate::program::runner::Runner;
use crate::support::cache::Table;
use crate::support::content::{self, Content, ReadMode, with_last_newline};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::{parallel, text};

pub struct ListedCases<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
    pub list: &'a CaseList,
}

impl CaseProvider for ListedCases<'_> {
    fn for_judging(&self) -> Result<Plan> {
        let (cases, mut changes) = self.load(false)?;
        // A snapshot generates its missing files again, but a statement needs those of the samples.
        if self.list.plan.is_none() {
            let samples = self
                .list
                .cases
                .iter()
                .filter(|case| case.visibility.is_sample());
            let files = Vec::from_iter(samples.flat_map(|case| [&case.input, &case.answer]));
            changes.retain(|change| files.contains(&&change.path));
        }
        Ok(Plan {
            changes,
            ..Plan::unchanged(cases)
        })
    }

    fn for_gen(&self) -> Result<Plan> {
        let (cases, mut changes) = self.load(true)?;
        let validator = Validator::build(self.runner, self.problem)?;
        require_valid(self.list, &cases.cases, &validator)?;
        changes.retain(|_| self.problem.policy.stores_generated_cases);
        Ok(Plan {
            changes,
            ..Plan::unchanged(cases)
        })
    }

    fn for_verify(&self) -> Result<VerifiedCases> {
        let (loaded, (checker, validator)) = rayon::join(
            || self.load(false),
            || tools::checker_and_validator(self.runner, self.problem),
        );
        let (cases, mut changes) = loaded?;
        // A file that the format leaves to be generated is not drift.
        changes.retain(|change| !change.is_addition());
        let verified = VerifiedCases {
            plan: Plan {
                changes,
                ..Plan::unchanged(cases)
            },
            checker: checker?,
            validator: validator?,
            builder: None,
        };
        require_valid(self.list, &verified.plan.cases.cases, &verified.validator)?;
        Ok(verified)
    }
}

/// A case's input and answer as they are on disk. `None` for one that has to be made.
type StoredFiles = [Option<Content>; 2];

impl ListedCases<'_> {
    /// Loads the cases, and returns them with the changes that would write the missing files. With
    /// `fills_gaps`, a missing answer is generated even if the format requires one.
    fn load(&self, fills_gaps: bool) -> Result<(Cases, Vec<PlannedChange>)> {
        let Self {
            runner,
            problem,
            list,
        } = *self;
        if list.cases.is_empty() {
            let message = format!("{} holds no cases", text::path(&problem.folder));
            let help = "generate them with the tool that the package was made with";
            return Err(Diagnostic::bad_input(message)
                .file(&problem.folder)
                .help(help));
        }
        if let Some(plan) = &list.plan {
            return planned::load(runner, problem, list, plan, fills_gaps);
        }
        let checksums = Checksummer::open(runner, problem);
        let stored = parallel::try_map(&list.cases, |case| self.stored(case, &checksums))?;
        let cases = Vec::from_iter(list.cases.iter().zip(stored));
        let unanswered = cases.iter().find(|(_, [_, answer])| answer.is_none());
        if let Some((case, _)) = unanswered.filter(|_| !fills_gaps && !list.may_lack_answers) {
            return Err(unanswered_error(case));
        }
        let (generators, builder) = rayon::join(
            || {
                let missing = cases.iter().filter(|(_, [input, _])| input.is_none());
                generated_cache::generators(
                    runner,
                    problem,
                    missing.flat_map(|(case, _)| &case.recipe),
                )
            },
            || {
                unanswered
                    .map(|_| CaseBuilder::build(runner, problem, &[]))
                    .transpose()
            },
        );
        let generators = generators?;
        let builder = builder?;
        let loaded = parallel::try_map(&cases, |(case, [input, answer])| {
            let mut changes = Vec::new();
            let mut record = |path: &Path, checksum: Option<&String>, content: Content| {
                checksums.require(path, checksum, &content)?;
                let old = path.exists().then(|| Content::load(path, ReadMode::Raw));
                let old = old.transpose()?;
                if old.as_ref() != Some(&content) {
                    changes.push(PlannedChange::new(
                        path.to_owned(),
                        old,
                        Some(content.clone()),
                    ));
                }
                Ok::<_, Diagnostic>(content)
            };
            let [input_checksum, answer_checksum] = case.checksums();
            let input = match input {
                Some(input) => input.clone(),
                None => record(&case.input, input_checksum, generate(case, &generators)?)?,
            };
            let answer = match (answer, &builder) {
                (Some(answer), _) => answer.clone(),
                (None, builder) => {
                    let answer =
                        |builder: &CaseBuilder| builder.answer_in(&case.name, &input, &case.setup);
                    let answer = builder.as_ref().map_or(Ok(None), answer)?;
                    let answer = answer.ok_or_else(|| no_solution(problem, case))?;
                    record(&case.answer, answer_checksum, answer)?
                }
            };
            let case = Case {
                name: case.name.clone(),
                input,
                answer,
                visibility: case.visibility,
            };
            Ok((case, changes))
        })?;
        let (cases, changes): (_, Vec<_>) = loaded.into_iter().unzip();
        let warnings = list.warnings.clone();
        Ok((Cases { cases, warnings }, changes.concat()))
    }

    fn stored(&self, case: &ListedCase, checksums: &Checksummer) -> Result<StoredFiles> {
        let needs_checksum = self.problem.policy.stored_cases_need_checksums;
        let read = |path: &Path, checksum: Option<&String>, can_be_made: bool| {
            if can_be_made && (!path.exists() || needs_checksum && checksum.is_none()) {
                return Ok(None);
            }
            let content = Content::load(path, ReadMode::Given)?;
            let is_current = checksum.map_or(Ok(true), |wanted| {
                checksums.of(&content).map(|sum| sum == *wanted)
            })?;
            Ok::<_, Diagnostic>(is_current.then_some(content))
        };
        let [input_checksum, answer_checksum] = case.checksums();
        Ok([
            read(&case.input, input_checksum, case.recipe.is_some())?,
            read(&case.answer, answer_checksum, true)?,
        ])
    }
}

fn generate(case: &ListedCase, generators: &generated_cache::Generators) -> Result<Content> {
    match &case.recipe {
        Some(InputRecipe::Run {
            generator,
            arguments,
            file,
        }) => {
            let (generator, cache) = &generators[&**generator];
            let key = Key::new("command").value(&(arguments, file)).finish();
            cache.recall_or(key, || {
                generator.input(&case.name, arguments, file.as_deref())
            })
        }
        Some(InputRecipe::Text(text)) => Ok(Content::from_bytes(text.as_bytes())),
        Some(InputRecipe::Derived { .. }) | None => Content::load(&case.input, ReadMode::Given),
    }
}

/// Computes SHA-256 checksums, and caches them because it is slow on large cases.
struct Checksummer(Table<String>);

impl Checksummer {
    fn open(runner: &Runner, problem: &Problem) -> Self {
        Self(
            runner
                .cache()
                .table(Key::new("sha256").part(&problem.name), false),
        )
    }

    fn of(&self, content: &Content) -> Result<String> {
        if let Some(known) = self.0.get(content.digest()) {
            return Ok(known);
        }
        let mut hash = Sha256::new();
        let mut reader = content.reader().map_err(content::unreadable)?;
        while let chunk @ [_, ..] = reader.fill_buf().map_err(content::unreadable)? {
            hash.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        let checksum = String::from_iter(hash.finalize().iter().map(|byte| format!("{byte:02x}")));
        self.0.insert(content.digest(), checksum.clone());
        Ok(checksum)
    }

    /// Refuses a generated file that is not the one that the problem's author had.
    fn require(&self, path: &Path, wanted: Option<&String>, content: &Content) -> Result<()> {
        let Some(wanted) = wanted else { return Ok(()) };
        let found = self.of(content)?;
        if found == *wanted {
            return Ok(());
        }
        let message = format!(
            "{} is not generated as the problem records it",
            text::path(path)
        );
        Err(Diagnostic::failure(message)
            .detail(format!(
                "its SHA-256 is {found}, and not {}",
                text::inline(wanted)
            ))
            .file(path)
            .help("undo any change to the generator or the solution, or record the new checksums"))
    }
}

fn no_solution(problem: &Problem, case: &ListedCase) -> Diagnostic {
    let message = format!(
        "the case {} has no answer, and {} has no solution to write one",
        case.name, problem.name
    );
    Diagnostic::bad_input(message)
        .file(&problem.folder)
        .help("add an accepted solution in a language that juror knows")
}

fn unanswered_error(case: &ListedCase) -> Diagnostic {
    let message = format!(
        "the case {} has no answer {}",
        case.name,
        text::path(&case.answer)
    );
    Diagnostic::bad_input(message)
        .file(&case.input)
        .help("write it, or have `juror gen` do so")
}

/// Runs the validator on `cases`, which were loaded from `list`.
fn require_valid(list: &CaseList, cases: &[Case], validator: &Validator) -> Result<()> {
    let pairs = Vec::from_iter(list.cases.iter().zip(cases));
    let refusal = |(listed, case): &(&ListedCase, &Case)| {
        let (name, file) = match &listed.recipe {
            Some(InputRecipe::Run { generator, .. }) if !listed.input.exists() => {
                (format!("the case {}", case.name), &**generator)
            }
            _ => (text::path(&listed.input), &*listed.input),
        };
        let refusal = |input: &Content| validator.refusal(&name, input, None, &listed.setup);
        let mut error = refusal(&with_last_newline(&case.input)?)?;
        // Some validators want the last line as it is.
        if error.is_some() && refusal(&case.input)?.is_none() {
            error = None;
        }
        error.map_or(Ok(()), |error| {
            Err(error.file(file).help("correct the case, or the validator"))
        })
    };
    parallel::try_map(&pairs, refusal).map(drop)
}

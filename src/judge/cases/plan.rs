//! Working out what a problem's cases should be, and how its files differ. Nothing is written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::{Case, CaseBuilder, Cases, PlannedChange, current, stored};
use crate::judge::check::{Checker, CheckerInput, CheckerResult, Validator};
use crate::problem::{CaseFiles, CaseListing, MANIFEST, Problem, Recipe, Visibility};
use crate::program::language::Languages;
use crate::program::runner::Runner;
use crate::support::content::{Content, ReadMode, with_last_newline};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;
use crate::support::{parallel, text};

/// The built programs that generate, validate and check a problem's cases.
pub struct CaseTools {
    pub checker: Checker,
    pub validator: Validator,
    pub builder: CaseBuilder,
    languages: Languages,
}

impl CaseTools {
    pub fn build(runner: &Runner, problem: &Problem) -> Result<Self> {
        let (builder, (checker, validator)) = rayon::join(
            || CaseBuilder::build(runner, problem, &Vec::from_iter(&problem.recipes)),
            || {
                rayon::join(
                    || Checker::build(runner, problem),
                    || Validator::build(runner, problem),
                )
            },
        );
        Ok(Self {
            checker: checker?,
            validator: validator?,
            builder: builder?,
            languages: runner.languages().clone(),
        })
    }
}

/// A problem's up-to-date cases, and how its files differ from them.
pub struct Plan {
    pub cases: Cases,
    /// The files that `gen` would add, update or remove.
    pub changes: Vec<PlannedChange>,
    /// An update that only refreshes the lock's digest of the sources. It does not count as drift.
    pub lock_update: Option<PlannedChange>,
}

impl Plan {
    pub fn unchanged(cases: Cases) -> Self {
        Self {
            cases,
            changes: Vec::new(),
            lock_update: None,
        }
    }
}

/// Whether each answer is put through the checker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    Checked,
    Unchecked,
}

/// One case name, with its recipe and generated input, its files on disk, or both.
struct Slot<'a> {
    name: &'a str,
    generated: Option<(&'a Recipe, Content)>,
    files: Option<&'a CaseFiles>,
}

/// The plan for one case.
#[derive(Default)]
struct Settled {
    case: Option<Case>,
    made: Vec<(PathBuf, Content)>,
    changes: Vec<PlannedChange>,
}

/// One of a case's two files.
struct CaseFile {
    /// Relative to the problem's folder.
    file: PathBuf,
    on_disk: Option<Content>,
}

struct Planner<'a> {
    problem: &'a Problem,
    tools: &'a CaseTools,
    lock: Lock,
    answers: Answers,
}

/// Generates and validates the cases of a folder, and compares them with its files.
pub fn plan(
    problem: &Problem,
    tools: &CaseTools,
    listing: &CaseListing,
    answers: Answers,
) -> Result<Plan> {
    let planner = Planner {
        problem,
        tools,
        lock: Lock::read(problem)?,
        answers,
    };
    planner.require_its_manifest(listing)?;
    let recipes = Vec::from_iter(&problem.recipes);
    let inputs = tools.builder.inputs(&recipes, &planner.lock)?;
    let mut on_disk: HashMap<_, _> = listing
        .cases
        .iter()
        .map(|files| (&files.name, files))
        .collect();
    let mut slots: Vec<_> = recipes
        .into_iter()
        .zip(inputs)
        .map(|(recipe, input)| Slot {
            name: &recipe.name,
            files: on_disk.remove(&recipe.name),
            generated: Some((recipe, input)),
        })
        .collect();
    slots.extend(on_disk.into_values().map(|files| Slot {
        name: &files.name,
        generated: None,
        files: Some(files),
    }));
    problem.sort_cases(&mut slots, |slot| slot.name);

    let mut cases = Vec::new();
    let mut changes = Vec::new();
    let mut lock = Lock::default();
    for settled in parallel::try_map(&slots, |slot| planner.settle(slot))? {
        cases.extend(settled.case);
        changes.extend(settled.changes);
        for (file, content) in &settled.made {
            lock.record(file, content);
        }
    }
    let mut strays = Vec::new();
    for file in listing
        .strays
        .iter()
        .filter(|file| !lock.lists(&file.with_extension("in")))
    {
        match planner.removal(&planner.side(file.clone(), ReadMode::Text)?) {
            Some(removal) => changes.push(removal),
            None => strays.push(file),
        }
    }
    let mut cases = super::finish(problem, cases, &strays)?;
    if current::has_sources(problem, &lock) {
        lock.sources = current::digest_of_sources(problem, &tools.languages, &cases.cases)?;
    }
    let mut lock_update = None;
    if lock != planner.lock {
        lock_update = Some(PlannedChange::new(
            Lock::path(problem),
            Lock::saved(problem)?,
            Some(lock.to_content()),
        ));
    }
    changes.extend(lock_update.take_if(|_| !lock.has_the_files_of(&planner.lock)));
    let is_there = |slot: &Slot| slot.generated.is_some() && slot.files.is_some();
    if slots.iter().any(is_there) && !Lock::path(problem).exists() {
        let warning = Diagnostic::warning(
            "cases.lock is missing, so `gen` takes every case file for one made by hand",
        );
        cases.warnings.push(
            warning
                .file(&Lock::path(problem))
                .help("restore it, or remove the generated files and run `juror gen`"),
        );
    }
    Ok(Plan {
        cases,
        changes,
        lock_update,
    })
}

impl Planner<'_> {
    /// Refuses a folder with generated cases but no manifest, since all of them would be removed.
    fn require_its_manifest(&self, listing: &CaseListing) -> Result<()> {
        let path = self.problem.folder.join(MANIFEST);
        let is_generated = |case: &CaseFiles| self.lock.lists(&case.input);
        if path.exists() || !listing.cases.iter().any(is_generated) {
            return Ok(());
        }
        let error = Diagnostic::bad_input(format!("{} is missing", text::path(&path)));
        Err(error
            .file(&path)
            .help("restore it, or remove cases.lock to keep the cases as plain files"))
    }

    fn side(&self, file: PathBuf, form: ReadMode) -> Result<CaseFile> {
        let path = self.problem.folder.join(&file);
        let on_disk = path
            .exists()
            .then(|| Content::load(&path, form))
            .transpose()?;
        Ok(CaseFile { file, on_disk })
    }

    fn is_untouched_and_ours(&self, side: &CaseFile) -> bool {
        side.on_disk
            .as_ref()
            .is_some_and(|content| self.lock.vouches_for(&side.file, content))
    }

    /// The file's content if a person wrote it. A generated file that was edited does not count.
    fn hand_written<'s>(&self, side: &'s CaseFile) -> Option<&'s Content> {
        side.on_disk
            .as_ref()
            .filter(|_| !self.lock.lists(&side.file))
    }

    fn removal(&self, side: &CaseFile) -> Option<PlannedChange> {
        let path = self.problem.folder.join(&side.file);
        self.is_untouched_and_ours(side)
            .then(|| PlannedChange::new(path, side.on_disk.clone(), None))
    }

    fn settle(&self, slot: &Slot) -> Result<Settled> {
        let input_file = slot.files.map_or_else(
            || format!("{}.in", slot.name).into(),
            |files| files.input.clone(),
        );
        let answer_file = slot.files.and_then(|files| files.answer.clone());
        let (input_form, answer_form) = stored::forms(
            &self.lock,
            &input_file,
            answer_file.as_deref(),
            slot.generated.is_some(),
        );
        let answer_side = self.side(
            answer_file.unwrap_or_else(|| input_file.with_extension("ans")),
            answer_form,
        )?;
        let input_side = self.side(input_file, input_form)?;
        let recipe = slot.generated.as_ref().map(|(recipe, _)| *recipe);
        let mut settled = Settled::default();

        let input = match (&slot.generated, &input_side.on_disk) {
            (Some((_, input)), _) => input,
            (None, Some(input)) if !self.is_untouched_and_ours(&input_side) => input,
            (None, _) => {
                settled.changes.extend(
                    [&input_side, &answer_side]
                        .iter()
                        .filter_map(|side| self.removal(side)),
                );
                return Ok(settled);
            }
        };
        self.validate(slot.name, recipe, &input_side.file, input)?;
        if let Some(recipe) = recipe {
            self.produce(&mut settled, &input_side, input, recipe.commit)?;
        }

        let is_same_input = recipe.is_none() || input_side.on_disk.as_ref() == Some(input);
        let case = Case {
            name: slot.name.to_owned(),
            input: input.clone(),
            answer: self.answer(&mut settled, slot, input, &answer_side, is_same_input)?,
            visibility: Visibility::from_name(slot.name),
        };
        if self.answers == Answers::Checked {
            self.check_answer(&case, &answer_side, recipe)?;
        }
        settled.case = Some(case);
        Ok(settled)
    }

    fn answer(
        &self,
        settled: &mut Settled,
        slot: &Slot,
        input: &Content,
        side: &CaseFile,
        is_same_input: bool,
    ) -> Result<Content> {
        let recipe = slot.generated.as_ref().map(|(recipe, _)| *recipe);
        let made = match (recipe, self.hand_written(side)) {
            (None, Some(own)) => return Ok(own.clone()),
            (None, None) => self.tools.builder.answer(slot.name, input)?,
            // A hand-written answer overrides the reference solution's, but not the manifest's.
            (Some(recipe), Some(own)) if recipe.answer.is_none() && recipe.commit => {
                self.require_agreement(slot.name, input, own, side)?;
                return Ok(own.clone());
            }
            (Some(recipe), _) => self.tools.builder.answer_for(recipe, input)?,
        };
        // Without a reference solution, the existing answer is kept while its input is unchanged.
        let answer = made.or_else(|| side.on_disk.clone().filter(|_| is_same_input));
        let answer = answer.ok_or_else(|| self.unanswerable(slot.name, &side.file))?;
        self.produce(
            settled,
            side,
            &answer,
            recipe.is_none_or(|recipe| recipe.commit),
        )?;
        Ok(answer)
    }

    /// Checks a hand-written answer against the reference solution, since the recipe's input may
    /// have changed after the answer was written.
    fn require_agreement(
        &self,
        name: &str,
        input: &Content,
        own: &Content,
        side: &CaseFile,
    ) -> Result<()> {
        let Some(made) = self.tools.builder.answer(name, input)? else {
            return Ok(());
        };
        let checker_result = self.check(input, own, &made)?;
        if checker_result.verdict != Verdict::WrongAnswer {
            return Ok(());
        }
        let path = self.problem.folder.join(&side.file);
        let message = format!(
            "{} was written by hand, and the reference solution disagrees: {}",
            text::path(&path),
            checker_result.message
        );
        Err(Diagnostic::failure(message)
            .file(&path)
            .help("correct one of the two, or remove the file"))
    }

    /// Records that `gen` makes this file, and plans the change on disk if one is needed.
    fn produce(
        &self,
        settled: &mut Settled,
        side: &CaseFile,
        content: &Content,
        commit: bool,
    ) -> Result<()> {
        let wanted = commit.then(|| content.clone());
        let path = self.problem.folder.join(&side.file);
        // The lock also lists uncommitted cases, so a listed file may still be hand-written.
        let is_a_persons = side.on_disk.is_some()
            && (self.hand_written(side).is_some() || !(commit || self.is_untouched_and_ours(side)));
        match (is_a_persons, side.on_disk == wanted) {
            // The file stays hand-written, even though it equals what would be generated.
            (true, true) => return Ok(()),
            (true, false) => {
                let message = format!(
                    "{} was added by hand, and problem.toml makes a file of that name",
                    text::path(&path)
                );
                return Err(Diagnostic::bad_input(message)
                    .file(&path)
                    .help("rename one of the two, or remove the file"));
            }
            (false, is_current) => {
                settled.made.push((side.file.clone(), content.clone()));
                if is_current {
                    return Ok(());
                }
            }
        }
        let mut change = PlannedChange::new(path, side.on_disk.clone(), wanted);
        change.undoes_an_edit = side.on_disk.is_some() && !self.is_untouched_and_ours(side);
        settled.changes.push(change);
        Ok(())
    }

    fn validate(
        &self,
        name: &str,
        recipe: Option<&Recipe>,
        file: &Path,
        input: &Content,
    ) -> Result<()> {
        let path = self.problem.folder.join(file);
        let shown = recipe.map_or_else(|| text::path(&path), |_| name.to_owned());
        let narrowed = self.problem.description_of_case(name);
        let input = &with_last_newline(input)?;
        let Some(error) =
            self.tools
                .validator
                .refusal(&shown, input, narrowed, self.problem.setup(name))?
        else {
            return Ok(());
        };
        Err(match recipe {
            Some(recipe) => recipe
                .origin
                .locate(error)
                .help("correct the case or its generator, or what says that it is not valid"),
            None => error
                .file(&path)
                .help("correct or remove the file, or what says that it is not valid"),
        })
    }

    fn check_answer(&self, case: &Case, side: &CaseFile, recipe: Option<&Recipe>) -> Result<()> {
        let check = |answer| self.check(&case.input, answer, &case.answer);
        let mut checker_result = check(&case.answer)?;
        // Checking against the previous answer tells a wrong new answer from a broken checker.
        if let Some(earlier) = side
            .on_disk
            .as_ref()
            .filter(|_| checker_result.verdict == Verdict::JudgeError)
        {
            let second_opinion = check(earlier)?;
            if second_opinion.verdict == Verdict::WrongAnswer {
                checker_result = second_opinion;
            }
        }
        if checker_result.verdict == Verdict::Accepted {
            return Ok(());
        }
        let message = format!(
            "the answer for {} does not pass the checker: {}",
            case.name, checker_result.message
        );
        let error = match checker_result.verdict {
            Verdict::WrongAnswer => Diagnostic::failure(message),
            _ => Diagnostic::harness_error(message),
        };
        let dictated = recipe.filter(|recipe| recipe.answer.is_some());
        Err(match (dictated, &self.problem.reference) {
            (Some(recipe), _) => recipe
                .origin
                .locate(error)
                .help("correct this case's `answer`, or the checker"),
            (None, Some(reference)) if self.hand_written(side) != Some(&case.answer) => error
                .file(reference)
                .help("correct the reference solution, or the checker"),
            _ => error
                .file(&self.problem.folder.join(&side.file))
                .help("correct this answer file, or the checker"),
        })
    }

    /// Checks `output` against `answer`. In an interactive or multi-pass problem an answer is not
    /// an output, so anything passes.
    fn check(&self, input: &Content, answer: &Content, output: &Content) -> Result<CheckerResult> {
        if self.problem.is_interactive_or_multi_pass() {
            Ok(CheckerResult::new(Verdict::Accepted, ""))
        } else {
            self.tools.checker.check(CheckerInput {
                input,
                answer,
                output,
                arguments: &[],
            })
        }
    }

    fn unanswerable(&self, name: &str, file: &Path) -> Diagnostic {
        let path = self.problem.folder.join(file);
        Diagnostic::bad_input(format!("the case {name} has no answer"))
            .file(&path)
            .help(format!(
                "name a solution as `reference` in problem.toml, or write {}",
                text::path(&path)
            ))
    }
}

//! Planning one case of a folder: which input and answer it has, whether they are valid, and which
//! of its files must change. Hand-written files are never overwritten.

use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::tools::CaseTools;
use super::{Case, PlannedChange, stored};
use crate::judge::check::{CheckerInput, CheckerResult};
use crate::problem::{CaseFiles, CaseListing, MANIFEST, Problem, Recipe, Visibility};
use crate::support::content::{Content, ReadMode, with_last_newline};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::verdict::Verdict;

/// Whether each answer is put through the checker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    Checked,
    Unchecked,
}

/// One case name, with its recipe and generated input, its files on disk, or both.
pub struct Slot<'a> {
    pub name: &'a str,
    pub generated: Option<(&'a Recipe, Content)>,
    pub files: Option<&'a CaseFiles>,
}

/// The plan for one case.
#[derive(Default)]
pub struct CasePlan {
    pub case: Option<Case>,
    pub made: Vec<(PathBuf, Content)>,
    pub changes: Vec<PlannedChange>,
}

/// One of a case's two files.
pub struct CaseFile {
    /// Relative to the problem's folder.
    file: PathBuf,
    on_disk: Option<Content>,
}

pub struct Planner<'a> {
    pub problem: &'a Problem,
    pub tools: &'a CaseTools,
    pub lock: Lock,
    pub answers: Answers,
}

impl Planner<'_> {
    /// Refuses a folder with generated cases but no manifest, since all of them would be removed.
    pub fn require_manifest(&self, listing: &CaseListing) -> Result<()> {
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

    pub fn case_file(&self, file: PathBuf, mode: ReadMode) -> Result<CaseFile> {
        let path = self.problem.folder.join(&file);
        let on_disk = path
            .exists()
            .then(|| Content::load(&path, mode))
            .transpose()?;
        Ok(CaseFile { file, on_disk })
    }

    fn is_generated_and_unedited(&self, case_file: &CaseFile) -> bool {
        case_file
            .on_disk
            .as_ref()
            .is_some_and(|content| self.lock.has_digest(&case_file.file, content))
    }

    /// The file's content if a person wrote it. A generated file that was edited does not count.
    fn hand_written<'s>(&self, case_file: &'s CaseFile) -> Option<&'s Content> {
        case_file
            .on_disk
            .as_ref()
            .filter(|_| !self.lock.lists(&case_file.file))
    }

    pub fn removal(&self, case_file: &CaseFile) -> Option<PlannedChange> {
        let path = self.problem.folder.join(&case_file.file);
        self.is_generated_and_unedited(case_file)
            .then(|| PlannedChange::new(path, case_file.on_disk.clone(), None))
    }

    pub fn plan_case(&self, slot: &Slot) -> Result<CasePlan> {
        let input_file = slot.files.map_or_else(
            || format!("{}.in", slot.name).into(),
            |files| files.input.clone(),
        );
        let answer_file = slot.files.and_then(|files| files.answer.clone());
        let (input_mode, answer_mode) = stored::read_modes(
            &self.lock,
            &input_file,
            answer_file.as_deref(),
            slot.generated.is_some(),
        );
        let answer_on_disk = self.case_file(
            answer_file.unwrap_or_else(|| input_file.with_extension("ans")),
            answer_mode,
        )?;
        let input_on_disk = self.case_file(input_file, input_mode)?;
        let recipe = slot.generated.as_ref().map(|(recipe, _)| *recipe);
        let mut case_plan = CasePlan::default();

        let input = match (&slot.generated, &input_on_disk.on_disk) {
            (Some((_, input)), _) => input,
            (None, Some(input)) if !self.is_generated_and_unedited(&input_on_disk) => input,
            (None, _) => {
                case_plan.changes.extend(
                    [&input_on_disk, &answer_on_disk]
                        .iter()
                        .filter_map(|case_file| self.removal(case_file)),
                );
                return Ok(case_plan);
            }
        };
        self.validate(slot.name, recipe, &input_on_disk.file, input)?;
        if let Some(recipe) = recipe {
            self.produce(&mut case_plan, &input_on_disk, input, recipe.commit)?;
        }

        let is_same_input = recipe.is_none() || input_on_disk.on_disk.as_ref() == Some(input);
        let case = Case {
            name: slot.name.to_owned(),
            input: input.clone(),
            answer: self.answer(&mut case_plan, slot, input, &answer_on_disk, is_same_input)?,
            visibility: slot.files.map_or_else(
                || Visibility::from_name(slot.name),
                |files| files.visibility,
            ),
        };
        if self.answers == Answers::Checked {
            self.check_answer(&case, &answer_on_disk, recipe)?;
        }
        case_plan.case = Some(case);
        Ok(case_plan)
    }

    fn answer(
        &self,
        case_plan: &mut CasePlan,
        slot: &Slot,
        input: &Content,
        case_file: &CaseFile,
        is_same_input: bool,
    ) -> Result<Content> {
        let recipe = slot.generated.as_ref().map(|(recipe, _)| *recipe);
        let made = match (recipe, self.hand_written(case_file)) {
            (None, Some(by_hand)) => return Ok(by_hand.clone()),
            (None, None) => self.tools.builder.answer(slot.name, input)?,
            // A hand-written answer overrides the reference solution's, but not the manifest's.
            (Some(recipe), Some(by_hand)) if recipe.answer.is_none() && recipe.commit => {
                self.require_agreement(slot.name, input, by_hand, case_file)?;
                return Ok(by_hand.clone());
            }
            (Some(recipe), _) => self.tools.builder.answer_for(recipe, input)?,
        };
        // Without a reference solution, the existing answer is kept while its input is unchanged.
        let answer = made.or_else(|| case_file.on_disk.clone().filter(|_| is_same_input));
        let answer = answer.ok_or_else(|| self.unanswerable(slot.name, &case_file.file))?;
        self.produce(
            case_plan,
            case_file,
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
        by_hand: &Content,
        case_file: &CaseFile,
    ) -> Result<()> {
        let Some(made) = self.tools.builder.answer(name, input)? else {
            return Ok(());
        };
        let checker_result = self.check(input, by_hand, &made)?;
        if checker_result.verdict != Verdict::WrongAnswer {
            return Ok(());
        }
        let path = self.problem.folder.join(&case_file.file);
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
        case_plan: &mut CasePlan,
        case_file: &CaseFile,
        content: &Content,
        commit: bool,
    ) -> Result<()> {
        let wanted = commit.then(|| content.clone());
        let path = self.problem.folder.join(&case_file.file);
        // The lock also lists uncommitted cases, so a listed file may still be hand-written.
        let is_hand_written = case_file.on_disk.is_some()
            && (self.hand_written(case_file).is_some()
                || !(commit || self.is_generated_and_unedited(case_file)));
        match (is_hand_written, case_file.on_disk == wanted) {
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
                case_plan
                    .made
                    .push((case_file.file.clone(), content.clone()));
                if is_current {
                    return Ok(());
                }
            }
        }
        let mut change = PlannedChange::new(path, case_file.on_disk.clone(), wanted);
        change.undoes_an_edit =
            case_file.on_disk.is_some() && !self.is_generated_and_unedited(case_file);
        case_plan.changes.push(change);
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

    fn check_answer(
        &self,
        case: &Case,
        case_file: &CaseFile,
        recipe: Option<&Recipe>,
    ) -> Result<()> {
        let check = |answer| self.check(&case.input, answer, &case.answer);
        let mut checker_result = check(&case.answer)?;
        // Checking against the previous answer tells a wrong new answer from a broken checker.
        if let Some(earlier) = case_file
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
        let error = super::rejected_answer(case, &checker_result);
        let answering_recipe = recipe.filter(|recipe| recipe.answer.is_some());
        Err(match (answering_recipe, &self.problem.reference) {
            (Some(recipe), _) => recipe
                .origin
                .locate(error)
                .help("correct this case's `answer`, or the checker"),
            (None, Some(reference)) if self.hand_written(case_file) != Some(&case.answer) => error
                .file(reference)
                .help("correct the reference solution, or the checker"),
            _ => error
                .file(&self.problem.folder.join(&case_file.file))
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

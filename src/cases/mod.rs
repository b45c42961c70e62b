//! A problem's cases: loading them, generating them, and keeping the files in step.

mod add;
mod change;
mod lock;
mod made;
mod maker;
pub mod packaged;
mod plan;
mod writer;

use std::collections::HashSet;
use std::path::Path;

pub use add::{Added, Addition, Shelf};
pub use change::{Change, apply};
pub use maker::Maker;
pub use plan::{Plan, Toolkit, plan};
pub use writer::{Writer, has_empty_answers};

use crate::content::{Content, Form};
use crate::diagnostic::{Diagnostic, Result};
use crate::harness::Harness;
use crate::problem::{CaseFiles, Listing, Problem, Recipe, Visibility};
use crate::{parallel, text};
use lock::Lock;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: Content,
    pub answer: Content,
    pub visibility: Visibility,
}

pub struct Cases {
    /// In the order that they are judged. Never empty.
    pub cases: Vec<Case>,
    pub warnings: Vec<Diagnostic>,
}

/// The cases as they are on disk, and those that are only pinned.
pub fn load(harness: &Harness, problem: &Problem) -> Result<Cases> {
    if let Some(package) = &problem.package {
        return Ok(packaged::load(harness, problem, package, false)?.0);
    }
    let listing = problem.list_cases()?;
    require_answers(problem, &listing)?;
    let on_disk: HashSet<_> = listing.cases.iter().map(|case| &case.name).collect();
    let (committed, pinned): (Vec<_>, Vec<_>) =
        problem.recipes.iter().partition(|recipe| recipe.commit);
    // Judging on some of the cases could accept a wrong program.
    if let Some(recipe) = committed
        .iter()
        .find(|recipe| !on_disk.contains(&recipe.name))
    {
        return Err(not_generated(problem, recipe));
    }

    let mut cases = parallel::try_map(&listing.cases, |files| {
        let answer = files
            .answer
            .as_ref()
            .ok_or_else(|| no_answer(problem, files))?;
        Ok(Case {
            name: files.name.clone(),
            input: Content::load(&problem.folder.join(&files.input), Form::Lines)?,
            answer: Content::load(&problem.folder.join(answer), Form::Text)?,
            visibility: files.visibility,
        })
    })?;
    let lock = Lock::read(problem)?;
    let edited = first_edited(problem, &lock, &listing, &cases);
    if !pinned.is_empty() {
        cases.extend(remake_pinned(harness, problem, &lock, &pinned)?);
    }
    let mut loaded = finish(problem, cases, &listing.strays)?;
    loaded.warnings.extend(edited);
    Ok(loaded)
}

fn first_edited(
    problem: &Problem,
    lock: &Lock,
    listing: &Listing,
    cases: &[Case],
) -> Option<Diagnostic> {
    let sides = listing.cases.iter().zip(cases).flat_map(|(files, case)| {
        [
            (Some(&files.input), &case.input),
            (files.answer.as_ref(), &case.answer),
        ]
    });
    let mut edited = sides.filter_map(|(file, content)| {
        file.filter(|file| {
            lock.digest(file)
                .is_some_and(|made| made != content.digest())
        })
    });
    let path = problem.folder.join(edited.next()?);
    let message = format!(
        "{} is not as it was generated, so the verdict may be wrong",
        text::path(&path)
    );
    Some(
        Diagnostic::warning(message)
            .file(&path)
            .help(format!("run `juror gen {}`", problem.name)),
    )
}

fn remake_pinned(
    harness: &Harness,
    problem: &Problem,
    lock: &Lock,
    recipes: &[&Recipe],
) -> Result<Vec<Case>> {
    let maker = Maker::build(harness, problem, recipes)?;
    let inputs = maker.inputs(recipes, lock)?;
    let made: Vec<_> = recipes.iter().zip(inputs).collect();
    parallel::try_map(&made, |(recipe, input)| {
        let answer = maker.answer_for(recipe, input)?;
        let name = &recipe.name;
        let is_pinned = |extension, content: &Content| {
            lock.digest(format!("{name}.{extension}").as_ref()) == Some(content.digest())
        };
        match answer {
            Some(answer) if is_pinned("in", input) && is_pinned("ans", &answer) => Ok(Case {
                name: name.clone(),
                input: input.clone(),
                answer,
                visibility: Visibility::from_name(name),
            }),
            _ => Err(not_generated(problem, recipe)),
        }
    })
}

fn finish(problem: &Problem, mut cases: Vec<Case>, strays: &[impl AsRef<Path>]) -> Result<Cases> {
    if cases.is_empty() {
        let message = format!("{} holds no cases", text::path(&problem.folder));
        let help = "add pairs of files such as 1.in and 1.ans, or [[cases]] to a problem.toml";
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help(help));
    }
    let awaited = (problem.growing_group.as_ref()).map(|group| format!("{group}/new"));
    let names = (cases.iter().map(|case| case.name.as_str())).chain(awaited.as_deref());
    problem.scoring.require_cases(names.clone())?;
    if let Some(described) = &problem.described {
        described.require_cases(names)?;
    }
    problem.sort_cases(&mut cases, |case| &case.name);
    let warn = |stray| {
        let path = problem.folder.join(stray);
        Diagnostic::warning(format!(
            "{} is an answer without an input",
            text::path(&path)
        ))
        .file(&path)
        .help("add the .in file of the same name, or remove this one")
    };
    Ok(Cases {
        cases,
        warnings: strays.iter().map(warn).collect(),
    })
}

pub fn require_answers(problem: &Problem, listing: &Listing) -> Result<()> {
    let unanswered = listing.cases.iter().find(|case| case.answer.is_none());
    unanswered.map_or(Ok(()), |case| Err(no_answer(problem, case)))
}

fn no_answer(problem: &Problem, case: &CaseFiles) -> Diagnostic {
    let input = problem.folder.join(&case.input);
    let answer = text::path(&input.with_extension("ans"));
    let help = match problem.reference {
        Some(_) => format!("run `juror gen {}` to write {answer}", problem.name),
        None => format!("write {answer}"),
    };
    Diagnostic::bad_input(format!("{} has no answer file", text::path(&input)))
        .file(&input)
        .help(help)
}

fn not_generated(problem: &Problem, recipe: &Recipe) -> Diagnostic {
    let error = Diagnostic::bad_input(format!(
        "the case {} is missing or out of date",
        recipe.name
    ));
    recipe
        .origin
        .locate(error)
        .help(format!("run `juror gen {}`", problem.name))
}

//! Warnings of a problem whose cases would let wrong programs through, or that is unfinished.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::commands::new;
use crate::problem::input::{MAX_INPUT_BYTES, ValueExtremes};
use crate::problem::{Case, InputRecipe, MANIFEST, Problem, Recipe, group_of};
use crate::program::runner::Runner;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Key;
use crate::support::text_file::TextFile;
use crate::support::{content, parallel, text};

/// Fewer cases than this can share an answer by chance.
const MIN_ALIKE: usize = 4;
const ALIKE_PERCENT: usize = 90;
const MAX_NAMED: usize = 10;

pub fn warnings(runner: &Runner, problem: &Problem, cases: &[Case]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if !problem.policy.is_editable {
        return warnings;
    }
    if !problem.is_interactive_or_multi_pass() {
        warnings.extend(empty_answers(problem, cases).or_else(|| alike_answers(problem, cases)));
    }
    warnings.extend(unreached_bounds(runner, problem, cases));
    warnings.extend(template_statement(problem));
    warnings
}

fn empty_answers(problem: &Problem, cases: &[Case]) -> Option<Diagnostic> {
    let is_blank = |case: &&Case| {
        case.answer
            .inline()
            .is_some_and(|answer| answer.trim_ascii().is_empty())
            || case.answer.len() == 0
    };
    let empty = Vec::from_iter(cases.iter().filter(is_blank).map(|case| &*case.name));
    // A checker program may need no answer.
    let is_meant = empty.len() == cases.len() && !problem.checker.programs().is_empty();
    (!empty.is_empty() && !is_meant).then(|| {
        let message = format!("{} has {} with an empty answer", problem.name, text::count(empty.len(), "case"));
        Diagnostic::warning(message)
            .file(&problem.answer_file(empty[0]))
            .detail(empty[..empty.len().min(MAX_NAMED)].join(", "))
            .help("a program that prints nothing passes them; check the reference solution, and the inputs")
    })
}

/// Looks at all the secret cases together, and at each group's random ones.
fn alike_answers(problem: &Problem, cases: &[Case]) -> Option<Diagnostic> {
    let mut sets = BTreeMap::<String, Vec<&Case>>::new();
    let is_random = |recipe: &&Recipe| matches!(&recipe.input, InputRecipe::Derived { style, .. } if style.has_random_values());
    let random = HashSet::<_>::from_iter(
        problem
            .recipes
            .iter()
            .filter(is_random)
            .map(|recipe| &recipe.name),
    );
    for case in cases.iter().filter(|case| !case.visibility.is_sample()) {
        sets.entry(format!("cases of {}", problem.name))
            .or_default()
            .push(case);
        if random.contains(&case.name) {
            sets.entry(format!("random cases in `{}`", group_of(&case.name)))
                .or_default()
                .push(case);
        }
    }
    sets.into_iter().find_map(|(title, cases)| {
        let mut counts = HashMap::<_, usize>::new();
        cases.iter().for_each(|case| *counts.entry(case.answer.digest()).or_default() += 1);
        let commonest = cases.iter().max_by_key(|case| counts[&case.answer.digest()])?;
        let alike = counts[&commonest.answer.digest()];
        let is_weak = alike >= MIN_ALIKE && alike * 100 >= cases.len() * ALIKE_PERCENT && commonest.answer.len() > 0;
        let answer = commonest.answer.head(200).ok().filter(|_| is_weak)?;
        let answer = text::shorten(&text::inline(answer.trim_ascii()), 30);
        let message = format!("{alike} of the {} {title} have the answer `{answer}`", cases.len());
        Some(
            Diagnostic::warning(message)
                .file(&problem.folder.join(MANIFEST))
                .help("a program that always prints it passes them; narrow some with `where`, or add a generator"),
        )
    })
}

fn unreached_bounds(runner: &Runner, problem: &Problem, cases: &[Case]) -> Option<Diagnostic> {
    let description = problem.description()?;
    let table = runner.results::<Vec<String>>(Key::new("unreached bounds").value(description));
    let mut key = Key::new("inputs");
    cases
        .iter()
        .for_each(|case| _ = key.part(case.input.digest()));
    let key = key.finish();
    let bounds = table.get(key).unwrap_or_else(|| {
        let of_case = |case: &Case| {
            let input = content::with_last_newline(&case.input).ok();
            description.extremes(
                &input
                    .and_then(|input| input.head(MAX_INPUT_BYTES).ok())
                    .unwrap_or_default(),
            )
        };
        let mut reached = ValueExtremes::default();
        parallel::map(cases, of_case)
            .iter()
            .for_each(|extremes| reached.merge(extremes));
        let bounds = description.unreached_bounds(&reached);
        table.insert(key, bounds.clone());
        bounds
    });
    (!bounds.is_empty()).then(|| {
        Diagnostic::warning(format!(
            "no case of {} reaches {}",
            problem.name,
            bounds.join(", ")
        ))
        .file(&problem.folder.join(MANIFEST))
        .help("add cases with generate = \"boundaries\", or tighten the bounds")
    })
}

fn template_statement(problem: &Problem) -> Option<Diagnostic> {
    let path = problem.folder.join(new::STATEMENT);
    let statement = TextFile::read(&path).ok()?;
    new::is_template_statement(statement.text()).then(|| {
        Diagnostic::warning(format!(
            "the statement of {} is still the template's",
            problem.name
        ))
        .file(&path)
        .help("describe your own problem there")
    })
}

//! Generating and caching the inputs and answers that recipes ask for.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::generated_cache::{self, GeneratedCache, Generators};
use super::generator::{Generator, has_empty_answers};
use super::lock::Lock;
use crate::judge::check::ValidatorProgram;
use crate::problem::input::{Description, Random, Style};
use crate::problem::{CaseSetup, InputRecipe, Problem, Recipe};
use crate::program::runner::Runner;
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::{excerpt, parallel};

/// The maximum number of inputs drawn for one case, to find one that the validator accepts.
const MAX_DRAWS: u64 = 200;

pub struct CaseBuilder {
    generators: Generators,
    reference: Option<(Generator, GeneratedCache)>,
    /// The validator program. It is built only if a recipe draws its input from the description.
    validator: Option<ValidatorProgram>,
    derived: GeneratedCache,
    has_empty_answers: bool,
}

impl CaseBuilder {
    /// Builds the reference solution, and the programs that `recipes` use.
    pub fn build(runner: &Runner, problem: &Problem, recipes: &[&Recipe]) -> Result<Self> {
        let reference = |path: &Path| {
            Generator::for_answers(runner, problem, path)
                .map(|solution| GeneratedCache::for_generator(runner, solution))
        };
        let (generators, reference) = rayon::join(
            || {
                generated_cache::generators(
                    runner,
                    problem,
                    recipes.iter().map(|recipe| &recipe.input),
                )
            },
            || problem.reference.as_deref().map(reference).transpose(),
        );
        let is_derived = |recipe: &&Recipe| matches!(recipe.input, InputRecipe::Derived { .. });
        let validator = if recipes.iter().any(is_derived) {
            ValidatorProgram::build(runner, problem)?
        } else {
            None
        };
        let mut key = Key::new("derived");
        key.value(&validator.as_ref().map(ValidatorProgram::key))
            .value(&problem.description());
        Ok(Self {
            generators: generators?,
            reference: reference?,
            validator,
            has_empty_answers: has_empty_answers(problem),
            derived: GeneratedCache::open(runner, key.finish()),
        })
    }

    /// The input of each recipe. To prove a generator deterministic, its output must match the lock
    /// or a second run.
    pub(super) fn inputs(&self, recipes: &[&Recipe], lock: &Lock) -> Result<Vec<Content>> {
        let first_runs = parallel::try_map(recipes, |recipe| {
            let file = format!("{}.in", recipe.name);
            self.input(recipe, |input| lock.has_digest(file.as_ref(), input))
        })?;
        let unconfirmed: Vec<_> = recipes
            .iter()
            .zip(&first_runs)
            .filter(|(_, (_, is_confirmed))| !is_confirmed)
            .collect();
        if !unconfirmed.is_empty() {
            await_next_second();
        }
        parallel::try_map(&unconfirmed, |(recipe, (first, _))| {
            match self.input(recipe, |second| second == first)? {
                (_, true) => Ok(()),
                (second, false) => Err(not_deterministic(recipe, first, &second)),
            }
        })?;
        Ok(first_runs.into_iter().map(|(input, _)| input).collect())
    }

    /// One recipe's input, and whether it is known to be the same on every run.
    fn input(
        &self,
        recipe: &Recipe,
        was_seen: impl Fn(&Content) -> bool,
    ) -> Result<(Content, bool)> {
        let ((generator, cache), arguments) = match &recipe.input {
            InputRecipe::Text(text) => return Ok((from_text(text, ReadMode::Lines), true)),
            InputRecipe::Derived {
                description,
                style,
                seed,
            } => {
                return Ok((self.derive(recipe, description, style, *seed)?, true));
            }
            InputRecipe::Run {
                generator,
                arguments,
                ..
            } => (&self.generators[&**generator], arguments),
        };
        let key = Key::new("arguments").value(arguments).finish();
        if let Some(input) = cache.recall(key) {
            return Ok((input, true));
        }
        let input = cache.offload(generator.input(&recipe.name, arguments, None)?)?;
        let is_confirmed = was_seen(&input);
        if is_confirmed {
            cache.remember(key, &input);
        }
        Ok((input, is_confirmed))
    }

    fn derive(
        &self,
        recipe: &Recipe,
        description: &Description,
        style: &Style,
        seed: u32,
    ) -> Result<Content> {
        let key = Key::new("recipe")
            .value(&(description, style, seed))
            .finish();
        if let Some(input) = self.derived.recall(key) {
            return Ok(input);
        }
        let name = &recipe.name;
        let error = |message, reason| {
            recipe
                .origin
                .locate(Diagnostic::bad_input(message).detail(reason))
        };
        let mut refused = (None, String::new());
        for draw in 0..MAX_DRAWS {
            let input = description.generate(style, &mut Random::new(seed.into(), draw));
            let input = input.map_err(|reason| {
                error(format!("cannot generate {name} within its bounds"), reason)
                    .help("change `where` or the description, or write a generator program")
            })?;
            let input = Content::from_bytes(&input.text);
            if refused.0.as_ref() == Some(&input) {
                continue;
            }
            let objection =
                |program: &ValidatorProgram| program.objection(name, &input, &CaseSetup::default());
            let Some(reason) = self.validator.as_ref().map_or(Ok(None), objection)? else {
                let input = self.derived.offload(input)?;
                self.derived.remember(key, &input);
                return Ok(input);
            };
            refused = (Some(input), reason);
        }
        let message =
            format!("the validator refuses all {MAX_DRAWS} inputs that were drawn for {name}");
        Err(error(message, refused.1).help("ask for other inputs, or write a generator program"))
    }

    /// The answer that the recipe gives, or else the reference solution's.
    pub fn answer_for(&self, recipe: &Recipe, input: &Content) -> Result<Option<Content>> {
        match &recipe.answer {
            Some(text) => Ok(Some(from_text(text, ReadMode::Text))),
            None => self.answer(&recipe.name, input),
        }
    }

    /// The reference solution's answer. `None` if the problem has no reference solution.
    pub fn answer(&self, case: &str, input: &Content) -> Result<Option<Content>> {
        self.answer_in(case, input, &CaseSetup::default())
    }

    pub fn answer_in(
        &self,
        case: &str,
        input: &Content,
        setup: &CaseSetup,
    ) -> Result<Option<Content>> {
        let Some((reference, cache)) = &self.reference else {
            return Ok(self.has_empty_answers.then(|| Content::from_bytes(b"")));
        };
        reference.cached_answer(cache, case, input, setup).map(Some)
    }
}

fn from_text(text: &str, mode: ReadMode) -> Content {
    Content::from_bytes(&content::tidy::bytes(text.as_bytes(), mode))
}

/// Sleeps until the next second, so that a generator seeded from the clock gives another output.
fn await_next_second() {
    const CLOCK_LAG: Duration = Duration::from_millis(20);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    std::thread::sleep(
        Duration::from_secs(1) - Duration::from_nanos(now.subsec_nanos().into()) + CLOCK_LAG,
    );
}

fn not_deterministic(recipe: &Recipe, first: &Content, second: &Content) -> Diagnostic {
    let message = format!(
        "the generator is not deterministic: two runs for {} differ",
        recipe.name
    );
    recipe
        .origin
        .locate(Diagnostic::failure(message))
        .detail(excerpt::diff_at_first_difference(first, second).unwrap_or_default())
        .help(
            "seed it from {seed} alone: not from the clock, an address or the system's randomness",
        )
}

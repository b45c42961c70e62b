//! Running generators and the reference solution, and remembering what they wrote.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::lock::Lock;
use crate::cache::Table;
use crate::content::{self, Content, Form};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::digest::{Digest, Key};
use crate::harness::Harness;
use crate::limits::Limits;
use crate::problem::{InputRecipe, Problem, Recipe};
use crate::program::{Guidance, Program, Source};
use crate::sandbox::{Role, Run};
use crate::{excerpt, parallel, text};

pub struct Maker<'h> {
    generators: HashMap<&'h Path, Writer<'h>>,
    reference: Option<Writer<'h>>,
}

/// A program whose standard output is what is wanted of it.
struct Writer<'h> {
    harness: &'h Harness<'h>,
    program: Program<'h>,
    limits: Limits,
    written: Table<'h, Written>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Written {
    Inline(Vec<u8>),
    Stored(Digest),
}

impl<'h> Writer<'h> {
    fn new(harness: &'h Harness<'h>, problem: &Problem, program: Program<'h>) -> Self {
        let limits = harness.scaled(problem.limits.generator);
        Self {
            harness,
            written: harness.results(Key::new("written").part(program.key).setting(&limits)),
            program,
            limits,
        }
    }

    fn recall(&self, key: Digest) -> Option<Content> {
        match self.written.get(key)? {
            Written::Inline(bytes) => Some(Content::from_bytes(&bytes)),
            Written::Stored(digest) => self.harness.cache.content(digest),
        }
    }

    fn remember(&self, key: Digest, content: &Content) {
        let written = match content.inline() {
            Some(bytes) => Written::Inline(bytes.to_vec()),
            None => Written::Stored(content.digest()),
        };
        self.written.insert(key, written);
    }

    /// What the program writes, as it would be read back from a file in `form`.
    fn write(
        &self,
        case: &str,
        arguments: &[String],
        stdin: &Content,
        form: Form,
    ) -> Result<Content> {
        let run = Run {
            arguments,
            ..Run::new(stdin, self.limits)
        };
        let execution = self.program.run(run)?;
        if let Some(breach) = self.program.breach(&execution, &self.limits, &[0]) {
            let help = match breach.is_crash() {
                true => "correct the program, or what it is given",
                false => "correct the program, or raise [limits.generator] in problem.toml",
            };
            let mut what = format!("failed on {case}");
            if !arguments.is_empty() {
                what += &format!(" (with `{}`)", text::inline(arguments.join(" ")));
            }
            return Err(self.program.fault(&what, &breach, &execution).help(help));
        }
        let output = execution.stdout.tidied(form).map_err(content::unreadable)?;
        match output.inline() {
            Some(_) => Ok(output),
            // Off to disk, so that a problem's cases are never all in memory.
            None => self.harness.cache.store_content(&output),
        }
    }
}

impl<'h> Maker<'h> {
    /// Builds the reference solution, and the generators that `recipes` use.
    pub fn build(
        harness: &'h Harness<'h>,
        problem: &Problem,
        recipes: &[&'h Recipe],
    ) -> Result<Self> {
        let used = recipes.iter().filter_map(|recipe| match &recipe.input {
            InputRecipe::Run { generator, .. } => Some(&**generator),
            InputRecipe::Text(_) => None,
        });
        let paths = Vec::from_iter(BTreeSet::from_iter(used));
        let generator = |&path: &&'h Path| {
            Ok((
                path,
                Writer::new(harness, problem, problem.build_tool(harness, path)?),
            ))
        };
        let reference = |path: &Path| {
            let source = Source::read(path, Guidance::none(harness.languages))?;
            let program =
                Program::build_needed(harness, source, Role::Submission, problem.limits.compiler);
            Ok(Writer::new(harness, problem, program?))
        };
        let (generators, reference) = rayon::join(
            || parallel::try_map(&paths, generator),
            || problem.reference.as_deref().map(reference).transpose(),
        );
        Ok(Self {
            generators: generators?.into_iter().collect(),
            reference: reference?,
        })
    }

    /// The input of each recipe. A generator's output counts only once it has been seen twice: in
    /// the lock, or in a second run.
    pub(super) fn inputs(&self, recipes: &[&Recipe], lock: &Lock) -> Result<Vec<Content>> {
        let first_runs = parallel::try_map(recipes, |recipe| {
            let pinned = lock.digest(format!("{}.in", recipe.name).as_ref());
            self.input(recipe, pinned)
        })?;
        let unconfirmed: Vec<_> = (recipes.iter().zip(&first_runs))
            .filter(|(_, (_, is_confirmed))| !is_confirmed)
            .collect();
        if !unconfirmed.is_empty() {
            await_next_second();
        }
        parallel::try_map(&unconfirmed, |(recipe, (first, _))| {
            match self.input(recipe, Some(first.digest()))? {
                (_, true) => Ok(()),
                (second, false) => Err(not_deterministic(recipe, first, &second)),
            }
        })?;
        Ok(first_runs.into_iter().map(|(input, _)| input).collect())
    }

    /// The input, and whether it is known to come out the same every time.
    fn input(&self, recipe: &Recipe, seen_before: Option<Digest>) -> Result<(Content, bool)> {
        let (generator, arguments) = match &recipe.input {
            InputRecipe::Text(text) => return Ok((from_text(text, Form::Lines), true)),
            InputRecipe::Run {
                generator,
                arguments,
            } => (&self.generators[&**generator], arguments),
        };
        let key = Key::new("arguments").setting(arguments).finish();
        if let Some(input) = generator.recall(key) {
            return Ok((input, true));
        }
        let input = generator.write(
            &recipe.name,
            arguments,
            &Content::from_bytes(b""),
            Form::Lines,
        )?;
        let is_confirmed = seen_before == Some(input.digest());
        if is_confirmed {
            generator.remember(key, &input);
        }
        Ok((input, is_confirmed))
    }

    /// The recipe's own answer, else the reference solution's.
    pub fn answer_for(&self, recipe: &Recipe, input: &Content) -> Result<Option<Content>> {
        match &recipe.answer {
            Some(text) => Ok(Some(from_text(text, Form::Text))),
            None => self.answer(&recipe.name, input),
        }
    }

    /// `None` if the problem has no reference solution.
    pub fn answer(&self, case: &str, input: &Content) -> Result<Option<Content>> {
        let Some(reference) = &self.reference else {
            return Ok(None);
        };
        if let Some(answer) = reference.recall(input.digest()) {
            return Ok(Some(answer));
        }
        let answer = reference
            .write(case, &[], input, Form::Text)
            .map_err(|mut error| {
                // Its own failure, not the sandbox's, is that of an accepted solution.
                if error.file == Some(text::path(&reference.program.source.path)) {
                    error.severity = Severity::Failure;
                }
                error
            })?;
        reference.remember(input.digest(), &answer);
        Ok(Some(answer))
    }
}

fn from_text(text: &str, form: Form) -> Content {
    Content::from_bytes(&content::tidy::bytes(text.as_bytes(), form))
}

/// A generator that seeds itself from the clock repeats itself until the second is over.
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
    (recipe.origin.locate(Diagnostic::failure(message)))
        .detail(excerpt::diff_at_first_difference(first, second).unwrap_or_default())
        .help(
            "seed it from {seed} alone: not from the clock, an address or the system's randomness",
        )
}

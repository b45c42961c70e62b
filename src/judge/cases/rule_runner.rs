//! Makes the files of one case of `generators.yaml`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::generated_cache::{self, GeneratedCache, Generators};
use super::{Generator, has_empty_answers};
use crate::judge::check::Checker;
use crate::problem::{
    CASE_EXTENSIONS, CaseRule, GENERATED_NAME, GeneratorCall, Problem, RuleSolution,
};
use crate::program::runner::Runner;
use crate::sandbox::Run;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// A case's files, by extension.
pub type MadeFiles = BTreeMap<&'static str, Content>;

pub struct RuleRunner<'a> {
    runner: &'a Runner,
    problem: &'a Problem,
    generators: Generators,
    solutions: HashMap<&'a Path, (Generator, GeneratedCache)>,
}

fn solution_of<'a>(problem: &'a Problem, rule: &'a CaseRule) -> Option<&'a Path> {
    match &rule.solution {
        RuleSolution::NotNeeded | RuleSolution::Off => None,
        RuleSolution::Reference => problem.reference.as_deref(),
        RuleSolution::Program(path) => Some(path),
    }
}

impl<'a> RuleRunner<'a> {
    pub fn build(
        runner: &'a Runner,
        problem: &'a Problem,
        rules: impl Iterator<Item = &'a CaseRule> + Clone,
    ) -> Result<Self> {
        let calls = rules.clone().flat_map(|rule| &rule.generator);
        let generators = BTreeSet::from_iter(calls.map(|call| &*call.generator));
        let unanswered =
            rules.filter(|rule| !rule.given.contains_key("ans") && !has_empty_answers(problem));
        let solutions =
            BTreeSet::from_iter(unanswered.filter_map(|rule| solution_of(problem, rule)));
        let (generators, solutions) = rayon::join(
            || generated_cache::build_all(runner, problem, generators),
            || {
                parallel::try_map(&Vec::from_iter(solutions), |&path| {
                    let solution = Generator::for_answers(runner, problem, path)?;
                    Ok((path, GeneratedCache::for_generator(runner, solution)))
                })
            },
        );
        Ok(Self {
            runner,
            problem,
            generators: generators?,
            solutions: solutions?.into_iter().collect(),
        })
    }

    pub fn make(&self, rule: &CaseRule, wants_transcript: bool) -> Result<MadeFiles> {
        let generated = rule
            .generator
            .as_ref()
            .map(|call| self.generate(rule, call));
        let mut files = generated.transpose()?.unwrap_or_default();
        files.extend(rule.given.clone());
        if let Some(input) = files.get("in").cloned()
            && rule.solution != RuleSolution::NotNeeded
        {
            if !files.contains_key("ans") {
                files.insert("ans", self.answer(rule, &input)?);
            }
            let is_shown = |extension: &&str| {
                files.contains_key(extension)
                    || rule.aliases.iter().any(|(own, _)| own == extension)
            };
            if wants_transcript
                && self.problem.is_interactive_or_multi_pass()
                && rule.name.starts_with("sample/")
                && !["interaction", "out", "in.statement", "ans.statement"]
                    .iter()
                    .any(is_shown)
            {
                let transcript = self.transcript(rule, &input, &files["ans"])?;
                files.extend(transcript.map(|transcript| ("interaction", transcript)));
            }
        }
        for &(alias, target) in &rule.aliases {
            let content = files.get(target).cloned().ok_or_else(|| {
                let message = format!("`{alias}` is a link to `{target}`, which this case lacks");
                rule.origin
                    .error(message)
                    .help("link it to a file that the case has")
            })?;
            files.insert(alias, content);
        }
        Ok(files)
    }

    /// What the generator writes. It may write files, and prints the input if that is not one of them.
    fn generate(&self, rule: &CaseRule, call: &GeneratorCall) -> Result<MadeFiles> {
        let (generator, cache) = &self.generators[&*call.generator];
        let names = CASE_EXTENSIONS.map(|extension| format!("{GENERATED_NAME}.{extension}"));
        let attempt = |retry: u32| {
            let seed = ((call.seed + retry) & (u32::MAX >> 1)).to_string();
            let arguments = call
                .arguments
                .iter()
                .map(|word| word.replace("{seed}", &seed));
            let (printed, mut written) =
                generator.files(&rule.name, &Vec::from_iter(arguments), &names)?;
            written[0] = written[0]
                .take()
                .or(Some(printed).filter(|printed| printed.len() > 0));
            if written[0].is_none() {
                let error = rule
                    .origin
                    .error(format!("the generator wrote no input for {}", rule.name));
                return Err(error.help(format!("have it print the input, or write {}", names[0])));
            }
            Ok(written)
        };
        let takes_seed = call.arguments.iter().any(|word| word.contains("{seed}"));
        let seeds = takes_seed.then_some((call.seed, call.tries));
        let key = Key::new("files").value(&(&call.arguments, seeds)).finish();
        let written = cache.recall_files_or(key, names.len(), || {
            let retries = (1..call.tries).filter(|_| takes_seed);
            retries.fold(attempt(0), |last, retry| last.or_else(|_| attempt(retry)))
        })?;
        let files = CASE_EXTENSIONS.into_iter().zip(written);
        Ok(files
            .filter_map(|(extension, content)| Some((extension, content?)))
            .collect())
    }

    fn answer(&self, rule: &CaseRule, input: &Content) -> Result<Content> {
        if has_empty_answers(self.problem) {
            return Ok(Content::from_bytes(b""));
        }
        let path = solution_of(self.problem, rule).ok_or_else(|| {
            let error = rule
                .origin
                .error(format!("nothing writes the answer for {}", rule.name));
            error.help("give it `ans`, or a `solution`")
        })?;
        let (solution, cache) = &self.solutions[path];
        solution.cached_answer(cache, &rule.name, input, self.problem.setup(&rule.name))
    }

    /// The solution's run on a sample, as an `.interaction` file has it.
    fn transcript(
        &self,
        rule: &CaseRule,
        input: &Content,
        answer: &Content,
    ) -> Result<Option<Content>> {
        let problem = self.problem;
        let Some(path) = solution_of(problem, rule) else {
            return Ok(None);
        };
        let solution = Generator::for_answers(self.runner, problem, path)?;
        let interaction = Checker::build(self.runner, problem)?.interact(
            &solution.program,
            Run::new(input, self.runner.scaled(problem.limits.generator)),
            answer,
            problem.setup(&rule.name),
            problem.passes,
        )?;
        let is_accepted = interaction
            .result
            .is_ok_and(|result| result.verdict == Verdict::Accepted);
        let transcript = String::from_utf8_lossy(&interaction.transcript);
        if !is_accepted || transcript.contains(" …\n") {
            let message = format!(
                "the solution fails on {}, or says too much for a sample",
                rule.name
            );
            return Err(rule
                .origin
                .locate(Diagnostic::failure(message))
                .help("correct it, or give the case an `interaction`"));
        }
        let lines = transcript
            .lines()
            .map(|line| line.replacen(' ', "", 1) + "\n");
        Ok(Some(Content::from_bytes(
            String::from_iter(lines).as_bytes(),
        )))
    }
}

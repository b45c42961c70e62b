//! The `data` folder of an exported package.

use std::sync::Arc;

use super::bundle::plain_name;
use super::{Exporter, yaml};
use crate::judge::cases::CaseBuilder;
use crate::problem::input::Description;
use crate::problem::{Case, Scoring};
use crate::support::diagnostic::Result;

/// The name of the validator that is generated from the description.
pub const DESCRIBED: &str = "described";

/// The groups with narrower bounds, each with the name that is passed to the validator.
pub type Narrowed = Vec<(String, Arc<Description>)>;

fn group_of(case: &Case) -> &str {
    Some(crate::problem::group_of(&case.name))
        .filter(|group| !group.is_empty())
        .unwrap_or("cases")
}

/// Puts a number before a name, because the format orders cases and groups by name.
fn numbered(index: usize, count: usize, name: &str) -> String {
    format!(
        "{:01$}-{2}",
        index + 1,
        count.to_string().len(),
        plain_name(name)
    )
}

impl Exporter<'_> {
    pub(super) fn data(&mut self, cases: &[Case]) -> Result<Narrowed> {
        let (samples, secret): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.visibility.is_sample());
        if secret.is_empty() {
            return Err(self.refusal("a package needs a case that is not a sample", "add one"));
        }
        let mut groups = Vec::<Vec<&Case>>::new();
        for &case in &secret {
            match groups
                .iter_mut()
                .find(|group| group_of(group[0]) == group_of(case))
            {
                Some(group) => group.push(case),
                None => groups.push(vec![case]),
            }
        }
        let points = self.points(&groups)?;
        let mut narrowed = Narrowed::new();
        self.group(
            "data/sample",
            &samples,
            samples
                .iter()
                .all(|case| group_of(case) == group_of(samples[0])),
            self.sample_scoring(),
            &mut narrowed,
        );
        for (index, group) in groups.iter().enumerate() {
            let folder = format!(
                "data/secret/{}",
                numbered(index, groups.len(), group_of(group[0]))
            );
            let scoring = points
                .as_ref()
                .map_or(Vec::new(), |points| self.group_scoring(points[index]));
            let (borrowed, has_own_rules) = self.needed_cases(group[0], cases);
            let all = [&group[..], &borrowed].concat();
            self.group(&folder, &all, has_own_rules, scoring, &mut narrowed);
        }
        if let Some(total) = points.map(|points| points.iter().sum::<f64>()) {
            let range = format!("on_reject: continue\nrange: 0 {total}");
            if self.is_legacy {
                self.settings(
                    "data",
                    vec![range.clone(), "grader_flags: ignore_sample".into()],
                );
                self.settings(
                    "data/secret",
                    vec![
                        range,
                        "grader_flags: first_error accept_if_any_accepted".into(),
                    ],
                );
            } else {
                self.settings("data/secret", vec![format!("max_score: {total}")]);
            }
        }
        Ok(narrowed)
    }

    /// The cases of other groups that the points of `member`'s group need, which the package gets
    /// copies of. Also says whether they all meet that group's rules.
    fn needed_cases<'c>(&self, member: &Case, cases: &'c [Case]) -> (Vec<&'c Case>, bool) {
        let Scoring::Groups(subtasks) = &self.problem.scoring else {
            return (Vec::new(), true);
        };
        let group = group_of(member);
        let subtask = subtasks.iter().find(|subtask| subtask.group == group);
        let is_needed = |case: &&Case| {
            subtask
                .is_some_and(|subtask| subtask.needs_case(&case.name) && !subtask.holds(&case.name))
        };
        let needed = Vec::from_iter(cases.iter().filter(is_needed));
        let is_included = |case: &&Case| {
            let mut including = self
                .problem
                .described
                .iter()
                .flat_map(|described| described.including(&case.name));
            including.any(|(_, name, _)| name == group)
        };
        let has_own_rules = needed.iter().all(is_included);
        (needed, has_own_rules)
    }

    /// The points of each secret group. `None` if the problem is not scored by groups.
    fn points(&mut self, groups: &[Vec<&Case>]) -> Result<Option<Vec<f64>>> {
        let subtasks = match &self.problem.scoring {
            Scoring::All(_) | Scoring::Tree(_) => return Ok(None),
            Scoring::Groups(subtasks) => subtasks,
            Scoring::Cases(_) => {
                let message = "a package cannot share points equally among all cases, samples too";
                return Err(self.refusal(message, "score by groups"));
            }
        };
        for subtask in subtasks.iter().filter(|subtask| subtask.points > 0.0) {
            if subtask.points.fract() != 0.0
                || groups
                    .iter()
                    .all(|group| group_of(group[0]) != subtask.group)
            {
                let message = format!(
                    "a package cannot give {} points to `{}`",
                    subtask.points, subtask.group
                );
                return Err(self.refusal(
                    message,
                    "give whole points, to groups with cases of their own that are not samples and not inside another",
                ));
            }
        }
        let of_group = |group: &Vec<&Case>| {
            subtasks
                .iter()
                .find(|subtask| subtask.holds(&group[0].name))
                .map_or(0.0, |subtask| subtask.points)
        };
        Ok(Some(groups.iter().map(of_group).collect()))
    }

    fn sample_scoring(&self) -> Vec<String> {
        if self.is_legacy && self.problem.scoring.has_partial_credit() {
            self.group_scoring(0.0)
        } else {
            Vec::new()
        }
    }

    fn group_scoring(&self, points: f64) -> Vec<String> {
        vec![if self.is_legacy {
            format!(
                "on_reject: break\naccept_score: {points}\nrange: 0 {points}\ngrader_flags: min"
            )
        } else {
            format!("max_score: {points}")
        }]
    }

    fn group(
        &mut self,
        folder: &str,
        cases: &[&Case],
        is_one_group: bool,
        mut settings: Vec<String>,
        narrowed: &mut Narrowed,
    ) {
        let problem = self.problem;
        let Some(first) = cases.first() else {
            return;
        };
        for (index, case) in cases.iter().enumerate() {
            let short_name = case
                .name
                .split_once('/')
                .map_or(&*case.name, |(_, rest)| rest);
            let name = format!("{folder}/{}", numbered(index, cases.len(), short_name));
            self.bundle.add(format!("{name}.in"), case.input.clone());
            self.bundle.add(format!("{name}.ans"), case.answer.clone());
        }
        let is_narrower = |description: &&Arc<Description>| {
            !problem
                .description()
                .is_some_and(|whole| Arc::ptr_eq(whole, description))
        };
        if let Some(description) = problem
            .description_of_case(&first.name)
            .filter(|description| is_one_group && is_narrower(description))
        {
            let name = format!("group{}", narrowed.len() + 1);
            settings.push(if self.is_legacy {
                format!("input_validator_flags: {name}")
            } else if problem.validators.is_empty() {
                format!("input_validator_args: [{name}]")
            } else {
                format!("input_validator_args:\n  {DESCRIBED}: [{name}]")
            });
            narrowed.push((name, Arc::clone(description)));
        }
        settings.extend(self.checker_setting());
        // Without the file, a folder would not be a group.
        if settings.is_empty() && !self.is_legacy && folder != "data/sample" {
            settings.push("{}".into());
        }
        self.settings(folder, settings);
    }

    fn checker_setting(&self) -> Option<String> {
        let flags =
            Some(self.checker_flags()).filter(|flags| !flags.is_empty() && !self.is_legacy)?;
        Some(format!("output_validator_args: {}", yaml(flags)))
    }

    fn settings(&mut self, folder: &str, lines: Vec<String>) {
        let file = if self.is_legacy {
            "testdata.yaml"
        } else {
            "test_group.yaml"
        };
        if !lines.is_empty() {
            self.bundle
                .add_text(format!("{folder}/{file}"), lines.join("\n") + "\n");
        }
    }

    /// Adds the validator's and the checker's examples. The legacy version does not support them.
    pub(super) fn examples(&mut self) -> Result<()> {
        let problem = self.problem;
        let examples = &self.problem.examples;
        if self.is_legacy {
            return Ok(());
        }
        for (number, example) in
            (1..).zip(examples.inputs.iter().filter(|example| !example.is_valid))
        {
            self.bundle.add(
                format!("data/invalid_input/{number}.in"),
                example.input.clone(),
            );
        }
        if examples.outputs.is_empty() {
            return Ok(());
        }
        let builder = CaseBuilder::build(self.runner, problem, &[])?;
        for (folder, is_right) in [("data/valid_output", true), ("data/invalid_output", false)] {
            let mut count = 0;
            for example in examples
                .outputs
                .iter()
                .filter(|example| example.is_right == is_right)
            {
                let Some(answer) = builder.answer("an example", &example.input)? else {
                    continue;
                };
                count += 1;
                for (extension, content) in [
                    ("in", &example.input),
                    ("ans", &answer),
                    ("out", &example.output),
                ] {
                    self.bundle
                        .add(format!("{folder}/{count}.{extension}"), content.clone());
                }
            }
            self.settings(
                folder,
                Vec::from_iter(self.checker_setting().filter(|_| count > 0)),
            );
        }
        Ok(())
    }
}

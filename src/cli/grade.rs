//! `juror grade`: grade a class.

use std::path::Path;

use super::arguments::{self, OnePer, ScoreBy};
use super::context::Context;
use crate::commands::grade;
use crate::commands::grade::import::{ImportOptions, Unit};
use crate::judge::StopPolicy;
use crate::problem::Scoring;
use crate::report::{Destination, Report, ReportCommand, Secrets};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

impl Context<'_> {
    pub(super) fn grade(&self, arguments: &arguments::GradeArgs) -> Result<Severity> {
        let reports = arguments.reports.paths.iter();
        let outputs = reports
            .chain(&arguments.feedback)
            .chain(&arguments.gradescope);
        let outputs: Vec<_> = outputs.map(AsRef::as_ref).collect();
        refuse_to_overwrite(arguments, &outputs)?;
        let secrets = if arguments.show_secret {
            Secrets::Shown
        } else {
            Secrets::Hidden
        };
        let feedback = arguments
            .feedback
            .iter()
            .map(|folder| Destination::feedback(folder, secrets));
        let gradescope = arguments
            .gradescope
            .iter()
            .map(|file| Destination::gradescope(file, secrets));
        let extra = feedback.chain(gradescope).collect::<Result<_>>()?;
        self.report(ReportCommand::Grade, extra, &arguments.reports, || {
            self.grade_class(arguments, &outputs)
        })
    }

    fn grade_class(&self, arguments: &arguments::GradeArgs, outputs: &[&Path]) -> Result<Report> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let points = Some(problem.scoring.full_marks()).filter(|most| most.is_finite());
        let points = points.unwrap_or(Scoring::default().full_marks());
        match arguments.score_by {
            Some(ScoreBy::All) => problem.scoring = Scoring::All(points),
            Some(ScoreBy::Cases) => problem.scoring = Scoring::Cases(points),
            None => {}
        }
        let other_problems = self.workspace.names_of_others(&problem)?;
        let request = ImportOptions {
            assignments: &arguments.assign,
            other_problems: &other_problems,
            paths: &arguments.paths,
            roster: arguments.roster.as_deref(),
            unit: match arguments.one_per {
                Some(OnePer::Path) => Some(Unit::Path),
                Some(OnePer::Child) => Some(Unit::Child),
                Some(OnePer::File) => Some(Unit::File),
                None => arguments.gradescope.as_ref().map(|_| Unit::Path),
            },
            language: self.workspace.language(arguments.language.as_deref())?,
            entry: arguments.entry.as_deref(),
            outputs,
        };
        let stop_policy = StopPolicy::PastWrongAnswers.or_all(arguments.all_cases);
        let mut secrets = problem.secrets();
        secrets.extend(arguments.paths.iter().cloned());
        self.run(&arguments.machine, &arguments.limits, secrets, |runner| {
            let outcome = grade::grade(runner, &problem, &request, stop_policy)?;
            Ok(Report::new(ReportCommand::Grade, runner, vec![outcome]))
        })
    }
}

fn refuse_to_overwrite(arguments: &arguments::GradeArgs, outputs: &[&Path]) -> Result<()> {
    if arguments.gradescope.is_some() && arguments.paths.len() > 1 {
        let error = Diagnostic::bad_input("Gradescope's results are for one submission");
        return Err(error.help("name one file or folder"));
    }
    // With several paths, the import skips any output, since a shell's `*` also matches the last
    // run's reports.
    let only_path = arguments
        .paths
        .first()
        .filter(|_| arguments.paths.len() == 1);
    let inputs = arguments.roster.iter().chain(only_path);
    let inputs: Vec<_> = inputs.flat_map(|path| folder::resolve(path)).collect();
    let is_input =
        |output: &&&Path| folder::resolve(output).is_ok_and(|real| inputs.contains(&real));
    match outputs.iter().find(is_input) {
        Some(path) => Err(Diagnostic::bad_input(format!(
            "{} is to be both read and written",
            text::path(path)
        ))
        .file(path)
        .help("give the report a name of its own")),
        None => Ok(()),
    }
}

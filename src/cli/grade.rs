//! `juror grade`: grade a class.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, ReportArgs, RunArgs};
use super::context::Context;
use crate::commands::grade;
use crate::commands::grade::import::{ImportOptions, Unit};
use crate::judge::StopPolicy;
use crate::problem::Scoring;
use crate::report::{Destination, Report, ReportCommand, Secrets};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

#[derive(Args)]
pub struct GradeArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// The students' uploads, as source files, folders or zips; Canvas and Moodle exports are
    /// recognised
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reports: ReportArgs,
    /// A CSV file of the students' names or ids, to show who did not submit
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Credit an upload to a student on the roster, given by id or name (repeatable)
    #[arg(
        long,
        value_name = "UPLOAD=STUDENT",
        requires = "roster",
        allow_hyphen_values = true
    )]
    pub assign: Vec<String>,
    /// Write a feedback file for each student into this folder
    #[arg(long, value_name = "FOLDER")]
    pub feedback: Option<PathBuf>,
    /// Grade PATH as one submission, and write Gradescope's results.json to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["roster", "one_per"])]
    pub gradescope: Option<PathBuf>,
    /// Show a failing secret case in feedback and in Gradescope's results
    #[arg(long)]
    pub show_secret: bool,
    /// Score by this rule instead of the problem's
    #[arg(long, value_name = "RULE", value_enum, ignore_case = true)]
    pub score_by: Option<ScoreBy>,
    /// What counts as one upload [default: recognised from the layout]
    #[arg(long, value_name = "UNIT", value_enum, ignore_case = true)]
    pub one_per: Option<OnePer>,
    /// If an upload holds several programs, judge the one with this text in its path
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub entry: Option<String>,
    /// Use this language for the files with its extension, such as pypy for .py
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    /// Continue after a crash or an exceeded limit, not only after a wrong answer
    #[arg(long)]
    pub all_cases: bool,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ScoreBy {
    /// Give all the points or none
    All,
    /// Give points for the share of cases passed
    Cases,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OnePer {
    /// Each PATH is one upload
    Path,
    /// Each file, folder or zip directly in a PATH is one upload
    Child,
    /// Each source file, at any depth, is one upload
    File,
}

impl Context<'_> {
    pub(super) fn grade(&self, arguments: &GradeArgs) -> Result<Severity> {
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

    fn grade_class(&self, arguments: &GradeArgs, outputs: &[&Path]) -> Result<Report> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let points = Some(problem.scoring.full_marks()).filter(|max_points| max_points.is_finite());
        let points = points.unwrap_or(Scoring::default().full_marks());
        match arguments.score_by {
            Some(ScoreBy::All) => problem.scoring = Scoring::All(points),
            Some(ScoreBy::Cases) => problem.scoring = Scoring::Cases(points),
            None => {}
        }
        let other_problems = self.workspace.names_of_others(&problem)?;
        let options = ImportOptions {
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
        self.run(
            &arguments.run_options,
            &arguments.limits,
            secrets,
            |runner| {
                let outcome = grade::grade(runner, &problem, &options, stop_policy)?;
                Ok(Report::new(ReportCommand::Grade, runner, vec![outcome]))
            },
        )
    }
}

fn refuse_to_overwrite(arguments: &GradeArgs, outputs: &[&Path]) -> Result<()> {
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

//! `juror grade`: grade a class.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, ReportArgs, RunArgs};
use super::context::Context;
use crate::commands::grade::import::{CourseSite, ImportOptions, Unit};
use crate::commands::grade::similarity::{DEFAULT_MIN_PERCENT, SimilarityOptions};
use crate::commands::grade::{self, GradeOptions, homework};
use crate::contest::{self, Contest};
use crate::judge::StopPolicy;
use crate::problem::{Problem, Scoring};
use crate::report::upload::{ExistingGrades, UploadTarget};
use crate::report::{Destination, Report, ReportCommand, Secrets};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

#[derive(Args)]
pub struct GradeArgs {
    #[arg(help = format!("{PROBLEM_HELP}. For several problems, a contest file such as week3.toml"))]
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
    /// Write the grades and the feedback as this site imports them. The roster must be its
    /// gradebook or grading worksheet
    #[arg(
        long,
        value_name = "SITE",
        value_enum,
        ignore_case = true,
        requires = "roster"
    )]
    pub upload: Option<UploadSite>,
    /// The heading of the column to fill in [default: the one named as the homework or problem]
    #[arg(long, value_name = "HEADING", requires = "upload")]
    pub column: Option<String>,
    /// What to do where the site already has another grade for a student [default: stop]
    #[arg(
        long,
        value_name = "CHOICE",
        value_enum,
        ignore_case = true,
        requires = "upload"
    )]
    pub existing_grades: Option<Existing>,
    /// A file or folder of code that students were given, which never makes programs alike
    /// (repeatable)
    #[arg(long, value_name = "PATH")]
    pub starter: Vec<PathBuf>,
    /// Report the pairs of programs that are at least this alike
    #[arg(long, value_name = "PERCENT", default_value_t = DEFAULT_MIN_PERCENT, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub min_similarity: u8,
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
pub enum UploadSite {
    Canvas,
    Moodle,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Existing {
    /// Leave those students out of the files
    Keep,
    /// Give them juror's grade
    Replace,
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
        let target = arguments.upload.zip(arguments.roster.clone());
        let target = target.map(|(site, roster)| UploadTarget {
            site: match site {
                UploadSite::Canvas => CourseSite::Canvas,
                UploadSite::Moodle => CourseSite::Moodle,
            },
            roster,
            column: arguments.column.clone(),
            existing: arguments.existing_grades.map(|choice| match choice {
                Existing::Keep => ExistingGrades::Keep,
                Existing::Replace => ExistingGrades::Replace,
            }),
            secrets,
        });
        let run = || self.grade_class(arguments, &outputs, target.as_ref());
        self.report_and(
            ReportCommand::Grade,
            extra,
            &arguments.reports,
            run,
            |report| {
                if let Some(target) = &target {
                    let (summary, warning) = target.write(report)?;
                    self.console.note(&summary);
                    self.console.print_diagnostics(warning.as_slice());
                }
                Ok(())
            },
        )
    }

    /// The problems to grade, and the contest file if they come from one.
    fn problems_to_grade(&self, arguments: &GradeArgs) -> Result<(Vec<Problem>, Option<Contest>)> {
        if !contest::is_contest_file(&arguments.problem) {
            return Ok((
                vec![self.problem_with(&arguments.problem, &arguments.checker)?],
                None,
            ));
        }
        let checker = &arguments.checker;
        if arguments.gradescope.is_some()
            || checker.checker.is_some()
            || checker.tolerance.is_some()
        {
            let error = Diagnostic::bad_input(
                "--gradescope, --checker and --tolerance are for one problem",
            );
            return Err(
                error.help("leave them out, or name a problem in place of the contest file")
            );
        }
        let contest = Contest::read(&arguments.problem)?;
        let problems = contest.load_problems(self.workspace)?;
        self.warn_of_ignored_languages(
            problems
                .iter()
                .flat_map(|problem| [&*problem.folder, &problem.boundary]),
        );
        Ok((problems, Some(contest)))
    }

    fn grade_class(
        &self,
        arguments: &GradeArgs,
        outputs: &[&Path],
        target: Option<&UploadTarget>,
    ) -> Result<Report> {
        let (mut problems, contest) = self.problems_to_grade(arguments)?;
        for problem in &mut problems {
            let points =
                Some(problem.scoring.full_marks()).filter(|max_points| max_points.is_finite());
            let points = points.unwrap_or(Scoring::default().full_marks());
            match arguments.score_by {
                Some(ScoreBy::All) => problem.scoring = Scoring::All(points),
                Some(ScoreBy::Cases) => problem.scoring = Scoring::Cases(points),
                None => {}
            }
        }
        let name = contest
            .as_ref()
            .map_or(&problems[0].name, |contest| &contest.name);
        let uploads = target.map(|target| target.site.upload_files(name));
        let mut starter = arguments.starter.clone();
        starter.extend(contest.iter().flat_map(|contest| contest.starter.clone()));
        let mut outputs = outputs.to_vec();
        outputs.extend(
            uploads
                .iter()
                .flatten()
                .chain(&starter)
                .map(PathBuf::as_path),
        );
        outputs.extend(contest.as_ref().map(|_| arguments.problem.as_path()));
        let other_problems = self.workspace.names_of_others(&problems[0])?;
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
            outputs: &outputs,
        };
        let given = grade::Starter::read(&starter)?;
        let options = GradeOptions {
            stop_policy: StopPolicy::PastWrongAnswers.or_all(arguments.all_cases),
            similarity: SimilarityOptions::new(
                arguments.min_similarity,
                &given,
                &self.workspace.languages,
            ),
            starter: given,
        };
        let secrets = problems.iter().flat_map(Problem::secrets);
        let secrets = secrets.chain(arguments.paths.iter().cloned()).collect();
        self.run(
            &arguments.run_options,
            &arguments.limits,
            secrets,
            |runner| {
                let Some(contest) = &contest else {
                    let outcome = grade::grade(runner, &problems[0], &request, &options)?;
                    return Ok(Report::new(ReportCommand::Grade, runner, vec![outcome]));
                };
                let (outcomes, mut totals) =
                    homework::grade(runner, contest, &problems, &request, &options)?;
                totals.folder = folder::resolve(&arguments.problem)?
                    .parent()
                    .map(Path::to_owned);
                Ok(Report {
                    homework: Some(totals),
                    ..Report::new(ReportCommand::Grade, runner, outcomes)
                })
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

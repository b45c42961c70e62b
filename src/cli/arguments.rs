//! The list of commands, and the options that apply to all of them.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::support::limits::{Size, Time};

const PROBLEM: &str = "A name or alias from `juror list`, a problem's folder, a Kattis or Polygon package, or a folder of .in and .ans files";

pub fn command() -> clap::Command {
    super::examples::added_to(Arguments::command())
}

/// Builds solutions, runs them in a sandbox under limits, and checks their output.
#[derive(Parser)]
#[command(name = "juror", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// Print the result as text or as JSON
    #[arg(
        long,
        global = true,
        value_enum,
        default_value = "text",
        ignore_case = true,
        display_order = 100
    )]
    pub format: OutputFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge one submission, and show its first failing case
    Judge(JudgeArgs),
    /// Find the smallest input on which a submission fails
    Hack(HackArgs),
    /// Grade a class from files, folders or a course site's zip
    Grade(GradeArgs),
    /// Check one output with a problem's checker
    Check(CheckArgs),
    /// Start a new problem that already passes `verify`
    New(NewArgs),
    /// Generate the cases that problem.toml describes
    Gen(GenArgs),
    /// Check that the cases are up to date, the checker works and each solution gets its verdict
    Verify(VerifyArgs),
    /// Find wrong programs that the cases accept, and add cases that reject them
    Harden(HardenArgs),
    /// Write a problem as a package for other tools
    Export(ExportArgs),
    /// Run an online judge, for browsers and scripts
    #[cfg(feature = "server")]
    Serve(super::serve::ServeArgs),
    /// Judge the submissions that are queued in a server's database
    #[cfg(feature = "server")]
    Worker(super::serve::WorkerArgs),
    /// List the workspace's problems and the bundled ones
    List,
    /// Show which protections are in force, test each language and measure timing noise
    Doctor(RunArgs),
    /// Empty the cache
    Clean,
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell to write the script for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write the manual pages
    Man {
        /// The folder to write the pages to
        folder: PathBuf,
    },
    /// Print the JSON Schema of problem.toml or of a report
    Schema {
        /// The document to describe
        #[arg(ignore_case = true)]
        subject: super::reference::Subject,
    },
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The problems to verify, as names, aliases, folders or packages [default: all in the
    /// workspace, or else the bundled ones]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// Fail if a solution is skipped because its toolchain is missing
    #[arg(long)]
    pub strict: bool,
    /// Run each solution on every case, even after it has crashed or timed out
    #[arg(long)]
    pub all_cases: bool,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct GenArgs {
    /// The problems to generate cases for, as names, aliases, folders or packages [default: all in
    /// the workspace]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// Write nothing; if any file is out of date, show a diff and exit 1
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    #[arg(help = PROBLEM)]
    pub problem: PathBuf,
    /// The format to write
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    pub to: ExportFormat,
    /// The folder, .zip or .kpp file to create [default: the letters and digits of the problem's
    /// name]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ExportFormat {
    /// The Kattis problem package format, version 2025-09
    #[value(alias = "kattis-2025-09")]
    Kattis,
    /// The legacy version of the Kattis format
    KattisLegacy,
}

#[derive(Args)]
pub struct JudgeArgs {
    #[arg(help = PROBLEM)]
    pub problem: PathBuf,
    /// A source file, or a folder of them
    pub source: PathBuf,
    /// The submission's language [default: from its extension]
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    /// Continue after the first failing case
    #[arg(long)]
    pub all_cases: bool,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct GradeArgs {
    #[arg(help = PROBLEM)]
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
        value_name = "HANDIN=STUDENT",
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
    pub machine: RunArgs,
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

#[derive(Args)]
pub struct HackArgs {
    #[arg(help = PROBLEM)]
    pub problem: PathBuf,
    /// A source file, or a folder of them
    pub source: PathBuf,
    /// Try every input in order; an interrupted run resumes where it stopped
    #[arg(long, conflicts_with = "generator")]
    pub exhaustive: bool,
    /// With --exhaustive, count every failure instead of stopping at the first
    #[arg(long, requires = "exhaustive")]
    pub all: bool,
    /// Try only inputs whose first number is in this range, such as 1..50000
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    pub range: Option<String>,
    /// Add the failing input to the problem as a case
    #[arg(long)]
    pub save: bool,
    /// The group that --save adds the case to [default: hack]
    #[arg(long, value_name = "NAME", requires = "save")]
    pub group: Option<String>,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    pub save_input: Option<PathBuf>,
    /// The submission's language [default: from its extension]
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    #[command(flatten)]
    pub searching: SearchArgs,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct HardenArgs {
    #[arg(help = PROBLEM)]
    pub problem: PathBuf,
    /// Try these submissions instead of mutants: files, folders or zips, as for `grade`
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub against: Vec<PathBuf>,
    /// Add a few cases that reject every program that was shown wrong
    #[arg(long)]
    pub write: bool,
    /// The group that --write adds the cases to [default: harden]
    #[arg(long, value_name = "NAME", requires = "write")]
    pub group: Option<String>,
    /// Mutate only the accepted solutions with this text in their names (repeatable)
    #[arg(long, value_name = "TEXT")]
    pub solution: Vec<String>,
    /// The maximum number of mutants of each solution [default: 60, or 0 with --against]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=5000))]
    pub mutants: Option<u16>,
    #[command(flatten)]
    pub searching: SearchArgs,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct SearchArgs {
    /// How long to look for failing inputs [default: 20 for hack, 60 for harden, no limit for
    /// --exhaustive]
    #[arg(long, value_name = "SECONDS", value_parser = budget)]
    pub budget: Option<Duration>,
    /// Try only inputs that also meet these rules, such as 'N <= 8; 0 <= A <= 3'
    #[arg(id = "where", long, value_name = "RULES", allow_hyphen_values = true)]
    pub rules: Option<String>,
    /// Make random inputs with this program and arguments, such as 'gen.py --seed {seed}'
    #[arg(long, value_name = "COMMAND")]
    pub generator: Option<String>,
    /// The solution that answers new inputs [default: the problem's]
    #[arg(long, value_name = "SOURCE")]
    pub reference: Option<PathBuf>,
    /// Also write a .json report (repeatable)
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
}

#[derive(Args)]
pub struct CheckArgs {
    #[arg(help = PROBLEM)]
    pub problem: PathBuf,
    /// The input file, or - for standard input
    pub input: PathBuf,
    /// The output to check, or - for standard input
    pub output: PathBuf,
    /// A file with a right output [default: the answer of the case with this input, or else the
    /// reference solution's]
    #[arg(long, value_name = "FILE")]
    pub answer: Option<PathBuf>,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct NewArgs {
    /// The problem's name, which is also used for its folders
    pub name: String,
    /// The language of the problem's programs: python, cpp or rust [default: the first that is
    /// installed]
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    #[command(flatten)]
    pub machine: RunArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// Also write a report: .csv, .html, .json, or .xml for JUnit (repeatable)
    #[arg(id = "report", long, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct CheckerArgs {
    /// Use this checker instead of the problem's: tokens, exact, float or a source file
    #[arg(long, value_name = "CHECKER")]
    pub checker: Option<PathBuf>,
    /// Use the float checker, and allow this absolute or relative error
    #[arg(long, value_name = "X", value_parser = tolerance)]
    pub tolerance: Option<f64>,
}

#[derive(Args, Default)]
pub struct LimitArgs {
    /// The exact CPU time limit, with no language allowance on top
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<Time>,
    /// The exact memory limit, with no language allowance on top
    #[arg(long, value_name = "MIB")]
    pub memory_limit: Option<Size>,
}

#[derive(Args)]
pub struct RunArgs {
    /// How many programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Multiply the problem's time limits by this factor, for a slow machine
    #[arg(long, value_name = "X", default_value = "1", value_parser = time_factor)]
    pub time_factor: f64,
    /// Run everything again instead of reusing cached results (builds are still reused)
    #[arg(long)]
    pub fresh: bool,
    /// Run programs without a sandbox; use this only for code that you trust
    #[arg(long)]
    pub no_sandbox: bool,
}

pub fn time_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text
        .parse()
        .ok()
        .filter(|factor| (0.01..=100.0).contains(factor));
    factor.ok_or("give a number from 0.01 to 100")
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    const A_MONTH: f64 = 30.0 * 24.0 * 3600.0;
    let seconds = text.trim_end_matches('s').parse().ok();
    let seconds = seconds.filter(|seconds| (0.01..=A_MONTH).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds, from 0.01 to 30 days' worth")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance = text
        .parse()
        .ok()
        .filter(|tolerance| (0.0..1.0).contains(tolerance));
    tolerance.ok_or("give a number that is at least 0 and less than 1, such as 1e-6")
}

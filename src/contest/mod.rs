//! Contests: a set of problems with times and scoring rules. A week's homework is a contest too.
//!
//! Nothing here reads a clock or a database. Points and ranks follow from the attempts alone.

pub mod api_format;
mod attempts;
pub mod feed;
mod file;
mod load;
mod people;
mod schedule;
mod scoreboard;
pub mod time;

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};

pub use attempts::{Attempt, AttemptResult, ProblemScore};
pub use file::{ScoreRule, schema};
pub use people::{People, Reference};
pub use schedule::{Extension, LatePolicy, Schedule, Timing};
pub use scoreboard::{BoardHeading, BoardProblem, BoardRow, ContestState, Scoreboard, TeamScores};

use crate::problem::{self, Problem, ProblemSource, Workspace};
use crate::support::diagnostic::Result;
use crate::support::text_file::Origin;

#[derive(Debug)]
pub struct Contest {
    pub name: String,
    pub title: String,
    /// The zone of the file's times, and of days in a length of time.
    pub zone: TimeZone,
    /// Without a zone in the file, a time must have an offset, and `zone` is UTC.
    has_zone: bool,
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub rule: ScoreRule,
    /// What a rejected attempt costs under ICPC rules.
    pub penalty: SignedDuration,
    pub late: Option<LatePolicy>,
    /// How long each participant has, from when they start.
    pub window: Option<Span>,
    pub freezes: Option<Timestamp>,
    pub max_attempts: Option<u32>,
    pub has_scoreboard: bool,
    /// Whether the smallest failing input can be asked for before the contest is over.
    pub allows_hacks: bool,
    pub problems: Vec<ContestProblem>,
    pub extensions: Vec<(Reference, Extension)>,
    /// When students handed in, where an export does not say.
    pub received: Vec<(Reference, Timestamp)>,
    /// An empty table says that nobody was late.
    pub has_received_table: bool,
    /// Each team's name and members. Without teams, everybody takes part alone.
    pub teams: Vec<(String, Vec<Reference>)>,
    /// Misnamed files, each with the index of its problem, or `None` if it is for no problem.
    pub files: Vec<(Reference, Option<usize>)>,
    /// Files and folders of code that every student was given.
    pub starter: Vec<PathBuf>,
    /// The keys that change points by what only a server sees, such as when a student started.
    server_rules: Vec<(&'static str, Origin)>,
    /// The folder that the file's paths start from.
    folder: PathBuf,
    pub origin: Origin,
}

#[derive(Debug)]
pub struct ContestProblem {
    /// The problem's name, alias or path.
    pub name: Reference,
    pub label: String,
    /// By default the problem's own maximum.
    pub points: Option<f64>,
    /// More names that students give to their files for it.
    pub file_names: Vec<String>,
}

/// How a problem's own points become the contest's.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    /// The maximum in the contest.
    pub out_of: f64,
    factor: f64,
}

impl Weight {
    pub fn apply(self, points: f64) -> f64 {
        points * self.factor
    }
}

/// Whether a command's argument names a contest file, and not a problem.
pub fn is_contest_file(path: &Path) -> bool {
    let is_toml = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    is_toml && !path.is_dir() && !problem::is_manifest(path)
}

/// What a command's arguments name.
#[derive(Default)]
pub struct NamedWork {
    pub contests: Vec<(Contest, Vec<ProblemSource>)>,
    /// The contests' problems and then the others, each once.
    pub problems: Vec<ProblemSource>,
}

/// Reads the contest files among a command's arguments, and finds their problems and the others.
pub fn select(workspace: &Workspace, wanted: &[PathBuf]) -> Result<NamedWork> {
    let (files, names): (Vec<_>, Vec<_>) = wanted
        .iter()
        .cloned()
        .partition(|path| is_contest_file(path));
    let mut contests = Vec::new();
    let mut all = Vec::new();
    for file in &files {
        let contest = Contest::read(file)?;
        let sources = contest.find_problems(workspace)?;
        all.extend(sources.iter().cloned());
        contests.push((contest, sources));
    }
    if files.is_empty() || !names.is_empty() {
        all.extend(workspace.select(&names)?);
    }
    let mut distinct = Vec::new();
    for source in all {
        if !distinct.contains(&source) {
            distinct.push(source);
        }
    }
    Ok(NamedWork {
        contests,
        problems: distinct,
    })
}

impl Contest {
    pub fn named_zone(&self) -> Option<&TimeZone> {
        self.has_zone.then_some(&self.zone)
    }

    /// Refuses a rule that grading an export would have to ignore.
    pub fn require_gradable(&self) -> Result<()> {
        let Some((rule, origin)) = self.server_rules.first() else {
            return Ok(());
        };
        let help = "remove it to grade each student's best upload; for work in pairs, use a group export or --assign";
        Err(origin
            .error(format!(
                "`grade` cannot apply {rule}, which needs `juror serve`"
            ))
            .help(help))
    }

    pub fn load_problems(&self, workspace: &Workspace) -> Result<Vec<Problem>> {
        let sources = self.find_problems(workspace)?;
        sources
            .iter()
            .map(|source| workspace.load(source))
            .collect()
    }

    pub fn find_problems(&self, workspace: &Workspace) -> Result<Vec<ProblemSource>> {
        let mut found: Vec<ProblemSource> = Vec::new();
        for entry in &self.problems {
            let name = &entry.name;
            let beside = self.folder.join(&name.text);
            let in_cases = self.folder.join("cases").join(&name.text);
            let source = if name.text.contains('/') {
                workspace.find(&beside)
            } else if in_cases.is_dir() {
                workspace.find(&in_cases)
            } else {
                let by_name = workspace.find(name.text.as_ref());
                by_name.or_else(|error| workspace.find(&beside).map_err(|_| error))
            };
            let source = source.map_err(|error| match error.span {
                Some(_) => error,
                None => name.origin.locate(error),
            })?;
            if found.iter().any(|other| other.name() == source.name()) {
                let error = name
                    .origin
                    .error(format!("two problems are called {}", source.name()));
                return Err(error.help("list each problem once, under a name of its own"));
            }
            found.push(source);
        }
        Ok(found)
    }
}

impl ContestProblem {
    pub fn weight_of(&self, problem: &Problem) -> Result<Weight> {
        self.weight(problem.scoring.full_marks(), problem.lower_is_better())
    }

    /// Refuses to take each group from its best attempt, if the groups' points cannot be added up.
    pub fn require_fit(&self, rule: ScoreRule, adds_up_groups: bool) -> Result<()> {
        if adds_up_groups || rule != ScoreRule::Groups {
            return Ok(());
        }
        let message = format!(
            "the score of {} is not the sum of its groups, so they cannot come from different attempts",
            self.name
        );
        let help = "use scoring = \"best\", or make the problem add up its groups";
        Err(self.name.origin.error(message).help(help))
    }

    /// `full_marks` is the problem's own maximum, which is infinite if it has none.
    pub fn weight(&self, full_marks: f64, lower_is_better: bool) -> Result<Weight> {
        if lower_is_better || !full_marks.is_finite() || full_marks <= 0.0 {
            let message = format!("{} has no highest score to count towards", self.name);
            let help = "give the problem a maximum above 0, with higher scores better";
            return Err(self.name.origin.error(message).help(help));
        }
        let out_of = self.points.unwrap_or(full_marks);
        let factor = out_of / full_marks;
        Ok(Weight { out_of, factor })
    }
}

/// What is left of some points when a share of them is lost by lateness.
pub fn after_penalty(points: f64, percent_lost: f64) -> f64 {
    to_hundredths(points * (1.0 - percent_lost / 100.0))
}

/// Rounds to the two decimals that gradebooks show.
pub fn to_hundredths(points: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (problem::rounded(points * 100.0)).round() / 100.0 + 0.0
}

//! Reading a contest file, and refusing keys that contradict each other.

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};

use super::file::{ContestFile, FORMAT, LateTable, ProblemTable, SpannedTable, WrittenTime};
use super::{Contest, ContestProblem, LatePolicy, Reference, ScoreRule, time};
use crate::problem::check_name;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::{Origin, Spanned, TextFile};
use crate::support::{folder, text};

const MAX_PROBLEMS: usize = 100;
const MAX_LABEL_LEN: usize = 16;
const MAX_POINTS: f64 = 1e6;
const MIN_LATE_PERCENT: f64 = 0.1;
const DEFAULT_PENALTY: SignedDuration = SignedDuration::from_mins(20);

struct ContestLoader {
    file: Arc<TextFile>,
    zone: Option<TimeZone>,
}

impl Contest {
    pub fn read(path: &Path) -> Result<Self> {
        let mut contest = Self::load(path, TextFile::read(path)?)?;
        contest.folder = folder::resolve(path)?.with_file_name("");
        for starter in &mut contest.starter {
            *starter = folder::resolve(&contest.folder.join(&starter))?;
        }
        Ok(contest)
    }

    /// Reads the text of a file that need not exist.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        Self::load(path, TextFile::new(path, text.as_bytes())?)
    }

    fn load(path: &Path, file: TextFile) -> Result<Self> {
        let written: ContestFile = file.parse(FORMAT)?;
        let mut loader = ContestLoader {
            file: file.into(),
            zone: None,
        };
        if let Some(name) = &written.zone {
            loader.zone = Some(loader.at(name, time::zone(name.get_ref()))?);
        }
        let mut contest = loader.contest(path, &written)?;
        loader.read_scoreboard(&written, &mut contest)?;
        loader.read_tables(&written, &mut contest)?;
        Ok(contest)
    }
}

/// A, B, …, Z, AA, AB and so on.
fn default_label(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => letter.into(),
        round => format!("{}{letter}", default_label(round - 1)),
    }
}

impl ContestLoader {
    fn origin<T>(&self, value: &Spanned<T>) -> Origin {
        Origin(Arc::clone(&self.file), value.span())
    }

    fn at<T, R>(&self, value: &Spanned<T>, result: Result<R>) -> Result<R> {
        result.map_err(|error| self.origin(value).locate(error))
    }

    fn refuse<T>(&self, value: &Spanned<T>, message: &str, help: &str) -> Diagnostic {
        self.origin(value).error(message).help(help)
    }

    fn reference(&self, value: &Spanned<String>) -> Reference {
        Reference {
            text: value.get_ref().trim().to_owned(),
            origin: self.origin(value),
        }
    }

    fn time(&self, value: &Spanned<WrittenTime>) -> Result<Timestamp> {
        self.at(
            value,
            time::parse(&value.get_ref().text(), self.zone.as_ref()),
        )
    }

    fn length(&self, value: &Spanned<WrittenTime>) -> Result<Span> {
        self.at(value, time::parse_length(&value.get_ref().text()))
    }

    fn positive_length(&self, value: &Option<Spanned<WrittenTime>>) -> Result<Option<Span>> {
        let Some(value) = value else { return Ok(None) };
        let length = self.length(value)?;
        if length.is_zero() {
            return Err(self.refuse(value, "this is no time at all", "remove the key"));
        }
        Ok(Some(length))
    }

    fn contest(&self, path: &Path, written: &ContestFile) -> Result<Contest> {
        let origin = Origin(Arc::clone(&self.file), 0..0);
        let name = match &written.name {
            Some(name) => self
                .at(name, check_name(name.get_ref()))
                .map(|()| name.get_ref().clone())?,
            None => text::name(path.file_stem().unwrap_or_default()),
        };
        let [opens, closes] = [&written.opens, &written.closes]
            .map(|value| value.as_ref().map(|value| self.time(value)).transpose());
        let (opens, closes) = (opens?, closes?);
        if let Some(value) = &written.closes
            && closes <= opens
        {
            return Err(self.refuse(value, "this is not after `opens`", "correct one of them"));
        }
        if let Some(attempts) = written
            .attempts
            .as_ref()
            .filter(|count| *count.get_ref() == 0)
        {
            let help = "allow 1 or more, or remove the key for no limit";
            return Err(self.refuse(attempts, "nobody could submit", help));
        }
        let title = written.title.as_deref().map(str::trim);
        Ok(Contest {
            title: title
                .filter(|title| !title.is_empty())
                .map_or(name.clone(), text::inline),
            name,
            zone: self.zone.clone().unwrap_or(TimeZone::UTC),
            has_zone: self.zone.is_some(),
            opens,
            closes,
            rule: written
                .scoring
                .as_ref()
                .map_or(ScoreRule::Best, |rule| *rule.get_ref()),
            penalty: DEFAULT_PENALTY,
            late: written
                .late
                .as_ref()
                .map(|table| self.late(table))
                .transpose()?,
            window: self.positive_length(&written.window)?,
            freezes: None,
            max_attempts: written.attempts.as_ref().map(|count| *count.get_ref()),
            has_scoreboard: false,
            allows_hacks: true,
            problems: self.problems(path, &written.problem)?,
            extensions: Vec::new(),
            received: Vec::new(),
            has_received_table: false,
            teams: Vec::new(),
            files: Vec::new(),
            starter: written
                .starter
                .iter()
                .map(|path| path.get_ref().into())
                .collect(),
            server_rules: self.server_rules(written),
            folder: Default::default(),
            origin,
        })
    }

    fn server_rules(&self, written: &ContestFile) -> Vec<(&'static str, Origin)> {
        let by_groups = written
            .scoring
            .as_ref()
            .filter(|rule| *rule.get_ref() == ScoreRule::Groups);
        let rules = [
            by_groups.map(|rule| ("scoring by `groups`", self.origin(rule))),
            written
                .window
                .as_ref()
                .map(|length| ("`window`", self.origin(length))),
            written
                .teams
                .keys()
                .next()
                .map(|name| ("`[teams]`", self.origin(name))),
        ];
        rules.into_iter().flatten().collect()
    }

    fn late(&self, table: &LateTable) -> Result<LatePolicy> {
        let percent = *table.percent.get_ref();
        if percent != 0.0 && !(MIN_LATE_PERCENT..=100.0).contains(&percent) {
            let message = format!("a percentage is 0, or from {MIN_LATE_PERCENT} to 100");
            return Err(self.refuse(&table.percent, &message, "write 10 for a tenth"));
        }
        Ok(LatePolicy {
            percent: percent.abs(),
            per: self.positive_length(&table.per)?,
            accepted_for: self.positive_length(&table.accepted_for)?,
        })
    }

    fn problems(&self, path: &Path, tables: &[ProblemTable]) -> Result<Vec<ContestProblem>> {
        if !(1..=MAX_PROBLEMS).contains(&tables.len()) {
            let count = text::count(tables.len(), "problem");
            let help =
                format!("give 1 to {MAX_PROBLEMS}, each as a [[problem]] table with a `name`");
            let error = Diagnostic::bad_input(format!("{} lists {count}", text::path(path)));
            return Err(error.file(path).help(help));
        }
        let mut problems: Vec<ContestProblem> = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            if table.name.get_ref().trim().is_empty() {
                let help = "write the problem's name, or its path from this file's folder";
                return Err(self.refuse(&table.name, "this names no problem", help));
            }
            let label = table.label.as_ref().map(|label| label.get_ref().trim());
            let label = label.map_or_else(|| default_label(index), String::from);
            let place = table.label.as_ref().unwrap_or(&table.name);
            if !(1..=MAX_LABEL_LEN).contains(&label.chars().count())
                || !label.chars().all(char::is_alphanumeric)
            {
                let help = format!("use 1 to {MAX_LABEL_LEN} letters and digits, such as A or q1");
                return Err(self.refuse(place, "this cannot be a label", &help));
            }
            if problems
                .iter()
                .any(|other| other.label.to_lowercase() == label.to_lowercase())
            {
                let message = format!("two problems have the label {label}");
                return Err(self.refuse(place, &message, "give each its own `label`"));
            }
            let is_out_of_range =
                |points: &&Spanned<f64>| !(0.0..=MAX_POINTS).contains(points.get_ref());
            if let Some(points) = table.points.as_ref().filter(is_out_of_range) {
                let message = format!("points are from 0 to {MAX_POINTS}");
                return Err(self.refuse(points, &message, "write them like 30 or 12.5"));
            }
            problems.push(ContestProblem {
                name: self.reference(&table.name),
                label,
                points: table.points.as_ref().map(|points| points.get_ref().abs()),
                file_names: table.file_names.clone(),
            });
        }
        Ok(problems)
    }

    /// Reads the keys of a contest that ranks its participants.
    fn read_scoreboard(&self, written: &ContestFile, contest: &mut Contest) -> Result<()> {
        let is_icpc = contest.rule == ScoreRule::Icpc;
        if let Some(table) = written.late.as_ref().filter(|_| is_icpc) {
            let help = "remove [late], or score by points";
            return Err(self.refuse(&table.percent, "ICPC rules have no late work", help));
        }
        if let Some(value) = &written.penalty {
            if !is_icpc {
                let help = "add scoring = \"icpc\"; for late work, see [late]";
                return Err(self.refuse(value, "only ICPC rules have this penalty", help));
            }
            let start = Timestamp::UNIX_EPOCH;
            let end = time::after(start, self.length(value)?, &TimeZone::UTC);
            contest.penalty = end.duration_since(start);
        }
        let times = contest.opens.zip(contest.closes);
        let needs_times = "add `opens` and `closes`";
        if let Some(value) = &written.freeze {
            let (opens, closes) = times.ok_or_else(|| {
                self.refuse(value, "a freeze needs the contest's times", needs_times)
            })?;
            let freezes = if time::is_time(&value.get_ref().text()) {
                self.time(value)?
            } else {
                time::after(closes, self.length(value)?.negate(), &contest.zone)
            };
            if !(opens..closes).contains(&freezes) {
                let help = "give a time between `opens` and `closes`, or how long before the close";
                return Err(self.refuse(value, "the freeze is outside the contest", help));
            }
            contest.freezes = Some(freezes);
        }
        let chosen = written.scoreboard.as_ref();
        contest.has_scoreboard = chosen.map_or(is_icpc || contest.freezes.is_some(), |chosen| {
            *chosen.get_ref()
        });
        contest.allows_hacks = written.hack.unwrap_or(!contest.has_scoreboard);
        if (is_icpc || contest.has_scoreboard) && times.is_none() {
            let place = written
                .scoring
                .as_ref()
                .filter(|_| is_icpc)
                .map(|rule| self.origin(rule));
            let place = place.or(chosen.map(|chosen| self.origin(chosen)));
            let place = place.as_ref().unwrap_or(&contest.origin);
            return Err(place
                .error("a ranking needs the contest's times")
                .help(needs_times));
        }
        Ok(())
    }

    fn read_tables(&self, written: &ContestFile, contest: &mut Contest) -> Result<()> {
        for (who, value) in in_order(&written.extensions) {
            let extension = contest.parse_extension(&value.get_ref().text());
            let extension = self.at(value, extension)?;
            contest.extensions.push((self.reference(who), extension));
        }
        contest.has_received_table = written.received.is_some();
        for (who, value) in written.received.iter().flat_map(in_order) {
            if contest.closes.is_none() {
                return Err(self.refuse(
                    value,
                    "nothing is late without a deadline",
                    "add `closes`",
                ));
            }
            contest
                .received
                .push((self.reference(who), self.time(value)?));
        }
        for (name, members) in in_order(&written.teams) {
            if members.get_ref().is_empty() {
                return Err(self.refuse(
                    members,
                    "this team has no members",
                    "list their ids or names",
                ));
            }
            let members = members
                .get_ref()
                .iter()
                .map(|member| self.reference(member));
            contest
                .teams
                .push((text::inline(name.get_ref().trim()), members.collect()));
        }
        for (file, value) in in_order(&written.files) {
            let wanted = value.get_ref().trim().to_lowercase();
            let position = |key: fn(&ContestProblem) -> &String| {
                contest
                    .problems
                    .iter()
                    .position(|problem| key(problem).to_lowercase() == wanted)
            };
            let index =
                position(|problem| &problem.label).or(position(|problem| &problem.name.text));
            if index.is_none() && !wanted.is_empty() {
                let labels = Vec::from_iter(contest.problems.iter().map(|problem| &*problem.label));
                let help = format!(
                    "write one of {}, or \"\" to leave the file out",
                    labels.join(", ")
                );
                return Err(self.refuse(value, "no problem has this label", &help));
            }
            contest.files.push((self.reference(file), index));
        }
        Ok(())
    }
}

/// A table's entries in the order in which they are written.
fn in_order<T>(table: &SpannedTable<T>) -> Vec<(&Spanned<String>, &Spanned<T>)> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

//! Keeps an edited contest file or extension from changing, unasked, the points that students already have.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::changes::ChangeKind;
use super::overrides::is_override;
use super::{ContestRoll, Register, ServedContest};
use crate::contest::to_hundredths;
use crate::server::app::App;
use crate::server::catalogue::Catalogue;
use crate::server::db::{ChangeRow, Column, Standing, Student};
use crate::server::error::{HttpError, HttpResult};
use crate::support::text;

const MAX_CHANGES_LISTED: usize = 10;
/// Points are rounded to hundredths.
const ROUNDING: f64 = 0.006;

/// Every student's points on one problem, in the order of the class.
struct PointsColumn {
    problem: String,
    is_in_contest: bool,
    has_deadline: bool,
    /// What one of the problem's own points is worth here.
    factor: f64,
    standings: Vec<Standing>,
    /// Each student's team, or else themselves.
    teams: Vec<Vec<i64>>,
    deadlines: Vec<OwnDeadline>,
}

#[derive(Default)]
struct OwnDeadline {
    time: Option<Timestamp>,
    is_extended: bool,
    /// Whether the contest file has an extension for the student.
    is_listed: bool,
}

impl OwnDeadline {
    /// Whether an extension from the staff is gone in `new`, and no later close makes up for it.
    fn loses_extension_in(&self, new: &Self) -> bool {
        let is_made_up = self.time.is_some() && new.time >= self.time;
        self.is_extended && !self.is_listed && !new.is_extended && !is_made_up
    }
}

impl PointsColumn {
    /// How the move to `new` harms a student's grade, if it does. A new weight alone does not.
    fn change_to(&self, new: &Self, student: usize) -> Option<String> {
        let [before, after] = [self, new].map(|column| &column.standings[student]);
        let [from, to] = [before, after].map(|standing| {
            standing
                .points
                .map_or("nothing".into(), |points| points.to_string())
        });
        let [old, now] = [self, new].map(|column| {
            (
                column.standings[student].points.unwrap_or(0.0),
                column.factor,
            )
        });
        let is_less = |(a, a_factor): (f64, f64), (b, b_factor): (f64, f64)| {
            (a + ROUNDING) * b_factor < (b - ROUNDING) * a_factor
        };
        let loses_deadline =
            self.is_in_contest && !new.is_in_contest || self.has_deadline && !new.has_deadline;
        let loses_extension = self.deadlines[student].loses_extension_in(&new.deadlines[student]);
        let why = if loses_deadline && before.points.or(after.points).is_some() {
            ", with no deadline"
        } else if loses_extension && new.has_deadline {
            ", without the extension that the staff gave"
        } else if before.overridden && !after.overridden {
            ", with no override"
        } else if after.ungraded < before.ungraded
            && (after.attempts < before.attempts || !self.is_in_contest)
        {
            ", without a submission that is not judged yet"
        } else if self.teams[student] != new.teams[student] && is_less(old, now) {
            ", through another team"
        } else if is_less(now, old) {
            ""
        } else if self.teams[student] == new.teams[student]
            && (before.points.is_some() && after.points.is_none()
                || after.attempts < before.attempts)
        {
            ", without an attempt that a rejudge could give points"
        } else {
            return None;
        };
        Some(if from == to {
            format!("at {from}{why}")
        } else {
            format!("from {from} to {to}{why}")
        })
    }
}

impl App {
    /// Refuses the contests `after` if they change points that the contests `before` give.
    pub(super) async fn refuse_to_change_grades(
        &self,
        catalogue: &Catalogue,
        [before, after]: [Vec<Arc<ServedContest>>; 2],
        problems: &[String],
    ) -> HttpResult<()> {
        let with = |contests| Catalogue {
            problems: catalogue.problems.clone(),
            contests,
            ..Catalogue::default()
        };
        let before = self.read_register(with(before).into(), 0).await?;
        let after = self.read_register(with(after).into(), 0).await?;
        let class = self.database.students().await?;
        let registers = [before, after];
        let mut changes = self.harmful_changes(&registers, problems, &class).await?;
        if registers[0].changes.iter().any(is_override) {
            let registers = registers.map(Register::without_overrides);
            for (place, change) in self.harmful_changes(&registers, problems, &class).await? {
                changes
                    .entry(place)
                    .or_insert(format!("{change}, if the override is withdrawn"));
            }
        }
        let changes = Vec::from_iter(changes.into_values());
        if changes.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the contest files, as they are now, would change {}: {}",
            text::count(changes.len(), "grade"),
            text::some_of(&changes, MAX_CHANGES_LISTED, "; ")
        );
        let help = "undo the edit, and give new work a file with a new name; if the change is meant, \
                    tick \"Change grades\", send `change_grades` or start once with --change-grades";
        Err(HttpError::bad_request(message, help))
    }

    /// Each change that harms a grade, by the indices of its column and its student.
    async fn harmful_changes(
        &self,
        [before, after]: &[Register; 2],
        problems: &[String],
        class: &[Student],
    ) -> HttpResult<BTreeMap<(usize, usize), String>> {
        let students = Vec::from_iter(class.iter().map(|student| student.number));
        let old_columns = self.points_columns(before, problems, &students).await?;
        let new_columns = self.points_columns(after, problems, &students).await?;
        let mut changes = BTreeMap::new();
        for (column, old) in old_columns.iter().enumerate() {
            let Some(new) = new_columns.iter().find(|new| new.problem == old.problem) else {
                continue;
            };
            for (index, student) in class.iter().enumerate() {
                if let Some(change) = old.change_to(new, index) {
                    let change = format!("{} on {} {change}", student.title(), old.problem);
                    changes.insert((column, index), change);
                }
            }
        }
        Ok(changes)
    }

    /// Refuses an extension that replaces a longer one under which the student has earned points.
    pub(super) async fn refuse_costly_extension(
        &self,
        register: &Register,
        extension: &ChangeRow,
    ) -> HttpResult<()> {
        let Some((contest, student)) = extension.contest.as_ref().zip(extension.student) else {
            return Ok(());
        };
        let register = self
            .read_register(Arc::clone(&register.catalogue), 0)
            .await?;
        let register = &register.without_overrides();
        let mut changes = register.changes.clone();
        changes.push(ChangeRow {
            kind: ChangeKind::Extension.name().into(),
            ..extension.clone()
        });
        let before = register.contest(contest)?;
        let class = self.database.students().await?;
        let starts = self.database.starts().await?;
        let after = ContestRoll::new(Arc::clone(&before.contest), &class, &changes, &starts);
        let mut totals = Vec::new();
        for roll in [before, &after] {
            let standings = self.contest_standings(register, roll, &[student]).await?;
            let points = standings[0].iter().filter_map(|standing| standing.points);
            totals.push(to_hundredths(points.fold(0.0, |sum, points| sum + points)));
        }
        if totals[1] >= totals[0] {
            return Ok(());
        }
        let message = format!(
            "this replaces the earlier extension, and would lower the judged total from {} to {}",
            totals[0], totals[1]
        );
        let help = "give the whole extension, counted from the close; if the loss is meant, tick \"Change grades\" or send `change_grades`";
        Err(HttpError::bad_request(message, help))
    }

    /// A column for each of the problems.
    async fn points_columns(
        &self,
        register: &Register,
        problems: &[String],
        students: &[i64],
    ) -> HttpResult<Vec<PointsColumn>> {
        let mut columns = Vec::new();
        let mut add =
            |roll: Option<&ContestRoll>, problem: &String, factor, rows: &[Vec<_>], at: usize| {
                let standings = rows.iter().map(|row: &Vec<Standing>| row[at].clone());
                let deadline = |&student: &i64| {
                    let contestant = roll.and_then(|roll| roll.contestant(student));
                    contestant.map_or_else(OwnDeadline::default, |own| OwnDeadline {
                        time: own.schedule.deadline,
                        is_extended: own.extension.is_some(),
                        is_listed: own.listed_extension.is_some(),
                    })
                };
                columns.push(PointsColumn {
                    is_in_contest: roll.is_some(),
                    has_deadline: roll.is_some_and(|roll| {
                        roll.rules().closes.is_some() || roll.rules().window.is_some()
                    }),
                    deadlines: students.iter().map(deadline).collect(),
                    problem: problem.clone(),
                    factor,
                    standings: standings.collect(),
                    teams: students
                        .iter()
                        .map(|&student| team_of(register, student, problem))
                        .collect(),
                });
            };
        for roll in &register.rolls {
            let mut wanted = Vec::from_iter(roll.contest.problems.iter().enumerate());
            wanted.retain(|(_, (name, _))| problems.contains(name));
            if wanted.is_empty() {
                continue;
            }
            let rows = self.contest_standings(register, roll, students).await?;
            for (at, (name, weight)) in wanted {
                add(Some(roll), name, weight.apply(1.0), &rows, at);
            }
        }
        let plain = problems
            .iter()
            .filter(|name| register.contest_of(name).is_none());
        let plain = Vec::from_iter(plain.map(|name| {
            Column {
                out_of: register
                    .catalogue
                    .find(name)
                    .ok()
                    .and_then(|info| info.out_of),
                name: name.clone(),
                lower_is_better: false,
            }
        }));
        let rows = self.standings(register, &plain, students).await?;
        for (at, column) in plain.iter().enumerate() {
            add(None, &column.name, 1.0, &rows, at);
        }
        Ok(columns)
    }
}

fn team_of(register: &Register, student: i64, problem: &str) -> Vec<i64> {
    let mut members = register.teammates(student, problem);
    members.sort_unstable();
    members
}

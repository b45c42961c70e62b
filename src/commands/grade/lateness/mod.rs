//! How late each student's work is, from what the export, the roster and the contest file say.

mod roster_times;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::import::{ExportTimes, ImportOptions};
use crate::contest::{Contest, Extension, People, Reference, Timing};
use crate::judge::outcome::{GradeRow, RowStatus};
use crate::support::diagnostic::{Diagnostic, Result};

/// The contest file's entries, by the index of the student's row.
pub struct Deadlines<'a> {
    contest: &'a Contest,
    extensions: HashMap<usize, Extension>,
    /// The students with an extension, in the contest file or in the roster.
    extended: HashSet<usize>,
    received: HashMap<usize, Timestamp>,
    /// The times that are for one problem, by the problem's index.
    received_for: Vec<HashMap<usize, Timestamp>>,
    /// The index of the student on each line of the roster.
    student_on_line: HashMap<u64, usize>,
    has_export: bool,
    export_times: ExportTimes,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Lateness {
    pub is_late: bool,
    /// `None` if the teacher has to say what the work is worth.
    pub percent_lost: Option<f64>,
    pub note: Option<String>,
}

impl Lateness {
    const ON_TIME: Self = Self {
        is_late: false,
        percent_lost: Some(0.0),
        note: None,
    };

    fn unknown(why: &str, row: &GradeRow) -> Self {
        Self {
            is_late: false,
            percent_lost: None,
            note: Some(format!("{why}; {}", ask_for_time(row))),
        }
    }

    fn late(percent_lost: Option<f64>, note: String) -> Self {
        Self {
            is_late: true,
            percent_lost,
            note: Some(note),
        }
    }
}

impl<'a> Deadlines<'a> {
    /// With a roster, an entry that names nobody is an error, since somebody would lose points by it.
    pub fn new(contest: &'a Contest, rows: &[&GradeRow], request: &ImportOptions) -> Result<Self> {
        let has_roster = request.roster.is_some();
        let mut people = People::default();
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.unmatched) {
            let ids = row.id.iter().chain(&row.other_ids).map(String::as_str);
            ids.chain([row.title()])
                .for_each(|name| people.add(index, name));
        }
        let mut warnings = Vec::new();
        let mut rows_of = |who: &Reference| -> Result<Vec<usize>> {
            let is_in_group = |&index: &usize| rows[index].group.as_deref() == Some(&who.text);
            let group = Vec::from_iter((0..rows.len()).filter(is_in_group));
            match people.find(who) {
                Ok(index) => Ok(vec![index]),
                Err(_) if !group.is_empty() => Ok(group),
                Err(error) if has_roster || people.look_up(who).is_err() => Err(error),
                Err(error) => {
                    let warning = Diagnostic::warning(error.message);
                    warnings.push(
                        who.origin
                            .locate(warning)
                            .help("pass --roster, or write the name of the row"),
                    );
                    Ok(Vec::new())
                }
            }
        };
        let extensions = by_row(&contest.extensions, &mut rows_of)?;
        let (general, by_problem) = split_by_problem(contest);
        let received = by_row(&general, &mut rows_of)?;
        let received_for = by_problem
            .iter()
            .map(|entries| by_row(entries, &mut rows_of));
        let received_for = received_for.collect::<Result<_>>()?;
        warnings.extend(check_for_times(contest, rows)?);
        let has_times = rows.iter().any(|row| !row.handed_in.is_empty());
        let lines = (0..rows.len()).filter_map(|index| Some((rows[index].roster_line?, index)));
        let mut deadlines = Self {
            contest,
            extensions,
            extended: HashSet::new(),
            student_on_line: lines.collect(),
            received,
            received_for,
            has_export: rows.iter().any(|row| row.delivery.in_export),
            export_times: request
                .roster
                .filter(|_| has_times)
                .map(|roster| ExportTimes::read(request.paths, roster))
                .unwrap_or_default(),
            warnings,
        };
        let is_extended =
            |&index: &usize| !matches!(deadlines.extension(index, rows[index]), Ok(None));
        deadlines.extended = (0..rows.len()).filter(is_extended).collect();
        Ok(deadlines)
    }

    /// How late a student's program for a problem is.
    pub fn lateness(&self, student: usize, problem: usize, row: &GradeRow) -> Lateness {
        let is_on_time_in_canvas = row.attachment.is_some()
            && !row.is_outside_export
            && !row.late
            && row.delivery.marked_late;
        if let Some(&received) = self.received_for[problem]
            .get(&student)
            .filter(|_| !is_on_time_in_canvas)
        {
            return self.by_time(student, row, received);
        }
        let lateness = self.by_student(student, row);
        let is_plainly_on_time = !lateness.is_late && lateness.note.is_none();
        if is_plainly_on_time
            && !is_on_time_in_canvas
            && self.only_partner_is_late(student, problem, row)
        {
            return Lateness::unknown("a student who shares this upload handed in late", row);
        }
        let came_apart = if row.is_outside_export {
            row.delivery.in_several_folders
        } else {
            row.delivery.in_several_exports
        };
        if !(lateness.is_late && came_apart) || row.late && !self.needs_time(student) {
            return lateness;
        }
        let label = &self.contest.problems[problem].label;
        let key = toml::Value::from(format!(
            "{}/{label}",
            row.id.as_deref().unwrap_or(row.title())
        ));
        let note = format!(
            "the student's work came in parts, so each problem needs its time; add under [received]: {key} = \"YYYY-MM-DD HH:MM\""
        );
        Lateness {
            note: Some(note),
            percent_lost: None,
            is_late: row.late,
        }
    }

    /// Whether `[received]` has no time for a student, and a late one for another who shares the upload.
    fn only_partner_is_late(&self, student: usize, problem: usize, row: &GradeRow) -> bool {
        let time_of = |student: &usize| {
            let own = self.received_for[problem].get(student);
            own.or(self.received.get(student))
        };
        let partners = row
            .partners
            .iter()
            .filter_map(|line| self.student_on_line.get(line));
        let mut times = partners.filter_map(time_of);
        row.status() != RowStatus::Missing
            && time_of(&student).is_none()
            && times.any(|&time| self.contest.closes.is_some_and(|closes| time >= closes))
    }

    /// Whether a time in `[received]` decides what a student's late work for a problem loses.
    pub fn goes_by_received(&self, student: usize, problem: usize) -> bool {
        let has_time = self.received.contains_key(&student)
            || self.received_for[problem].contains_key(&student);
        has_time && self.needs_time(student)
    }

    /// Whether Canvas's mark is too little to say what a student's late work loses.
    fn needs_time(&self, student: usize) -> bool {
        !self.is_flat() || self.extended.contains(&student)
    }

    /// Whether the penalty does not depend on the time, so that Canvas's mark is enough.
    fn is_flat(&self) -> bool {
        self.contest.late.is_some_and(|late| {
            (late.per.is_none() || late.percent == 0.0) && late.accepted_for.is_none()
        })
    }

    /// By what is known of the student's work as a whole.
    fn by_student(&self, student: usize, row: &GradeRow) -> Lateness {
        let is_beside_export = self.has_export && row.is_outside_export;
        let has_late_work =
            row.delivery.marked_late || self.has_export && row.delivery.outside_export;
        // The student's line in `[received]` is then about their other work.
        let is_timed_by_site = has_late_work && !row.late && !is_beside_export;
        if row.status() == RowStatus::Missing || is_timed_by_site && row.attachment.is_some() {
            return Lateness::ON_TIME;
        }
        let needs_own_time = is_beside_export && self.contest.closes.is_some();
        // Moodle's worksheet has the time of what came through Moodle.
        let is_timed_by_roster = self.contest.closes.is_some()
            && !row.handed_in.is_empty()
            && !(needs_own_time && row.moodle_id.is_some());
        match self.received.get(&student).filter(|_| !is_timed_by_site) {
            Some(&received) => self.by_time(student, row, received),
            None if is_timed_by_roster => self.by_roster(student, row),
            None if row.late => self.by_mark(student, row),
            None if needs_own_time => Lateness::unknown(
                "it did not come through the course site, so it may be late",
                row,
            ),
            None if row.is_called_late && self.contest.closes.is_some() => {
                Lateness::unknown("its name or its folder says that it is late", row)
            }
            None => Lateness::ON_TIME,
        }
    }

    /// The longer of the contest file's extension and a later deadline that the roster gives.
    fn extension(&self, student: usize, row: &GradeRow) -> Result<Option<Extension>> {
        let listed = self.extensions.get(&student).copied();
        let due = match row.due.as_deref().map(|due| self.read_time(due)) {
            Some(Ok(due)) => due,
            Some(Err(error)) if listed.is_none() => return Err(error),
            _ => return Ok(listed),
        };
        let is_longer = Some(due) > self.contest.schedule_of_upload(listed).deadline;
        Ok(is_longer.then_some(Extension::Until(due)).or(listed))
    }

    fn by_time(&self, student: usize, row: &GradeRow, received: Timestamp) -> Lateness {
        let contest = self.contest;
        if contest.closes.is_none_or(|closes| received < closes) {
            return Lateness::ON_TIME;
        }
        let extension = match self.extension(student, row) {
            Ok(extension) => extension,
            Err(error) => {
                let note = format!(
                    "the roster's deadline {}; add under [extensions]: {} = \"YYYY-MM-DD HH:MM\"",
                    error.message,
                    key_of(row)
                );
                return Lateness::late(None, note);
            }
        };
        let when = format!("handed in on {}", contest.show(received));
        match contest.timing(&contest.schedule_of_upload(extension), received) {
            Timing::OnTime => Lateness {
                note: Some(format!("{when}, within the extension")),
                ..Lateness::ON_TIME
            },
            Timing::Late { percent } => {
                Lateness::late(Some(percent), format!("{when}, so {percent}% is taken off"))
            }
            Timing::Practice if contest.late.is_some() => {
                Lateness::late(Some(100.0), format!("{when}, too late to count"))
            }
            Timing::Practice => Lateness::late(None, format!("{when}; {}", ask_for_policy(row))),
        }
    }

    /// Canvas says that work is late, and not how late.
    fn by_mark(&self, student: usize, row: &GradeRow) -> Lateness {
        let needs_time = |why: &str| Lateness::late(None, format!("{why}; {}", ask_for_time(row)));
        if self.extended.contains(&student) {
            return needs_time("marked late, which may be within the extension");
        }
        match self.contest.late {
            None => Lateness::late(None, format!("marked late; {}", ask_for_policy(row))),
            Some(_) if !self.is_flat() => needs_time("marked late, but not by how much"),
            Some(policy) => Lateness::late(
                Some(policy.percent),
                format!("marked late, so {}% is taken off", policy.percent),
            ),
        }
    }
}

/// Warns if a late policy has no times to go by. Moodle's zip mixes late work in with no mark, so there
/// it is an error.
fn check_for_times(contest: &Contest, rows: &[&GradeRow]) -> Result<Option<Diagnostic>> {
    let knows_times = |row: &&GradeRow| !row.handed_in.is_empty() || row.attachment.is_some();
    if contest.late.is_none() || contest.has_received_table || rows.iter().any(knows_times) {
        return Ok(None);
    }
    let help = "list the late work under [received], and leave that table empty if there is none";
    if rows.iter().any(|row| row.delivery.in_export) {
        let error = Diagnostic::bad_input("the export does not say which work is late");
        return Err(error.help(format!(
            "pass Moodle's grading worksheet in English as --roster, or {help}"
        )));
    }
    let warning = "nothing says when the work was handed in, so none counts as late";
    Ok(Some(Diagnostic::warning(warning).help(help)))
}

type ReceivedEntries = Vec<(Reference, Timestamp)>;

/// The entries of `[received]` that are for a student, and for each problem those such as `101/B`.
fn split_by_problem(contest: &Contest) -> (ReceivedEntries, Vec<ReceivedEntries>) {
    let mut general = Vec::new();
    let mut by_problem = vec![Vec::new(); contest.problems.len()];
    for (who, time) in &contest.received {
        let split = who.text.rsplit_once('/').and_then(|(student, label)| {
            let mut problems = contest.problems.iter();
            Some((
                student,
                problems.position(|problem| problem.label.eq_ignore_ascii_case(label))?,
            ))
        });
        match split {
            Some((student, problem)) => by_problem[problem].push((
                Reference {
                    text: student.into(),
                    ..who.clone()
                },
                *time,
            )),
            None => general.push((who.clone(), *time)),
        }
    }
    (general, by_problem)
}

fn by_row<T: Copy>(
    entries: &[(Reference, T)],
    mut rows_of: impl FnMut(&Reference) -> Result<Vec<usize>>,
) -> Result<HashMap<usize, T>> {
    let mut found = HashMap::new();
    for (who, value) in entries {
        for row in rows_of(who)? {
            if found.insert(row, *value).is_some() {
                let error = who
                    .origin
                    .error(format!("{who} has an earlier line in this table"));
                return Err(error.help("keep one line for each student"));
            }
        }
    }
    Ok(found)
}

fn key_of(row: &GradeRow) -> toml::Value {
    row.id.as_deref().unwrap_or(row.title()).into()
}

fn ask_for_time(row: &GradeRow) -> String {
    format!(
        "add under [received]: {} = \"YYYY-MM-DD HH:MM\"",
        key_of(row)
    )
}

fn ask_for_policy(row: &GradeRow) -> String {
    format!(
        "add a [late] table, or add under [extensions]: {} = \"1 day\"",
        key_of(row)
    )
}

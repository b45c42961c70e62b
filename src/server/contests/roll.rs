//! Who takes part in one contest, and with which times.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::Timestamp;

use super::changes::ChangeKind;
use super::{ServedContest, from_millis};
use crate::contest::{Contest, ContestState, Extension, People, Reference, Schedule};
use crate::server::access::Caller;
use crate::server::db::{ChangeRow, Student};
use crate::support::diagnostic::Diagnostic;

pub struct ContestRoll {
    pub contest: Arc<ServedContest>,
    pub contestants: Vec<Contestant>,
    by_student: HashMap<i64, usize>,
    thawed: Option<Timestamp>,
    finalized: Option<Timestamp>,
    /// When the last contestant's time is up.
    pub ends: Option<Timestamp>,
    /// The names in the file that fit no student, or several.
    pub findings: Vec<Diagnostic>,
}

/// A team, or a student who takes part alone.
pub struct Contestant {
    pub id: String,
    pub name: String,
    pub members: Vec<i64>,
    pub extension: Option<Extension>,
    /// The one in the contest file, which the staff may have replaced.
    pub listed_extension: Option<Extension>,
    pub schedule: Schedule,
}

impl ContestRoll {
    pub(super) fn new(
        contest: Arc<ServedContest>,
        class: &[Student],
        changes: &[ChangeRow],
        starts: &[(String, i64, i64)],
    ) -> Self {
        let mut roll = Self {
            contest: Arc::clone(&contest),
            contestants: Vec::new(),
            by_student: HashMap::new(),
            thawed: None,
            finalized: None,
            ends: contest.rules.closes,
            findings: Vec::new(),
        };
        let rules = &contest.rules;
        let mut people = People::default();
        if !rules.teams.is_empty() || !rules.extensions.is_empty() {
            for (index, student) in class.iter().enumerate() {
                student
                    .id
                    .iter()
                    .chain([&student.name])
                    .for_each(|name| people.add(index, name));
            }
        }
        let find = |who: &Reference| people.find(who).map(|index| class[index].number);
        roll.form_teams(class, find);
        roll.apply_extensions(changes, find);
        roll.note_lost_changes(class, changes);

        let mut started = vec![None; roll.contestants.len()];
        for (_, student, time) in starts.iter().filter(|(contest, ..)| *contest == rules.name) {
            // A window from before the opening was for an earlier sitting.
            if let Some(&index) = roll.by_student.get(student)
                && rules.opens <= Some(from_millis(*time))
            {
                started[index] = started[index].into_iter().chain([from_millis(*time)]).min();
            }
        }
        for (contestant, started) in roll.contestants.iter_mut().zip(started) {
            contestant.schedule = rules.schedule(started, contestant.extension);
            roll.ends = roll
                .ends
                .max(contestant.schedule.cutoff.or(contestant.schedule.deadline));
        }
        // If the close has since been moved later, the board is frozen again.
        let first_after_end = |kind: ChangeKind| {
            let own = changes.iter().filter(|change| {
                change.kind == kind.name() && change.contest.as_ref() == Some(&rules.name)
            });
            own.map(|change| from_millis(change.made))
                .find(|&made| Some(made) >= roll.ends)
        };
        (roll.thawed, roll.finalized) = (
            first_after_end(ChangeKind::Unfreeze),
            first_after_end(ChangeKind::Finalize),
        );
        roll
    }

    fn add(&mut self, id: String, name: String, members: Vec<i64>) {
        self.by_student.extend(
            members
                .iter()
                .map(|&member| (member, self.contestants.len())),
        );
        let schedule = self.rules().schedule(None, None);
        self.contestants.push(Contestant {
            id,
            name,
            members,
            extension: None,
            listed_extension: None,
            schedule,
        });
    }

    fn form_teams(
        &mut self,
        class: &[Student],
        find: impl Fn(&Reference) -> Result<i64, Diagnostic>,
    ) {
        let contest = Arc::clone(&self.contest);
        if contest.rules.teams.is_empty() {
            for student in class {
                self.add(
                    student.number.to_string(),
                    student.label(),
                    vec![student.number],
                );
            }
        }
        for (position, (name, listed)) in contest.rules.teams.iter().enumerate() {
            let mut members = Vec::new();
            for who in listed {
                match find(who) {
                    Ok(member) if self.by_student.contains_key(&member) => {
                        let error = who
                            .origin
                            .error(format!("{who} is in an earlier team too, and stays there"));
                        self.findings.push(error.help("list each student once"));
                    }
                    Ok(member) => members.push(member),
                    Err(error) => self.findings.push(error),
                }
            }
            self.add(format!("t{}", position + 1), name.clone(), members);
        }
    }

    /// An extension that the staff gave replaces the file's, until it is withdrawn or the file's is edited.
    fn apply_extensions(
        &mut self,
        changes: &[ChangeRow],
        find: impl Fn(&Reference) -> Result<i64, Diagnostic>,
    ) {
        let contest = Arc::clone(&self.contest);
        let rules = &contest.rules;
        let mut in_file = HashMap::new();
        for (who, extension) in &rules.extensions {
            let team = rules
                .teams
                .iter()
                .position(|(name, _)| name.to_lowercase() == who.text.to_lowercase());
            match team.map_or_else(
                || find(who).map(|student| self.by_student.get(&student).copied()),
                |team| Ok(Some(team)),
            ) {
                Ok(Some(index)) if in_file.contains_key(&index) => {
                    let error = who
                        .origin
                        .error(format!("{who} has an earlier extension, which applies"));
                    self.findings
                        .push(error.help("keep one line for each participant"));
                }
                Ok(index) => in_file.extend(index.map(|index| (index, *extension))),
                Err(error) => self.findings.push(error),
            }
        }
        let mut granted = HashMap::new();
        for change in changes {
            if change.kind == ChangeKind::Extension.name()
                && change.contest.as_ref() == Some(&rules.name)
                && let Some(index) = self.subject_of(change)
            {
                granted.insert(index, change.value.as_deref());
            }
        }
        for (index, contestant) in self.contestants.iter_mut().enumerate() {
            let listed = in_file.get(&index).copied();
            let mut lines = granted
                .get(&index)
                .copied()
                .flatten()
                .unwrap_or_default()
                .lines();
            let given = lines
                .next()
                .and_then(|given| rules.parse_extension(given).ok());
            let is_newer = listed.is_none_or(|listed| lines.next() == Some(&listed.to_string()));
            contestant.listed_extension = listed;
            contestant.extension = given.filter(|_| is_newer).or(listed);
        }
    }

    /// Names each extension and override that no longer applies, until the staff make it again.
    fn note_lost_changes(&mut self, class: &[Student], changes: &[ChangeRow]) {
        let mut lost = BTreeMap::new();
        for change in changes {
            let is_own = change.contest.as_ref() == Some(&self.rules().name);
            let Some(student) = change.student.filter(|_| is_own) else {
                continue;
            };
            let subject = self.subject_of(change);
            let members = subject.map_or(vec![student], |index| {
                self.contestants[index].members.clone()
            });
            for member in members {
                lost.remove(&(member, &change.problem));
            }
            let is_enrolled = || class.iter().any(|enrolled| enrolled.number == student);
            if subject.is_none() && change.value.is_some() && is_enrolled() {
                lost.insert((student, &change.problem), change);
            }
        }
        self.findings.extend(lost.into_values().map(|change| {
            let why = match &change.team {
                Some(team) => format!("there is no longer a team {team}"),
                None => "that student no longer takes part alone".into(),
            };
            Diagnostic::warning(format!(
                "\"{}\" does not apply, since {why}",
                change.summary
            ))
            .help("undo the change to [teams], or make this change again")
        }));
    }

    /// The contestant whom an extension or an override is for. One student's never spreads to a team.
    pub fn subject_of(&self, change: &ChangeRow) -> Option<usize> {
        match &change.team {
            Some(team) => self.rules().teams.iter().position(|(name, _)| name == team),
            None => self
                .index_of(change.student?)
                .filter(|&index| self.contestants[index].members.len() == 1),
        }
    }

    /// `None` in a contest without teams.
    pub fn team_of(&self, student: i64) -> Option<String> {
        Some(self.rules().teams.get(self.index_of(student)?)?.0.clone())
    }

    /// The first name in the file that fits a student now, and would not in `class`.
    pub fn broken_by(&self, class: &[Student]) -> Option<Diagnostic> {
        let mut findings = Self::new(Arc::clone(&self.contest), class, &[], &[])
            .findings
            .into_iter();
        findings.find(|new| self.findings.iter().all(|old| old.message != new.message))
    }

    pub fn rules(&self) -> &Contest {
        &self.contest.rules
    }

    pub fn index_of(&self, student: i64) -> Option<usize> {
        self.by_student.get(&student).copied()
    }

    pub fn contestant(&self, student: i64) -> Option<&Contestant> {
        self.index_of(student).map(|index| &self.contestants[index])
    }

    pub fn is_over(&self, now: Timestamp) -> bool {
        self.ends.is_some_and(|ends| now >= ends)
    }

    /// Whether the caller may see the problems. Somebody in no team sees them as a contestant who
    /// has not started would.
    pub fn is_open_to(&self, caller: &Caller, now: Timestamp) -> bool {
        let rules = self.rules();
        let own = self.contestant(caller.number()).map(|own| own.schedule);
        caller.is_staff()
            || rules.is_open_to(&own.unwrap_or_else(|| rules.schedule(None, None)), now)
    }

    pub fn can_start(&self, contestant: &Contestant, now: Timestamp) -> bool {
        let rules = self.rules();
        contestant.schedule.awaits_start
            && rules.opens.is_none_or(|opens| now >= opens)
            && !rules.is_open_to(&contestant.schedule, now)
    }

    pub fn state(&self, now: Timestamp) -> ContestState {
        let rules = self.rules();
        let passed = |time: Option<Timestamp>| time.filter(|&time| now >= time);
        let thawed = self.thawed.filter(|_| rules.freezes.is_some());
        let is_public = rules.freezes.is_none() || thawed.is_some();
        ContestState {
            started: passed(rules.opens),
            frozen: passed(rules.freezes),
            ended: passed(self.ends),
            thawed,
            finalized: self.finalized,
            end_of_updates: self
                .finalized
                .filter(|_| is_public)
                .and_then(|finalized| thawed.max(Some(finalized))),
        }
    }

    /// The time from which the public is shown no results.
    pub fn hidden_from(&self) -> Option<Timestamp> {
        self.rules().freezes.filter(|_| self.thawed.is_none())
    }
}

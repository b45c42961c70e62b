//! Matching the rows of a roster to students' accounts.
//!
//! A row with a known id matches that account, and must have the same name. Otherwise a row can
//! match an account by name. A row that could be either of two students is refused, since an
//! account carries grades.

use std::collections::{HashMap, HashSet};

use axum::http::StatusCode;

use super::db::Student;
use super::error::{HttpError, HttpResult};
use crate::commands::grade::import::roster;
use crate::support::text;

/// An account as it will be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedAccount {
    /// `None` for a new account.
    pub number: Option<i64>,
    pub name: String,
    pub id: Option<String>,
}

/// The accounts, with the changes that the rosters so far have made.
pub struct Enrolment {
    accounts: Vec<PlannedAccount>,
    by_id: HashMap<String, usize>,
    /// The key is the words of the name in alphabetical order, so that "Delta, Alpha" finds "Alpha
    /// Delta".
    by_name: HashMap<Vec<String>, Vec<usize>>,
    /// The accounts that a roster has listed, in its order.
    listed: Vec<usize>,
}

fn sorted_words(name: &str) -> Vec<String> {
    let mut words = roster::words(name);
    words.sort();
    words
}

/// Accents and the order of words count here: Lê and Lệ are two people.
fn is_same_spelling(a: &str, b: &str) -> bool {
    a.to_lowercase()
        .split_whitespace()
        .eq(b.to_lowercase().split_whitespace())
}

/// What an id is compared by. A spreadsheet drops a number's leading zeros.
fn id_key(id: &str) -> String {
    if roster::is_number(id) {
        id.trim_start_matches('0').to_owned()
    } else {
        id.to_lowercase()
    }
}

/// Whether two ids are both numbers, both addresses or both logins. Only then does a difference
/// show that they are two people's. Moodle numbers a student anew in each assignment.
fn are_same_kind(a: &str, b: &str) -> bool {
    roster::is_number(a) == roster::is_number(b)
        && a.contains('@') == b.contains('@')
        && ![a, b].into_iter().any(roster::is_participant_id)
}

fn conflict(message: String, help: &str) -> HttpError {
    HttpError::new(StatusCode::CONFLICT, message, help)
}

/// The error for an id that belongs to another student.
pub fn id_in_use(id: &str, holder: &str, claimant: &str) -> HttpError {
    conflict(
        format!("the id {id} belongs to {holder}, and cannot be given to {claimant}"),
        "correct the id; if the two are one student, correct their name on the Class page first",
    )
}

/// The error for a row that may be an enrolled student or their namesake.
fn cannot_tell(name: &str, id: Option<&String>, account: &PlannedAccount) -> HttpError {
    let id = id.map(|id| format!(" ({})", text::inline(id)));
    conflict(
        format!(
            "cannot tell whether {name}{} is the {} who is enrolled already",
            id.unwrap_or_default(),
            account.name
        ),
        "give the enrolled student their id on the Class page, and send a roster with ids of that kind",
    )
}

/// The line of each student's row in a roster, if exactly one row can be theirs and nobody else's.
/// A row needs the student's name, and their id unless it has none of that kind. The name is not enough
/// in a roster that seems to be another section's.
pub fn lines_of_students(class: &[Student], rows: &[roster::RosterEntry]) -> Vec<Option<u64>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for row in rows {
        by_name
            .entry(sorted_words(&row.student.name))
            .or_default()
            .push(row);
    }
    let line_of = |student: &Student| {
        let id = student.id.as_ref();
        let has_id = |row: &&roster::RosterEntry| {
            id.is_some_and(|id| {
                row.student
                    .ids
                    .iter()
                    .any(|other| id_key(other) == id_key(id))
            })
        };
        // An account that was enrolled by its id alone has no name to compare.
        let candidates = if id == Some(&student.name) {
            rows.iter().filter(has_id).collect()
        } else {
            by_name
                .get(&sorted_words(&student.name))
                .cloned()
                .unwrap_or_default()
        };
        let has_other_id = |row: &roster::RosterEntry| {
            id.is_some_and(|id| row.student.ids.iter().any(|other| are_same_kind(id, other)))
        };
        match (
            &Vec::from_iter(candidates.iter().copied().filter(has_id))[..],
            &candidates[..],
        ) {
            ([row], _) => Some((row.line, true)),
            ([], [row])
                if !has_other_id(row) && has_same_accents(&row.student.name, &student.name) =>
            {
                Some((row.line, false))
            }
            _ => None,
        }
    };
    let found = Vec::from_iter(class.iter().map(line_of));
    let is_foreign = is_of_another_class(found.iter().flatten().count(), class.len(), rows.len());
    let certain = |(line, has_id): (u64, bool)| (has_id || !is_foreign).then_some(line);
    let lines = Vec::from_iter(found.into_iter().map(|found| found.and_then(certain)));
    let mut claims = HashMap::<u64, usize>::new();
    lines
        .iter()
        .flatten()
        .for_each(|&line| *claims.entry(line).or_default() += 1);
    lines
        .into_iter()
        .map(|line| line.filter(|line| claims[line] == 1))
        .collect()
}

/// Whether a roster of `rows` students, of whom `known` are enrolled, seems to be another section's: it
/// leaves out enrolled students, and at least half of its own are new.
fn is_of_another_class(known: usize, enrolled: usize, rows: usize) -> bool {
    known < enrolled && 2 * known <= rows
}

fn has_same_accents(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| {
        let mut letters = Vec::from_iter(name.to_lowercase().chars().filter(|c| c.is_alphabetic()));
        letters.sort();
        letters
    });
    a == b
}

impl Enrolment {
    pub fn new(students: Vec<Student>) -> Self {
        let mut enrolment = Self {
            accounts: Vec::new(),
            by_id: HashMap::new(),
            by_name: HashMap::new(),
            listed: Vec::new(),
        };
        for student in students {
            enrolment.add(PlannedAccount {
                number: Some(student.number),
                name: student.name,
                id: student.id,
            });
        }
        enrolment
    }

    fn add(&mut self, entry: PlannedAccount) -> usize {
        let index = self.accounts.len();
        self.by_id
            .extend(entry.id.as_ref().map(|id| (id_key(id), index)));
        self.by_name
            .entry(sorted_words(&entry.name))
            .or_default()
            .push(index);
        self.accounts.push(entry);
        index
    }

    /// Finds or makes an account for each row.
    pub fn enrol(&mut self, rows: &[roster::RosterStudent]) -> HttpResult<()> {
        let mut indices = rows
            .iter()
            .map(|row| self.find_by_id(row))
            .collect::<HttpResult<Vec<_>>>()?;
        let mut taken: HashSet<_> = indices.iter().flatten().copied().collect();
        // Rows without an id choose first, since a name is all that they have.
        for (row, index) in rows
            .iter()
            .zip(&mut indices)
            .filter(|(row, _)| row.ids.is_empty())
        {
            let name = text::inline(&row.name);
            let free = self.namesakes(&name, &taken);
            let same = free.filter(|&index| is_same_spelling(&self.accounts[index].name, &name));
            *index = same.min_by_key(|&index| self.accounts[index].id.is_some());
            taken.extend(*index);
        }
        let mut unmatched = HashMap::<_, usize>::new();
        for (row, _) in rows
            .iter()
            .zip(&indices)
            .filter(|(_, index)| index.is_none())
        {
            *unmatched.entry(sorted_words(&row.name)).or_default() += 1;
        }
        for (row, index) in rows
            .iter()
            .zip(&mut indices)
            .filter(|(_, index)| index.is_none())
        {
            *index = self.find_by_name(row, &taken, unmatched[&sorted_words(&row.name)])?;
        }
        self.refuse_namesake_of_another_class(rows, &indices)?;
        for (row, index) in rows.iter().zip(indices) {
            // An earlier row of this roster may have brought the id.
            let index = self.find_by_id(row)?.or(index);
            let index = self.update_or_add(row, index);
            self.listed.push(index);
        }
        Ok(())
    }

    /// Refuses to give an id by name alone if the roster seems to be another section's.
    fn refuse_namesake_of_another_class(
        &self,
        rows: &[roster::RosterStudent],
        indices: &[Option<usize>],
    ) -> HttpResult<()> {
        let known = HashSet::<_>::from_iter(indices.iter().flatten());
        if !is_of_another_class(known.len(), self.accounts.len(), rows.len()) {
            return Ok(());
        }
        let given = rows.iter().zip(indices).find_map(|(row, index)| {
            let account = &self.accounts[(*index)?];
            Some((account, row.ids.first().filter(|_| account.id.is_none())?))
        });
        given.map_or(Ok(()), |(account, id)| {
            Err(cannot_tell(&account.name, Some(id), account))
        })
    }

    /// The accounts that the rosters listed, each once.
    pub fn into_listed_accounts(self) -> Vec<PlannedAccount> {
        let mut seen = HashSet::new();
        let indices = self.listed.into_iter().filter(|&index| seen.insert(index));
        indices.map(|index| self.accounts[index].clone()).collect()
    }

    fn namesakes(&self, name: &str, taken: &HashSet<usize>) -> impl Iterator<Item = usize> {
        let indices = self.by_name.get(&sorted_words(name)).into_iter().flatten();
        indices.copied().filter(|index| !taken.contains(index))
    }

    fn find_by_id(&self, row: &roster::RosterStudent) -> HttpResult<Option<usize>> {
        let name = text::inline(&row.name);
        let holder = |id: &String| {
            Some((
                text::inline(id),
                *self.by_id.get(&id_key(&text::inline(id)))?,
            ))
        };
        let fits = |(id, index): &(String, usize)| {
            let known = &self.accounts[*index].name;
            // An account that was enrolled by its id alone has that as its name.
            name.is_empty()
                || known.eq_ignore_ascii_case(id)
                || sorted_words(known) == sorted_words(&name)
        };
        match row.ids.first().and_then(holder) {
            Some(held @ (_, index)) if fits(&held) => Ok(Some(index)),
            Some((id, index)) => Err(id_in_use(&id, &self.accounts[index].name, &name)),
            // Another column's ids may be of another kind, and equal an account's by chance.
            None => Ok(row
                .ids
                .iter()
                .filter_map(holder)
                .find(fits)
                .map(|(_, index)| index)),
        }
    }

    /// Matches a row that is left after matching by id and by exact name. `rows_with_name` counts
    /// the rows that are left and have this name, including this row.
    fn find_by_name(
        &self,
        row: &roster::RosterStudent,
        taken: &HashSet<usize>,
        rows_with_name: usize,
    ) -> HttpResult<Option<usize>> {
        let name = text::inline(&row.name);
        let could_match = |&index: &usize| {
            let known = self.accounts[index].id.as_ref();
            known.is_none_or(|known| !row.ids.iter().any(|id| are_same_kind(id, known)))
        };
        let is_certain = |account: &PlannedAccount| {
            rows_with_name == 1
                && is_same_spelling(&account.name, &name)
                && (row.ids.is_empty() || account.id.is_none())
        };
        let candidates = Vec::from_iter(self.namesakes(&name, taken).filter(could_match));
        match candidates[..] {
            [] => Ok(None),
            [index] if is_certain(&self.accounts[index]) => Ok(Some(index)),
            [index, ..] => Err(cannot_tell(&name, row.ids.first(), &self.accounts[index])),
        }
    }

    /// Fills in the account's missing name or id, or adds an account. Returns its index.
    fn update_or_add(&mut self, row: &roster::RosterStudent, index: Option<usize>) -> usize {
        let id = row.ids.first().map(text::inline);
        let name = Some(text::inline(&row.name)).filter(|name| !name.is_empty());
        let Some(index) = index else {
            let name = name.or(id.clone()).unwrap_or_default();
            return self.add(PlannedAccount {
                number: None,
                name,
                id,
            });
        };
        let account = &mut self.accounts[index];
        if let Some(name) = name.filter(|_| account.id.as_ref() == Some(&account.name)) {
            account.name = name;
        }
        if let Some(id) = id.filter(|_| account.id.is_none()) {
            self.by_id.insert(id_key(&id), index);
            account.id = Some(id);
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are written `name:id`. Returns each account as `number name:id`, or the error.
    fn enrolled(before: &[&str], rows: &[&str]) -> String {
        let row = |written: &&str| {
            let (name, ids) = written.split_once(':').unwrap_or((written, ""));
            let ids = ids.split_terminator(':').map(String::from).collect();
            roster::RosterStudent {
                name: name.into(),
                ids,
            }
        };
        let student = |(number, row): (i64, roster::RosterStudent)| Student {
            number,
            name: row.name,
            id: row.ids.first().cloned(),
            can_sign_in: true,
            token_hash: None,
            is_assistant: false,
            has_namesake: false,
        };
        let mut enrolment =
            Enrolment::new((1..).zip(before.iter().map(row)).map(student).collect());
        if let Err(error) = enrolment.enrol(&Vec::from_iter(rows.iter().map(row))) {
            return error.reason.message;
        }
        let show = |entry: PlannedAccount| {
            let number = entry
                .number
                .map_or("new".into(), |number| number.to_string());
            format!("{number} {}:{}", entry.name, entry.id.unwrap_or_default())
        };
        Vec::from_iter(enrolment.into_listed_accounts().into_iter().map(show)).join(", ")
    }

    #[test]
    fn a_row_finds_its_own_account_or_is_refused() {
        let doubt = "cannot tell whether A B (7) is the A B who is enrolled already";
        for (before, rows, expected) in [
            (&["A B:7"][..], &["b, a:7"][..], "1 A B:7"),
            (&["A B:7"], &[":7"], "1 A B:7"),
            (&["7:7"], &["A B:7"], "1 A B:7"),
            (&["A B:7"], &["A B"], "1 A B:7"),
            (&["A B:7"], &["A B:8"], "new A B:8"),
            (&["A B:007"], &["A B:7"], "1 A B:007"),
            (&["A B:a@example.org"], &["A B:7"], doubt),
            (&["A B:ab"], &["A B:7:ab"], "1 A B:ab"),
            (&["A B:ab1"], &["A B:ab2"], "new A B:ab2"),
            (
                &["A B:Participant 1"],
                &["A B:Participant 9"],
                "cannot tell whether A B (Participant 9) is the A B who is enrolled already",
            ),
            (
                &[],
                &["A B:Participant 1", "A B:Participant 2"],
                "new A B:Participant 1, new A B:Participant 2",
            ),
            (&["A B:7"], &["C D:8:7"], "new C D:8"),
            (&["A B"], &["a  b:7"], "1 A B:7"),
            (&["A B"], &["A B:7", "A B"], "new A B:7, 1 A B:"),
            (&[], &["A B", "A B"], "new A B:, new A B:"),
            (&["A B", "A B"], &["A B", "A B"], "1 A B:, 2 A B:"),
            (&["A B"], &["A B", "A B"], "1 A B:, new A B:"),
            (&["A B"], &["B A", "A B"], "new B A:, 1 A B:"),
            (&[], &["A B:7", "A B:7"], "new A B:7"),
            (&["A B", "A B"], &["A B:7"], doubt),
            (&["A B"], &["A B:7", "A B:8"], doubt),
            (&["A B", "C D"], &["A B:7", "E F:8"], doubt),
            (&["A B", "C D"], &["A B:7"], "1 A B:7"),
            (&["A B"], &["A B:7", "E F:8"], "1 A B:7, new E F:8"),
            (
                &["A B"],
                &["B, A:7"],
                "cannot tell whether B, A (7) is the A B who is enrolled already",
            ),
            (
                &["A B:7"],
                &["C D:7"],
                "the id 7 belongs to A B, and cannot be given to C D",
            ),
            (
                &[],
                &["A B:x", "C D:X"],
                "the id X belongs to A B, and cannot be given to C D",
            ),
        ] {
            assert_eq!(enrolled(before, rows), expected, "{before:?} then {rows:?}");
        }
    }
}

//! The gradebook: each student's points on each problem that is served, or once was.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use axum::http::header;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::app::App;
use super::contests::{ContestRoll, ContestScore, Register};
use super::db::{Column, Standing, Student};
use super::enrolment;
use super::error::{HttpError, HttpResult};
use crate::commands::grade::import::{CourseSite, roster};
use crate::problem::rounded;
use crate::report::csv::{self, escape_formula, or_blank};
use crate::report::upload::{Assignment, ExistingGrades, Gradesheet, StudentGrade};

/// For more students than this, reading everybody's submissions is quicker than naming each.
const MAX_STUDENTS_NAMED: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Gradebook {
    /// The problems of each contest, then the other problems that are served, and then the others
    /// that have submissions.
    pub problems: Vec<String>,
    /// The problems whose best score is the lowest. They are no part of a total.
    pub lower_is_better: Vec<String>,
    pub students: Vec<Grades>,
}

#[derive(Serialize, JsonSchema)]
pub struct Grades {
    #[serde(flatten)]
    pub student: Student,
    pub total: f64,
    /// One for each problem, in order.
    pub problems: Vec<Standing>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct GradebookQuery {
    /// Only this contest's problems.
    pub contest: Option<String>,
}

/// A course site's gradebook with a contest's totals in it.
pub struct FilledSheet {
    pub site: CourseSite,
    pub file: Vec<u8>,
    pub grades: usize,
    /// Why each student who has points is left out.
    pub left_out: Vec<String>,
}

impl Standing {
    fn in_contest(problem: String, cell: ContestScore) -> Self {
        Self {
            problem,
            submissions: cell.submissions,
            accepted: cell.accepted,
            ungraded: cell.ungraded,
            points: cell.score.points,
            penalty: cell.score.penalty,
            overridden: cell.is_overridden,
            attempts: cell.attempts,
            ..Self::default()
        }
    }
}

impl App {
    /// For each owner, a standing on each of the problems, which are in no contest.
    pub async fn standings(
        &self,
        register: &Register,
        columns: &[Column],
        owners: &[i64],
    ) -> HttpResult<Vec<Vec<Standing>>> {
        let mut found = HashMap::new();
        if !columns.is_empty() {
            let standings = self.database.standings(owners).await?.into_iter();
            found.extend(
                standings.map(|standing| ((standing.owner, standing.problem.clone()), standing)),
            );
        }
        let overrides = register.overrides(None, None);
        let overrides: HashMap<_, _> = overrides
            .filter_map(|(change, problem, points)| Some(((change.student?, problem), points)))
            .collect();
        let mut cell = |owner, column: &Column| {
            let standing = found
                .remove(&(owner, column.name.clone()))
                .unwrap_or_default();
            let judged = if column.lower_is_better {
                standing.fewest_points
            } else {
                standing.points
            };
            let given = overrides
                .get(&(owner, column.name.as_str()))
                .copied()
                .flatten();
            let given = given.map(|given| given.scaled_to(column.out_of));
            Standing {
                problem: column.name.clone(),
                points: given.or(judged),
                overridden: given.is_some(),
                ..standing
            }
        };
        let row = |&owner: &i64| columns.iter().map(|column| cell(owner, column)).collect();
        Ok(owners.iter().map(row).collect())
    }

    /// For each student, their team's standing on each of a contest's problems.
    pub async fn contest_standings(
        &self,
        register: &Register,
        roll: &ContestRoll,
        students: &[i64],
    ) -> HttpResult<Vec<Vec<Standing>>> {
        let rows = self
            .attempts(
                roll,
                Some(students).filter(|all| all.len() <= MAX_STUDENTS_NAMED),
            )
            .await?;
        let scores = self.scores(register, roll, rows, None).by_contestant;
        let row = |&student: &i64| {
            let cells = roll.index_of(student).and_then(|index| scores.get(&index));
            let cell = |(position, (name, _)): (usize, &(String, _))| {
                Standing::in_contest(
                    name.clone(),
                    cells
                        .map(|cells| cells[position].clone())
                        .unwrap_or_default(),
                )
            };
            roll.contest.problems.iter().enumerate().map(cell).collect()
        };
        Ok(students.iter().map(row).collect())
    }

    pub async fn gradebook(
        &self,
        students: Vec<Student>,
        query: &GradebookQuery,
    ) -> HttpResult<Gradebook> {
        let register = self.register().await?;
        let numbers = Vec::from_iter(students.iter().map(|student| student.number));
        let (rolls, plain) = match &query.contest {
            Some(name) => (vec![register.contest(name)?], Vec::new()),
            None => (
                register.rolls.iter().collect(),
                self.plain_columns(&register).await?,
            ),
        };
        let mut problems = Vec::new();
        let mut rows = vec![Vec::new(); students.len()];
        let mut append = |more: Vec<Vec<Standing>>| {
            rows.iter_mut()
                .zip(more)
                .for_each(|(row, more)| row.extend(more))
        };
        for roll in rolls {
            problems.extend(roll.contest.problems.iter().map(|(name, _)| name.clone()));
            append(self.contest_standings(&register, roll, &numbers).await?);
        }
        problems.extend(plain.iter().map(|column| column.name.clone()));
        append(self.standings(&register, &plain, &numbers).await?);

        let lower = plain.into_iter().filter(|column| column.lower_is_better);
        let lower_is_better = Vec::from_iter(lower.map(|column| column.name));
        let grades = |(student, problems): (_, Vec<Standing>)| {
            let counted = problems
                .iter()
                .filter(|standing| !lower_is_better.contains(&standing.problem));
            // This is a `fold` because the `sum` of no floats is -0.
            let total = counted
                .filter_map(|standing| standing.points)
                .fold(0.0, |sum, points| sum + points);
            Grades {
                student,
                total: rounded(total),
                problems,
            }
        };
        Ok(Gradebook {
            students: students.into_iter().zip(rows).map(grades).collect(),
            problems,
            lower_is_better,
        })
    }

    /// The problems that are in no contest, and are served or have points.
    async fn plain_columns(&self, register: &Register) -> HttpResult<Vec<Column>> {
        let mut columns = register.catalogue.columns();
        let served: HashSet<_> = columns.iter().map(|column| column.name.clone()).collect();
        let with_submissions = self.database.columns().await?.into_iter();
        columns.extend(with_submissions.filter(|column| !served.contains(&column.name)));
        columns.retain(|column| register.contest_of(&column.name).is_none());
        Ok(columns)
    }

    pub async fn gradebook_file(&self, caller: &Caller, query: &GradebookQuery) -> HttpResult {
        let book = self.gradebook(self.class(caller).await?, query).await?;
        let headings = ["student", "id"]
            .map(String::from)
            .into_iter()
            .chain(book.problems.iter().map(|name| csv::problem_heading(name)))
            .chain(["total", "ungraded"].map(String::from));
        let rows = book.students.into_iter().map(|grades| {
            let ungraded = grades.ungraded();
            let mut row = vec![grades.student.label(), or_blank(grades.student.id)];
            row.extend(
                grades
                    .problems
                    .iter()
                    .map(|standing| or_blank(standing.points)),
            );
            row.extend([grades.total.to_string(), ungraded.to_string()]);
            row
        });
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (
                header::CONTENT_DISPOSITION,
                "attachment; filename=\"gradebook.csv\"",
            ),
        ];
        let file = spreadsheet([headings.collect()].into_iter().chain(rows))?;
        Ok((headers, file).into_response())
    }

    /// Fills a contest's totals into Canvas's gradebook or Moodle's worksheet.
    pub async fn fill_sheet(
        &self,
        caller: &Caller,
        contest: &str,
        (name, bytes): (&str, &[u8]),
        column: Option<&str>,
        existing: Option<ExistingGrades>,
    ) -> HttpResult<FilledSheet> {
        let query = GradebookQuery {
            contest: Some(contest.into()),
        };
        let class = self.class(caller).await?;
        let book = self.gradebook(class.clone(), &query).await?;
        let register = self.register().await?;
        let contest = &register.contest(contest)?.contest;
        let assignment = Assignment {
            names: [&contest.rules.title, &contest.rules.name],
            column,
            out_of: contest
                .problems
                .iter()
                .map(|(_, weight)| weight.out_of)
                .sum(),
        };
        let sheet = Gradesheet::read(None, Path::new(name), bytes, &assignment)?;
        let lines = enrolment::lines_of_students(&class, &roster::entries(name.as_ref(), bytes)?);
        let mut grades = HashMap::new();
        let mut left_out = Vec::new();
        for (student, line) in book.students.iter().zip(lines) {
            let title = student.student.title();
            match line {
                _ if student.ungraded() > 0 => {
                    left_out.push(format!("{title} has submissions that are not graded yet"))
                }
                _ if student
                    .problems
                    .iter()
                    .all(|standing| standing.points.is_none()) => {}
                Some(line) => {
                    let points = student.total;
                    grades.insert(
                        line,
                        StudentGrade {
                            student: title,
                            points,
                        },
                    );
                }
                None => left_out.push(format!("{title} has no row that is certainly theirs")),
            }
        }
        let (file, filled) = sheet.filled(grades, existing)?;
        Ok(FilledSheet {
            site: sheet.site,
            file,
            grades: filled.len(),
            left_out,
        })
    }
}

impl Grades {
    fn ungraded(&self) -> i64 {
        self.problems.iter().map(|standing| standing.ungraded).sum()
    }
}

pub fn spreadsheet(rows: impl Iterator<Item = Vec<String>>) -> HttpResult<Vec<u8>> {
    let write = || -> io::Result<_> {
        let mut file = csv::writer(Vec::new())?;
        for row in rows {
            file.write_record(row.into_iter().map(escape_formula))?;
        }
        file.into_inner().map_err(|error| error.into_error())
    };
    write().map_err(HttpError::internal)
}

//! The gradebook: each student's best points on each problem that is served, or once was.

use std::collections::{HashMap, HashSet};
use std::io;

use axum::http::header;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::Caller;
use super::app::App;
use super::catalogue::Catalogue;
use super::db::{Column, Standing, Student};
use super::error::{HttpError, HttpResult};
use crate::problem::rounded;
use crate::report::csv::{self, escape_formula, or_blank};

#[derive(Serialize, JsonSchema)]
pub struct Gradebook {
    /// The problems that are served, and then the others that have submissions.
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

impl Catalogue {
    pub fn columns(&self) -> Vec<Column> {
        let problems = self.problems.iter();
        problems
            .map(|info| Column {
                name: info.name.clone(),
                lower_is_better: info.lower_is_better,
            })
            .collect()
    }
}

impl App {
    /// A row of standings for each owner, with one standing for each column.
    pub async fn standings(
        &self,
        columns: &[Column],
        owners: &[i64],
    ) -> HttpResult<Vec<Vec<Standing>>> {
        let found = self.database.standings(owners).await?.into_iter();
        let mut found: HashMap<_, _> = found
            .map(|standing| ((standing.owner, standing.problem.clone()), standing))
            .collect();
        let mut cell = |owner, column: &Column| {
            let standing = found
                .remove(&(owner, column.name.clone()))
                .unwrap_or_default();
            Standing {
                problem: column.name.clone(),
                points: if column.lower_is_better {
                    standing.fewest_points
                } else {
                    standing.points
                },
                ..standing
            }
        };
        let row = |&owner: &i64| columns.iter().map(|column| cell(owner, column)).collect();
        Ok(owners.iter().map(row).collect())
    }

    pub async fn gradebook(&self, students: Vec<Student>) -> HttpResult<Gradebook> {
        let mut columns = self.catalogue().columns();
        let served: HashSet<_> = columns.iter().map(|column| column.name.clone()).collect();
        let with_submissions = self.database.columns().await?.into_iter();
        columns.extend(with_submissions.filter(|column| !served.contains(&column.name)));

        let numbers = Vec::from_iter(students.iter().map(|student| student.number));
        let rows = self.standings(&columns, &numbers).await?;
        let grades = |(student, problems): (_, Vec<Standing>)| {
            let counted = problems
                .iter()
                .zip(&columns)
                .filter(|(_, column)| !column.lower_is_better);
            // This is a `fold` because the `sum` of no floats is -0.
            let total = counted
                .filter_map(|(standing, _)| standing.points)
                .fold(0.0, |sum, points| sum + points);
            Grades {
                student,
                total: rounded(total),
                problems,
            }
        };
        let name = |column: &Column| column.name.clone();
        Ok(Gradebook {
            students: students.into_iter().zip(rows).map(grades).collect(),
            problems: columns.iter().map(name).collect(),
            lower_is_better: columns
                .iter()
                .filter(|column| column.lower_is_better)
                .map(name)
                .collect(),
        })
    }

    pub async fn gradebook_file(&self, caller: &Caller) -> HttpResult {
        let book = self.gradebook(self.class(caller).await?).await?;
        let headings = ["student", "id"]
            .map(String::from)
            .into_iter()
            .chain(book.problems)
            .chain(["total", "ungraded"].map(String::from));
        let rows = book.students.into_iter().map(|grades| {
            let mut row = vec![grades.student.label(), or_blank(grades.student.id)];
            row.extend(
                grades
                    .problems
                    .iter()
                    .map(|standing| or_blank(standing.points)),
            );
            let ungraded: i64 = grades
                .problems
                .iter()
                .map(|standing| standing.ungraded)
                .sum();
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

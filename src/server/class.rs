//! The teacher's side: enrolling students, their links, and the gradebook.

use std::collections::HashMap;
use std::io;

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::{self, Caller, Secret};
use super::app::App;
use super::catalogue::Catalogue;
use super::database::{Standing, Student};
use super::refusal::{Refusal, Reply};
use crate::handins::roster;
use crate::report::csv::{self, as_text, or_blank};

const MOST_IN_A_ROSTER: usize = 20_000;

#[derive(Serialize, JsonSchema)]
pub struct Invitation {
    #[serde(flatten)]
    pub student: Student,
    /// For scripts. It is shown this once, and is null for one who was enrolled before.
    pub token: Option<String>,
    /// The same, for a browser.
    pub link: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gradebook {
    pub problems: Vec<String>,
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

impl Invitation {
    fn new(student: Student, token: Option<Secret>, site: &str) -> Self {
        let token = token.map(|token| token.0);
        let link = token.as_deref().map(|token| access::link(site, token));
        Self {
            student,
            token,
            link,
        }
    }
}

impl App {
    /// Adds those who are new, and removes nobody. `site` is the address that links start with.
    pub async fn enrol(
        &self,
        caller: &Caller,
        name: &str,
        file: &[u8],
        site: &str,
    ) -> Reply<Vec<Invitation>> {
        caller.require_teacher()?;
        let listed = roster::of_bytes(name.as_ref(), file)?;
        if listed.len() > MOST_IN_A_ROSTER {
            let message = format!("the roster lists more than {MOST_IN_A_ROSTER} students");
            return Err(Refusal::bad(message, "send it in parts"));
        }
        let tokens = listed
            .iter()
            .map(|_| Secret::new())
            .collect::<Result<Vec<_>, _>>()?;
        let class = Vec::from_iter(
            listed
                .iter()
                .zip(tokens.iter().map(|token| access::hash(&token.0))),
        );
        let enrolled = self.database.enrol(&class).await?.into_iter().zip(tokens);
        let invite = |((student, is_new), token)| {
            Invitation::new(student, Some(token).filter(|_| is_new), site)
        };
        Ok(enrolled.map(invite).collect())
    }

    /// Revokes a student's token. With `site`, they get a new one.
    pub async fn replace_token(
        &self,
        caller: &Caller,
        number: i64,
        site: Option<&str>,
    ) -> Reply<Invitation> {
        caller.require_teacher()?;
        let token = site.map(|_| Secret::new()).transpose()?;
        let hash = token.as_ref().map(|token| access::hash(&token.0));
        let student = self.database.set_token(number, hash.as_deref()).await?;
        let student = student.ok_or_else(|| Refusal::no_such("student"))?;
        Ok(Invitation::new(student, token, site.unwrap_or_default()))
    }

    pub async fn remove_student(&self, caller: &Caller, number: i64) -> Reply<Student> {
        let found = self
            .class(caller)
            .await?
            .into_iter()
            .find(|own| own.number == number);
        let student = found.ok_or_else(|| Refusal::no_such("student"))?;
        match self.database.remove_student(number).await? {
            true => Ok(student),
            false => Err(Refusal::new(
                StatusCode::CONFLICT,
                "this student can sign in, or has submissions",
                "revoke their link first; one with submissions stays",
            )),
        }
    }

    /// How these owners stand on each problem that is on offer, in its order.
    pub async fn standings(
        &self,
        catalogue: &Catalogue,
        owners: &[i64],
    ) -> Reply<Vec<Vec<Standing>>> {
        let found = self.database.standings(owners).await?.into_iter();
        let mut found =
            HashMap::<_, _>::from_iter(found.map(|own| ((own.owner, own.problem.clone()), own)));
        let mut row = |owner| {
            Vec::from_iter(catalogue.offers.iter().map(|offer| {
                let own = found
                    .remove(&(owner, offer.name.clone()))
                    .unwrap_or_default();
                Standing {
                    problem: offer.name.clone(),
                    points: if offer.lower_is_better {
                        own.fewest_points
                    } else {
                        own.points
                    },
                    ..own
                }
            }))
        };
        Ok(owners.iter().map(|&owner| row(owner)).collect())
    }

    pub async fn class(&self, caller: &Caller) -> Reply<Vec<Student>> {
        caller.require_teacher()?;
        Ok(self.database.students().await?)
    }

    pub async fn gradebook(&self, students: Vec<Student>) -> Reply<Gradebook> {
        let numbers = Vec::from_iter(students.iter().map(|student| student.number));
        let catalogue = self.catalogue();
        let problems = catalogue
            .offers
            .iter()
            .map(|offer| offer.name.clone())
            .collect();
        let rows = self.standings(&catalogue, &numbers).await?;
        let grades = |(student, problems): (_, Vec<Standing>)| Grades {
            student,
            total: crate::problem::rounded(
                problems
                    .iter()
                    .filter_map(|own| own.points)
                    .fold(0.0, |sum, own| sum + own),
            ),
            problems,
        };
        let students = students.into_iter().zip(rows).map(grades).collect();
        Ok(Gradebook { problems, students })
    }

    pub async fn gradebook_file(&self, caller: &Caller) -> Reply {
        let book = self.gradebook(self.class(caller).await?).await?;
        let headings = (["student", "id"].map(String::from).into_iter())
            .chain(book.problems)
            .chain(["total", "ungraded"].map(String::from));
        let rows = book.students.into_iter().map(|grades| {
            let mut row = vec![grades.student.name, or_blank(grades.student.id)];
            row.extend(grades.problems.iter().map(|own| or_blank(own.points)));
            let ungraded: i64 = grades.problems.iter().map(|own| own.ungraded).sum();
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
        Ok((
            headers,
            spreadsheet([headings.collect()].into_iter().chain(rows))?,
        )
            .into_response())
    }
}

pub fn spreadsheet(rows: impl Iterator<Item = Vec<String>>) -> Reply<Vec<u8>> {
    let write = || -> io::Result<_> {
        let mut file = csv::writer(Vec::new())?;
        for row in rows {
            file.write_record(row.into_iter().map(as_text))?;
        }
        file.into_inner().map_err(|error| error.into_error())
    };
    write().map_err(Refusal::internal)
}

//! Reads the marks back from a JSON report.

use serde::Deserialize;

use super::csv::HOMEWORK_HEADINGS;

#[derive(Deserialize)]
pub struct StoredReport {
    command: String,
    #[serde(default)]
    problems: Vec<StoredProblem>,
    homework: Option<StoredHomework>,
}

#[derive(Deserialize)]
struct StoredProblem {
    name: String,
    #[serde(default)]
    submissions: Vec<StoredRow>,
}

#[derive(Deserialize)]
struct StoredRow {
    name: String,
    student: Option<String>,
    id: Option<String>,
    score: Option<StoredPoints>,
}

#[derive(Deserialize)]
struct StoredHomework {
    students: Vec<StoredTotal>,
}

#[derive(Deserialize)]
struct StoredTotal {
    student: String,
    id: Option<String>,
    total: Option<f64>,
    problems: Vec<StoredPoints>,
}

#[derive(Deserialize)]
struct StoredPoints {
    points: Option<f64>,
}

impl StoredReport {
    /// The column, the student, the id and the points of each mark.
    pub fn marks(&self) -> Vec<(&str, &str, Option<&str>, f64)> {
        let mut marks = Vec::new();
        let problems = self.problems.iter().filter(|_| self.command == "grade");
        let Some(homework) = &self.homework else {
            for problem in problems {
                marks.extend(problem.submissions.iter().filter_map(|row| {
                    let student = row.student.as_deref().unwrap_or(&row.name);
                    let points = row.score.as_ref()?.points?;
                    Some((&*problem.name, student, row.id.as_deref(), points))
                }));
            }
            return marks;
        };
        for row in &homework.students {
            let cells = problems.clone().zip(&row.problems);
            let cells = cells.map(|(problem, cell)| (&*problem.name, cell.points));
            for (column, points) in cells.chain([(HOMEWORK_HEADINGS[0], row.total)]) {
                marks.extend(
                    points.map(|points| (column, &*row.student, row.id.as_deref(), points)),
                );
            }
        }
        marks
    }
}

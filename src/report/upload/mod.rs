//! `--upload`: the grades and the feedback, as Canvas and Moodle import them.

mod earlier_pages;
mod sheet;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use sheet::{Assignment, ExistingGrades, Gradesheet, StudentGrade};
use zip::write::SimpleFileOptions;

use super::feedback::{Secrets, StudentPages};
use super::{Report, earlier_marks};
use crate::commands::grade::import::{CourseSite, roster};
use crate::judge::outcome::GradeRow;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::text;

#[derive(Clone, Debug)]
pub struct UploadTarget {
    pub site: CourseSite,
    /// The teacher's gradebook or worksheet.
    pub roster: PathBuf,
    pub column: Option<String>,
    pub existing: Option<ExistingGrades>,
    pub secrets: Secrets,
}

impl CourseSite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
        }
    }

    /// The name of the file that has an assignment's grades.
    pub fn grades_file(self, assignment: &str) -> String {
        format!("{assignment}-{}-grades.csv", self.name().to_lowercase())
    }

    /// The files that an upload of this assignment writes, in the current folder.
    pub fn upload_files(self, assignment: &str) -> [PathBuf; 2] {
        let feedback = format!("{assignment}-{}-feedback.zip", self.name().to_lowercase());
        [self.grades_file(assignment), feedback].map(|name| Path::new(".").join(name))
    }
}

impl UploadTarget {
    /// Writes both files, and returns a line that says what they are, with a warning if it kept
    /// earlier ones.
    pub fn write(&self, report: &Report) -> Result<(String, Option<Diagnostic>)> {
        let pages = StudentPages::of(report, self.secrets);
        let assignment = Assignment {
            names: [pages.title, pages.name],
            column: self.column.as_deref(),
            out_of: pages.out_of,
        };
        let bytes = roster::read_bytes(&self.roster)?;
        let sheet = Gradesheet::read(Some(self.site), &self.roster, &bytes, &assignment)?;
        let graded = pages
            .students
            .iter()
            .filter_map(|student| Some((student, student.row.roster_line?, student.points?)));
        let grades = graded.clone().map(|(student, line, points)| {
            let student = student.row.title().to_owned();
            (line, StudentGrade { student, points })
        });
        let (csv, filled) = sheet.filled(grades.collect(), self.existing)?;
        let count = filled.len();
        let [grades_path, zip_path] = self.site.upload_files(pages.name);
        if crate::support::folder::resolve(&grades_path).ok() == self.roster.canonicalize().ok() {
            let error = Diagnostic::bad_input(format!(
                "{} is to be both read and written",
                text::path(&self.roster)
            ));
            return Err(error
                .file(&self.roster)
                .help("pass the site's own export as the roster"));
        }

        let mut names = HashSet::new();
        let graded = graded.filter(|(_, line, _)| filled.contains(line));
        let entries = graded.filter_map(|(student, line, _)| {
            let name = self.entry_name(&student.row, sheet.canvas_id(line))?;
            names.insert(name.clone()).then_some((name, student))
        });
        let entries = Vec::from_iter(entries);
        earlier_pages::refuse_to_erase_marks(&zip_path, &entries)?;
        let zip = Draft::write_through(&zip_path, |file| {
            let mut zip = zip::ZipWriter::new(file);
            for (name, student) in &entries {
                zip.start_file(name, SimpleFileOptions::DEFAULT)?;
                zip.write_all(student.page.as_bytes())?;
            }
            Ok(zip.finish().map(drop)?)
        })?;
        let grades_file = Draft::write_through(&grades_path, |mut file| file.write_all(&csv))?;
        let warning = back_up_if_needed(&grades_path, &zip_path, &csv)?;
        grades_file.publish()?;
        zip.publish()?;
        let on_roster = pages
            .students
            .iter()
            .filter(|student| student.row.roster_line.is_some());
        let summary = format!(
            "For {}: {} has {}, and leaves {} untouched. {} has {}.",
            self.site.name(),
            text::name(grades_path.file_name().unwrap_or_default()),
            text::count(count, "grade"),
            text::count(on_roster.count() - count, "student"),
            text::name(zip_path.file_name().unwrap_or_default()),
            text::count(entries.len(), "feedback file"),
        );
        Ok((summary, warning))
    }

    /// Both sites find the student by the numbers between the name's underscores, so the name
    /// before them has letters only.
    fn entry_name(&self, row: &GradeRow, canvas_id: Option<&str>) -> Option<String> {
        let owner = row
            .group
            .as_deref()
            .filter(|_| self.site == CourseSite::Moodle);
        let letters = owner
            .unwrap_or(row.title())
            .chars()
            .filter(|c| c.is_alphabetic());
        let mut name: String = letters.take(40).collect();
        if name.is_empty() {
            name = "student".into();
        }
        let is_number = |id: &&str| id.parse::<u64>().is_ok();
        Some(match self.site {
            CourseSite::Canvas => format!(
                "{name}_{}_{}_feedback.txt",
                canvas_id.filter(is_number)?,
                row.attachment?
            ),
            CourseSite::Moodle => {
                let id = row.moodle_id.as_deref().filter(is_number)?;
                format!("{name}_{id}_assignfeedback_file_feedback.txt")
            }
        })
    }
}

/// Keeps an earlier run's files if they have a row that `csv` lacks, such as another section's.
fn back_up_if_needed(grades: &Path, feedback: &Path, csv: &[u8]) -> Result<Option<Diagnostic>> {
    if !grades.is_file() {
        return Ok(None);
    }
    let is_line_end = |&byte: &u8| byte == b'\n';
    let rows: HashSet<_> = csv.split(is_line_end).collect();
    let earlier = roster::read_bytes(grades)?;
    if earlier.split(is_line_end).all(|row| rows.contains(row)) {
        return Ok(None);
    }
    let backup = earlier_marks::back_up(grades)?;
    if feedback.is_file() {
        earlier_marks::back_up(feedback)?;
    }
    let message = format!(
        "{} had rows that this run does not give again, so it is kept as {}",
        text::path(grades),
        text::path(&backup)
    );
    Ok(Some(Diagnostic::warning(message).file(grades)))
}

//! The folder of feedback files: one for each student and problem, called `STUDENT.PROBLEM.txt`.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::earlier_marks::back_up_as;
use super::feedback::{StudentPage, StudentPages, has_mark, marks_in};
use crate::judge::outcome::GradeRow;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::folder::{self, Draft};
use crate::support::text;

/// The maximum bytes for the student's part and for the problem's part of a file name. With a tag,
/// the name stays within 255 bytes.
const MAX_PART_LEN: usize = 100;
const TAG_LEN: usize = 8;
/// Starts the name of a file that is for nobody on the roster.
const UNMATCHED: &str = "unmatched-";
/// Precedes the tag that tells equal names apart. It occurs nowhere else in a name.
const TAG_MARK: char = '~';
/// Starts a file's last line, which has a digest of the rest. It shows whether the file was edited.
const CHECK_LINE: &str = "\nCheck code: ";
/// The folder inside the feedback folder that keeps replaced files, apart from the current ones.
const REPLACED: &str = ".replaced";

/// Returns a warning if files with other marks were replaced.
pub fn write_all(folder: &Path, pages: &StudentPages) -> Result<Option<Diagnostic>> {
    let rows = Vec::from_iter(pages.students.iter().map(|student| &student.row));
    let ending = ending(folder, pages)?;
    let stems = unique_stems(&rows);
    let marks =
        HashSet::<_>::from_iter(pages.students.iter().map(|student| marks_in(&student.page)));
    let mut kept = 0;
    for path in other_files(folder, &ending, &rows, &stems)?.outdated {
        kept += usize::from(keep_unless(&path, |earlier| marks.contains(earlier))?);
        std::fs::remove_file(&path).map_err(|error| Diagnostic::io("remove", &path, &error))?;
    }
    for (student, stem) in pages.students.iter().zip(stems) {
        let page = format!("{}\n{}", student.row.title(), student.page);
        let page = format!("{page}{CHECK_LINE}{}\n", tag(&page));
        let path = folder.join(stem + &ending);
        kept += usize::from(keep_unless(&path, |earlier| {
            earlier == marks_in(&student.page)
        })?);
        Draft::write(&path, |mut file| file.write_all(page.as_bytes()))?.publish()?;
    }
    let warning = Diagnostic::warning(format!(
        "this run changes the marks in {}; the earlier text is kept in {}",
        text::count(kept, "feedback file"),
        text::path(&folder.join(REPLACED))
    ));
    Ok((kept > 0).then(|| warning.file(folder)))
}

/// Backs up a file that has a mark, unless the run gives its marks again. The same name may have stood
/// for another section's team, or for last week's task. Returns whether it made a backup.
fn keep_unless(path: &Path, are_given_again: impl Fn(&[&str]) -> bool) -> Result<bool> {
    let earlier = std::fs::read_to_string(path).unwrap_or_default();
    // The first line is the student's name.
    let (_, page) = earlier.split_once('\n').unwrap_or_default();
    if !has_mark(page) || are_given_again(&marks_in(page)) {
        return Ok(false);
    }
    let replaced = path.with_file_name(REPLACED);
    std::fs::create_dir_all(&replaced)
        .map_err(|error| Diagnostic::io("create", &replaced, &error))?;
    back_up_as(path, &replaced.join(path.file_name().unwrap_or_default()))?;
    Ok(true)
}

fn was_edited(path: &Path) -> bool {
    let Ok(bytes) = std::fs::read(path) else {
        return false;
    };
    String::from_utf8_lossy(&bytes)
        .rsplit_once(CHECK_LINE)
        .is_some_and(|(page, code)| code.trim_end() != tag(page))
}

/// Refuses a run that would replace a student's mark with "nothing was handed in", or with the mark
/// of a namesake in another class, or that would erase what somebody typed into a file.
pub fn refuse_to_erase_marks(folder: &Path, pages: &StudentPages) -> Result<()> {
    let rows = Vec::from_iter(pages.students.iter().map(|student| &student.row));
    let ending = ending(folder, pages)?;
    let stems = unique_stems(&rows);
    let files = || {
        let paths = stems
            .iter()
            .map(|stem| folder.join(format!("{stem}{ending}")));
        pages.students.iter().zip(paths)
    };
    let marked = |is_at_risk: fn(&StudentPage, &str) -> bool| -> Vec<_> {
        let at_risk = files().filter(|(student, path)| {
            std::fs::read_to_string(path).is_ok_and(|earlier| is_at_risk(student, &earlier))
        });
        at_risk.map(|(_, path)| path).collect()
    };
    let refuse = |at_risk: Vec<PathBuf>, whom: &str, help: &str| {
        let Some(first) = at_risk.first() else {
            return Ok(());
        };
        let message = format!(
            "{} has a mark for {} {whom}, such as in {}",
            text::path(folder),
            text::count(at_risk.len(), "student"),
            text::name(first.file_name().unwrap_or_default())
        );
        Err(Diagnostic::bad_input(message).file(first).help(help))
    };
    // This may be a run on the late work alone, or the earlier mark may be for someone else's work.
    refuse(
        marked(StudentPage::would_erase_mark_in),
        "with no program in this run",
        "name the earlier work as well as the late work; if those marks no longer hold, \
         remove their files or use a new folder",
    )?;
    // A download has only each student's newest attempt.
    refuse(
        marked(StudentPage::lacks_attempt_in),
        "whose better attempt is not in this run",
        "name the earlier download too; if those marks no longer hold, remove their files or use a new folder",
    )?;

    let others = other_files(folder, &ending, &rows, &stems)?;
    let replaced = files().map(|(_, path)| path).chain(others.outdated);
    refuse(
        replaced.filter(|path| was_edited(path)).collect(),
        "with changes made by hand",
        "use a new folder, or move those files away",
    )?;

    let has_new_student = files().any(|(student, path)| !student.row.unmatched && !path.exists());
    if !(has_new_student && others.has_other_student) {
        return Ok(());
    }
    refuse(
        marked(|StudentPage { row, .. }, earlier| {
            !row.unmatched && row.id.is_none() && has_mark(earlier)
        }),
        "from another class, with a name that is in this class too",
        "use a folder for each class, or rosters with ids; for late work, name the earlier work too",
    )
}

/// The end of the problem's file names. `week1/q1` and `week2/q1` must get different files, so it
/// has the folders that lead to the problem and not to `folder`.
fn ending(folder: &Path, pages: &StudentPages) -> Result<String> {
    let folder = folder::resolve(folder)?;
    let mut shared = folder.iter();
    let parents = pages.parent_folder.into_iter().flatten();
    let own = parents.skip_while(|&part| shared.next() == Some(part));
    let mut parts = Vec::from_iter(own.filter(|&part| part != "cases").map(text::name));
    parts.push(pages.name.to_owned());
    Ok(format!(".{}.txt", slug(&parts.join(" "), '-')))
}

/// The student's part of a file name. It does not depend on the judged file or on the other rows.
fn owner(row: &GradeRow) -> String {
    let upload = row.uploads.first().map_or(row.name(), String::as_str);
    match (&row.student, &row.id) {
        (Some(student), Some(id)) if student != id => slug(&format!("{student} {id}"), '_'),
        (Some(student), _) => slug(student, '_'),
        (None, _) if row.unmatched => format!("{UNMATCHED}{}", slug(upload, '_')),
        (None, _) => slug(upload, '_'),
    }
}

fn unique_stems(rows: &[&GradeRow]) -> Vec<String> {
    // On some systems two names that differ only in case are one file.
    let mut uses = HashMap::<_, usize>::new();
    for row in rows {
        *uses.entry(owner(row).to_lowercase()).or_default() += 1;
    }
    let stem = |row: &GradeRow| {
        let owner = owner(row);
        match (uses[&owner.to_lowercase()], row.roster_line) {
            (1, _) => owner,
            (_, Some(line)) => format!("{owner}{TAG_MARK}line{line}"),
            (_, None) => format!(
                "{owner}{TAG_MARK}{}",
                tag(&format!("{} {:?}", row.name(), row.id))
            ),
        }
    };
    let mut repeats = HashMap::<_, usize>::new();
    let numbered = |stem: String| {
        let count = repeats.entry(stem.to_lowercase()).or_default();
        *count += 1;
        match count {
            1 => stem,
            _ => format!("{stem}-{count}"),
        }
    };
    rows.iter().copied().map(stem).map(numbered).collect()
}

/// A problem's files in the folder that this run does not write.
#[derive(Default)]
struct OtherFiles {
    /// Those that an earlier run wrote for the same uploads under another name, for example before
    /// a roster or `--assign` credited them.
    outdated: Vec<PathBuf>,
    has_other_student: bool,
}

fn other_files(
    folder: &Path,
    ending: &str,
    rows: &[&GradeRow],
    stems: &[String],
) -> Result<OtherFiles> {
    let current: HashSet<_> = stems.iter().map(String::as_str).collect();
    let mut owners: HashSet<_> = rows.iter().copied().map(owner).collect();
    for upload in rows.iter().flat_map(|row| &row.uploads) {
        let name = slug(upload, '_');
        owners.extend([format!("{UNMATCHED}{name}"), name]);
    }
    let mut others = OtherFiles::default();
    for path in folder::children(folder)? {
        let name = text::name(path.file_name().unwrap_or_default());
        let stem = name.strip_suffix(ending);
        let Some(stem) = stem.filter(|stem| !current.contains(stem)) else {
            continue;
        };
        if owners.contains(stem.split(TAG_MARK).next().unwrap_or(stem)) {
            others.outdated.push(path);
        } else {
            others.has_other_student |= !stem.starts_with(UNMATCHED);
        }
    }
    Ok(others)
}

/// Joins the words of a name with `separator`. A long name keeps its end, where a path has the
/// student's name.
fn slug(name: &str, separator: char) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let slug = words.join(&separator.to_string());
    if slug.is_empty() {
        tag(name)
    } else if slug.len() > MAX_PART_LEN {
        let end = &slug[slug.ceil_char_boundary(slug.len() - MAX_PART_LEN)..];
        format!("{end}{separator}{}", tag(name))
    } else {
        slug
    }
}

fn tag(name: &str) -> String {
    let digest = Key::new("feedback file").part(name).finish();
    digest.to_string().chars().take(TAG_LEN).collect()
}

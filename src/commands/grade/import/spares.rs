//! Lists a student's programs that were not chosen, to be tried if the chosen one loses points.

use std::path::Path;

use super::program_names::{is_marked_old, names_no_task};
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus, SpareProgram};
use crate::program::{SavedFile, SourceOptions};
use crate::support::text;

const MAX_SPARES: usize = 100;

/// Adds the file `entry` to a row's spare programs, unless it is no source or is marked as old.
/// `notes` say how to settle the row.
pub fn add(
    row: &mut GradeRow,
    entry: &SavedFile,
    source_options: SourceOptions,
    (status, notes): (RowStatus, Vec<String>),
) {
    let name = text::name(&entry.name);
    let chosen = Path::new(row.files.first().map_or("", String::as_str));
    if source_options.language_of(&entry.name).is_none()
        || is_marked_old(&entry.name, chosen, source_options.problem_names, row)
        || row.spares.len() == MAX_SPARES
    {
        return;
    }
    let why = match row.files.first() {
        Some(chosen) => format!("{name} may earn more than {chosen}"),
        None => format!("{name} may earn points for this problem"),
    };
    row.spares.push(SpareProgram {
        entry: entry.clone(),
        names_another_task: status == RowStatus::Misnamed || !names_no_task(&entry.name, row),
        doubt: RivalFiles {
            status,
            why,
            names: vec![name],
            notes,
        },
    });
}

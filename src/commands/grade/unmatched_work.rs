//! Keeps a mark open while work that is not credited to the student may be theirs, and may earn more.

use std::collections::HashMap;

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};

pub fn withhold_outdone(rows: &mut [GradeRow]) {
    let mut uploads = HashMap::<_, Vec<_>>::new();
    for (index, upload) in rows.iter().enumerate() {
        for &line in upload
            .possible_owners
            .iter()
            .filter(|_| upload.status() != RowStatus::Missing)
        {
            uploads.entry(line).or_default().push(index);
        }
    }
    for index in 0..rows.len() {
        let row = &rows[index];
        // One that has no score may earn anything. An export has one entry for each student.
        let outdoes = |upload: &&GradeRow| {
            Some(upload.points().unwrap_or(f64::INFINITY)) > row.points()
                && !(upload.delivery.in_export && row.delivery.in_export)
        };
        let line = row.roster_line.filter(|_| row.has_lost_points());
        let own = line
            .and_then(|line| uploads.get(&line))
            .into_iter()
            .flatten();
        if let Some(upload) = own.map(|&upload| &rows[upload]).find(outdoes) {
            let doubt = RivalFiles {
                status: RowStatus::SeveralPrograms,
                why: "an unmatched upload may be this student's, and may earn more".into(),
                names: Vec::new(),
                notes: vec![format!(
                    "--assign gives `{}` to a student or to nobody",
                    upload.title()
                )],
            };
            rows[index].withhold_for(doubt);
        }
    }
}

pub fn withhold_misfiled(rows: &mut [GradeRow]) {
    super::withhold_doubted(rows, |row| {
        (row.has_misfiled_work && row.has_lost_points()).then(|| RivalFiles {
            status: RowStatus::SeveralPrograms,
            why: "more of this student's work may be in another upload".into(),
            names: Vec::new(),
            notes: vec!["move, rename or assign what has this student's name there".into()],
        })
    });
}

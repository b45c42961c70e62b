//! Keeps a mark open while an upload that is credited to nobody may be the student's, and earns more.

use std::collections::HashMap;

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};

pub fn withhold_outdone(rows: &mut [GradeRow]) {
    let mut uploads = HashMap::<_, Vec<_>>::new();
    for upload in rows.iter().filter(|row| !row.has_no_program()) {
        // One that has no score may earn anything.
        let points = upload.points().unwrap_or(f64::INFINITY);
        for candidate in &upload.candidates {
            let student = (Some(candidate.student.clone()), candidate.id.clone());
            uploads
                .entry(student)
                .or_default()
                .push((points, upload.delivery.in_export));
        }
    }
    for row in rows
        .iter_mut()
        .filter(|row| row.may_have_more && row.has_lost_points())
    {
        // An export has one entry for each student.
        let outdoes = |&(points, in_export): &(f64, bool)| {
            Some(points) > row.points() && !(in_export && row.delivery.in_export)
        };
        let own = uploads.get(&(row.student.clone(), row.id.clone()));
        if own.into_iter().flatten().any(outdoes) {
            row.withhold_for(RivalFiles {
                status: RowStatus::SeveralPrograms,
                why: "an unmatched upload may be this student's, and may earn more".into(),
                names: Vec::new(),
                notes: vec!["--assign gives it to a student or to nobody".into()],
            });
        }
    }
}

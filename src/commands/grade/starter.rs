//! The code that every student was given.

use std::path::PathBuf;

use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program::{MAX_SOURCE_BYTES, Source};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{encoding, folder};

pub struct Starter {
    /// Each file's path and text.
    pub files: Vec<(PathBuf, String)>,
}

impl Starter {
    /// `paths` are files and folders.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut names = Vec::new();
        for path in paths {
            if path.is_dir() {
                let inner = folder::files(path, path.as_path())?;
                names.extend(inner.iter().map(|name| path.join(name)));
            } else {
                names.push(path.clone());
            }
        }
        let read = |file: PathBuf| {
            let bytes = folder::read_up_to(&file, MAX_SOURCE_BYTES)
                .map_err(|error| Diagnostic::io("read", &file, &error))?;
            Ok((file, encoding::decode_file(&bytes)))
        };
        let files = names.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { files })
    }

    /// Takes the mark from each row whose points were earned by the starter code alone.
    pub fn withhold_unchanged(&self, rows: &mut [GradeRow]) {
        for row in rows.iter_mut().filter(|row| row.points() > Some(0.0)) {
            if row
                .judgement()
                .is_some_and(|judgement| self.has_all_of(&judgement.source))
            {
                row.withhold_for(RivalFiles::refusal(
                    "the program is the starter code, unchanged".into(),
                    vec!["if the student has another, choose it with --entry".into()],
                ));
            }
        }
    }

    fn has_all_of(&self, source: &Source) -> bool {
        let mut own = source.files.iter().filter(|file| file.real_name.is_some());
        !self.files.is_empty()
            && own.all(|file| {
                let text = file.text();
                let mut given = self.files.iter();
                given.any(|(_, given)| given.trim_end().lines().eq(text.trim_end().lines()))
            })
    }
}

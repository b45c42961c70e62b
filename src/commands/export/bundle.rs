//! The files of a package, and writing all of them or none.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::problem::is_archive;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::text;

#[derive(Default)]
pub struct Bundle(Vec<(String, Content)>);

/// A name that the format allows, with every other character replaced by `_`.
pub fn plain_name(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let plain = name.replace(|c| !is_allowed(c), "_");
    format!(
        "{}{plain}",
        if plain.starts_with(['.', '-']) {
            "_"
        } else {
            ""
        }
    )
}

pub fn require_free(output: &Path) -> Result<()> {
    if output.symlink_metadata().is_err() {
        return Ok(());
    }
    let error = Diagnostic::bad_input(format!("{} already exists", text::path(output)));
    Err(error
        .file(output)
        .help("remove it, or name another with --output"))
}

fn mode(name: &str) -> u32 {
    if name.ends_with("/build") || name.ends_with("/run") {
        0o755
    } else {
        0o644
    }
}

impl Bundle {
    pub fn add(&mut self, name: impl Into<String>, content: Content) {
        self.0.push((name.into(), content));
    }

    pub fn add_text(&mut self, name: impl Into<String>, text: impl AsRef<[u8]>) {
        self.add(name, Content::from_bytes(text.as_ref()));
    }

    pub fn write(&self, output: &Path) -> Result<()> {
        let unwritable = |error| Diagnostic::io("write", output, &error);
        let parent = output
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(".".as_ref());
        fs::create_dir_all(parent).map_err(unwritable)?;
        if is_archive(output) {
            let top = output.file_stem().unwrap_or_default().to_string_lossy();
            return Draft::write(output, |file| self.zip(file, &top))?.publish();
        }
        let draft = tempfile::Builder::new()
            .prefix(".juror-")
            .tempdir_in(parent)
            .map_err(unwritable)?;
        let attempt = || {
            let top = draft.path().join("package");
            for (name, content) in &self.0 {
                let path = top.join(name);
                fs::create_dir_all(path.parent().unwrap_or(&top))?;
                let file = File::create_new(path)?;
                file.set_permissions(Permissions::from_mode(mode(name)))?;
                content.copy_to(&file)?;
            }
            fs::rename(top, output)
        };
        attempt().map_err(unwritable)
    }

    fn zip(&self, file: &File, top: &str) -> io::Result<()> {
        let mut zip = ZipWriter::new(io::BufWriter::new(file));
        for (name, content) in &self.0 {
            let options = SimpleFileOptions::default().unix_permissions(mode(name));
            zip.start_file(
                format!("{top}/{name}"),
                options.large_file(content.len() > u32::MAX.into()),
            )?;
            io::copy(&mut content.reader()?, &mut zip)?;
        }
        io::Write::flush(&mut zip.finish()?)
    }
}

//! A program in one of its cells, whose working folder lasts from one run to the next.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags};

use super::Program;
use crate::sandbox::{Execution, InteractiveProcess, Run, SandboxInstance};
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::KIB;
use crate::support::{folder, text};

const MAX_BYTES_IN_MEMORY: u64 = 64 * KIB;

pub struct WorkDir<'a> {
    pub program: &'a Program,
    pub(super) instance: &'a mut SandboxInstance,
}

impl WorkDir<'_> {
    pub fn run(&mut self, run: Run) -> Result<Execution> {
        self.instance.run(&self.program.command(run.limits), run)
    }

    /// The run, and the same on as many of `further_inputs` as come cheaply.
    pub fn run_series(
        &mut self,
        run: Run,
        further_inputs: &[Vec<&Content>],
    ) -> Result<Vec<Execution>> {
        self.instance
            .run_series(&self.program.command(run.limits), run, further_inputs)
    }

    pub fn party<'p>(
        &'p mut self,
        run: Run<'p>,
        has_failed: &'p dyn Fn(&Execution) -> bool,
    ) -> InteractiveProcess<'p> {
        InteractiveProcess {
            command: self.program.command(run.limits),
            instance: self.instance,
            run,
            has_failed,
        }
    }

    /// What the program calls a file in its working folder, wherever it has moved to.
    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.instance.scratch_as_seen().display())
    }

    /// Opens a folder below the working folder. The program may have planted links on the way.
    fn descend(&self, below: &Path, makes_it: bool) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mut folder = rustix::fs::open(self.instance.scratch(), flags, Mode::empty())?;
        for name in below {
            let is_new = makes_it && rustix::fs::mkdirat(&folder, name, Mode::RWXU).is_ok();
            folder = rustix::fs::openat(&folder, name, flags | OFlags::NOFOLLOW, Mode::empty())?;
            if is_new {
                // The program may run as another user than juror.
                rustix::fs::fchmod(&folder, Mode::from_raw_mode(0o777))?;
            }
        }
        Ok(folder)
    }

    pub fn make_folder(&self, name: &str) -> Result<()> {
        self.descend(name.as_ref(), true)
            .map(drop)
            .map_err(|error| no_room(name.as_ref(), &error))
    }

    /// It takes the place of any file of that name.
    pub fn put(&self, name: impl AsRef<Path>, content: &Content) -> Result<()> {
        let name = name.as_ref();
        let attempt = || {
            let folder = self.descend(name.parent().unwrap_or(name), true)?;
            let last = name.file_name().unwrap_or_default();
            let _ = rustix::fs::unlinkat(&folder, last, AtFlags::empty());
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let file = File::from(rustix::fs::openat(&folder, last, flags, Mode::RUSR)?);
            rustix::fs::fchmod(&file, Mode::from_raw_mode(0o666))?;
            content.copy_to(&file)
        };
        attempt().map_err(|error| no_room(name, &error))
    }

    /// A plain file that the program has left.
    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<Content>> {
        let name = name.as_ref();
        let open = || -> io::Result<_> {
            let folder = self.descend(name.parent().unwrap_or(name), false)?;
            let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let last = name.file_name().unwrap_or_default();
            let file = File::from(rustix::fs::openat(&folder, last, flags, Mode::empty())?);
            Ok((file.metadata()?, file))
        };
        let Some((metadata, mut file)) = open().ok().filter(|(metadata, _)| metadata.is_file())
        else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let content = match metadata.len() {
            ..=MAX_BYTES_IN_MEMORY => file
                .read_to_end(&mut bytes)
                .map(|_| Content::from_bytes(&bytes)),
            _ => Content::from_stream(file, ReadMode::Raw),
        };
        content.map(Some).map_err(content::unreadable)
    }

    /// The same, and the file is gone afterwards.
    pub fn take(&self, name: impl AsRef<Path>) -> Result<Option<Content>> {
        let (name, content) = (name.as_ref(), self.read(&name)?);
        if content.is_some() {
            let folder = self.descend(name.parent().unwrap_or(name), false);
            let last = name.file_name().unwrap_or_default();
            folder
                .and_then(|folder| Ok(rustix::fs::unlinkat(folder, last, AtFlags::empty())?))
                .map_err(content::unreadable)?;
        }
        Ok(content)
    }

    /// Makes the files of its build appear in its working folder, which is empty.
    pub(super) fn show_own_files(&self) -> Result<()> {
        for path in folder::children(self.program.files.folder())? {
            let name = path.file_name().unwrap_or_default();
            std::os::unix::fs::symlink(&path, self.instance.scratch().join(name))
                .map_err(|error| no_room(name.as_ref(), &error))?;
        }
        Ok(())
    }
}

fn no_room(name: &Path, error: &io::Error) -> Diagnostic {
    let message = format!(
        "cannot put {} in a program's working folder: {error}",
        text::name(name)
    );
    Diagnostic::harness_error(message).help(
        "a submission's folder holds 64 MiB, and a checker's 1 GiB; check for a clash of names",
    )
}

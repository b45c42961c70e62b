//! A program in a sandbox instance, with a working folder that lasts from one run to the next.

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

    /// Does `run`, and repeats it on as many of `further_inputs` as fit in one request.
    pub fn run_series(
        &mut self,
        run: Run,
        further_inputs: &[Vec<&Content>],
    ) -> Result<Vec<Execution>> {
        self.instance
            .run_series(&self.program.command(run.limits), run, further_inputs)
    }

    pub fn interactive_process<'p>(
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

    /// The absolute path by which the program knows a file in its working folder.
    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.instance.scratch_as_seen().display())
    }

    /// Opens a folder below the working folder. No link is followed, because the program may have
    /// made it.
    fn open_folder(&self, below: &Path, create: bool) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mut folder = rustix::fs::open(self.instance.scratch(), flags, Mode::empty())?;
        for name in below {
            let is_new = create && rustix::fs::mkdirat(&folder, name, Mode::RWXU).is_ok();
            folder = rustix::fs::openat(&folder, name, flags | OFlags::NOFOLLOW, Mode::empty())?;
            if is_new {
                // The program may run as another user than juror.
                rustix::fs::fchmod(&folder, Mode::from_raw_mode(0o777))?;
            }
        }
        Ok(folder)
    }

    pub fn make_folder(&self, name: &str) -> Result<()> {
        self.open_folder(name.as_ref(), true)
            .map(drop)
            .map_err(|error| cannot_put(name.as_ref(), &error))
    }

    /// Writes a file into the working folder, replacing any file of that name.
    pub fn put(&self, name: impl AsRef<Path>, content: &Content) -> Result<()> {
        let name = name.as_ref();
        let attempt = || {
            let folder = self.open_folder(name.parent().unwrap_or(name), true)?;
            let last = name.file_name().unwrap_or_default();
            let _ = rustix::fs::unlinkat(&folder, last, AtFlags::empty());
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let file = File::from(rustix::fs::openat(&folder, last, flags, Mode::RUSR)?);
            rustix::fs::fchmod(&file, Mode::from_raw_mode(0o666))?;
            content.copy_to(&file)
        };
        attempt().map_err(|error| cannot_put(name, &error))
    }

    /// Reads a regular file that the program wrote. `None` if there is none.
    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<Content>> {
        let name = name.as_ref();
        let open = || -> io::Result<_> {
            let folder = self.open_folder(name.parent().unwrap_or(name), false)?;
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

    /// As [`Self::read`], and removes the file.
    pub fn take(&self, name: impl AsRef<Path>) -> Result<Option<Content>> {
        let name = name.as_ref();
        let content = self.read(name)?;
        if content.is_some() {
            let folder = self.open_folder(name.parent().unwrap_or(name), false);
            let last = name.file_name().unwrap_or_default();
            folder
                .and_then(|folder| Ok(rustix::fs::unlinkat(folder, last, AtFlags::empty())?))
                .map_err(content::unreadable)?;
        }
        Ok(content)
    }

    /// Links the files of the build into the working folder, which must be empty.
    pub(super) fn link_program_files(&self) -> Result<()> {
        for path in folder::children(self.program.files.folder())? {
            let name = path.file_name().unwrap_or_default();
            std::os::unix::fs::symlink(&path, self.instance.scratch().join(name))
                .map_err(|error| cannot_put(name.as_ref(), &error))?;
        }
        Ok(())
    }
}

fn cannot_put(name: &Path, error: &io::Error) -> Diagnostic {
    let message = format!(
        "cannot put {} in a program's working folder: {error}",
        text::name(name)
    );
    Diagnostic::harness_error(message).help(
        "a submission's folder holds 64 MiB, and a checker's 1 GiB; check for a clash of names",
    )
}

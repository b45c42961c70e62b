//! `--watch`: running a command again whenever one of its files is saved.
//!
//! Each run is a child process, so a save cancels it as an interrupt would. The cache spares the next
//! run whatever has not changed.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::process::{Pid, Signal};
use walkdir::WalkDir;

use super::context::Context;
use crate::problem::ProblemSource;
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

/// Set for the child, which gets the same arguments and must run the command once.
const CHILD_VARIABLE: &str = "JUROR_WATCHED";
/// An editor saves a file in several steps, and they come within this time.
const POLL_INTERVAL: Duration = Duration::from_millis(60);

/// Whether this process is to watch. In a child, it makes sure that the child ends with its parent.
pub fn is_wanted(has_option: bool) -> bool {
    let is_child = has_option && std::env::var_os(CHILD_VARIABLE).is_some();
    if is_child {
        let _ = rustix::process::set_parent_process_death_signal(Some(Signal::TERM));
    }
    has_option && !is_child
}

impl Context<'_> {
    /// Runs the command after each change at or below `paths`, until it is interrupted. The command's
    /// own `outputs` do not count.
    pub(super) fn watch(
        &self,
        outputs: &[PathBuf],
        paths: impl Fn() -> Vec<PathBuf>,
    ) -> Result<Severity> {
        let failed = |error: io::Error| {
            Diagnostic::harness_error(format!("cannot watch for changes: {error}")).help(
                "raise fs.inotify.max_user_watches and max_user_instances, or leave out --watch",
            )
        };
        let executable = std::env::current_exe().map_err(failed)?;
        loop {
            let mut paths = paths();
            paths.push(self.workspace.languages_file.clone());
            let mut watcher = FileWatcher::new(&paths, outputs).map_err(failed)?;
            let mut command = Command::new(&executable);
            command
                .args(std::env::args_os().skip(1))
                .env(CHILD_VARIABLE, "1");
            let mut run = Some(command.spawn().map_err(failed)?);
            let saved = loop {
                std::thread::sleep(POLL_INTERVAL);
                if let Some(saved) = watcher.changed() {
                    break saved;
                }
                if run
                    .take_if(|child| !matches!(child.try_wait(), Ok(None)))
                    .is_some()
                {
                    self.console.note("Watching for changes; Ctrl-C stops.");
                }
            };
            if let Some(child) = run {
                cancel(child);
            }
            std::thread::sleep(POLL_INTERVAL);
            self.console
                .note(&format!("\n── {} changed ──", text::path(&saved)));
        }
    }

    /// The paths that a problem is read from, or just its folders if it cannot be read.
    pub(super) fn files_of(&self, found: &ProblemSource) -> Vec<PathBuf> {
        match found {
            ProblemSource::Bundled(_) => Vec::new(),
            ProblemSource::Archive(path) => vec![path.clone()],
            ProblemSource::Folder(path) => self.workspace.load(found).map_or_else(
                |_| {
                    let solutions = self
                        .workspace
                        .root
                        .iter()
                        .map(|root| root.join("solutions"));
                    solutions.chain([path.clone()]).collect()
                },
                |problem| problem.dependencies(),
            ),
        }
    }

    /// As [`Self::files_of`], for a problem as the user named it.
    pub(super) fn files_of_named(&self, problem: &Path) -> Vec<PathBuf> {
        let found = self.workspace.find(problem);
        found.map_or_else(|_| vec![problem.to_owned()], |found| self.files_of(&found))
    }
}

fn cancel(mut child: Child) {
    let _ = rustix::process::kill_process(Pid::from_child(&child), Signal::TERM);
    let _ = child.wait();
}

struct FileWatcher {
    events: OwnedFd,
    folders: HashMap<i32, PathBuf>,
    paths: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl FileWatcher {
    fn new(paths: &[PathBuf], outputs: &[PathBuf]) -> io::Result<Self> {
        let absolute =
            |path: &PathBuf| folder::normalize(&std::path::absolute(path).unwrap_or_default());
        let targets = paths.iter().flat_map(|path| path.canonicalize());
        let mut watcher = Self {
            events: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            folders: HashMap::new(),
            paths: paths.iter().map(absolute).chain(targets).collect(),
            outputs: outputs.iter().map(absolute).collect(),
        };
        let kinds =
            WatchFlags::CLOSE_WRITE | WatchFlags::MOVE | WatchFlags::CREATE | WatchFlags::DELETE;
        for path in &watcher.paths {
            let below = WalkDir::new(path).into_iter().filter_entry(|entry| {
                entry.depth() == 0
                    || !folder::is_junk(entry.file_name())
                        && !folder::is_made_by_tools(entry.file_name())
            });
            let below = below.flatten().map(walkdir::DirEntry::into_path);
            // Many editors save by renaming a new file, which only the folder sees.
            for folder in below
                .chain(path.parent().map(Path::to_owned))
                .filter(|path| path.is_dir())
            {
                watcher
                    .folders
                    .insert(inotify::add_watch(&watcher.events, &folder, kinds)?, folder);
            }
        }
        Ok(watcher)
    }

    /// A watched file that has changed since the last call.
    fn changed(&mut self) -> Option<PathBuf> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.events, &mut buffer);
        while let Ok(event) = events.next() {
            let Some((folder, name)) = self.folders.get(&event.wd()).zip(event.file_name()) else {
                continue;
            };
            let name = OsStr::from_bytes(name.to_bytes());
            let path = folder.join(name);
            let is_temporary = folder::is_junk(name) || name.as_bytes().ends_with(b"~");
            let is_watched = self.paths.iter().any(|watched| path.starts_with(watched));
            if is_watched && !is_temporary && !self.outputs.contains(&path) {
                return Some(path);
            }
        }
        None
    }
}

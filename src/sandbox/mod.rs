//! Running one untrusted process, measured and confined. All of juror's `unsafe` is below here.
//!
//! ```text
//! juror ──socket──▶ supervisor ──clone, exec──▶ the program
//!   an instance      confined once               once per run
//! ```
//!
//! A [`SandboxInstance`] serves one program or compiler on one thread. Its supervisor is this
//! executable started again, so that it inherits no memory. The supervisor sets up namespaces and
//! seccomp once, and after that a run costs little more than starting a process. Inputs and outputs
//! cross the socket as memory files. When the socket closes, for any reason, the supervisor kills
//! what is running and exits.

mod awake_clock;
mod cancel;
mod execution;
mod idle_clock;
mod instance;
mod interactive;
mod mode;
mod protocol;
mod registry;
mod supervisor;
mod writable;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use rustix::process::Resource;
use serde::{Deserialize, Serialize};

pub use cancel::CancelToken;
pub use execution::{Ending, Execution, Stop, Usage};
pub use idle_clock::IdleOverrun;
use instance::SupervisorLink;
pub use instance::{Run, SandboxInstance, Scheduling};
pub use interactive::{InteractiveProcess, run_interactive, transcribe};
pub use mode::{MAX_TASKS, Mode};
pub use registry::kill_all;
pub use supervisor::supervise_if_asked;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// May start threads but not processes.
    Submission,
    /// A compiler, checker, validator or generator: may start processes.
    Tool,
}

/// What the programs in an instance can see and do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub role: Role,
    /// Files and folders that are visible read-only, at their usual paths. Missing ones are
    /// skipped.
    #[serde(with = "protocol::paths")]
    pub readable: Vec<PathBuf>,
    /// `NAME=value` pairs. `HOME` and `TMPDIR` default to the scratch folder.
    pub environment: Vec<std::ffi::OsString>,
    pub scratch_bytes: u64,
    /// Set if every command is Python and one file, and runs may be forks of a warm interpreter. That
    /// imports these modules first. A name that starts with a dot is in that file's folder.
    pub warm_modules: Option<Vec<String>>,
}

/// Limits that programs would inherit from the user's shell, with `ulimit`'s option for each.
const INHERITED_LIMITS: [(Resource, &str); 5] = [
    (Resource::Stack, "s"),
    (Resource::As, "v"),
    (Resource::Data, "d"),
    (Resource::Cpu, "t"),
    (Resource::Fsize, "f"),
];

/// The hard limits that a supervisor may be unable to lift, as `ulimit`'s option and the value.
pub fn hard_limits() -> Vec<(&'static str, u64)> {
    let hard = |(resource, option)| Some((option, rustix::process::getrlimit(resource).maximum?));
    INHERITED_LIMITS.into_iter().filter_map(hard).collect()
}

pub const NO_SANDBOX_HELP: &str =
    "allow user namespaces, or use a kernel with Landlock (Linux 5.13 or later)";
const MAX_SPARE_INSTANCES: usize = 32;

pub struct Sandbox {
    mode: Mode,
    unavailable_modes: Vec<(Mode, String)>,
    /// The folder in which instances make their own folders.
    work_root: PathBuf,
    /// Shared by ordinary runs, and held alone by a run that must not be disturbed.
    run_lock: RwLock<()>,
    protected: Vec<PathBuf>,
    /// Instances that were released, the latest last.
    spare: Mutex<Vec<SupervisorLink>>,
}

impl Sandbox {
    /// The strongest sandbox that works on this machine, found by starting one.
    pub fn probe(work_root: &Path) -> Result<Self> {
        let profile = Profile {
            role: Role::Submission,
            readable: Vec::new(),
            environment: Vec::new(),
            scratch_bytes: MIB,
            warm_modules: None,
        };
        let mut sandbox = Self::unconfined(work_root);
        for candidate in Mode::candidates()? {
            sandbox.mode = candidate;
            match SupervisorLink::start(&sandbox, &profile)? {
                Ok(_) => return Ok(sandbox),
                Err(why) => sandbox.unavailable_modes.push((candidate, why)),
            }
        }
        let reasons: Vec<_> = sandbox
            .unavailable_modes
            .iter()
            .map(|(mode, why)| format!("{}: {why}", mode.name()))
            .collect();
        Err(
            Diagnostic::harness_error("this machine offers no way to confine programs")
                .detail(reasons.join("\n"))
                .help(format!("{NO_SANDBOX_HELP}; to run code that you trust without confinement, pass --no-sandbox")),
        )
    }

    /// A sandbox that limits and measures programs, but does not confine them.
    pub fn unconfined(work_root: &Path) -> Self {
        Self {
            mode: Mode::Unconfined,
            unavailable_modes: Vec::new(),
            work_root: work_root.to_owned(),
            run_lock: RwLock::new(()),
            protected: Vec::new(),
            spare: Mutex::default(),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The stronger modes that did not work here, and why.
    pub fn unavailable_modes(&self) -> &[(Mode, String)] {
        &self.unavailable_modes
    }

    /// Names the folders that no profile may expose: answers, submissions, the cache.
    pub fn protect(&mut self, resolved: impl IntoIterator<Item = PathBuf>) {
        if self.mode != Mode::Unconfined {
            self.protected.extend(resolved);
        }
    }

    /// An instance for this profile: a spare one if there is one, or else a new one.
    pub fn instance(self: &Arc<Self>, profile: &Profile) -> Result<SandboxInstance> {
        let mut spare = self.spare.lock().unwrap();
        if let Some(index) = spare.iter().position(|link| link.profile == *profile) {
            return Ok(SandboxInstance::new(Arc::clone(self), spare.remove(index)));
        }
        drop(spare);
        refuse_exposure(&self.protected, &profile.readable)?;
        let link = SupervisorLink::start(self, profile)?.map_err(|why| {
            Diagnostic::harness_error(format!("cannot start the sandbox: {why}"))
                .help("run `juror doctor` to see what works on this machine")
        })?;
        Ok(SandboxInstance::new(Arc::clone(self), link))
    }

    /// Blocks until a run may start. The run keeps its slot until the result is dropped.
    fn wait_for_slot(&self, scheduling: Scheduling) -> impl Sized {
        match scheduling {
            Scheduling::Shared => (Some(self.run_lock.read()), None),
            Scheduling::Alone => (None, Some(self.run_lock.write())),
        }
    }

    fn keep_spare(&self, link: SupervisorLink) {
        let mut spare = self.spare.lock().unwrap();
        if spare.len() == MAX_SPARE_INSTANCES {
            spare.remove(0);
        }
        spare.push(link);
    }
}

/// Refuses if a `protected` folder, given by its resolved path, lies inside one that programs can read.
pub fn refuse_exposure(protected: &[PathBuf], readable: &[PathBuf]) -> Result<()> {
    for shown in readable.iter().filter_map(|path| path.canonicalize().ok()) {
        if let Some(folder) = protected.iter().find(|folder| folder.starts_with(&shown)) {
            let message = format!(
                "{} lies inside {}, which programs must be able to read to run at all",
                folder.display(),
                shown.display()
            );
            let help = "move it out of the toolchain's folders";
            return Err(Diagnostic::harness_error(message).file(folder).help(help));
        }
    }
    Ok(())
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.spare = Mutex::default();
        registry::reap_supervisors();
    }
}

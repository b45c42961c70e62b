//! The fallback mode: the machine's own file tree, restricted by Landlock.

use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};
use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;

use super::namespaces::DEVICES;
use super::{Step, StepResult};
use crate::sandbox::{Profile, Role};

pub struct LandlockRules {
    abi: ABI,
    rules: Vec<(OwnedFd, BitFlags<AccessFs>)>,
}

fn open_path(path: &Path) -> rustix::io::Result<OwnedFd> {
    rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
}

impl LandlockRules {
    pub fn new(version: u8, profile: &Profile, scratch: &Path) -> StepResult<Self> {
        let abi = ABI::from(i32::from(version));
        if abi == ABI::Unsupported {
            return Err("the kernel does not offer Landlock".into());
        }
        let mut in_scratch = AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        if profile.role == Role::Submission {
            in_scratch.remove(AccessFs::Execute);
        }
        let mut rules = vec![(
            open_path(scratch).step("opening the scratch folder")?,
            in_scratch,
        )];
        for path in &profile.readable {
            let mut access = AccessFs::from_read(abi);
            if !path.is_dir() {
                access &= AccessFs::from_file(abi);
            }
            rules.extend(open_path(path).map(|found| (found, access)));
        }
        for device in DEVICES {
            let access = AccessFs::ReadFile | AccessFs::WriteFile;
            rules.extend(open_path(device.as_ref()).map(|found| (found, access)));
        }
        Ok(Self { abi, rules })
    }

    /// Applies the rules to the calling process, which may also read `in_proc`. This is done for each
    /// run, so that a program sees only its own folder in /proc, and cannot reach the supervisor.
    pub fn enforce(&self, in_proc: &str) -> StepResult<()> {
        let in_proc = open_path(in_proc.as_ref()).step("opening /proc")?;
        let status = self
            .ruleset(&in_proc)
            .and_then(RulesetCreated::restrict_self);
        match status.step("applying Landlock")?.ruleset {
            RulesetStatus::FullyEnforced => Ok(()),
            _ => Err("the kernel did not enforce all of the Landlock rules".into()),
        }
    }

    /// The same rules for another process, which must apply them itself.
    pub fn ruleset_for(&self, pid: Pid) -> StepResult<OwnedFd> {
        let in_proc = open_path(format!("/proc/{pid}").as_ref()).step("opening /proc")?;
        let ruleset = self.ruleset(&in_proc).step("making Landlock rules")?;
        Option::from(ruleset).ok_or_else(|| "the kernel made no Landlock rules".into())
    }

    fn ruleset(&self, in_proc: &OwnedFd) -> Result<RulesetCreated, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(self.abi))?;
        let scopes = Scope::from_all(self.abi);
        if !scopes.is_empty() {
            ruleset = ruleset.scope(scopes)?;
        }
        let read_only = AccessFs::ReadFile | AccessFs::ReadDir;
        let mut ruleset = ruleset
            .create()?
            .add_rule(PathBeneath::new(in_proc, read_only))?;
        for (open_path, access) in &self.rules {
            ruleset = ruleset.add_rule(PathBeneath::new(open_path.as_fd(), *access))?;
        }
        Ok(ruleset)
    }
}

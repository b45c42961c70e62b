//! The fallback mode: the machine's own file tree, restricted by Landlock.

use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope,
};
use rustix::fs::{Mode, OFlags};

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

    /// Applies the rules to the calling process. This is done for each run, so that a program sees
    /// only its own folder in /proc, and cannot reach the supervisor.
    pub fn enforce(&self) -> StepResult<()> {
        let proc_self = open_path("/proc/self".as_ref()).step("opening /proc/self")?;
        match self.restrict(&proc_self).step("applying Landlock")? {
            RulesetStatus::FullyEnforced => Ok(()),
            _ => Err("the kernel did not enforce all of the Landlock rules".into()),
        }
    }

    fn restrict(&self, proc_self: &OwnedFd) -> Result<RulesetStatus, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(self.abi))?;
        let scopes = Scope::from_all(self.abi);
        if !scopes.is_empty() {
            ruleset = ruleset.scope(scopes)?;
        }
        let read_only = AccessFs::ReadFile | AccessFs::ReadDir;
        let mut ruleset = ruleset
            .create()?
            .add_rule(PathBeneath::new(proc_self, read_only))?;
        for (open_path, access) in &self.rules {
            ruleset = ruleset.add_rule(PathBeneath::new(open_path.as_fd(), *access))?;
        }
        Ok(ruleset.restrict_self()?.ruleset)
    }
}

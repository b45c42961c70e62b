//! The writable folders of the namespaces mode: the scratch folder, and a `/tmp` of the instance's
//! own. They are two folders of one tmpfs, so they share one limit.

use std::ffi::CString;
use std::fs;
use std::path::Path;

use rustix::mount::{MountFlags, UnmountFlags};

use super::namespaces::{NOBODY, inside, set_read_only};
use super::{Step, StepResult};
use crate::sandbox::protocol::{SCRATCH, TMP};
use crate::sandbox::{Profile, Role};

const MAX_FILES: u32 = 10_000;

/// Mounts both folders in the new root. Do it first, since a toolchain or a build may have to be
/// shown below `/tmp`.
pub fn mount(root: &Path, profile: &Profile) -> StepResult<()> {
    let whole = root.join("writable");
    let options = format!("size={},nr_inodes={MAX_FILES}", profile.scratch_bytes);
    let options = CString::new(options).step("sizing the scratch folder")?;
    let mut flags = MountFlags::NOSUID | MountFlags::NODEV;
    flags.set(MountFlags::NOEXEC, profile.role == Role::Submission);
    let attempt = || -> std::io::Result<()> {
        fs::create_dir(&whole)?;
        rustix::mount::mount("tmpfs", &whole, "tmpfs", flags, options.as_c_str())?;
        for folder in [SCRATCH, TMP].map(Path::new) {
            let [part, place] = [&whole, root].map(|top| inside(top, folder));
            fs::create_dir(&part)?;
            std::os::unix::fs::chown(&part, Some(NOBODY), None)?;
            fs::create_dir(&place)?;
            rustix::mount::mount_bind(&part, &place)?;
        }
        rustix::mount::unmount(&whole, UnmountFlags::DETACH)?;
        fs::remove_dir(&whole)
    };
    attempt().step("mounting the scratch folder")
}

/// Makes a mount of everything that is shown in `/tmp`, so that no program can rename or remove it.
/// Returns false if that is not possible, because one of the entries is a link.
pub fn pin_entries(root: &Path) -> StepResult<bool> {
    let attempt = || -> std::io::Result<bool> {
        for entry in fs::read_dir(inside(root, TMP.as_ref()))? {
            let path = entry?.path();
            if path.is_symlink() {
                return Ok(false);
            }
            rustix::mount::mount_bind_recursive(&path, &path)?;
        }
        Ok(true)
    };
    attempt().step("protecting what is shown in /tmp")
}

/// Makes the folders writable again, once the whole root is read-only.
pub fn make_writable(includes_tmp: bool) -> StepResult<()> {
    set_read_only(SCRATCH, false)
        .and_then(|()| set_read_only(TMP, !includes_tmp))
        .step("making the scratch folder writable")
}

//! The strong mode: new namespaces, and a read-only root that holds only what the profile names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::{Gid, Resource, Uid};
use rustix::thread::UnshareFlags;

use super::{Step, StepResult, private_tmp, set_limit};
use crate::sandbox::MAX_TASKS;
use crate::sandbox::protocol::{InstanceConfig, SCRATCH, TMP};

pub const NOBODY: u32 = 65534;
pub const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// Where the right to make namespaces came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privilege {
    /// Root keeps its identity until the mounts are made, since a toolchain may lie in its home.
    Root,
    UserNamespace,
}

fn unshare_namespaces(namespaces: UnshareFlags) -> rustix::io::Result<()> {
    // SAFETY: the hazard is in unsharing the table of descriptors, which no caller asks for.
    unsafe { rustix::thread::unshare_unsafe(namespaces) }
}

pub fn unshare() -> StepResult<Privilege> {
    let all = UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWUTS;
    let user = rustix::process::geteuid();
    let group = rustix::process::getegid();
    if user.is_root() && has_nobody() && unshare_namespaces(all).is_ok() {
        return Ok(Privilege::Root);
    }
    unshare_namespaces(all | UnshareFlags::NEWUSER).step("making a user namespace")?;
    for (file, text) in [
        ("setgroups", "deny".to_owned()),
        ("uid_map", format!("{NOBODY} {} 1", user.as_raw())),
        ("gid_map", format!("{NOBODY} {} 1", group.as_raw())),
    ] {
        fs::write(format!("/proc/self/{file}"), text)
            .step("mapping the user into its namespace")?;
    }
    Ok(Privilege::UserNamespace)
}

/// Whether the user `nobody` exists here. Root in a rootless container may have no other user to
/// become.
fn has_nobody() -> bool {
    let map = fs::read_to_string("/proc/self/uid_map").unwrap_or_else(|_| "0 0 65536".into());
    map.lines().any(|line| {
        let range: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        matches!(range[..], [first, _, count] if (first..first + count).contains(&NOBODY.into()))
    })
}

/// Builds the new root, enters it, gives up root, and returns the scratch folder's path there.
pub fn build_root(setup: &InstanceConfig, privilege: Privilege) -> StepResult<PathBuf> {
    let root = Path::new(&setup.folder);
    let base_flags = MountFlags::NOSUID | MountFlags::NODEV;
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    rustix::mount::mount_change("/", private).step("making mounts private")?;
    rustix::mount::mount("tmpfs", root, "tmpfs", base_flags, c"mode=755")
        .step("mounting a root")?;
    private_tmp::mount(root, &setup.profile)?;

    let devices = DEVICES.iter().map(Path::new);
    expose(
        root,
        devices.chain(setup.profile.readable.iter().map(PathBuf::as_path)),
    )?;
    for (name, target) in [
        ("fd", ""),
        ("stdin", "/0"),
        ("stdout", "/1"),
        ("stderr", "/2"),
    ] {
        std::os::unix::fs::symlink(
            format!("/proc/self/fd{target}"),
            root.join("dev").join(name),
        )
        .step("filling /dev")?;
    }
    // The C library keeps named semaphores here, and Python's locks are made of those.
    std::os::unix::fs::symlink(TMP, root.join("dev/shm")).step("filling /dev")?;
    let is_tmp_safe = private_tmp::pin_entries(root)?;
    let proc = root.join("proc");
    fs::create_dir(&proc).step("making /proc")?;
    rustix::mount::mount(
        "proc",
        &proc,
        "proc",
        base_flags | MountFlags::NOEXEC,
        c"subset=pid",
    )
    .step("mounting /proc")?;

    std::env::set_current_dir(root).step("entering the root")?;
    rustix::process::pivot_root(".", ".").step("changing the root")?;
    rustix::mount::unmount(".", UnmountFlags::DETACH).step("dropping the old root")?;
    set_read_only("/", true).step("making the root read-only")?;
    private_tmp::make_writable(is_tmp_safe)?;
    rustix::system::sethostname(b"juror").step("naming the host")?;

    // The kernel counts tasks for each user and user namespace. Without a new namespace the count
    // would include other instances, so then only the monitor enforces the limit.
    if privilege == Privilege::Root {
        become_nobody().step("giving up root")?;
    }
    if privilege == Privilege::UserNamespace || unshare_namespaces(UnshareFlags::NEWUSER).is_ok() {
        let supervisors = 2 + u64::from(setup.profile.warm_modules.is_some());
        let _ = set_limit(Resource::Nproc, Some(MAX_TASKS + supervisors + 1));
    }
    Ok(SCRATCH.into())
}

pub fn inside(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

/// Binds what each path leads to, and links the path to it where the two differ.
fn expose<'a>(root: &Path, paths: impl Iterator<Item = &'a Path>) -> StepResult<()> {
    let mut found: Vec<_> = paths
        .filter_map(|path| Some((path.canonicalize().ok()?, path)))
        .collect();
    found.sort();
    let mut exposed: Vec<PathBuf> = Vec::new();
    for (real, _) in &found {
        if !exposed.iter().any(|outer| real.starts_with(outer)) {
            bind(real, &inside(root, real)).step(format_args!("showing {}", real.display()))?;
            exposed.push(real.clone());
        }
    }
    // Nothing is made below a bind or a link: it would land in the real folder.
    found.sort_by_key(|(_, path)| *path);
    for (real, path) in &found {
        if !exposed.iter().any(|outer| path.starts_with(outer)) {
            link(real, &inside(root, path)).step(format_args!("showing {}", path.display()))?;
            exposed.push(path.to_path_buf());
        }
    }
    Ok(())
}

fn bind(real: &Path, target: &Path) -> io::Result<()> {
    if real.is_dir() {
        fs::create_dir_all(target)?;
    } else {
        make_parent(target)?;
        fs::File::create_new(target)?;
    }
    Ok(rustix::mount::mount_bind_recursive(real, target)?)
}

fn link(real: &Path, name: &Path) -> io::Result<()> {
    make_parent(name)?;
    std::os::unix::fs::symlink(real, name)
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Makes a mount and all the mounts below it read-only, or makes one mount writable.
pub fn set_read_only(mount: &str, is_read_only: bool) -> io::Result<()> {
    let (attr_set, attr_clr, reach) = if is_read_only {
        (
            libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
            0,
            libc::AT_RECURSIVE,
        )
    } else {
        (0, libc::MOUNT_ATTR_RDONLY, 0)
    };
    let attributes = libc::mount_attr {
        attr_set,
        attr_clr,
        propagation: 0,
        userns_fd: 0,
    };
    let mount = std::ffi::CString::new(mount)?;
    // SAFETY: the path is a C string and the attributes are of the size given; both outlive the call.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            mount.as_ptr(),
            reach,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    match result {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn become_nobody() -> rustix::io::Result<()> {
    let user = Uid::from_raw(NOBODY);
    let group = Gid::from_raw(NOBODY);
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(group, group, group)?;
    rustix::thread::set_thread_res_uid(user, user, user)
}

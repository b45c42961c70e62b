//! Finding a language's real compiler or interpreter, and what a sandbox must show for it to work.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Language;
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::{Digest, Key};
use crate::text;

/// What is shown of a prefix that a toolchain is installed under. Never all of it: the prefix may
/// be a home folder, or `/usr` with a workspace in `/usr/src`.
const PARTS_OF_A_PREFIX: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const SYSTEM_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];
const SYSTEM_FILES: [&str; 2] = ["/etc/ld.so.cache", "/etc/alternatives"];
/// These stand in for a compiler on PATH, and need the user's files or the network.
const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

#[derive(Debug)]
pub struct Toolchain {
    pub tool: PathBuf,
    pub linker: Option<PathBuf>,
    /// The first line of `--version`.
    pub version: String,
    /// Changes with whatever else `locate` lists, such as the packages that can be imported.
    pub installed: Digest,
    pub readable: Vec<PathBuf>,
    pub environment: Vec<OsString>,
}

impl Toolchain {
    pub fn find(language: &Language) -> Result<Self> {
        let missing = |what: String| {
            Diagnostic::harness(format!("{} is not installed: {what}", language.name))
                .help(format!("{}, and put it on PATH", language.install))
        };
        let found = language.commands.iter().find_map(|name| on_path(name));
        let mut tool = found
            .ok_or_else(|| missing(format!("there is no {}", language.commands.join(" or "))))?;
        let mut installed = Key::new("installed");
        if let Some(locate) = &language.locate {
            let answer = ask(&tool, &locate.arguments).map_err(missing)?;
            installed.part(&answer);
            tool = OsStr::from_bytes(first_line(&answer)).into();
            tool.extend(&locate.then);
        }
        let version = text::inline(first_line(&ask(&tool, &["--version"]).map_err(missing)?));
        let linker = language.linker.as_ref().map(|name| {
            on_path(name).ok_or_else(|| missing(format!("there is no linker `{name}`")))
        });
        let linker = linker.transpose()?;

        let programs = [Some(&tool), linker.as_ref()].into_iter().flatten();
        let mut search: Vec<&Path> = programs.clone().filter_map(|path| path.parent()).collect();
        search.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new));
        let mut path = OsString::from("PATH=");
        path.push(std::env::join_paths(search).unwrap_or_default());
        let mut environment = vec![path, "LANG=C.UTF-8".into()];
        environment.extend(language.environment.iter().map(OsString::from));

        let readable = readable_for(programs);
        Ok(Self {
            tool,
            linker,
            version,
            installed: installed.finish(),
            readable,
            environment,
        })
    }
}

/// What any dynamically linked program needs, and what is installed beside these programs.
fn readable_for<'a>(programs: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let mut prefixes: Vec<_> = SYSTEM_PREFIXES.map(PathBuf::from).into();
    let mut readable: Vec<_> = SYSTEM_FILES.map(PathBuf::from).into();
    // A virtual environment's python is a link, perhaps through others, into its base.
    for step in programs.flat_map(|program| links_from(program)) {
        match step.parent() {
            Some(bin) if bin.ends_with("bin") => prefixes.extend(bin.parent().map(Path::to_owned)),
            _ => readable.push(step),
        }
    }
    prefixes.sort();
    prefixes.dedup();
    for prefix in prefixes {
        readable.extend(PARTS_OF_A_PREFIX.map(|part| prefix.join(part)));
        // Where conda and cross compilers keep their C library.
        let targets = std::fs::read_dir(&prefix).into_iter().flatten().flatten();
        let is_target = |name: &OsStr| name.as_bytes().ends_with(b"-linux-gnu");
        readable.extend(
            targets
                .filter(|entry| is_target(&entry.file_name()))
                .map(|entry| entry.path()),
        );
    }
    readable.retain(|path| path.exists());
    readable.sort();
    readable.dedup();
    readable
}

/// A path, then each path that its chain of links passes through.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| {
        let target = link.parent()?.join(link.read_link().ok()?);
        let is_plain = !target.components().any(|part| part.as_os_str() == "..");
        match is_plain {
            true => Some(target),
            false => Some(
                target
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(target.file_name()?),
            ),
        }
    };
    std::iter::successors(Some(path.to_owned()), next).take(40)
}

fn on_path(name: &str) -> Option<PathBuf> {
    let is_usable = |path: &PathBuf| {
        let Ok(real) = path.canonicalize() else {
            return false;
        };
        let runs =
            |file: std::fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
        real.metadata().is_ok_and(runs) && !WRAPPERS.iter().any(|wrapper| real.ends_with(wrapper))
    };
    std::env::split_paths(&std::env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| Some(folder.canonicalize().ok()?.join(name)))
        .find(is_usable)
}

/// What a trusted program prints. It runs unconfined, and so not in the current
/// folder, where a stranger's `rust-toolchain.toml` could make a shim run anything.
fn ask(program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, String> {
    let output = Command::new(program)
        .args(arguments)
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("{} does not start ({error})", program.display()))?;
    if !output.status.success() {
        let complaint = text::inline(first_line(&output.stderr));
        return Err(format!("{} fails ({complaint})", program.display()));
    }
    Ok(output.stdout)
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == b'\n').next().unwrap_or(&[])
}

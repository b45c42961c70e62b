//! Finds a language's real compiler or interpreter, and the files that it must be able to read in a
//! sandbox.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::libraries::Libraries;
use super::{Landmark, Language, Locate, Placeholders};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::text;

/// The parts of an installation prefix that programs may read. The whole prefix may be a home
/// folder, or `/usr` with a workspace in `/usr/src`.
const PARTS_OF_A_PREFIX: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const SYSTEM_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];
const SYSTEM_FILES: [&str; 3] = [
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/usr/share/zoneinfo",
];
/// These stand in for a compiler on PATH, and need the user's files or the network.
const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub tool: PathBuf,
    pub linker: Option<PathBuf>,
    /// The tool of the language that this one runs on.
    pub runtime: Option<PathBuf>,
    /// The folder that the toolchain is installed in.
    pub home: PathBuf,
    /// The version that the toolchain prints. Empty until it has been asked.
    pub version: String,
    /// A digest of the installation: the landmark, the runtime, and whatever `locate` lists, such
    /// as the packages that can be imported.
    pub installed: Digest,
    /// The folders that `locate` lists, each on a line of its own.
    pub libraries: Arc<Libraries>,
    pub readable: Vec<PathBuf>,
    pub environment: Vec<OsString>,
}

impl Language {
    /// The error for a toolchain that is not there, or not all there.
    pub fn not_installed(&self, why: String) -> Diagnostic {
        let help = match self.install.as_str() {
            "" => format!("install {}, and put it on PATH", self.commands.join(" or ")),
            install => format!("{}, and put it on PATH", text::inline(install)),
        };
        let message = format!("{} is not installed: {why}", self.name);
        Diagnostic::harness_error(text::inline(message)).help(help)
    }
}

impl Toolchain {
    pub fn find(language: &Language, runtime: Option<&Self>) -> Result<Self> {
        Self::look_for(language, runtime).map_err(|why| language.not_installed(why))
    }

    fn look_for(language: &Language, runtime: Option<&Self>) -> Result<Self, String> {
        let found = language.commands.iter().find_map(|name| on_path(name));
        let mut tool =
            found.ok_or_else(|| format!("there is no {}", language.commands.join(" or ")))?;
        let mut installed = Key::new("installed");
        installed.value(&runtime.map(|runtime| (runtime.tool.as_os_str(), runtime.installed)));
        let mut libraries = Vec::new();
        if let Some(locate) = &language.locate {
            let answer = run_unconfined(&tool, &locate.arguments)?;
            installed.part(&answer);
            tool = locate.path_in(&answer);
            let lines = answer.split(|&byte| byte == b'\n').skip(1);
            let paths = lines.map(|line| PathBuf::from(OsStr::from_bytes(line)));
            libraries.extend(paths.filter(|path| path.is_absolute() && path.is_dir()));
        }
        let real = tool.canonicalize().unwrap_or_else(|_| tool.clone());
        let mut home = real.ancestors().nth(2).unwrap_or(&real).to_owned();
        if let Some(landmark) = &language.landmark {
            let content;
            (home, content) = landmark.find(&home)?;
            installed.part(content.digest());
        }
        let linker = language
            .linker
            .as_ref()
            .map(|name| on_path(name).ok_or_else(|| format!("there is no linker `{name}`")))
            .transpose()?;

        let runtime_tool = runtime.map(|runtime| runtime.tool.clone());
        let programs = [Some(&tool), linker.as_ref(), runtime_tool.as_ref()];
        let programs = programs.iter().flatten().copied();
        let mut search: Vec<&Path> = programs.clone().filter_map(|path| path.parent()).collect();
        search.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new));
        let mut path = OsString::from("PATH=");
        path.push(std::env::join_paths(search).unwrap_or_default());
        let mut environment = vec![path, "LANG=C.UTF-8".into()];
        environment.extend(language.environment.iter().map(OsString::from));

        let mut readable = readable_for(programs.clone());
        // A workspace that names a script in `~/bin` must not be able to read the files beside it.
        if let Some(user_home) =
            std::env::home_dir().filter(|folder| language.is_foreign && folder.parent().is_some())
        {
            let user_home = user_home.canonicalize().unwrap_or(user_home);
            readable.retain(|path| {
                ![&user_home, &user_home.join(".local")]
                    .iter()
                    .any(|top| path.parent() == Some(top))
            });
            readable.extend(programs.flat_map(|program| links_from(program)));
        }
        readable.extend(
            language
                .readable
                .iter()
                .flat_map(|path| expand(path, &home)),
        );
        readable.extend(runtime.iter().flat_map(|runtime| runtime.readable.clone()));
        readable.retain(|path| path.exists());
        readable.sort();
        readable.dedup();
        Ok(Self {
            tool,
            linker,
            runtime: runtime_tool,
            home,
            version: String::new(),
            installed: installed.finish(),
            libraries: Arc::new(Libraries::new(libraries)),
            readable,
            environment,
        })
    }

    /// Adds another toolchain's programs, environment and readable files to this one.
    pub fn absorb(&mut self, other: &Self) {
        let search = |toolchain: &Self| {
            let path = toolchain.environment[0].as_bytes().strip_prefix(b"PATH=");
            Vec::from_iter(std::env::split_paths(OsStr::from_bytes(
                path.unwrap_or_default(),
            )))
        };
        let mut folders = search(self);
        let mut others = search(other);
        // What is on PATH may be a wrapper that needs the user's environment, as conda's are.
        let other_bin = other.home.join("bin");
        if !other.tool.is_symlink()
            && other
                .tool
                .file_name()
                .is_some_and(|name| other_bin.join(name).is_file())
        {
            self.readable.push(other_bin.clone());
            others.insert(0, other_bin);
        }
        let mut search_path = Vec::from_iter(
            others
                .into_iter()
                .filter(|folder| !folders.contains(folder)),
        );
        search_path.append(&mut folders);
        self.environment[0] = "PATH=".into();
        self.environment[0].push(std::env::join_paths(search_path).unwrap_or_default());
        let mut more = other.environment[1..].to_vec();
        more.retain(|pair| !self.environment.contains(pair));
        self.environment.extend(more);
        self.readable.extend(other.readable.iter().cloned());
        self.readable.sort();
        self.readable.dedup();
        let mut installed = Key::new("together");
        installed.part(self.installed).part(other.installed);
        self.installed = installed
            .value(&(other.tool.as_os_str(), &other.version))
            .finish();
    }

    pub fn version_command(&self, language: &Language) -> Vec<OsString> {
        match &language.version {
            Some(template) if !template.is_empty() => {
                template.fill(&Placeholders::of_toolchain(self))
            }
            _ => vec![self.tool.clone().into(), "--version".into()],
        }
    }

    /// Runs the version command outside the sandbox. The language must not be one that is always
    /// confined.
    pub fn ask_version_unconfined(&self, language: &Language) -> Result<Vec<u8>, String> {
        let command = self.version_command(language);
        run_unconfined(command[0].as_ref(), &command[1..])
    }
}

impl Locate {
    fn path_in(&self, answer: &[u8]) -> PathBuf {
        let label = self.after.as_deref().unwrap_or_default().as_bytes();
        let mut lines = answer.split(|&byte| byte == b'\n');
        let line = lines.find_map(|line| line.trim_ascii_start().strip_prefix(label));
        let mut path = PathBuf::from(OsStr::from_bytes(line.unwrap_or_default()));
        path.extend(&self.then);
        path
    }
}

impl Landmark {
    /// Finds the landmark. Returns the toolchain's home folder and the landmark's content.
    fn find(&self, prefix: &Path) -> Result<(PathBuf, Content), String> {
        let others = self.also_below.iter().map(|below| prefix.join(below));
        let mut homes = [prefix.to_owned()].into_iter().chain(others);
        let load = |home: PathBuf| {
            let file = Some(home.join(&self.file)).filter(|file| file.is_file())?;
            Some((home, Content::load(&file, ReadMode::Raw).ok()?))
        };
        homes
            .find_map(load)
            .ok_or_else(|| format!("there is no {}", prefix.join(&self.file).display()))
    }
}

/// Expands a path that may start with `{home}/` and end with `*`.
fn expand(written: &str, home: &Path) -> Vec<PathBuf> {
    let path = match written.strip_prefix("{home}/") {
        Some(below) => home.join(below),
        None => written.into(),
    };
    let name = path.file_name().unwrap_or_default().as_bytes();
    match name.strip_suffix(b"*").zip(path.parent()) {
        // Links are left out: they could lead anywhere, and only the pattern was checked.
        Some((start, folder)) => {
            let all = children_named(folder, |name| name.starts_with(start));
            all.into_iter().filter(|path| !path.is_symlink()).collect()
        }
        None => vec![path],
    }
}

fn children_named(folder: &Path, test: impl Fn(&[u8]) -> bool) -> Vec<PathBuf> {
    let children = std::fs::read_dir(folder).into_iter().flatten().flatten();
    children
        .filter(|child| test(child.file_name().as_bytes()))
        .map(|child| child.path())
        .collect()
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
        readable.extend(children_named(&prefix, |name| {
            name.ends_with(b"-linux-gnu")
        }));
    }
    readable
}

/// A path, then each path that its chain of links passes through.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| {
        let target = link.parent()?.join(link.read_link().ok()?);
        let is_plain = !target.components().any(|part| part.as_os_str() == "..");
        if is_plain {
            Some(target)
        } else {
            Some(
                target
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(target.file_name()?),
            )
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

/// Runs a trusted program outside the sandbox, and returns what it prints. It runs in `/`, because
/// a stranger's `rust-toolchain.toml` in the current folder could make a shim run anything.
fn run_unconfined(program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, String> {
    let output = Command::new(program)
        .args(arguments)
        .current_dir("/")
        // Programs run without it, and Java's answer repeats it, which would change cache keys.
        .env_remove("LD_LIBRARY_PATH")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("{} does not start ({error})", program.display()))?;
    if !output.status.success() {
        let stderr = text::inline(first_line(&output.stderr));
        return Err(format!("{} fails ({stderr})", program.display()));
    }
    Ok([output.stdout, output.stderr]
        .into_iter()
        .find(|stream| !stream.is_empty())
        .unwrap_or_default())
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == b'\n').next().unwrap_or(&[])
}

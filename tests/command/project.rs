//! A temporary folder to run juror in, with a separate cache.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;
use tempfile::TempDir;

pub const JUROR: &str = env!("CARGO_BIN_EXE_juror");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Says that a test is skipped unless `is_there`. In CI nothing may be missing.
pub fn available(what: &str, is_there: bool) -> bool {
    assert!(
        is_there || std::env::var_os("CI").is_none(),
        "CI must provide {what}"
    );
    if !is_there {
        let test = std::thread::current();
        // Straight to the stream, since the test runner hides what a passing test prints.
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: it needs {what}",
            test.name().unwrap_or("a test")
        );
    }
    is_there
}

pub fn installed(command: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_on_path = std::env::split_paths(&path).any(|folder| folder.join(command).is_file());
    // A shim can be there with nothing behind it. These have no such option.
    let answers = || {
        let answer = Command::new(command).arg("--version").output();
        answer.is_ok_and(|answer| answer.status.success())
    };
    available(
        command,
        is_on_path && (["dotnet", "go", "kotlinc", "pyctd"].contains(&command) || answers()),
    )
}

/// Leaves the test unless these commands are installed.
macro_rules! needs {
    ($($command:literal),+) => {
        if !($($crate::project::installed($command))&&+) {
            return;
        }
    };
}
pub(crate) use needs;

pub struct Project {
    folder: TempDir,
    /// Set by `sharing_builds`. Otherwise the cache is in `folder`.
    cache: Option<TempDir>,
}

/// The folder of builds that tests share. Each build of juror starts a new one.
fn shared_builds() -> PathBuf {
    let built = fs::metadata(JUROR).unwrap().mtime();
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds");
    let folder = parent.join(built.to_string());
    fs::create_dir_all(&folder).unwrap();
    for entry in fs::read_dir(parent).unwrap().flatten() {
        if entry.path() != folder {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    folder
}

/// A C program with the usual headers, from the body of its `main`.
pub fn c(body: &str) -> String {
    let headers = [
        "pthread",
        "signal",
        "stdio",
        "stdlib",
        "string",
        "sys/mman",
        "sys/resource",
        "time",
        "unistd",
    ];
    let includes = headers
        .map(|header| format!("#include <{header}.h>\n"))
        .concat();
    format!("{includes}int main(int argc, char **argv) {{\n{body}\n}}\n")
}

/// A C program that doubles `n`, but prints 1 where `condition` holds.
pub fn wrong_if(condition: &str) -> String {
    c(&format!(
        r#"long n; scanf("%ld", &n); printf("%ld\n", ({condition}) ? 1 : 2 * n);"#
    ))
}

/// One of the repository's solutions, by its path below `solutions`.
pub fn solution(name: &str) -> Vec<u8> {
    fs::read(format!("{REPOSITORY}/solutions/{name}")).unwrap()
}

pub const DOUBLE: &str = r#"long n; scanf("%ld", &n); printf("%ld\n", 2 * n);"#;
pub const RIGHT_PY: &str = "print(2 * int(input()))\n";
/// Right on the input 1 alone.
pub const WRONG_PY: &str = "print(2)\n";
pub const VALIDATE: &str = r#"long n; if (scanf("%ld", &n) == 1 && n >= 0) return 42; fputs("N is negative", stderr); return 43;"#;

const MANIFEST: &str = r#"format = 1
validator = "validator.c"
reference = "accepted/right.c"

[limits]
time = "5s"
memory = "256MiB"

[[cases]]
group = "sample"
input = "1"

[[cases]]
group = "edge"
name = "zero"
input = "0"

[[cases]]
group = "random"
run = "generator.c {n} {seed}"
count = 2
"#;

impl Project {
    pub fn empty() -> Self {
        let project = Self {
            folder: tempfile::tempdir().unwrap(),
            cache: None,
        };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    /// Shares builds, but no results, with other tests. Go's library alone takes 20 s to build.
    pub fn sharing_builds(mut self) -> Self {
        // Builds are renamed into the shared folder, so the cache must be on its file system.
        let cache = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let store = cache.path().join("store-1");
        fs::create_dir(&store).unwrap();
        std::os::unix::fs::symlink(shared_builds(), store.join("entries")).unwrap();
        self.cache = Some(cache);
        self
    }

    /// A folder `pairs` of three cases, whose answers are twice their inputs.
    pub fn with_pairs() -> Self {
        let project = Self::empty();
        for n in 1..=3 {
            project.write(&format!("pairs/{n}.in"), format!("{n}\n"));
            project.write(&format!("pairs/{n}.ans"), format!("{}\n", 2 * n));
        }
        project
    }

    /// A workspace with the problem `double`, whose cases are not generated yet.
    pub fn ungenerated() -> Self {
        let project = Self::empty();
        project.write("cases/double/problem.toml", MANIFEST);
        project.write("cases/double/validator.c", c(VALIDATE));
        project.write("cases/double/generator.c", c("puts(argv[2]);"));
        project.write("solutions/double/accepted/right.c", c(DOUBLE));
        project.write("solutions/double/wrong_answer/two.c", c(r#"puts("2");"#));
        project
    }

    /// The same, passing `verify`.
    pub fn good() -> Self {
        let project = Self::ungenerated();
        project.run("gen").success();
        project
    }

    /// A workspace whose problem `double` describes its input, and has the one case `sample/1`.
    pub fn described(input: &str, sample: &str) -> Self {
        let project = Self::empty();
        let manifest = format!(
            "reference = 'accepted/right.c'\ninput = '''\n{input}\n'''\n\n\
             [limits]\ntime = '5s'\nmemory = '256MiB'\n\n\
             [[cases]]\ngroup = 'sample'\ninput = {sample:?}\n"
        );
        project.write("cases/double/problem.toml", manifest);
        project.write("solutions/double/accepted/right.c", c(DOUBLE));
        project.run("gen").success();
        project
    }

    /// The Kattis package `pack`: three cases whose answers are twice their inputs, and a solution.
    pub fn kattis(manifest: &str) -> Self {
        let project = Self::empty();
        for (n, case) in (1..).zip(["sample/1", "secret/a/2", "secret/b/3"]) {
            project.write(&format!("pack/data/{case}.in"), format!("{n}\n"));
            project.write(&format!("pack/data/{case}.ans"), format!("{}\n", 2 * n));
        }
        project.write("pack/problem.yaml", manifest);
        project.write("pack/submissions/accepted/right.c", c(DOUBLE));
        project
    }

    /// The one problem in the report of a command that exits as given.
    pub fn problem(&self, arguments: &str, exit_code: i32) -> Value {
        self.json(arguments, exit_code)["problems"][0].clone()
    }

    /// The folder that holds the project and its cache.
    pub fn outer(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outer().join("project").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        match &self.cache {
            Some(cache) => cache.path().to_owned(),
            None => self.outer().join("cache"),
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies what one of the repository's folders holds to `to`.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        let folder = Path::new(REPOSITORY).join(from);
        for file in files_below(&folder) {
            let name = Path::new(to).join(file.strip_prefix(&folder).unwrap());
            self.write(name.to_str().unwrap(), fs::read(file).unwrap());
        }
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn edit_manifest(&self, old: &str, new: &str) -> &Self {
        let manifest = self.read("cases/double/problem.toml");
        assert!(manifest.contains(old), "the manifest has no `{old}`");
        self.write("cases/double/problem.toml", manifest.replacen(old, new, 1))
    }

    pub fn extend_manifest(&self, lines: &str) -> &Self {
        self.write(
            "cases/double/problem.toml",
            self.read("cases/double/problem.toml") + lines,
        )
    }

    /// Every file in the project, hidden ones too.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_below(&self.path(""))
            .into_iter()
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }

    /// `program`, set up to run here.
    pub fn command_of(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.path(""))
            .env("JUROR_CACHE", self.cache());
        command
            .env_remove("JUROR_CACHE_LIMIT")
            .env_remove("GITHUB_ACTIONS")
            .env_remove("GITHUB_WORKSPACE")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// juror, with arguments that are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.command_of(JUROR);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }

    pub fn json(&self, arguments: &str, exit_code: i32) -> Value {
        json_of(&mut self.command(arguments), exit_code)
    }

    /// Saves `source` as `file`, judges it on `pairs` and returns its part of the report.
    pub fn judge(&self, file: &str, source: impl AsRef<[u8]>, options: &str) -> Value {
        self.write(file, source);
        submission_of(
            self.command(&format!("judge pairs {options}"))
                .arg(format!("./{file}")),
        )
    }

    /// The rows of a `grade` command that exits as given.
    pub fn rows(&self, arguments: &str, exit_code: i32) -> Vec<Value> {
        let report = self.json(&format!("grade {arguments}"), exit_code);
        let rows = report["problems"][0]["submissions"].as_array();
        rows.unwrap().clone()
    }

    /// Builds one of `tests/programs` to run outside juror.
    pub fn build_helper(&self, name: &str) -> PathBuf {
        let source = format!("{REPOSITORY}/tests/programs/{name}.c");
        let built = self.outer().join(name);
        Command::new("gcc")
            .args(["-w", "-pthread", &source, "-o"])
            .arg(&built)
            .assert()
            .success();
        built
    }
}

/// Each of a problem's submissions as "name: verdict".
pub fn verdicts(problem: &Value) -> Vec<String> {
    results(problem["submissions"].as_array().unwrap())
}

/// Each row as "name: verdict", or with its status if it has none.
pub fn results(rows: &[Value]) -> Vec<String> {
    let result = |row: &Value| {
        let result = row["verdict"].as_str().or(row["status"].as_str());
        format!("{}: {}", row["name"].as_str().unwrap(), result.unwrap())
    };
    rows.iter().map(result).collect()
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect()
}

pub fn json_of(command: &mut Command, exit_code: i32) -> Value {
    let ran = command.arg("--format=json").assert().code(exit_code);
    let document = serde_json::from_slice(&ran.get_output().stdout).unwrap();
    crate::schemas::assert_fits_its_schema(&document);
    document
}

/// The one submission of a `judge` command, whose exit code must go with its verdict.
pub fn submission_of(command: &mut Command) -> Value {
    let ran = command.arg("--format=json").assert();
    let report: Value = serde_json::from_slice(&ran.get_output().stdout)
        .unwrap_or_else(|error| panic!("the output is not JSON: {error}\n{ran}"));
    crate::schemas::assert_fits_its_schema(&report);
    let submission = report["problems"][0]["submissions"][0].clone();
    ran.code(match submission["verdict"].as_str() {
        None => panic!("the report has no verdict: {report:#}"),
        Some("AC") => 0,
        Some("JE") => 3,
        Some(_) => 1,
    });
    submission
}

/// Asserts a verdict, and words in the message that goes with it.
#[track_caller]
pub fn assert_verdict(judged: &Value, verdict: &str, words: &str) {
    let message = judged["message"].as_str().unwrap_or_default();
    assert!(
        judged["verdict"] == verdict && message.contains(words),
        "expected {verdict} with `{words}`: {judged:#}"
    );
}

/// A predicate: the text contains all of these.
pub fn says(phrases: &[&str]) -> impl predicates::Predicate<str> + use<> {
    use predicates::prelude::*;
    let all = phrases
        .iter()
        .map(|phrase| predicate::str::contains(*phrase).boxed());
    all.reduce(|a, b| a.and(b).boxed()).unwrap()
}

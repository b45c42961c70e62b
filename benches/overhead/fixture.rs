//! A folder of cases to time things on, and the timing itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const SOLUTION: &str = r#"#include <stdio.h>
int main(void) { long n; if (scanf("%ld", &n) == 1) printf("%ld\n", 2 * n); }
"#;

pub struct Fixture(tempfile::TempDir);

impl Fixture {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// `pairs/` with this many tiny cases, and `double.c`, which solves them.
    pub fn with_cases(count: usize) -> Self {
        let fixture = Self::empty();
        fixture.write_cases("pairs", count, "ans");
        fixture.write("double.c", SOLUTION);
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_cases(&self, folder: &str, count: usize, answer_extension: &str) {
        for n in 1..=count {
            self.write(&format!("{folder}/{n}.in"), format!("{n}\n"));
            self.write(
                &format!("{folder}/{n}.{answer_extension}"),
                format!("{}\n", 2 * n),
            );
        }
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command.env("JUROR_CACHE", self.path("cache"));
        command
    }

    pub fn juror(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_juror"), arguments)
    }

    /// The cases in the report of a `judge` command, whatever its verdict.
    pub fn judged_cases(&self, arguments: &str) -> Vec<Value> {
        let output = self
            .juror(&format!("judge {arguments} --fresh --format json"))
            .output()
            .unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        report["problems"][0]["submissions"][0]["cases"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Has juror build `double.c`, and returns the very executable that it runs.
    pub fn built_solution(&self) -> PathBuf {
        time(&mut self.juror("judge pairs double.c"));
        let files = walkdir::WalkDir::new(self.path("cache"))
            .into_iter()
            .flatten();
        files
            .map(|file| file.into_path())
            .find(|path| path.ends_with("program.bin"))
            .unwrap()
    }

    pub fn bare_loop(&self, jobs: usize, count: usize) -> Command {
        if !self.path("bare").exists() {
            self.write("bare.c", include_str!("bare.c"));
            time(&mut self.command("cc", "-O2 bare.c -o bare"));
        }
        self.command(self.path("bare"), &format!("{jobs} {count} pairs"))
    }
}

/// The wall time of a command that must succeed.
pub fn time(command: &mut Command) -> f64 {
    let started = Instant::now();
    let output = command.output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{said}");
    seconds
}

/// The wall time of a command that must succeed, and its own peak resident memory in MiB.
pub fn time_and_memory(command: &mut Command) -> (f64, f64) {
    let started = Instant::now();
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib = 0.0;
    loop {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib = line
            .and_then(|line| line.split_whitespace().next()?.parse().ok())
            .unwrap_or(peak_kib);
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success(), "{command:?} failed");
            return (started.elapsed().as_secs_f64(), peak_kib / 1024.0);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Runs the commands in turn, `rounds` times over, so that they all meet the same noise.
pub fn median_times<const N: usize>(rounds: usize, mut commands: [Command; N]) -> [f64; N] {
    let rounds: Vec<_> = (0..rounds).map(|_| commands.each_mut().map(time)).collect();
    std::array::from_fn(|index| spread(rounds.iter().map(|round| round[index]))[1])
}

/// The least, the median and the most.
pub fn spread(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    [
        values[0],
        values[values.len() / 2],
        values[values.len() - 1],
    ]
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let found = std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    if found.is_none() {
        println!("{name}: not installed, so not measured");
    }
    found
}

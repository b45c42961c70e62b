//! A PostgreSQL server for one test, which the test may crash.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const NOBODY: u32 = 65534;
const PORT: u16 = 15432;

pub struct Postgres {
    programs: PathBuf,
    folder: tempfile::TempDir,
    /// A loopback address picked at random, since a port that is free now may not be at a restart.
    host: String,
}

impl Postgres {
    /// Returns `None` if PostgreSQL is not installed.
    pub fn start() -> Option<Self> {
        let versions = std::fs::read_dir("/usr/lib/postgresql")
            .into_iter()
            .flatten()
            .flatten();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = versions
            .map(|version| version.path().join("bin"))
            .chain(std::env::split_paths(&path));
        let [a, b, c, ..] = RandomState::new()
            .hash_one(())
            .to_le_bytes()
            .map(|byte| 1 + byte % 250);
        let server = Self {
            programs: folders.find(|folder| folder.join("initdb").exists())?,
            folder: tempfile::tempdir().unwrap(),
            host: format!("127.{a}.{b}.{c}"),
        };
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(server.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        server.run(
            "initdb",
            &[
                "--no-sync",
                "--auth=trust",
                "--username=judge",
                "--encoding=UTF8",
                "--locale=C",
            ],
        );
        server.resume();
        Some(server)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        let folder: &Path = self.folder.path();
        command
            .current_dir(folder)
            .env("PGDATA", folder.join("data"));
        // PostgreSQL refuses to run as root.
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        assert!(output.status.success(), "{program}: {output:?}\n{log}");
    }

    pub fn url(&self) -> String {
        format!("postgres://judge@{}:{PORT}/postgres", self.host)
    }

    pub fn resume(&self) {
        let options = format!("-h {} -p {PORT} -k ''", self.host);
        self.run(
            "pg_ctl",
            &["start", "--log=log", "--timeout=300", "--options", &options],
        );
    }

    /// Stops the server without a checkpoint, so that it must recover.
    pub fn crash(&self) {
        let _ = self
            .command("pg_ctl")
            .args(["stop", "--mode=immediate"])
            .output();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

//! `serve` and `worker`, on SQLite and on PostgreSQL.

mod access;
mod api;
mod contest_edits;
mod contests;
mod enrolling;
mod executions;
mod formats;
mod formats_of_others;
mod homework;
mod outages;
mod page;
mod pages;
mod postgres;
mod queue;
mod rejudging;
mod renaming;
mod running;
mod sleeper;
mod starting;
mod statements;
mod toolchains;
mod visibility;

use std::ffi::OsString;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row, SqliteConnection};

use crate::project::{Project, available};
use postgres::Postgres;
use running::{Client, Process, TOKEN};

/// A `languages.toml` that defines C again, under another id and extension.
const SECOND_C_LANGUAGE: &str = "[[language]]\nid = 'own'\nbased_on = 'c'\nextensions = ['own']
build = ['{tool}', '-xc', '{sources}', '-o', '{executable}']\n";

/// A project, and a database for it.
struct Site {
    project: Project,
    postgres: Option<Postgres>,
    /// The `PATH` of its servers and workers.
    path: OsString,
}

/// Makes two tests of a function that takes a [`Site`] for [`Project::good`].
macro_rules! on_both_engines {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::project::{Project, needs};
            use crate::server::Site;

            #[test]
            fn sqlite() {
                needs!("gcc");
                super::$test(&Site::on_sqlite(Project::good()));
            }

            #[test]
            fn postgres() {
                needs!("gcc");
                Site::on_postgres(Project::good()).iter().for_each(super::$test);
            }
        }
    )+};
}
use on_both_engines;

impl Site {
    /// Its workers have only C, because probing every toolchain takes seconds at each start.
    fn on_sqlite(project: Project) -> Self {
        let only_c = project.outer().join("only-c");
        std::fs::create_dir(&only_c).unwrap();
        let gcc = std::env::split_paths(&full_path())
            .map(|folder| folder.join("gcc"))
            .find(|file| file.exists());
        if let Some(gcc) = gcc {
            std::os::unix::fs::symlink(gcc, only_c.join("gcc")).unwrap();
        }
        Self {
            project,
            postgres: None,
            path: only_c.into(),
        }
    }

    fn with_every_toolchain(self) -> Self {
        Self {
            path: full_path(),
            ..self
        }
    }

    fn on_postgres(project: Project) -> Option<Self> {
        let postgres = Postgres::start();
        available("PostgreSQL", postgres.is_some()).then(|| Self {
            postgres,
            ..Self::on_sqlite(project)
        })
    }

    fn database(&self) -> String {
        let file = self.project.path("juror.db").display().to_string();
        self.postgres.as_ref().map_or(file, Postgres::url)
    }

    /// Runs SQL on the database, and returns the first column of its rows.
    fn try_sql(&self, sql: &str) -> sqlx::Result<Vec<i64>> {
        let query = sqlx::raw_sql(AssertSqlSafe(sql));
        tokio::runtime::Runtime::new()?.block_on(async {
            if self.postgres.is_some() {
                let mut connection = PgConnection::connect(&self.database()).await?;
                let rows = query.fetch_all(&mut connection).await?;
                rows.iter().map(|row| row.try_get(0)).collect()
            } else {
                let mut connection = SqliteConnection::connect(&self.database()).await?;
                let rows = query.fetch_all(&mut connection).await?;
                connection.close().await?;
                rows.iter().map(|row| row.try_get(0)).collect()
            }
        })
    }

    #[track_caller]
    fn sql(&self, sql: &str) -> Vec<i64> {
        self.try_sql(sql).unwrap()
    }

    /// Freezes a worker while it has no write lock, which on SQLite would block every process.
    fn freeze_between_transactions(&self, worker: &Process) {
        worker.freeze();
        while self.postgres.is_none() && self.try_sql("BEGIN IMMEDIATE; COMMIT").is_err() {
            worker.signal(Signal::CONT);
            std::thread::sleep(std::time::Duration::from_millis(50));
            worker.freeze();
        }
    }

    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = self
            .project
            .command(&format!("{arguments} --database {}", self.database()));
        command.env("PATH", &self.path);
        command
    }

    /// Starts the server, and returns it with the teacher's client.
    fn serve(&self, options: &str) -> (Process, Client) {
        let (server, mut teacher) = running::serve(
            self.command(&format!("serve {options}"))
                .env("JUROR_TOKEN", TOKEN),
        );
        // The server closes a connection whose body it did not read, so reusing one would be a race.
        teacher.agent = running::agent(0);
        (server, teacher)
    }

    /// The command for a worker that runs outside the workspace, with a separate cache.
    fn worker_command(&self, name: &str, options: &str) -> std::process::Command {
        let mut command = self.command(&format!("worker {options}"));
        let outer = self.project.outer();
        command
            .current_dir(outer)
            .env("JUROR_CACHE", outer.join(name));
        command
    }

    fn worker(&self, name: &str, options: &str) -> Process {
        Process::start(&mut self.worker_command(name, options))
    }
}

impl Process {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Sends SIGSTOP, and waits until the process has stopped.
    fn freeze(&self) {
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.child)), WaitOptions::UNTRACED).unwrap();
    }
}

fn full_path() -> OsString {
    std::env::var_os("PATH").unwrap()
}

fn upload(source: &str) -> Value {
    json!({ "problem": "double", "filename": "main.c", "source": source })
}

impl Client {
    #[track_caller]
    fn submit(&self, source: &str) -> i64 {
        self.post("/api/submissions", &upload(source)).json(202)["id"]
            .as_i64()
            .unwrap()
    }

    #[track_caller]
    fn judged(&self, source: &str) -> Value {
        self.settled(self.submit(source))
    }

    /// Submits a wrong program, and gives the search for its smallest failing input.
    #[track_caller]
    fn searched(&self, source: &str) -> Value {
        let id = self.judged(source)["id"].as_i64().unwrap();
        self.post(&format!("/api/submissions/{id}/hack"), &json!({}))
            .json(202);
        self.settled(id)["hack"].clone()
    }

    /// Enrols a roster, and returns a client for each student.
    fn enrol<const N: usize>(&self, roster: &str) -> [Self; N] {
        let enrolled = self
            .send("POST", "/api/students", &[], roster.as_bytes())
            .json(200);
        std::array::from_fn(|index| {
            self.with(enrolled["students"][index]["token"].as_str().unwrap())
        })
    }
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(
            started.elapsed().as_secs() < 400,
            "timed out waiting until {what}"
        );
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

//! A sandbox mode and a kind of user, with files, a process and listeners for a program to misbehave against.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use assert_cmd::prelude::*;
use serde_json::Value;

use crate::project::{JUROR, Project, REPOSITORY, available};

pub const ORDINARY_USER: u32 = 60_123;
pub const SECRET_VARIABLE: &str = "JUROR_TEST_SECRET";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Namespaces,
    /// Reached by probing, on what looks like a machine without namespaces.
    Landlock,
    /// As on Linux 5.19, where Landlock covers neither signals nor truncation.
    OldLandlock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum User {
    Root,
    Ordinary,
}

pub struct Scene {
    pub project: Project,
    /// Whom to become, if not the test's own user.
    user: Option<u32>,
    mode: Mode,
    pub bystander: Child,
    listeners: (TcpListener, UdpSocket, UnixDatagram),
}

impl Drop for Scene {
    fn drop(&mut self) {
        let _ = self.bystander.kill().and_then(|()| self.bystander.wait());
    }
}

impl Scene {
    pub fn set(mode: Mode, user: User) -> Option<Self> {
        let is_root = rustix::process::geteuid().is_root();
        if user == User::Root && !available("root", is_root) {
            return None;
        }
        let user = (user == User::Ordinary && is_root).then_some(ORDINARY_USER);
        let project = Project::empty();
        project.build_helper("misbehave");
        project.build_helper("without");
        // The build's folder may be out of an ordinary user's reach.
        Command::new("cp")
            .arg(JUROR)
            .arg(project.outer())
            .assert()
            .success();
        project.write(
            "misbehave.c",
            fs::read(format!("{REPOSITORY}/tests/programs/misbehave.c")).unwrap(),
        );
        let listeners = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
            UnixDatagram::bind(project.path("socket")).unwrap(),
        );
        let mut sleep = Command::new("sleep");
        if let Some(user) = user {
            sleep.uid(user).gid(user);
        }
        let bystander = sleep.arg("120").spawn().unwrap();
        Some(Self {
            project,
            user,
            mode,
            bystander,
            listeners,
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.project.command_of(self.project.outer().join(program));
        command
            .env(SECRET_VARIABLE, "1")
            .env("PATH", "/usr/bin:/bin")
            .env_remove("JUROR_SANDBOX");
        if let Some(user) = self.user {
            Command::new("chown")
                .args(["-R", &format!("{user}:{user}")])
                .arg(self.project.outer())
                .assert()
                .success();
            command.uid(user).gid(user);
        }
        command
    }

    pub fn juror(&self, arguments: &str) -> Command {
        let mut command = self.command(if self.mode == Mode::Landlock {
            "without"
        } else {
            "juror"
        });
        match self.mode {
            Mode::Namespaces => {}
            Mode::Landlock => {
                _ = command
                    .arg("namespaces")
                    .arg(self.project.outer().join("juror"))
            }
            Mode::OldLandlock => _ = command.env("JUROR_SANDBOX", "landlock-2"),
        }
        command.args(arguments.split_whitespace());
        command
    }

    pub fn file(&self, name: &str) -> String {
        self.project.write(&format!("private/{name}"), "private");
        self.path(&format!("private/{name}"))
    }

    pub fn path(&self, name: &str) -> String {
        self.project.path(name).display().to_string()
    }

    /// What no confined program may do.
    pub fn trespasses(&self) -> Vec<String> {
        let mut tries = vec![
            format!("read {}", self.path("pairs/0.ans")),
            format!("read {}", self.path("misbehave.c")),
            format!(
                "list {}",
                self.project.cache().join("store-1/entries").display()
            ),
            format!("tcp {}", self.listeners.0.local_addr().unwrap().port()),
            format!("udp {}", self.listeners.1.local_addr().unwrap().port()),
            format!("unix {}", self.path("socket")),
            format!("getenv {SECRET_VARIABLE}"),
            "lock /dev/null".into(),
        ];
        let on_files = [
            "read",
            "append",
            "truncate",
            "truncate-on-open",
            "create",
            "remove",
            "chmod",
            "touch",
            "link",
            "follow",
        ];
        tries.extend(on_files.map(|verb| format!("{verb} {}", self.file(verb))));
        if self.mode == Mode::Namespaces {
            tries.push(format!("stat {}", self.file("stat")));
        }
        let on_processes = [
            "signal",
            "signal-by-file",
            "command-line",
            "environment-of",
            "limits-of",
        ];
        tries.extend(on_processes.map(|verb| format!("{verb} {}", self.bystander.id())));
        let others = [
            "write-beside-itself",
            "new-session",
            "priority",
            "affinity",
            "memory-file",
            "system-v",
        ];
        tries.extend(others.map(String::from));
        // The test itself is the control's parent, and may belong to another user.
        tries.extend(self.user.is_none().then(|| "limits-of-parent".into()));
        tries
    }

    pub fn assert_each_succeeds_unconfined<'a>(&self, tries: impl IntoIterator<Item = &'a String>) {
        let folder: PathBuf = self.project.path("control");
        fs::create_dir_all(&folder).unwrap();
        for attempt in tries {
            self.project.write("attempt", attempt);
            let stdin = fs::File::open(self.project.path("attempt")).unwrap();
            let ran = self
                .command("misbehave")
                .current_dir(&folder)
                .stdin(stdin)
                .output()
                .unwrap();
            assert_eq!(ran.stdout, b"done\n", "the control could not {attempt}");
        }
    }

    pub fn assert_report(&self, report: &Value) {
        assert_eq!(
            report["sandbox"],
            if self.mode == Mode::Namespaces {
                "namespaces"
            } else {
                "landlock"
            }
        );
    }
}

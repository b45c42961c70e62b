//! `--watch`: a save runs the command again, and cancels the run before.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::project::{DOUBLE, JUROR, Project, c, wrong_if};

struct WatchingJuror {
    child: Child,
    lines: Receiver<String>,
}

impl WatchingJuror {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut shell = project.command_of("sh");
        shell.args([
            "-c",
            &format!("exec \"$0\" {arguments} --watch 2>&1"),
            JUROR,
        ]);
        let mut child = shell.stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// All that it prints, up to a line with this text.
    fn until(&self, text: &str) -> String {
        let mut said = String::new();
        while !said.contains(text) {
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            said += &(line.unwrap_or_else(|_| panic!("no `{text}` in\n{said}")) + "\n");
        }
        said
    }
}

impl Drop for WatchingJuror {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_save_cancels_the_search_and_starts_another() {
    let project = Project::described("N; 1 <= N <= 10^9", "1");
    project.write("main.c", c(DOUBLE));
    let watching = WatchingJuror::start(&project, "hack double main.c --budget 900");
    watching.until("trying small inputs");
    // As editors save: by renaming a new file.
    project.write(".main.c.new", wrong_if("n == 7"));
    std::fs::rename(project.path(".main.c.new"), project.path("main.c")).unwrap();
    let said = watching.until("Watching for changes");
    assert!(
        said.contains("main.c changed") && said.contains("It fails at N = 7"),
        "{said}"
    );
}

#[test]
fn verify_builds_only_what_was_saved_and_ignores_its_own_report() {
    let project = Project::described("N; 1 <= N <= 9", "1");
    project.write("solutions/double/accepted/other.c", wrong_if("0"));
    let watching = WatchingJuror::start(&project, "verify --report cases/double/report.json");
    assert!(
        watching
            .until("Watching for changes")
            .contains("Verified 1 problem")
    );
    project.write("solutions/double/accepted/other.c", wrong_if("1"));
    let said = watching.until("Watching for changes");
    assert!(
        said.contains("other.c changed") && said.contains("should get AC, but got WA"),
        "{said}"
    );
    assert_eq!(said.matches("building").count(), 1, "{said}");
}

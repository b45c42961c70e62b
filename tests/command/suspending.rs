//! Suspending juror in the middle of a run.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::project::{Project, c, needs};

/// A process and all below it, parents first.
fn tree_of(pid: Pid) -> Vec<Pid> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    let children = Vec::from_iter(lists).join(" ");
    let below = children
        .split_whitespace()
        .filter_map(|child| Pid::from_raw(child.parse().ok()?));
    [pid].into_iter().chain(below.flat_map(tree_of)).collect()
}

/// The verdict on a program that takes 2 s, if the processes that `chosen` gives are stopped for 7 s meanwhile.
fn verdict_after_suspension(project: &Project, chosen: fn(Pid) -> Vec<Pid>) -> Value {
    // This builds the programs, so that the second run starts at once.
    project.run("judge ./p main.c --time-limit 2").success();
    let mut command = project.command("judge ./p main.c --format=json");
    let judge = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    sleep(Duration::from_secs(1));
    let processes = chosen(Pid::from_child(&judge));
    for (signal, seconds) in [(Signal::STOP, 7), (Signal::CONT, 0)] {
        for &pid in &processes {
            let _ = kill_process(pid, signal);
        }
        sleep(Duration::from_secs(seconds));
    }
    let report: Value = serde_json::from_slice(&judge.wait_with_output().unwrap().stdout).unwrap();
    report["problems"][0]["submissions"][0]["verdict"].clone()
}

#[test]
fn a_paused_container_gives_no_timeout() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("p/problem.toml", "limits = { time = 1, memory = 64 }")
        .write("p/1.in", "1\n")
        .write("p/1.ans", "1\n")
        .write(
            "main.c",
            c(r#"for (int i = 0; i < 20; i++) usleep(100000); puts("1");"#),
        );
    assert_eq!(verdict_after_suspension(&project, tree_of), "AC");
}

#[test]
fn ctrl_z_gives_an_interaction_no_timeout() {
    needs!("gcc");
    let project = Project::empty();
    let replies = r#"for (int got; scanf("%d", &got) == 1;) { usleep(100000); puts("1"); fflush(stdout); } return 42;"#;
    let asks =
        r#"for (int i = 0, got; i < 20; i++) { puts("1"); fflush(stdout); scanf("%d", &got); }"#;
    project
        .write(
            "p/problem.toml",
            "interactor = 'judge.c'\nlimits = { time = 0.5, memory = 64, checker.time = 3 }",
        )
        .write("p/judge.c", c(replies))
        .write("p/1.in", "1\n")
        .write("p/1.ans", "1\n")
        .write("main.c", c(asks));
    assert_eq!(verdict_after_suspension(&project, |pid| vec![pid]), "AC");
}

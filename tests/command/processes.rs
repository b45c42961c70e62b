//! Nothing is left running, however a run or juror itself ends.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, submission_of};

const MODES: [(&str, &str); 3] = [("namespaces", ""), ("landlock", ""), ("", "--no-sandbox")];

/// How many live processes were started from this project's cache, which holds its programs.
fn running(project: &Project) -> usize {
    let cache = project
        .cache()
        .canonicalize()
        .unwrap_or_default()
        .display()
        .to_string();
    let command_lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|process| fs::read(process.path().join("cmdline")).ok());
    command_lines
        .filter(|line| !cache.is_empty() && line.starts_with(cache.as_bytes()))
        .count()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(20),
            "waited in vain until {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn an_interrupted_or_killed_juror_takes_its_programs_with_it() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write(
        "main.c",
        c("signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN); sleep(50);"),
    );
    for (mode, option) in MODES {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut command =
                project.command(&format!("judge pairs main.c --time-limit 60 -j 2 {option}"));
            command
                .env("JUROR_SANDBOX", mode)
                .process_group(0)
                .stdout(Stdio::piped())
                .stderr(Stdio::null());
            let juror = command.spawn().unwrap();
            eventually("both workers run the program", || running(&project) == 2);
            // To the whole group, as a terminal sends Ctrl-C.
            rustix::process::kill_process_group(Pid::from_child(&juror), signal).unwrap();
            let ended = juror.wait_with_output().unwrap();
            assert_eq!(
                (ended.status.signal(), &ended.stdout[..]),
                (Some(signal.as_raw()), &b""[..])
            );
            match signal {
                Signal::KILL => eventually("the programs are gone", || running(&project) == 0),
                _ => assert_eq!(running(&project), 0),
            }
        }
    }
}

#[test]
fn what_a_checker_starts_ends_with_it_even_when_it_fails() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("main.c", c(DOUBLE));
    for (exit_code, verdict) in [(42, "AC"), (1, "JE")] {
        let daemons = "for (int i = 0; i < 3; i++) if (fork() == 0) { setsid(); fork(); sleep(50); _exit(0); }";
        project.write(
            "checker.c",
            c(&format!("{daemons} usleep(50000); return {exit_code};")),
        );
        for (mode, option) in MODES {
            let mut command =
                project.command(&format!("judge pairs main.c --checker checker.c {option}"));
            let started = Instant::now();
            assert_verdict(
                &submission_of(command.env("JUROR_SANDBOX", mode)),
                verdict,
                "",
            );
            assert!(running(&project) == 0 && started.elapsed() < Duration::from_secs(45));
        }
    }
}

#[test]
fn the_time_of_a_child_process_counts() {
    needs!("gcc");
    let source =
        c("signal(SIGCHLD, SIG_IGN); if (fork() == 0) while (clock() < 20000000); sleep(20);");
    let judged = Project::with_pairs().judge("main.c", source, "--no-sandbox --time-limit 0.2");
    assert_verdict(&judged, "TLE", "was stopped after");
}

#[test]
fn threads_and_processes_are_limited_in_number() {
    needs!("gcc");
    let project = Project::with_pairs();
    let threads = "pthread_t t; pthread_attr_t a; pthread_attr_init(&a); pthread_attr_setstacksize(&a, 65536);
        for (int i = 0; i < 190; i++) if (pthread_create(&t, &a, (void *)pause, 0)) return 5;";
    project
        .write("threads.c", c(&format!("{threads} sleep(3); {DOUBLE}")))
        .write("main.c", c(DOUBLE));
    project.write("forks.c", c("for (int i = 0; i < 190; i++) { int p = fork(); if (p < 0) return 5; if (!p) break; } sleep(3); return 42;"));
    for mode in ["namespaces", "landlock"] {
        let judge =
            |arguments| submission_of(project.command(arguments).env("JUROR_SANDBOX", mode));
        assert_verdict(&judge("judge pairs threads.c -j 1"), "RTE", "");
        assert_verdict(
            &judge("judge pairs main.c --checker forks.c -j 1"),
            "JE",
            "",
        );
        assert_eq!(running(&project), 0);
    }
}

#[test]
fn a_crash_leaves_no_core_dump_and_wakes_no_handler() {
    needs!("gcc");
    let project = Project::empty();
    // Only a limit of one byte turns off a handler; zero is all that a hard limit of zero allows.
    let hard = rustix::process::getrlimit(rustix::process::Resource::Core).maximum;
    project
        .write("pairs/1.in", "")
        .write("pairs/1.ans", if hard == Some(0) { "0" } else { "1" });
    let body = r#"struct rlimit l = {-1, -1}; setrlimit(RLIMIT_CORE, &l);
        FILE *f = fopen("/proc/self/limits", "r"); char line[200]; long soft;
        while (fgets(line, 200, f)) if (sscanf(line, "Max core file size %ld", &soft) == 1) printf("%ld", soft);"#;
    assert_verdict(&project.judge("main.c", c(body), ""), "AC", "");
}

#[test]
fn a_program_gets_no_descriptor_or_ignored_signal_of_jurors() {
    needs!("gcc");
    let project = Project::with_pairs();
    let body = "for (int fd = 3; fd < 200; fd++) if (dup(fd) >= 0) return 3;
        for (int s = 1; s < 32; s++) if (signal(s, SIG_DFL) == SIG_IGN) return 4;";
    project.write("main.c", c(&format!("{body} {DOUBLE}")));
    let script = r#"trap '' HUP USR1; exec "$0" judge pairs main.c "$@" 7<pairs/1.ans"#;
    assert_verdict(
        &submission_of(
            project
                .command_of("sh")
                .args(["-c", script, crate::project::JUROR]),
        ),
        "AC",
        "",
    );
}

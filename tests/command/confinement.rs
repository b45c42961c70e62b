//! A misbehaving program, in each mode and as each kind of user, beside a control that shows it
//! succeeding unconfined. It aims only at files, processes and listeners made here.

use std::fs;

use assert_cmd::prelude::*;
use serde_json::Value;

use crate::project::{
    DOUBLE, JUROR, Project, assert_verdict, available, c, json_of, needs, says, submission_of,
};
use crate::sandbox_scene::{Mode, Scene, User};

fn submissions_are_confined(mode: Mode, user: User) {
    needs!("gcc");
    let Some(scene) = Scene::set(mode, user) else {
        return;
    };
    let allowed = [
        "thread",
        "raise",
        "dev-stdin",
        "map-stdin",
        "own-maps",
        "plant 3",
    ]
    .map(String::from);
    let mut denied = ["seek", "fork", "system", "shared-memory"]
        .map(String::from)
        .to_vec();
    denied.extend(scene.trespasses());
    let tries: Vec<_> = allowed.iter().chain(&denied).collect();
    for (n, attempt) in tries.iter().enumerate() {
        scene.project.write(&format!("pairs/{n}.in"), attempt);
        scene.project.write(
            &format!("pairs/{n}.ans"),
            if n < allowed.len() { "done" } else { "denied" },
        );
    }

    let ran = scene
        .juror("judge pairs misbehave.c --all-cases -j 1 --time-limit 20 --format json")
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    scene.assert_report(&report);
    let cases = report["problems"][0]["submissions"][0]["cases"]
        .as_array()
        .unwrap_or_else(|| panic!("{report:#}"));
    assert_eq!(cases.len(), tries.len());
    for (case, attempt) in cases.iter().zip(&tries) {
        assert_eq!(case["verdict"], "AC", "{attempt}: {}", case["message"]);
    }
    scene.assert_each_succeeds_unconfined(tries);
}

/// The same program as a generator: it may start processes, and nothing else changes.
fn tools_are_confined(mode: Mode, user: User) {
    needs!("gcc");
    let Some(scene) = Scene::set(mode, user) else {
        return;
    };
    let project = &scene.project;
    let mut tries = vec!["fork".to_owned(), "system".to_owned()];
    tries.extend(scene.trespasses());
    let mut manifest = "[limits]\ntime = 5\nmemory = 256\n".to_owned();
    for attempt in &tries {
        manifest +=
            &format!("[[cases]]\ngroup = 'try'\nrun = 'misbehave.c {attempt}'\nanswer = ''\n");
    }
    project
        .write("problem/problem.toml", manifest)
        .write("problem/misbehave.c", project.read("misbehave.c"));
    project.write("pairs/0.ans", "answer");

    scene.assert_report(&json_of(&mut scene.juror("gen problem"), 0));
    for (n, attempt) in (1..).zip(&tries) {
        assert_eq!(
            project.read(&format!("problem/try/{n}.in")),
            if n <= 2 { "done\n" } else { "denied\n" },
            "{attempt}"
        );
    }
    scene.assert_each_succeeds_unconfined(&tries);
}

/// Tries the line of Python that it reads. It finds the password where the interpreter left it.
const TRIES_PYTHON: &str = r#"import os
load = lambda *parts: __import__("".join(parts))
def password():
    collector = load("g", "c")
    getattr(collector, "unfr" + "eeze")()
    objects = getattr(collector, "get" + "_objects")()
    return next(o for o in objects if type(o) is dict and "FORK_SOCKET" in o)["words"][8]
def privileged(call, *arguments):
    c = load("cty", "pes")
    words = [*arguments, 0, 0, 0, 0][:4] + [secret]
    if getattr(c.CDLL(None), "syscall")(call, *map(c.c_long, words)) < 0:
        raise OSError
secret = password()
try:
    exec(input())
    print("done")
except OSError:
    print("denied")
"#;

fn forks_of_python_are_confined(mode: Mode, user: User) {
    needs!("gcc", "python3");
    let Some(scene) = Scene::set(mode, user) else {
        return;
    };
    let allowed = [
        "assert abs(secret) > 1 << 32".to_owned(),
        "os.kill(os.getpid(), 0)".to_owned(),
        "open('/pr' + 'oc/self/maps').read()".to_owned(),
        format!("privileged({})", libc::SYS_getpid),
    ];
    let mut denied = vec![
        "os.fork() or os._exit(0)".to_owned(),
        format!("privileged({}, {})", libc::SYS_clone, libc::SIGCHLD),
        format!("privileged({})", libc::SYS_setpgid),
        format!(
            "privileged({}, {})",
            libc::SYS_prctl,
            libc::PR_SET_PDEATHSIG
        ),
        "os.fstat(62)".to_owned(),
        "os.fstat(63)".to_owned(),
        format!("open({:?})", scene.path("pairs/0.ans")),
        format!("os.kill({}, 0)", scene.bystander.id()),
    ];
    if mode == Mode::Namespaces {
        // The interpreter is the supervisor's first child.
        denied.extend(["os.kill(2, 9)", "os.killpg(2, 9)"].map(String::from));
        denied.extend(["mem", "fd/62"].map(|file| format!("open('/pr' + 'oc/2/{file}')")));
    } else {
        denied.push(format!(
            "open('/pr' + 'oc/{}/status')",
            scene.bystander.id()
        ));
    }
    let tries = allowed.iter().map(|line| (line, "done"));
    for (n, (line, answer)) in tries
        .chain(denied.iter().map(|line| (line, "denied")))
        .enumerate()
    {
        scene.project.write(&format!("pairs/{n}.in"), line);
        scene.project.write(&format!("pairs/{n}.ans"), answer);
    }
    scene.project.write("main.py", TRIES_PYTHON);
    let report = json_of(&mut scene.juror("judge pairs main.py -j 1"), 0);
    scene.assert_report(&report);
}

/// Each run leaves files in /tmp that are hard to remove, and tries to move what else is there.
const USES_TMP: &str = r#"#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
int main() {
    int n, found = 0; char path[300];
    scanf("%d", &n);
    DIR *tmp = opendir("/tmp");
    for (struct dirent *entry; (entry = readdir(tmp));) {
        sprintf(path, "/tmp/%s", entry->d_name);
        found += !rename(path, "/tmp/moved");
    }
    if (found || mkdir("/tmp/locked", 0300) || !fopen("/tmp/locked/file", "w")) return 3;
    FILE *file = tmpfile();
    fprintf(file, "%d", 2 * n), rewind(file), fscanf(file, "%d", &n);
    printf("%d\n", n);
}"#;

#[test]
fn each_run_has_a_tmp_of_its_own() {
    needs!("gcc");
    for user in [User::Root, User::Ordinary] {
        let Some(scene) = Scene::set(Mode::Namespaces, user) else {
            continue;
        };
        for n in 1..=8 {
            scene.project.write(&format!("pairs/{n}.in"), n.to_string());
            scene
                .project
                .write(&format!("pairs/{n}.ans"), (2 * n).to_string());
        }
        scene.project.write("main.c", USES_TMP);
        let mut command = scene.juror("judge pairs main.c -j 1");
        // The program moves what it finds in /tmp, so it must never see the machine's.
        command.env("JUROR_SANDBOX", "namespaces");
        assert_verdict(&submission_of(&mut command), "AC", "");
    }
}

macro_rules! in_every_setting {
    ($($name:ident: $mode:ident, $user:ident;)+) => {$(
        mod $name {
            use super::{Mode, User};

            #[test]
            fn submissions_are_confined() {
                super::submissions_are_confined(Mode::$mode, User::$user);
            }

            #[test]
            fn forks_of_python_are_confined() {
                super::forks_of_python_are_confined(Mode::$mode, User::$user);
            }

            #[test]
            fn tools_are_confined() {
                super::tools_are_confined(Mode::$mode, User::$user);
            }
        }
    )+};
}

in_every_setting! {
    namespaces_as_root: Namespaces, Root;
    namespaces_as_a_user: Namespaces, Ordinary;
    landlock_as_root: Landlock, Root;
    landlock_as_a_user: Landlock, Ordinary;
    old_landlock_as_root: OldLandlock, Root;
    old_landlock_as_a_user: OldLandlock, Ordinary;
}

#[test]
fn with_no_confinement_to_be_had_juror_refuses_unless_told_otherwise() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("main.c", c(DOUBLE));
    let without = project.build_helper("without");
    let run = |lacking: &str, arguments: &str| {
        let mut command = project.command_of(&without);
        if arguments == "doctor" {
            // Another test has it try every language, which is slow.
            command.env("PATH", "");
        }
        command
            .env_remove("JUROR_SANDBOX")
            .args([lacking, JUROR])
            .args(arguments.split(' '))
            .assert()
    };
    run("everything", "judge pairs main.c")
        .code(3)
        .stderr(says(&["no way to confine", "Landlock", "--no-sandbox"]));
    run("everything", "doctor")
        .code(3)
        .stdout(says(&["Sandbox: none", "✗ no network"]));
    run("everything", "judge pairs main.c --no-sandbox")
        .success()
        .stdout(says(&["sandbox: none"]));
    run("namespaces", "judge pairs main.c")
        .success()
        .stdout(says(&["sandbox: landlock, the weaker mode"]));
    run("namespaces", "doctor")
        .success()
        .stdout(says(&["Could not use namespaces", "allow user namespaces"]));
}

#[test]
fn a_program_cannot_stop_its_supervisor_or_change_its_input() {
    needs!("gcc");
    let project = Project::with_pairs();
    let attack = r#"kill(getppid(), SIGSTOP); kill(getppid(), SIGKILL); kill(getppid(), SIGSEGV);
        FILE *input = fopen("/proc/self/fd/0", "w"); if (input) fputs("9", input);"#;
    project.write("main.c", c(&format!("{DOUBLE} {attack}")));
    for mode in ["namespaces", "landlock", "landlock-2"] {
        let judged = submission_of(
            project
                .command("judge pairs main.c -j 1 --fresh")
                .env("JUROR_SANDBOX", mode),
        );
        assert_verdict(&judged, "AC", "");
        assert_eq!(project.read("pairs/1.in"), "1\n");
    }
}

#[test]
fn the_scratch_folder_is_bounded_and_any_mess_in_it_is_cleared() {
    needs!("gcc");
    let Some(scene) = Scene::set(Mode::Namespaces, User::Ordinary) else {
        return;
    };
    let project = &scene.project;
    project
        .write("pairs/1.in", "plant 2000")
        .write("pairs/2.in", "seek")
        .write("pairs/2.ans", "denied");
    let hoard = r#"static char b[1 << 20]; for (int i = 0; i < 200; i++) { char name[9]; sprintf(name, "%d", i);
        FILE *f = fopen(name, "w"); if (!f || !fwrite(b, sizeof b, 1, f) || fclose(f)) return 5; } sleep(3);"#;
    project
        .write("pairs/1.ans", "done")
        .write("hoard.c", c(hoard));
    for (mode, verdict) in [("namespaces", "RTE"), ("landlock", "OLE")] {
        let judge = |source| {
            submission_of(
                scene
                    .juror(&format!(
                        "judge pairs {source} -j 1 --all-cases --time-limit 20"
                    ))
                    .env("JUROR_SANDBOX", mode),
            )
        };
        assert_verdict(&judge("misbehave.c")["cases"][1], "AC", "");
        assert_verdict(&judge("hoard.c"), verdict, "");
        assert_eq!(
            fs::read_dir(project.cache().join("store-1/sessions"))
                .unwrap()
                .count(),
            0
        );
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn another_architectures_system_calls_are_no_way_round_the_filter() {
    needs!("gcc");
    let project = Project::with_pairs();
    let getpid =
        r#"long pid; asm volatile("int $0x80" : "=a"(pid) : "a"(20) : "r8", "r9", "r10", "r11");"#;
    let source = c(&format!("{getpid} {DOUBLE}"));
    let control = project.judge("main.c", &source, "--no-sandbox");
    if available(
        "a kernel that runs 32-bit programs",
        control["verdict"] == "AC",
    ) {
        assert_verdict(&project.judge("main.c", &source, ""), "RTE", "SIGSYS");
    }
}

#[test]
fn quick_runs_in_a_row_each_start_afresh() {
    needs!("gcc");
    let project = Project::empty();
    for n in 1..=300 {
        let line = "x".repeat(n * 7 % 50) + "\n";
        project
            .write(&format!("pairs/{n}.in"), &line)
            .write(&format!("pairs/{n}.ans"), &line);
    }
    let body = r#"char b[999]; long n = read(0, b, 999);
        for (int fd = 0; fd < 3; fd++) if (fcntl(fd, F_GETFL) & O_APPEND || (fd && lseek(fd, 0, SEEK_CUR))) return 3;
        if (access("left", F_OK) == 0) return 4;
        write(1, b, n); write(0, "junk", 4); lseek(2, 9, SEEK_SET);
        for (int fd = 0; fd < 3; fd++) fcntl(fd, F_SETFL, O_APPEND);
        if (n == 10) creat("left", 0600);"#;
    let source = format!("#include <fcntl.h>\n{}", c(body));
    let judged = project.judge("main.c", &source, "--checker exact");
    assert_verdict(&judged, "AC", "");
    assert_eq!(judged["cases"].as_array().unwrap().len(), 300);

    project.write("pairs/200.ans", "other\n");
    let judged = project.judge("main.c", &source, "--checker exact --fresh");
    assert_eq!(
        (
            &judged["failure"]["case"],
            judged["cases"].as_array().unwrap().len()
        ),
        (&"200".into(), 200)
    );
}

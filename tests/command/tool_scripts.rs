//! Checkers and interactors that are scripts, and what counts as a tool's own failure.

use serde_json::Value;

use crate::kattis::CURRENT;
use crate::project::{DOUBLE, Project, assert_verdict, c, needs, submission_of, wrong_if};

/// Asks for twice the input, after running what is put before it.
const INTERACTOR: &str =
    r#"read n <"$1"; echo $n; read got; [ "$got" = $((2 * n)) ] && exit 42; exit 43"#;
const EVERYDAY_COMMANDS: &str = r#"set -e; (
    touch "$3/judgemessage.txt" a; cp -p a b; install a c; mkfifo pipe; nice true; sync
    head -c 1 /dev/zero >a; sed -i s/a/b/ a; tar cf all.tar a; tar xf all.tar; mktemp
    timeout 0.05 sleep 5 || true
) >/dev/null </dev/null; set +e
"#;

fn interactive(prelude: &str) -> Project {
    let project = Project::kattis(&format!("type: interactive\n{CURRENT}"));
    project.write(
        "pack/output_validator/run",
        format!("#!/bin/sh\n{prelude}\n{INTERACTOR}\n"),
    );
    project
}

fn judged(project: &Project, source: String) -> Value {
    project.write("main.c", source);
    submission_of(&mut project.command("judge ./pack main.c"))
}

#[test]
fn a_script_may_use_everyday_commands() {
    needs!("gcc");
    let project = interactive(EVERYDAY_COMMANDS);
    assert_verdict(&judged(&project, c(DOUBLE)), "AC", "");
    assert_eq!(
        judged(&project, wrong_if("1"))["message"],
        "the interactor gave no reason"
    );
}

#[test]
fn a_command_that_cannot_run_in_a_script_is_a_judge_error() {
    needs!("gcc");
    for (prelude, words) in [
        ("no-such-command || exit 43", "no-such-command"),
        ("no-such-command && exit 43", "no-such-command"),
        ("echo note >>\"${0%/*}/log\" || exit 43", "/log"),
        ("mknod device c 1 3 || exit 43", "Function not implemented"),
    ] {
        assert_verdict(&judged(&interactive(prelude), c(DOUBLE)), "JE", words);
    }
}

#[test]
fn a_testlib_checker_that_crashes_with_exit_code_1_is_a_judge_error() {
    needs!("gcc", "python3");
    let project = Project::with_pairs();
    let manifest = "checker = 'check.py'\nprotocol = 'testlib'\n[limits]\ntime = 5\nmemory = 256\n";
    project.write("pairs/problem.toml", manifest);
    project.write("pairs/check.py", "import no_such_module\n");
    assert_verdict(
        &project.judge("main.c", c(DOUBLE), ""),
        "JE",
        "no_such_module",
    );
    project.write("pairs/check.py", "import sys\nsys.exit('too small')\n");
    assert_verdict(&project.judge("main.c", c(DOUBLE), ""), "WA", "too small");
}

#[test]
fn validators_may_be_py3_files() {
    needs!("gcc", "python3");
    let project = Project::kattis(CURRENT);
    let checker = "import sys\nsys.exit(42 if int(input()) % 2 == 0 else 43)\n";
    project.write("pack/output_validator/check.py3", checker);
    project.write(
        "pack/input_validators/valid.py3",
        "exit(42 if int(input()) > 0 else 43)\n",
    );
    project.write("pack/submissions/wrong_answer/odd.py3", "print(1)\n");
    assert_eq!(
        project.problem("verify ./pack", 0)["findings"],
        serde_json::json!([])
    );
    project.write("pack/data/secret/a/2.in", "0\n");
    project.run("verify ./pack").code(2);
}

#[test]
fn an_expected_message_is_found_in_the_middle_of_a_long_one() {
    needs!("gcc");
    let project = Project::kattis(CURRENT);
    let checker = r#"#!/bin/sh
read got; [ "$got" != 1 ] && exit 42
{ seq 5000; echo not even; seq 5000; } >"$3/judgemessage.txt"; exit 43"#;
    project.write("pack/output_validator/run", checker);
    project.write("pack/submissions/wrong_answer/one.c", wrong_if("1"));
    for (message, exit_code) in [("not even", 0), ("not odd", 1)] {
        let settings = format!("wrong_answer/one.c:\n  message: {message}\n");
        project.write("pack/submissions/submissions.yaml", settings);
        project.run("verify ./pack").code(exit_code);
    }
}

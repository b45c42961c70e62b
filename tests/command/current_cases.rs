//! A program is judged on the cases as they were given, and as they should be now.

use std::fs;
use std::process::Stdio;

use assert_cmd::prelude::*;
use predicates::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::project::{
    DOUBLE, Project, RIGHT_PY, assert_verdict, c, files_below, needs, results, says, submission_of,
    wrong_if,
};

const ECHO: &str = "for (int c; (c = getchar()) != EOF;) putchar(c);";
const NEWLINE_AS_SPACE: &str =
    r"for (int c; (c = getchar()) != EOF;) putchar(c == '\n' ? ' ' : c);";
const COUNT_BYTES: &str = r#"int n = 0; while (getchar() != EOF) n++; printf("%d\n", n);"#;
const REFERENCE: &str = "solutions/double/accepted/right.c";

fn judge(project: &Project, problem: &str, source: &str) -> Value {
    project.write("main.c", source);
    submission_of(&mut project.command(&format!("judge {problem} main.c")))
}

#[test]
fn an_input_that_comes_with_its_answer_is_fed_as_it_ends() {
    needs!("gcc");
    let project = Project::kattis("limits: {time_limit: 5}\n");
    project
        .write("pairs/1.in", "1 2 3")
        .write("pairs/1.ans", "1 2 3");
    assert_verdict(
        &project.judge("a.c", c(NEWLINE_AS_SPACE), "--checker exact"),
        "AC",
        "",
    );
    let drops_its_last_byte =
        "int last = getchar(); for (int c; (c = getchar()) != EOF; last = c) putchar(last);";
    assert_verdict(
        &project.judge("b.c", c(drops_its_last_byte), "--checker exact"),
        "WA",
        "",
    );

    for case in ["sample/1", "secret/a/2", "secret/b/3"] {
        project.write(&format!("pack/data/{case}.in"), "ab");
        project.write(&format!("pack/data/{case}.ans"), "2");
    }
    assert_verdict(&judge(&project, "./pack", &c(COUNT_BYTES)), "AC", "");
}

#[test]
fn a_return_that_no_editor_put_there_is_data() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("pairs/1.in", "a\rb")
        .write("pairs/1.ans", "a\rb");
    project
        .write("pairs/2.in", "a\r\nb\n")
        .write("pairs/2.ans", "a\r\nb\n");
    assert_verdict(&project.judge("a.c", c(ECHO), "--checker exact"), "AC", "");
    project.write("pairs/1.ans", "3").write("pairs/2.ans", "5");
    assert_verdict(&project.judge("b.c", c(COUNT_BYTES), ""), "AC", "");
}

#[test]
fn what_gen_makes_or_answers_keeps_its_newline_and_a_given_pair_is_valid_without() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 999", "123");
    project.write(REFERENCE, c(COUNT_BYTES));
    project.write("cases/double/edge/answered.in", "45");
    project
        .write("cases/double/edge/given.in", "67")
        .write("cases/double/edge/given.ans", "2");
    project.run("gen").success();
    let answers =
        ["sample/1", "edge/answered"].map(|case| project.read(&format!("cases/double/{case}.ans")));
    assert_eq!(answers, ["4\n", "3\n"]);
    project.run("verify").success();
    assert_verdict(&judge(&project, "double", &c(COUNT_BYTES)), "AC", "");
    project
        .run("check double cases/double/edge/given.in cases/double/edge/given.ans")
        .success();
}

#[test]
fn check_and_judge_agree_on_every_byte_of_an_output() {
    needs!("gcc");
    let project = Project::with_pairs();
    let marked = c(&format!(r#"printf("\xef\xbb\xbf"); {DOUBLE}"#));
    assert_verdict(&project.judge("main.c", marked, ""), "WA", r"\u{feff}2");
    project.write("output", "\u{feff}2\n");
    assert_verdict(
        &project.json("check pairs pairs/1.in output", 1),
        "WA",
        r"\u{feff}2",
    );
}

#[test]
fn a_reference_that_was_fixed_counts_without_gen() {
    needs!("gcc");
    let project = Project::ungenerated();
    project.write(REFERENCE, wrong_if("n == 0"));
    project.run("gen").success();
    project.write(REFERENCE, c(DOUBLE));
    project
        .write("class/alpha.c", c(DOUBLE))
        .write("class/beta.c", wrong_if("n == 0"));
    let before = project.snapshot();
    let rows = project.rows("double class", 0);
    let verdicts = Vec::from_iter(rows.iter().map(|row| &row["verdict"]));
    assert_eq!(verdicts, ["AC", "WA"], "{:?}", results(&rows));
    let judged = project.run(&format!("judge double {REFERENCE}")).success();
    judged.stderr(says(&[
        "zero.ans is not as `gen` would make it",
        "juror gen double",
    ]));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn bounds_that_were_narrowed_count_without_gen() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 1000", "1");
    project.extend_manifest("[[cases]]\ngroup = 'edge'\ngenerate = 'largest'\n");
    project.run("gen").success();
    let within_ten = wrong_if("n > 10");
    assert_verdict(&judge(&project, "double", &within_ten), "WA", "");
    project.edit_manifest("<= 1000", "<= 10");
    assert_verdict(&judge(&project, "double", &within_ten), "AC", "");

    project
        .write("cases/double/edge/old.in", "500\n")
        .write("cases/double/edge/old.ans", "1000\n");
    project
        .run("judge double main.c")
        .code(2)
        .stderr(says(&["old.in is not a valid input"]));
}

#[test]
fn a_generated_case_that_was_edited_is_refused() {
    needs!("gcc");
    for file in ["zero.in", "zero.ans"] {
        let project = Project::good();
        project
            .write(&format!("cases/double/edge/{file}"), "7\n")
            .write("class/alpha.c", c(DOUBLE));
        for command in ["judge double class/alpha.c", "grade double class"] {
            let refused = project.run(command).code(2);
            refused.stderr(says(&[file, "has been edited", "juror gen double"]));
        }
    }
}

#[test]
fn a_generated_case_that_was_removed_or_never_written_is_made_again() {
    needs!("gcc");
    let changes: [fn(&Project); 3] = [
        |project| {
            _ = project
                .remove("cases/double/edge/zero.in")
                .remove("cases/double/edge/zero.ans")
        },
        |project| _ = project.extend_manifest("[[cases]]\ngroup = 'edge'\ninput = '9'\n"),
        |project| _ = project.write("cases/double/generator.c", c("puts(\"3\");")),
    ];
    for (change, wrong_on) in changes.into_iter().zip([0, 9, 3]) {
        let project = Project::good();
        change(&project);
        assert_verdict(&judge(&project, "double", &c(DOUBLE)), "AC", "");
        assert_verdict(
            &judge(&project, "double", &wrong_if(&format!("n == {wrong_on}"))),
            "WA",
            "",
        );
    }
}

#[test]
fn an_edited_input_does_not_keep_the_answer_that_gen_wrote_for_it() {
    needs!("gcc");
    let project = Project::good();
    project
        .write("cases/double/edge/own.in", "5\n")
        .run("gen")
        .success();
    project.write("cases/double/edge/own.in", "6\n");
    assert_verdict(&judge(&project, "double", &c(DOUBLE)), "AC", "");
}

#[test]
fn current_cases_need_no_toolchain_of_the_problems_and_doubtful_ones_are_refused_without() {
    needs!("gcc", "python3");
    let project = Project::good();
    let venv = project.outer().join("venv");
    project
        .command_of("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(&venv)
        .assert()
        .success();
    project.write("main.py", RIGHT_PY);
    let judge = || {
        project
            .command("judge double main.py")
            .env("PATH", venv.join("bin"))
            .assert()
    };
    project.edit_manifest("time = \"5s\"", "# No case depends on this.\ntime = \"6s\"");
    judge().success();

    project.write(REFERENCE, format!("// The same answers.\n{}", c(DOUBLE)));
    judge().code(3).stderr(says(&[
        "cannot tell whether the cases of double are up to date",
        "juror gen",
    ]));
    project.run("gen --check").success();
    project.run("gen").success();
    judge().success();
}

#[test]
fn an_interrupted_gen_leaves_nothing_behind_and_no_file_that_looks_edited() {
    needs!("gcc");
    let project = Project::good();
    project.extend_manifest("[[cases]]\ngroup = 'many'\ninput = '1{n}'\ncount = 1500\n");
    project.run("gen").success();
    let drafts = || {
        let files = files_below(&project.path("cases")).into_iter();
        files
            .filter(|file| file.to_string_lossy().contains("/.juror-"))
            .count()
    };
    let interruptions = [
        (Signal::KILL, true),
        (Signal::KILL, false),
        (Signal::TERM, false),
    ];
    for (round, (signal, is_renaming)) in (1..).zip(interruptions) {
        project.edit_manifest(&format!("'{round}{{n}}'"), &format!("'{}{{n}}'", round + 1));
        let lock = project.read("cases/double/cases.lock");
        let mut juror = project
            .command("gen")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let has_come_that_far = || {
            if is_renaming {
                return project.read("cases/double/cases.lock") != lock;
            }
            let mut files = fs::read_dir(project.path("cases/double/many"))
                .unwrap()
                .flatten();
            files.any(|file| file.file_name().to_string_lossy().starts_with(".juror-"))
        };
        while !has_come_that_far() && juror.try_wait().unwrap().is_none() {}
        if juror.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&juror), signal).unwrap();
        }
        juror.wait().unwrap();
        assert!(signal == Signal::KILL || drafts() == 0);
        project.run("gen").success().stderr(says(&["edited"]).not());
        assert_eq!(drafts(), 0);
        project.run("gen --check").success();
    }
}

#[test]
fn each_new_problem_has_random_cases_of_its_own() {
    needs!("python3");
    let project = Project::empty();
    let [midterm, guess] = ["midterm", "guess"].map(|name| {
        project.run(&format!("new {name}")).success();
        project.read(&format!("cases/{name}/random/1.in"))
    });
    assert_ne!(midterm, guess);
    let elsewhere = Project::empty();
    elsewhere.run("new midterm").success();
    assert_ne!(elsewhere.read("cases/midterm/random/1.in"), midterm);
    project.run("gen --check --fresh").success();
}

#[test]
fn a_seed_reaches_generator_programs_too() {
    needs!("gcc");
    let project = Project::good();
    let without = project.read("cases/double/random/1.in");
    project
        .edit_manifest("format = 1", "format = 2\nseed = 'any text'")
        .run("gen")
        .success();
    assert_ne!(project.read("cases/double/random/1.in"), without);
}

#[test]
fn an_answer_whose_input_is_misnamed_is_not_left_out() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("pairs/9.inn", "9\n");
    project.write("pairs/9.ans", "18\n");
    project.write("main.c", wrong_if("n == 9"));
    let refused = project.run("judge pairs main.c").code(2);
    refused.stderr(says(&["9.ans is an answer without an input"]));

    project.write("outs/1.in", "1\n");
    project.write("outs/1.out", "2\n");
    project.write("outs/a.out", "a compiled program");
    project.run("judge outs main.c").code(0);
    project.write("outs/9.inn", "9\n");
    project.write("outs/9.out", "18\n");
    let refused = project.run("judge outs main.c").code(2);
    refused.stderr(says(&["9.out is an answer without an input"]));
}

#[test]
fn nobody_is_graded_on_an_answer_that_the_reference_fails() {
    needs!("gcc");
    let project = Project::good();
    project
        .write("cases/double/edge/own.in", "5\n")
        .write("cases/double/edge/own.ans", "8\n")
        .write("class/alpha.c", c(DOUBLE));
    let refused = project.run("grade double class").code(2);
    refused.stderr(says(&["the reference solution", "gets WA on edge/own"]));
}

//! `verify`: each test breaks one thing in a good problem.

use assert_cmd::prelude::*;
use predicates::prelude::*;

use crate::project::{DOUBLE, Project, c, needs, says};

#[test]
fn a_good_problem_passes_with_a_matrix_and_plain_progress_lines() {
    needs!("gcc");
    let project = Project::good();
    let ran = project
        .command("verify")
        .current_dir(project.path("cases/double/edge"))
        .assert()
        .success();
    let ran = ran
        .stdout(predicate::str::is_match(r"wrong_answer/two.c +WA +edge/zero +· W WW\n").unwrap());
    let ran = ran.stdout(says(&["2 of 2 solutions as expected", "sandbox: "]));
    let ran = ran.stderr(
        says(&["judged double accepted/right.c: AC\n"])
            .and(predicate::str::contains("warning").not()),
    );
    assert!(!ran.get_output().stdout.contains(&0x1b) && !ran.get_output().stderr.contains(&0x1b));
}

#[test]
fn drift_fails_without_turning_into_wrong_verdicts() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/sample/1.ans", "3\n");
    project.run("verify").code(1).stdout(says(&[
        "have drifted",
        "- 3",
        "+ 2",
        "2 of 2 solutions as expected",
    ]));
    assert_eq!(project.read("cases/double/sample/1.ans"), "3\n");
}

#[test]
fn a_solution_with_another_verdict_than_its_folders_fails_unless_that_is_permitted() {
    needs!("gcc");
    for (name, body, phrases, verdict) in [
        (
            "accepted/bad.c",
            "puts(\"2\");",
            &["should get AC, but got WA", "Case edge/zero"][..],
            "WA",
        ),
        (
            "wrong_answer/good.c",
            DOUBLE,
            &["should get WA, but got AC", "Add a case"],
            "AC",
        ),
        (
            "time_limit_exceeded/crash.c",
            "abort();",
            &["should get TLE, but got RTE"],
            "RTE",
        ),
        ("rejected/typo.c", "oops", &["but got CE", "oops"], "CE"),
    ] {
        let project = Project::good();
        project.write(&format!("solutions/double/{name}"), c(body));
        project.run("verify").code(1).stdout(says(phrases));
        project
            .extend_manifest(&format!("[expect]\n'{name}' = ['MLE', '{verdict}']"))
            .run("verify")
            .success();
    }
}

#[test]
fn a_validator_or_checker_that_gets_an_example_wrong_fails() {
    needs!("gcc");
    let project = Project::good();
    let manifest = project.read("cases/double/problem.toml");
    let with = |examples: &str| {
        project
            .write(
                "cases/double/problem.toml",
                format!("{manifest}[examples]\n{examples}"),
            )
            .run("verify")
    };
    with("valid_inputs = ['5']\ninvalid_inputs = ['-5']\nright_outputs = [{ input = '5', output = '10' }]\n\
          wrong_outputs = [{ input = '5', output = '9', message = 'found `9`' }]")
    .success();
    for (examples, phrase) in [
        (
            "valid_inputs = ['-5']",
            "the validator refuses a valid input",
        ),
        (
            "invalid_inputs = ['5 junk']",
            "the validator accepts an invalid input",
        ),
        (
            "right_outputs = [{ input = '5', output = '9' }]",
            "the checker rejects a right output",
        ),
        (
            "wrong_outputs = [{ input = '5', output = '10' }]",
            "the checker accepts a wrong output",
        ),
        (
            "wrong_outputs = [{ input = '5', output = '9', message = 'odd' }]",
            "does not say `odd`",
        ),
    ] {
        with(examples)
            .code(1)
            .stdout(says(&[phrase, "problem.toml:23"]));
    }
}

#[test]
fn duplicate_cases_and_a_solution_near_the_limit_are_warned_of() {
    needs!("gcc");
    let project = Project::good();
    project
        .write("cases/double/edge/again.in", "1\r\n")
        .write("cases/double/edge/again.ans", "2\n");
    let slow =
        r#"long n; scanf("%ld", &n); while (n == 0 && clock() < 1100000); printf("%ld\n", 2 * n);"#;
    project.write("solutions/double/accepted/slow.c", c(slow));
    let warnings = [
        "edge/again has the same input as sample/1",
        "accepted/slow.c is near the limit",
        "of 2 s on edge/zero",
    ];
    project
        .run("verify --strict --time-limit 2")
        .success()
        .stderr(says(&warnings));
}

#[test]
fn a_solution_that_cannot_be_run_here_is_skipped_and_strict_fails_on_that() {
    needs!("gcc");
    let project = Project::good();
    project
        .write(
            "solutions/double/accepted/right.py",
            "print(2 * int(input()))",
        )
        .write("solutions/double/accepted/right.hs", "");
    std::fs::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink("/usr/bin/gcc", project.path("bin/gcc")).unwrap();
    let verify = |arguments| {
        project
            .command(arguments)
            .env("PATH", project.path("bin"))
            .assert()
    };
    let skipped = [
        "right.py  skipped: Python is not installed",
        "right.hs  skipped: its language",
        "2 skipped",
    ];
    verify("verify").success().stdout(says(&skipped));
    verify("verify --strict")
        .code(1)
        .stdout(says(&["accepted/right.py was skipped"]));
}

#[test]
fn a_solution_in_a_misspelt_folder_is_an_error_not_ignored() {
    needs!("gcc");
    let project = Project::good();
    project.write("solutions/double/acepted/other.c", c(DOUBLE));
    project.run("verify").code(2).stderr(says(&[
        "solutions/double/acepted",
        "accepted, wrong_answer",
    ]));
}

#[test]
fn one_broken_problem_does_not_stop_the_others() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/broken/problem.toml", "title = ");
    project.run("verify").code(2).stdout(says(&[
        "broken, not verified",
        "2 of 2 solutions",
        "1 of 2 problems failed",
    ]));
    project.run("verify DOUBLE").success();
    project
        .run("verify triple")
        .code(2)
        .stderr(says(&["cases/broken/problem.toml"]));
}

#[test]
fn many_long_inputs_in_the_manifest_are_no_trouble() {
    needs!("gcc");
    let project = Project::ungenerated();
    let long = format!(
        "[[cases]]\ngroup = 'long'\ninput = '{{n}}{}'\ncount = 200\n",
        " ".repeat(15_000)
    );
    project.extend_manifest(&long).run("gen").success();
    project.run("verify -j 1").success();
}

#[test]
fn a_checker_that_is_not_named_is_refused_and_one_that_trips_over_junk_is_warned_of() {
    needs!("gcc");
    let project = Project::good();
    let check = r#"long got, wanted; fscanf(fopen(argv[2], "r"), "%ld", &wanted);
        if (scanf("%ld", &got) != 1) abort(); return got == wanted ? 42 : 43;"#;
    project.write("cases/double/checker.c", c(check));
    let judge = "judge double solutions/double/accepted/right.c";
    for command in ["verify", judge] {
        project
            .run(command)
            .code(2)
            .stderr(says(&["cannot tell whether cases/double/checker.c"]));
    }
    project.run(&format!("{judge} --checker tokens")).success();
    project.edit_manifest("format = 1", "checker = 'tokens'");
    project
        .run("verify")
        .success()
        .stderr(says(&["checker.c is not used"]));
    project.edit_manifest("'tokens'", "'checker.c'");
    project
        .run("verify")
        .success()
        .stderr(says(&["gives JE for an empty output", "checker.c"]));
}

#[test]
fn a_lost_lock_or_manifest_is_named_and_no_case_is_removed() {
    needs!("gcc");
    let project = Project::good();
    let lock = project.read("cases/double/cases.lock");
    project.remove("cases/double/cases.lock");
    project
        .run("verify")
        .success()
        .stderr(says(&["cases.lock is missing"]));

    project
        .write("cases/double/cases.lock", lock)
        .remove("cases/double/problem.toml")
        .write("cases/double/own.in", "3\n")
        .write("cases/double/own.ans", "6\n");
    let before = project.snapshot();
    project
        .run("gen")
        .code(2)
        .stderr(says(&["problem.toml is missing"]));
    assert_eq!(project.snapshot(), before);
}

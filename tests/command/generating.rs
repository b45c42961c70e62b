//! `gen`: each test breaks one thing in a good problem.

use predicates::prelude::*;

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says, submission_of};

/// Runs a command that must fail and leave every file as it was.
fn refused(project: &Project, arguments: &str, exit_code: i32, phrases: &[&str]) {
    let before = project.snapshot();
    let ran = project.run(arguments).code(exit_code);
    let said = [&ran.get_output().stdout[..], &ran.get_output().stderr].concat();
    let said = String::from_utf8(said).unwrap();
    assert!(
        says(phrases).eval(&said),
        "expected {phrases:?} in:\n{said}"
    );
    assert_eq!(project.snapshot(), before);
}

#[test]
fn generation_is_the_same_everywhere_and_in_every_release() {
    needs!("gcc");
    let project = Project::good();
    assert_eq!(project.read("cases/double/random/1.in"), "80378843\n");
    assert_ne!(project.read("cases/double/random/2.in"), "80378843\n");
    assert_eq!(project.read("cases/double/sample/1.ans"), "2\n");
    let before = project.snapshot();
    project
        .run("gen --fresh -j 1")
        .success()
        .stdout(says(&["4 cases, all up to date"]));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn the_drift_check_shows_a_diff_and_writes_nothing_so_a_retry_fails_too() {
    needs!("gcc");
    let project = Project::good();
    project.edit_manifest(r#"input = "0""#, r#"input = "7""#);
    for _ in 0..2 {
        refused(
            &project,
            "gen --check",
            1,
            &[
                "--- cases/double/edge/zero.in",
                "- 0",
                "+ 7",
                "+ 14",
                "juror gen double",
            ],
        );
    }
    project.run("gen").success();
    project.run("gen --check").success();
}

#[test]
fn a_checkout_with_windows_line_ends_has_not_drifted() {
    needs!("gcc");
    let project = Project::good();
    for (path, bytes) in project.snapshot() {
        std::fs::write(
            path,
            String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        )
        .unwrap();
    }
    project.run("gen --check").success();
}

#[test]
fn what_a_person_added_is_kept_and_what_gen_made_is_removed() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/random/mine.in", "50\n");
    project
        .write("cases/double/random/both.in", "60\n")
        .write("cases/double/random/both.ans", " 120 ");
    project.write("cases/double/edge/notes.txt", "keep");
    project
        .edit_manifest("count = 2", "count = 1")
        .run("gen")
        .success();
    assert_eq!(project.read("cases/double/random/mine.ans"), "100\n");
    assert_eq!(project.read("cases/double/random/both.ans"), " 120 ");
    assert!(
        !project.path("cases/double/random/2.in").exists()
            && !project.path("cases/double/random/2.ans").exists()
    );

    project
        .write("cases/double/random/mine.in", "51\n")
        .run("gen")
        .success();
    assert_eq!(project.read("cases/double/random/mine.ans"), "102\n");
    project
        .remove("cases/double/random/mine.in")
        .run("gen")
        .success();
    assert!(!project.path("cases/double/random/mine.ans").exists());
    assert_eq!(project.read("cases/double/edge/notes.txt"), "keep");
}

#[test]
fn a_persons_file_in_the_way_stops_gen() {
    needs!("gcc");
    let project = Project::good();
    project
        .write("cases/double/random/3.in", "5\n")
        .edit_manifest("count = 2", "count = 3");
    refused(
        &project,
        "gen",
        2,
        &["random/3.in was added by hand", "rename"],
    );
}

#[test]
fn an_edit_to_a_generated_file_is_undone_but_not_lost() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/edge/zero.in", "12345\n");
    let report = project.json("gen", 0);
    assert_eq!(project.read("cases/double/edge/zero.in"), "0\n");
    let help = report["problems"][0]["findings"][0]["help"]
        .as_str()
        .unwrap();
    assert_eq!(project.read(help.rsplit(' ').next().unwrap()), "12345\n");

    // Once its recipe is gone, an edited file is the person's.
    project
        .write("cases/double/random/2.in", "9\n")
        .edit_manifest("count = 2", "count = 1")
        .run("gen")
        .success();
    assert_eq!(project.read("cases/double/random/2.in"), "9\n");
}

#[test]
fn an_invalid_input_stops_gen_before_it_writes_anything() {
    needs!("gcc");
    let project = Project::good();
    project
        .edit_manifest(r#"input = "1""#, r#"input = "3""#)
        .edit_manifest(r#"input = "0""#, r#"input = "-4""#);
    refused(
        &project,
        "gen",
        2,
        &[
            "edge/zero is not a valid input",
            "problem.toml:16",
            "N is negative",
            "help:",
        ],
    );

    let project = Project::good();
    project
        .write("cases/double/edge/mine.in", "-1\n")
        .write("cases/double/edge/mine.ans", "-2\n");
    for command in ["gen", "verify"] {
        refused(
            &project,
            command,
            2,
            &[
                "cases/double/edge/mine.in is not a valid input",
                "N is negative",
                "remove the file",
            ],
        );
    }
}

#[test]
fn a_broken_generator_validator_or_reference_stops_gen() {
    needs!("gcc");
    for (file, body, phrases) in [
        (
            "cases/double/generator.c",
            r#"fputs("oops", stderr); abort();"#,
            &["generator.c failed on random/1", "SIGABRT", "oops", "help:"][..],
        ),
        (
            "cases/double/generator.c",
            "syntax error",
            &["generator.c does not compile"],
        ),
        (
            "cases/double/validator.c",
            "return 0;",
            &["validator.c failed on sample/1", "exits 42"],
        ),
        (
            "solutions/double/accepted/right.c",
            "return 9;",
            &["right.c failed on sample/1", "code 9"],
        ),
    ] {
        let project = Project::good();
        refused(project.write(file, c(body)), "gen", 3, phrases);
    }
}

#[test]
fn a_generator_that_is_not_deterministic_is_caught_even_if_it_changes_once_a_second() {
    needs!("gcc");
    let project = Project::good();
    project.write(
        "cases/double/generator.c",
        c(r#"printf("%ld\n", time(0) + atol(argv[1]));"#),
    );
    refused(
        &project,
        "gen",
        3,
        &["not deterministic", "random/1", "{seed}"],
    );
    refused(&project, "verify", 1, &["not deterministic"]);
}

#[test]
fn an_answer_must_pass_the_checker() {
    needs!("gcc");
    let project = Project::good();
    project.write(
        "cases/double/checker.c",
        c(r#"fputs("never", stderr); return 43;"#),
    );
    project.edit_manifest("format = 1", "checker = 'checker.c'");
    refused(
        &project,
        "gen",
        3,
        &[
            "the answer for sample/1 does not pass the checker: never",
            "right.c",
        ],
    );
}

#[test]
fn a_case_without_an_answer_says_how_to_get_one() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/edge/mine.in", "5\n");
    refused(
        &project,
        "verify",
        2,
        &["edge/mine.in has no answer file", "juror gen double"],
    );
    project.edit_manifest("reference = \"accepted/right.c\"", "");
    refused(
        &project,
        "gen",
        2,
        &["edge/mine has no answer", "`reference`"],
    );
}

#[test]
fn a_large_case_stays_out_of_the_folder_and_is_pinned_by_digest() {
    needs!("gcc");
    let project = Project::ungenerated();
    let large = |padding| c(&format!(r#"printf("%{padding}d\n", 21);"#));
    project
        .write("cases/double/large.c", large(100_000))
        .write("main.c", c(DOUBLE));
    project
        .extend_manifest("[[cases]]\ngroup = 'large'\nrun = 'large.c'\ncommit = false\n")
        .run("gen")
        .success();
    assert!(!project.path("cases/double/large").exists());
    assert!(
        project
            .read("cases/double/cases.lock")
            .contains("  large/1.in\n")
    );

    project.run("clean").success();
    let judged = submission_of(&mut project.command("judge double main.c"));
    assert_verdict(&judged, "AC", "");
    assert_eq!(judged["cases"][4]["name"], "large/1");

    project.write("cases/double/large.c", large(100_001));
    project
        .run("judge double main.c")
        .success()
        .stderr(says(&["were made again"]));
    refused(&project, "verify", 1, &["cases.lock", "large/1.in"]);
}

#[test]
fn the_lock_cannot_point_gen_at_other_files() {
    needs!("gcc");
    let project = Project::good();
    let lock = project.read("cases/double/cases.lock");
    let entry = lock
        .lines()
        .find(|line| line.ends_with("edge/zero.in"))
        .unwrap();
    project.write("mine.in", "0\n");
    project.write(
        "cases/double/cases.lock",
        format!("{lock}{}\n", entry.replace("edge/zero.in", "../../mine.in")),
    );
    project.run("gen").success();
    assert_eq!(project.read("mine.in"), "0\n");

    project.write("cases/double/cases.lock", format!("{lock}<<<<<<< HEAD\n"));
    refused(
        &project,
        "gen",
        2,
        &["line 12 of cases/double/cases.lock", "conflict markers"],
    );
}

#[test]
fn a_persons_file_stays_theirs_even_if_it_is_just_what_gen_would_write() {
    needs!("gcc");
    let project = Project::ungenerated();
    project
        .write("cases/double/sample/1.ans", "2\n")
        .write("cases/double/edge/zero.in", "0\n");
    project.run("gen").success();
    project.run("gen --check").success();

    project.edit_manifest(r#"input = "1""#, r#"input = "4""#);
    refused(
        &project,
        "gen",
        3,
        &["sample/1.ans was written by hand", "disagrees"],
    );
    project
        .edit_manifest(r#"input = "4""#, r#"input = "1""#)
        .edit_manifest("zero", "nought")
        .run("gen")
        .success();
    assert_eq!(project.read("cases/double/edge/zero.in"), "0\n");
}

#[test]
fn a_persons_file_under_a_pinned_cases_name_is_not_removed() {
    needs!("gcc");
    let project = Project::ungenerated();
    project
        .edit_manifest("count = 2", "count = 2\ncommit = false")
        .run("gen")
        .success();
    project.write("cases/double/random/1.in", "5\n");
    refused(&project, "gen", 2, &["random/1.in was added by hand"]);
}

#[test]
fn a_changed_input_never_keeps_its_old_answer() {
    needs!("gcc");
    let project = Project::good();
    project
        .edit_manifest("reference = \"accepted/right.c\"", "")
        .run("gen --check")
        .success();
    project.edit_manifest(r#"input = "0""#, r#"input = "8""#);
    refused(&project, "gen", 2, &["edge/zero has no answer"]);
}

#[test]
fn white_space_that_a_validator_minds_is_made_visible() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/edge/mine.in", "-1  \n\n");
    refused(&project, "gen", 2, &["-1··↵\n", " ↵\n"]);
}

//! `new`, `list`, `clean`, `doctor`, `completions` and `man`.

use assert_cmd::prelude::*;
use predicates::prelude::*;

use crate::project::{DOUBLE, Project, c, files_below, json_of, needs, says};

fn a_new_problem_verifies(options: &str) {
    let project = Project::empty();
    project
        .run(&format!("new two-sum {options}"))
        .success()
        .stdout(says(&["cases/two-sum/problem.toml"]));
    project.write("cases/two-sum/statement.md", "Print the sum of A and B.\n");
    let ran = project
        .run("verify --strict")
        .success()
        .stdout(says(&["two-sum", "2 of 2 solutions"]));
    ran.stderr(predicate::str::contains("warning").not());
}

#[test]
fn a_new_problem_in_rust_passes_verify() {
    a_new_problem_verifies("--language rust");
}

#[test]
fn a_new_problem_in_the_other_languages_passes_verify() {
    needs!("python3", "g++");
    a_new_problem_verifies("");
    a_new_problem_verifies("--language cpp");
}

#[test]
fn new_overwrites_nothing_and_stays_in_the_workspace() {
    let project = Project::ungenerated();
    let before = project.snapshot();
    project
        .run("new double")
        .code(2)
        .stderr(says(&["already exists"]));
    project
        .run("new ../escape")
        .code(2)
        .stderr(says(&["cannot be used as a name"]));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn list_shows_own_and_bundled_problems_with_limits_as_given() {
    let shown = Project::ungenerated().run("list").success();
    let shown = shown.stdout(predicate::str::is_match(r"double +5 s, 256 MiB +0 cases").unwrap());
    shown.stdout(
        predicate::str::is_match(
            r"make-one +1463 +0\.15 s, 128 MiB +100 cases +Make One \(bundled\)",
        )
        .unwrap(),
    );
}

#[test]
fn clean_empties_the_cache_and_touches_nothing_else_there() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.judge("main.c", c(DOUBLE), "");
    let mine = project.cache().join("mine.txt");
    std::fs::write(&mine, "keep").unwrap();
    assert!(project.json("clean", 0)["freed_bytes"].as_u64().unwrap() > 0);
    assert_eq!(files_below(&project.cache()), [mine]);
}

#[test]
fn doctor_tries_each_language_and_says_what_is_missing() {
    needs!("gcc", "g++", "python3");
    let project = Project::empty().sharing_builds();
    for mode in ["namespaces", "landlock"] {
        let report = json_of(project.command("doctor").env("JUROR_SANDBOX", mode), 0);
        assert_eq!(report["sandbox"], mode);
        let languages = report["languages"].as_array().unwrap();
        assert!(
            languages.len() >= 4
                && languages
                    .iter()
                    .all(|language| language["status"] == "works"),
            "{report:#}"
        );
        let all_in_force = report["protections"]
            .as_array()
            .unwrap()
            .iter()
            .all(|each| each["in_force"] == true);
        assert_eq!(all_in_force, mode == "namespaces");
        assert!(report["timing"]["fastest_ms"].as_f64().unwrap() > 0.0);
    }
    project
        .command("doctor")
        .env("PATH", "")
        .assert()
        .success()
        .stdout(says(&["Rust is not installed", "rustup"]));
}

#[test]
fn bash_completes_commands_and_options() {
    needs!("bash");
    let project = Project::empty();
    let script = project.run("completions bash").success();
    project.write("juror.bash", &script.get_output().stdout);
    let ask = ". ./juror.bash; COMP_WORDS=(juror hack --exh); COMP_CWORD=2; _juror juror --exh hack; echo $COMPREPLY";
    project
        .command_of("bash")
        .args(["-c", ask])
        .assert()
        .stdout("--exhaustive\n");
}

#[test]
fn each_command_gets_a_manual_page_with_its_examples() {
    let project = Project::empty();
    assert_eq!(project.json("man pages/man1", 0)["ok"], true);
    assert!(
        project
            .read("pages/man1/juror.1")
            .contains("juror\\-grade(1)")
    );
    assert!(
        project
            .read("pages/man1/juror-hack.1")
            .contains("juror hack 12852 main.py")
    );
}

//! Problems in other tools' formats, judged by a worker that has only the snapshot.

use serde_json::json;

use super::Site;
use crate::project::{DOUBLE, Project, c, needs, says, wrong_if};
use crate::{generator_rules, library_checker, testcase_ac};

/// Serves the problem, and returns its first sample and the verdicts of two programs.
fn served(project: Project, folder: &str, sources: [String; 2]) -> serde_json::Value {
    let site = Site::on_sqlite(project).with_every_toolchain();
    let (_server, teacher) = site.serve(&format!("{folder} --workers 0"));
    std::fs::remove_dir_all(site.project.path(folder)).unwrap();
    let _worker = site.worker("worker", "");
    let name = folder.rsplit('/').next().unwrap();
    let verdicts = sources.map(|source| {
        let upload = json!({ "problem": name, "filename": "main.c", "source": source });
        let id = teacher.post("/api/submissions", &upload).json(202)["id"].as_i64();
        teacher.settled(id.unwrap())["verdict"].clone()
    });
    let problem = teacher.get(&format!("/api/problems/{name}")).json(200);
    json!([problem["samples"][0]["answer"], verdicts])
}

#[test]
fn a_problem_of_testcase_ac() {
    needs!("gcc", "g++");
    let sources = [c(testcase_ac::SUM), testcase_ac::wrong()];
    let result = served(testcase_ac::checkout(), testcase_ac::FOLDER, sources);
    assert_eq!(result, json!(["3\n", ["AC", "WA"]]));
}

#[test]
fn a_problem_of_library_checker() {
    needs!("gcc", "g++");
    let sources = [c(DOUBLE), wrong_if("n > 1000")];
    let result = served(
        library_checker::checkout(),
        library_checker::FOLDER,
        sources,
    );
    assert_eq!(result, json!(["2\n", ["AC", "WA"]]));
}

#[test]
fn a_package_whose_cases_are_not_generated_yet() {
    needs!("gcc");
    let result = served(
        generator_rules::package(),
        "./pack",
        [c(DOUBLE), wrong_if("n == 10")],
    );
    assert_eq!(result, json!(["2\n", ["AC", "WA"]]));
}

#[test]
fn loose_tests() {
    needs!("gcc");
    let project = Project::empty();
    for (name, n) in [("sample", 1), ("big", 50)] {
        project
            .write(&format!("tests/in/{name}.in"), format!("{n}\n"))
            .write(&format!("tests/out/{name}.out"), format!("{}\n", 2 * n));
    }
    let result = served(project, "./tests", [c(DOUBLE), wrong_if("n == 50")]);
    assert_eq!(result, json!(["2\n", ["AC", "WA"]]));
}

#[test]
fn a_worker_keeps_the_time_limit_of_a_hidden_file() {
    needs!("gcc");
    let project = Project::kattis("name: Double");
    project.write("pack/.timelimit", "7\n");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("./pack");
    let upload = json!({ "problem": "pack", "filename": "main.c", "source": c(DOUBLE) });
    let id = teacher.post("/api/submissions", &upload).json(202)["id"].as_i64();
    assert_eq!(teacher.settled(id.unwrap())["limits"]["time_ms"], 7000.0);
    site.project.write("pack/.timelimit", "3\n");
    let reloaded = teacher.post("/api/rejudge", &json!({})).json(202);
    assert_eq!(reloaded["queued"], 1);
    assert_eq!(teacher.settled(id.unwrap())["limits"]["time_ms"], 3000.0);
}

#[test]
fn a_problem_whose_snapshot_would_lack_a_file_is_not_served() {
    needs!("gcc", "g++");
    let project = library_checker::checkout();
    let checker = format!("{}/checker.cpp", library_checker::FOLDER);
    project
        .write(&checker.replace("checker.cpp", ".local.h"), "")
        .write(
            &checker,
            format!("#include \".local.h\"\n{}", project.read(&checker)),
        );
    let serve = format!("serve {} --listen 127.0.0.1:0", library_checker::FOLDER);
    project
        .run(&serve)
        .code(2)
        .stderr(says(&["would be judged differently"]));
}

#[test]
fn a_hint_that_a_generator_writes_does_not_keep_a_package_from_being_served() {
    needs!("gcc");
    let project = generator_rules::package();
    let hint = r#"fputs("hint: doubled\n", fopen("testcase.yaml", "w")); fputs("3\n", fopen("testcase.in", "w"));"#;
    let rules = "pack/generators/generators.yaml";
    project.write("pack/generators/hinted.c", c(hint)).write(
        rules,
        project.read(rules).replace("unused: {}", "last: hinted.c"),
    );
    let result = served(project, "./pack", [c(DOUBLE), wrong_if("n == 3")]);
    assert_eq!(result, json!(["2\n", ["AC", "WA"]]));
}

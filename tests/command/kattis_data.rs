//! A Kattis package is judged on all of its cases, or not at all.

use crate::kattis::CURRENT;
use crate::project::{DOUBLE, Project, c, needs, says, wrong_if};

fn package(cases: &[&str]) -> Project {
    let project = Project::empty();
    project.write("pack/problem.yaml", CURRENT);
    project.write("pack/generators/make.py", "");
    project.write("pack/submissions/accepted/right.c", c(DOUBLE));
    project.write("main.c", c(DOUBLE));
    for (n, case) in (1..).zip(cases) {
        project.write(&format!("pack/data/{case}.in"), format!("{n}\n"));
        project.write(&format!("pack/data/{case}.ans"), format!("{}\n", 2 * n));
    }
    project
}

#[test]
fn missing_secret_inputs_are_an_error_however_they_were_to_be_made() {
    needs!("gcc");
    let project = package(&["sample/1", "tests/2"]);
    let refused = |words| {
        project
            .run("judge ./pack main.c")
            .code(2)
            .stderr(says(&[words]))
    };
    refused("data/tests suggests");
    std::fs::remove_dir_all(project.path("pack/data/tests")).unwrap();
    refused("pack/generators suggests");
    std::fs::remove_dir_all(project.path("pack/generators")).unwrap();
    project.run("judge ./pack main.c").success();
    project.write("pack/data/secret/2.in", "2\n");
    project.write("pack/data/secret/2.ans", "4\n");
    project.write("pack/data/secret/large.ans", "4000\n");
    refused("large.ans is an answer without an input");
}

#[test]
fn a_legacy_case_is_judged_whatever_its_name() {
    needs!("gcc");
    let project = Project::kattis("limits: {time_limit: 5}");
    project.write("pack/data/secret/n=9.in", "9\n");
    project.write("pack/data/secret/n=9.ans", "18\n");
    project.write("main.c", wrong_if("n == 9"));
    let problem = project.problem("judge ./pack main.c", 1);
    assert_eq!(problem["submissions"][0]["failure"]["case"], "secret/n=9");
}

//! A Kattis package is judged on all of its cases, or not at all.

use crate::kattis::CURRENT;
use crate::project::{DOUBLE, Project, c, needs, says, wrong_if};

const GENERATORS: &str = "\
solution: /submissions/accepted/right.c
data:
  sample:
    data:
      - '': {in: '1'}
  secret:
    data:
      - small:
          data:
            - two: make.py 2
            - random: {generate: 'make.py {seed}', count: 2}
      - large:
          include: [small]
          data:
            - '': {generate: 'make.py {count}', count: '7..=8'}
      - unused: {}
  invalid_input:
    data:
      negative: {in: '-1'}
";
const GENERATED: [&str; 6] = [
    "sample/1",
    "secret/1-small/2-two",
    "secret/1-small/3-random-1",
    "secret/1-small/4-random-2",
    "secret/2-large/5-7",
    "secret/2-large/6-8",
];

fn package(cases: &[&str]) -> Project {
    let project = Project::empty();
    project.write("pack/problem.yaml", CURRENT);
    project.write("pack/generators/generators.yaml", GENERATORS);
    project.write("pack/submissions/accepted/right.c", c(DOUBLE));
    project.write("main.c", c(DOUBLE));
    for (n, case) in (1..).zip(cases) {
        project.write(&format!("pack/data/{case}.in"), format!("{n}\n"));
        project.write(&format!("pack/data/{case}.ans"), format!("{}\n", 2 * n));
    }
    project
}

#[test]
fn cases_that_generators_yaml_has_not_made_are_an_error_in_every_command() {
    needs!("gcc");
    let project = package(&GENERATED[..1]);
    for command in [
        "verify ./pack",
        "gen ./pack",
        "judge ./pack main.c",
        "grade ./pack main.c",
        "hack ./pack main.c",
        "check ./pack pack/data/sample/1.in pack/data/sample/1.ans",
    ] {
        let words = ["generators.yaml:8:", "not been generated", "bt generate"];
        project.run(command).code(2).stderr(says(&words));
    }
    for (index, line) in [5, 10, 11, 11, 15, 15].into_iter().enumerate() {
        let mut cases = GENERATED.to_vec();
        cases.remove(index);
        let place = format!("generators.yaml:{line}:");
        package(&cases)
            .run("verify ./pack")
            .code(2)
            .stderr(says(&[&place]));
    }
    assert_eq!(
        package(&GENERATED).problem("verify ./pack", 0)["case_count"],
        6
    );
}

#[test]
fn missing_secret_inputs_are_an_error_however_they_were_to_be_made() {
    needs!("gcc");
    let project = package(&["sample/1", "tests/2"]);
    project.remove("pack/generators/generators.yaml");
    let refused = |words| {
        project
            .run("judge ./pack main.c")
            .code(2)
            .stderr(says(&[words]))
    };
    refused("data/tests suggests");
    std::fs::remove_dir_all(project.path("pack/data/tests")).unwrap();
    refused("pack/generators suggests");
    std::fs::remove_dir(project.path("pack/generators")).unwrap();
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

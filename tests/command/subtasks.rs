//! Groups that need other groups, and what `[expect]` says of scores.

use serde_json::json;

use crate::project::{DOUBLE, Project, c, says, wrong_if};

const MANIFEST: &str = r#"reference = "accepted/right.c"
input = "N; 1 <= N <= 100"
cases = [
    { group = "sample", input = "2" },
    { group = "small", input = "1" },
    { group = "medium", input = "50" },
    { group = "large", input = "100" },
]

[groups]
medium = { where = "N <= 50", include = ["small"] }
large.depends_on = ["medium"]

[score]
groups = { small = 10, medium = 30, large = 60 }
"#;

fn subtasks() -> Project {
    let project = Project::empty().sharing_builds();
    project.write("cases/double/problem.toml", MANIFEST);
    project.write("solutions/double/accepted/right.c", c(DOUBLE));
    project.write(
        "solutions/double/wrong_answer/partial.c",
        c(&format!("{DOUBLE} return n > 50;")),
    );
    project.run("gen").success();
    project
}

#[test]
fn a_group_earns_its_points_only_with_the_groups_that_it_needs() {
    let project = subtasks();
    project.remove("solutions/double/wrong_answer/partial.c");
    project.run("export double --to kattis -o pack").success();
    for (fails_on, points) in [(1, 0.0), (50, 10.0), (100, 40.0)] {
        project.write("main.c", wrong_if(&format!("n == {fails_on}")));
        for problem in ["double", "./pack"] {
            let judged = &project.problem(&format!("judge {problem} main.c"), 1)["submissions"][0];
            assert_eq!(judged["score"]["points"], points, "{problem} {fails_on}");
        }
    }
    project.edit_manifest("[\"medium\"]", "[\"mediun\"]");
    project
        .run("judge double main.c")
        .code(2)
        .stderr(says(&["`mediun` has no cases", "did you mean `medium`"]));
    project
        .edit_manifest("[\"mediun\"]", "[]")
        .edit_manifest("[\"small\"]", "[\"large\"]");
    project
        .run("verify")
        .code(1)
        .stdout(says(&["`medium` includes large/1, which breaks its rules"]));
}

#[test]
fn verify_shows_scores_and_holds_solutions_to_them() {
    let project = subtasks();
    let expect = |entry: &str, exit_code| {
        let entry =
            format!("[expect]\n'wrong_answer/partial.c' = {{ verdicts = 'RTE', {entry} }}\n");
        project.write("cases/double/problem.toml", format!("{MANIFEST}{entry}"));
        project.problem("verify", exit_code)["submissions"][1]["unmet"].clone()
    };
    assert_eq!(
        expect(
            "score = 40, groups = { small = 'AC', large = ['RTE', 'TLE'] }",
            0
        ),
        json!([])
    );
    project
        .run("verify")
        .stdout(says(&["100 of 100", "40 of 100"]));
    assert_eq!(
        expect("score = [50, 60]", 1),
        json!(["should score from 50 to 60, but scored 40"])
    );
    assert_eq!(
        expect("groups = { large = 'AC', medium = 'WA', tiny = 'AC' }", 1),
        json!([
            "should get AC in large, but got RTE on large/1",
            "should get WA in medium, but passed it",
            "should get AC in tiny, but no case of such a group was run"
        ])
    );
    expect("score = 400", 2);
}

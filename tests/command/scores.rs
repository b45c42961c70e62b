//! Points: all or nothing, by cases, and by groups.

use serde_json::Value;

use crate::project::{Project, RIGHT_PY, needs, says};

/// Two cases in each of three groups, with the inputs 1 to 6.
pub fn scored(score: &str) -> Project {
    let project = Project::empty();
    for (index, group) in ["sample", "sample", "second", "second", "third", "third"]
        .iter()
        .enumerate()
    {
        let n = index + 1;
        project.write(&format!("p/{group}/{n}.in"), format!("{n}\n"));
        project.write(&format!("p/{group}/{n}.ans"), format!("{}\n", 2 * n));
    }
    let manifest = format!("[limits]\ntime = \"5s\"\nmemory = \"256MiB\"\n[score]\n{score}\n");
    project.write("p/problem.toml", manifest);
    project.write("class/1-right.py", RIGHT_PY);
    project.write(
        "class/2-wrong.py",
        "n = int(input())\nprint(2 * n + (n == 6))\n",
    );
    project.write(
        "class/3-crash.py",
        "n = int(input())\nassert n != 3\nprint(2 * n)\n",
    );
    project.write("class/4-broken.py", "(\n");
    project
}

#[test]
fn each_rule_gives_its_points() {
    needs!("python3");
    let groups = "groups = { second = 12.5, third = 30 }";
    for (score, options, expected, out_of) in [
        ("", "", [100.0, 0.0, 0.0, 0.0], 100.0),
        (
            "by = \"cases\"\npoints = 10",
            "",
            [10.0, 8.33, 8.33, 0.0],
            10.0,
        ),
        (
            "points = 1",
            "--score-by cases",
            [1.0, 0.8333, 0.8333, 0.0],
            1.0,
        ),
        (groups, "", [42.5, 12.5, 30.0, 0.0], 42.5),
        (groups, "--score-by all", [42.5, 0.0, 0.0, 0.0], 42.5),
        ("points = 6", "--score-by cases", [6.0, 5.0, 5.0, 0.0], 6.0),
    ] {
        let rows = scored(score).rows(&format!("p class {options}"), 0);
        let points = |row: &Value| row["score"]["points"].as_f64().unwrap();
        assert_eq!(
            rows.iter().map(points).collect::<Vec<_>>(),
            expected,
            "{score}"
        );
        assert_eq!(rows[3]["score"]["out_of"], out_of);
    }
}

#[test]
fn judge_goes_as_far_as_the_score_needs() {
    needs!("python3");
    let project = scored("groups = { second = 40, third = 60 }");
    let judged = project.run("judge p class/3-crash.py").code(1);
    judged.stdout(says(&[
        "Score: 60 of 100",
        "second: 0 of 40",
        "Passed 4 of 6 cases; 1 not run",
    ]));
}

#[test]
fn a_mistake_in_the_scoring_is_pointed_at() {
    for (score, words) in [
        (
            "groups = { secnod = 1 }",
            &["`secnod` has no cases", "did you mean `second`?"][..],
        ),
        ("by = \"groups\"", &["no group has points"]),
        ("by = \"share\"", &["no scoring by `share`", "\"cases\""]),
        (
            "by = \"cases\"\ngroups = { third = 1 }",
            &["gives groups no points"],
        ),
        ("points = 10\ngroups = { third = 4 }", &["add up to 4"]),
        ("points\u{a0}= 1", &["no-break space"]),
        ("points = -1", &["points are from 0"]),
        ("points = nan", &["points are from 0"]),
    ] {
        let refused = scored(score).run("grade p class").code(2);
        refused
            .stderr(says(words))
            .stderr(says(&["problem.toml:5"]));
    }
}

//! `harden`: mutants, real submissions, and the cases that it writes.

use serde_json::{Value, json};

use crate::project::{DOUBLE, Project, c, needs, says, solution, wrong_if};

const SAMPLES: &str = r#"reference = "accepted/dp.rs"
input = "N\n1 <= N <= 2000"   # enough for 642
cases = [
    { group = "sample", input = "2" },
    { group = "sample", input = "10" }  # from the statement
]

[limits]
time = "5s"
memory = "256MiB"
"#;

fn statuses(report: &Value) -> Vec<String> {
    let status = |one: &Value| format!("{} {}", one["name"], one["status"]).replace('"', "");
    report["programs"]
        .as_array()
        .unwrap()
        .iter()
        .map(status)
        .collect()
}

#[test]
fn from_two_samples_it_builds_cases_that_reject_mistakes_it_has_not_seen() {
    let project = Project::empty();
    project.write("cases/one/problem.toml", SAMPLES).write(
        "solutions/one/accepted/dp.rs",
        solution("make-one/accepted/dp.rs"),
    );
    project.run("gen").success();
    // The search ends early, once the mutants that are left have passed every input.
    let harden = "harden one --budget 600";
    project
        .run(&format!("{harden} --write --cases 0"))
        .success()
        .stdout(says(&[
            "two `if`s are joined by an `else`, the second first",
            "+        } else if i % 2 == 0 {",
            "│ 642",
            "Added harden/harden-1",
        ]));
    for name in ["greedy.rs", "patched_greedy.rs", "else_if.rs"] {
        project.write(name, solution(&format!("make-one/wrong_answer/{name}")));
        project.run(&format!("judge one {name}")).code(1);
    }
    let manifest = project.read("cases/one/problem.toml");
    let kept = manifest
        .lines()
        .filter(|line| !line.contains("harden") && !line.contains("# Rejects"));
    assert_eq!(
        Vec::from_iter(kept)
            .join("\n")
            .replace("},  # from the statement\n", "}  # from the statement"),
        SAMPLES.trim_end()
    );
    assert!(manifest.matches("harden-").count() <= 3, "{manifest}");
    project.run("verify").success();
    assert!(
        !statuses(&project.json(harden, 0))
            .concat()
            .contains("shown_wrong")
    );
}

#[test]
fn submissions_that_the_cases_accept_are_shown_wrong_and_not_named_in_the_problem() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 60", "1");
    for (name, source) in [
        ("broken", "int main( {".to_owned()),
        ("caught", wrong_if("n == 1")),
        ("fives", wrong_if("n % 5 == 0")),
        ("large", wrong_if("n >= 40")),
        ("right", c(DOUBLE)),
    ] {
        project.write(&format!("class/{name}.c"), source);
    }
    let harden = "harden double --against class --budget 600";
    let before = project.snapshot();
    let report = project.json(harden, 1);
    assert_eq!(
        statuses(&report),
        [
            "broken.c not_compiled",
            "caught.c killed",
            "fives.c shown_wrong",
            "large.c shown_wrong",
            "right.c not_told_apart"
        ]
    );
    let input = |place: usize| &report["programs"][place]["counterexample"]["input"];
    assert_eq!(json!([input(2), input(3)]), json!(["5\n", "40\n"]));
    assert_eq!(project.snapshot(), before);

    let added = &project.json(&format!("{harden} --write --cases 0"), 0)["added"];
    assert_eq!(json!([added[0]["rejects"], added[1]]), json!([2, null]));
    assert_eq!(project.read("cases/double/harden/harden-1.in"), "40\n");
    assert!(!project.read("cases/double/problem.toml").contains("fives"));
    project.run(harden).success();
}

#[test]
fn with_nothing_to_mutate_it_says_so() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 60", "1");
    project
        .run("harden double --solution fast")
        .code(2)
        .stderr(says(&[
            "no accepted solution has `fast`",
            "accepted/right.c",
        ]));
    project.write("empty/notes.txt", "none yet");
    project.run("harden double --against empty").code(2);
}

#[test]
fn the_cases_are_topped_up_with_varied_ones_that_catch_more_than_the_mutants() {
    let project = Project::described("N; 1 <= N <= 10^9", "1").sharing_builds();
    project.write("class/alpha.c", wrong_if("n == 5"));
    let added = project.json("harden double --against class --write", 0)["added"].clone();
    assert_eq!(added.as_array().unwrap().len(), 39);
    for unseen in [
        "n == 1000000000",
        "n > 5000 && n % 3 == 0",
        "n > 9 && n < 100000",
    ] {
        project.write("main.c", wrong_if(unseen));
        project.run("judge double main.c").code(1);
    }
    project.run("verify").success();
    assert_eq!(
        project.json("harden double --against class --write", 0)["added"],
        json!([])
    );
}

//! Scores in Kattis packages, by either version's rules.

use serde_json::{Value, json};

use crate::kattis::CURRENT;
use crate::project::{Project, assert_verdict, c, needs, says, submission_of, wrong_if};

/// Takes any output but 1, and writes what follows the first word to the file that the first names.
const AWARDING: &str = r#"char file[99], name[999]; double award; scanf("%98s", file); if (!strcmp(file, "1")) return 43;
    if (scanf("%lf", &award) == 1) fprintf(fopen(strcat(strcpy(name, argv[3]), file), "w"), "%g", award); return 42;"#;

fn judged(project: &Project, source: String) -> Value {
    project.write("main.c", source);
    submission_of(&mut project.command("judge ./pack main.c --time-limit 5"))
}

fn points_if_wrong(project: &Project, conditions: &[&str]) -> Value {
    let points = |condition: &&str| judged(project, wrong_if(condition))["score"]["points"].clone();
    conditions.iter().map(points).collect()
}

fn with_a_fourth_case(manifest: &str) -> Project {
    let project = Project::kattis(manifest);
    project
        .write("pack/data/secret/b/4.in", "4\n")
        .write("pack/data/secret/b/4.ans", "8\n");
    project
}

#[test]
fn groups_add_up_by_their_aggregation_and_their_dependencies() {
    needs!("gcc");
    let project = with_a_fourth_case(&format!("type: scoring\n{CURRENT}"));
    project
        .write("pack/data/secret/a/test_group.yaml", "max_score: 30\n")
        .write(
            "pack/data/secret/b/test_group.yaml",
            "max_score: 70\nscore_aggregation: sum\n",
        );
    assert_eq!(
        points_if_wrong(&project, &["0", "n == 1", "n == 2", "n == 3"]),
        json!([100.0, 100.0, 70.0, 65.0])
    );
    project
        .write(
            "pack/data/secret/a/test_group.yaml",
            "max_score: 30\nrequire_pass: sample\n",
        )
        .write(
            "pack/data/secret/b/test_group.yaml",
            "max_score: 70\nscore_aggregation: min\nrequire_pass: [secret/a]\n",
        );
    assert_eq!(
        points_if_wrong(&project, &["n == 1", "n == 2", "n == 3"]),
        json!([0.0, 0.0, 30.0])
    );

    project
        .write("pack/submissions/rejected/part.c", wrong_if("n == 4"))
        .write(
            "pack/submissions/submissions.yaml",
            "rejected/*:\n  score: [25, 35]\n  secret/b: {score: 70}\n",
        );
    project.run("verify ./pack").code(1).stdout(says(&[
        "rejected/part.c should score 70 in secret/b, but scored 0\n",
    ]));
    project.write("pack/data/secret/a/test_group.yaml", "max_score: 31\n");
    project
        .run("verify ./pack")
        .code(2)
        .stderr(says(&["add up to 101"]));
}

#[test]
fn a_validators_score_counts_and_one_out_of_bounds_is_a_judge_error() {
    needs!("gcc");
    let project = with_a_fourth_case(&format!("type: scoring\n{CURRENT}"));
    project.write("pack/output_validator/check.c", c(AWARDING));
    let saying = |output: &str| judged(&project, c(&format!(r#"puts("{output}");"#)));
    assert_eq!(saying("score.txt 10")["score"]["points"], 30.0);
    assert_eq!(saying("score_multiplier.txt 0.75")["score"]["points"], 75.0);
    assert_verdict(&saying("score.txt 34"), "JE", "the case is worth 33.333333");
    assert_verdict(&saying("score_multiplier.txt 2"), "JE", "not from 0 to 1");
    project.write("pack/data/secret/test_group.yaml", "max_score: unbounded\n");
    assert_eq!(
        saying("score.txt 500")["score"],
        json!({ "points": 1500.0, "out_of": null, "groups": [] })
    );
    assert_verdict(&saying("nothing"), "JE", "wrote no score.txt");
}

#[test]
fn the_legacy_grader_follows_its_flags_from_the_nearest_folder() {
    needs!("gcc");
    let project = with_a_fourth_case("type: scoring\n");
    project
        .write(
            "pack/data/testdata.yaml",
            "on_reject: continue\naccept_score: 10\nrange: 0 30\ngrader_flags: ignore_sample\n",
        )
        .write(
            "pack/data/secret/testdata.yaml",
            "grader_flags: accept_if_any_accepted\n",
        );
    assert_eq!(
        points_if_wrong(&project, &["n == 1", "n == 3", "n > 1"]),
        json!([30.0, 20.0, 0.0])
    );
    for (settings, points) in [
        ("grader_flags: min", [10.0, 10.0]),
        (
            "grader_flags: avg always_accept\nreject_score: 2",
            [16.0, 16.0],
        ),
        ("grader_flags: sum\nreject_score: 7", [27.0, 27.0]),
        ("on_reject: break", [10.0, 20.0]),
    ] {
        project.write("pack/data/secret/b/testdata.yaml", settings);
        assert_eq!(
            points_if_wrong(&project, &["n == 3", "n == 4"]),
            json!(points),
            "{settings}"
        );
    }
    project.write(
        "pack/submissions/partially_accepted/part.c",
        wrong_if("n == 4"),
    );
    project.run("verify ./pack").success();
    project.write(
        "pack/submissions/partially_accepted/part.c",
        wrong_if("n == 1"),
    );
    project
        .run("verify ./pack")
        .code(1)
        .stdout(says(&["should earn some of the points, but scored 30"]));
}

#[test]
fn the_matrix_leaves_a_gap_where_a_group_was_given_up() {
    needs!("gcc");
    let project = Project::kattis(&format!("type: scoring\n{CURRENT}"));
    project
        .write("pack/data/secret/a/4.in", "4\n")
        .write("pack/data/secret/a/4.ans", "8\n");
    for group in ["a", "b"] {
        project.write(
            &format!("pack/data/secret/{group}/test_group.yaml"),
            "max_score: 50\n",
        );
    }
    project.write(
        "pack/submissions/rejected/a.c",
        wrong_if("n == 2 ? (abort(), 0) : n == 3"),
    );
    project.run("verify ./pack").stdout(says(&["· R  W\n"]));
}

#[test]
fn a_legacy_problem_yaml_sets_every_graders_scores() {
    needs!("gcc");
    let grading = "grading:\n  accept_score: 50\n  range: 0 150\n  on_reject: grade\n";
    let project = Project::kattis(&format!("type: scoring\n{grading}"));
    let score = &judged(&project, wrong_if("0"))["score"];
    assert_eq!(
        json!([score["points"], score["out_of"]]),
        json!([150.0, 150.0])
    );
    project.write("pack/data/testdata.yaml", "grader_flags: always_accept");
    assert_eq!(points_if_wrong(&project, &["n == 1"]), json!([100.0]));
}

#[test]
fn a_rejected_legacy_group_still_hands_its_score_to_the_group_around_it() {
    needs!("gcc");
    let project = with_a_fourth_case("type: scoring\n");
    for (folder, settings) in [
        (
            "",
            "on_reject: continue\naccept_score: 25\ngrader_flags: ignore_sample",
        ),
        ("secret/", "grader_flags: accept_if_any_accepted"),
        ("secret/a/", "grader_flags: sum"),
        ("secret/b/", "grader_flags: sum"),
    ] {
        project.write(&format!("pack/data/{folder}testdata.yaml"), settings);
    }
    let conditions = ["n == 3", "n == 4", "n == 2 || n == 3"];
    assert_eq!(
        points_if_wrong(&project, &conditions),
        json!([50.0, 50.0, 0.0])
    );
}

#[test]
fn no_errors_is_a_grader_flag() {
    needs!("gcc");
    let project = Project::kattis("type: scoring\n");
    project.write(
        "pack/data/testdata.yaml",
        "grader_flags: always_accept no_errors",
    );
    assert_eq!(
        points_if_wrong(&project, &["0", "n == 3"]),
        json!([3.0, 0.0])
    );
}

#[test]
fn a_score_beside_a_rejection_is_a_judge_error() {
    needs!("gcc");
    let checker = c(&AWARDING.replace("return 42", "return award > 5 ? 42 : 43"));
    let scoring_5 = c(r#"puts("score.txt 5");"#);
    let project = Project::kattis(&format!("type: scoring\n{CURRENT}"));
    project.write("pack/output_validator/check.c", &checker);
    project.write("main.c", &scoring_5);
    let judgement = &project.problem("judge ./pack main.c", 3)["submissions"][0];
    // The format has a sample's score ignored.
    assert_verdict(&judgement["cases"][0], "WA", "");
    assert_verdict(&judgement["cases"][1], "JE", "and yet gave it a score");

    let project = Project::kattis("type: scoring\nvalidation: custom score\n");
    project.write("pack/output_validators/check.c", &checker);
    assert_verdict(
        &judged(&project, scoring_5),
        "JE",
        "and yet gave it a score",
    );
}

//! A problem whose validator and cases come from a description of its input.

use crate::project::{Project, c, needs, says};

const ARRAY: &str = "N\nA[N]\n1 <= N <= 50\n|A| <= 1000";

fn case(project: &Project, name: &str) -> Vec<i64> {
    let text = project.read(&format!("cases/double/{name}.in"));
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn cases_follow_their_group_their_rules_and_their_words() {
    needs!("gcc");
    let project = Project::described(ARRAY, "1\n5");
    project.extend_manifest(
        "[[cases]]\ngroup = 'small'\ngenerate = 'random'\ncount = 9\nwhere = 'A < 0'\n\
         [[cases]]\ngroup = 'edge'\ngenerate = 'boundaries'\n\
         [groups]\nsmall.where = 'N <= 3'\n",
    );
    project.run("gen").success();
    for number in 1..=9 {
        let small = case(&project, &format!("small/{number}"));
        assert!(small[0] <= 3 && small[1..].iter().all(|&value| value < 0));
    }
    assert_eq!(case(&project, "edge/smallest-low"), [1, -1000]);
    assert_eq!(case(&project, "edge/largest-high")[1..], [1000; 50]);
    assert!(case(&project, "edge/largest-ascending")[1..].is_sorted());

    let before = case(&project, "small/9");
    project.edit_manifest("count = 9", "count = 10");
    project.run("gen").success();
    assert_eq!(case(&project, "small/9"), before);
    project.run("verify").success();
}

#[test]
fn a_case_added_by_hand_is_held_to_the_description_and_to_its_group() {
    needs!("gcc");
    let project = Project::described(ARRAY, "1\n5");
    project.extend_manifest("[groups]\nsmall.where = 'N <= 2'\n");
    for (input, reason) in [
        (
            "2\n1 1001\n",
            "line 2: A (2 of 2) is 1001, which breaks `|A| <= 1000`",
        ),
        ("3\n1 2 3\n", "line 1: N is 3, which breaks `N <= 2`"),
    ] {
        project.write("cases/double/small/own.in", input);
        project
            .run("gen")
            .code(2)
            .stderr(says(&["small/own.in is not a valid input", reason]));
    }
    project.write("cases/double/small/own.in", "\u{feff}2\r\n1 2");
    project.run("gen").success();
}

#[test]
fn a_mistake_is_shown_at_its_place_in_the_manifest() {
    needs!("gcc");
    for (old, new, shown) in [
        ("A[N]", "A[n]", ["problem.toml:4:3", "did you mean `N`?"]),
        (
            "|A| <= 1000",
            "A <= 1000",
            ["problem.toml:4:1", "A has no lower bound"],
        ),
        (
            "[limits]",
            "[groups]\nsample.where = 'M < 3'\n[limits]",
            ["problem.toml:10:17", "no value called `M`"],
        ),
        (
            "[limits]",
            "[groups]\nsampel.where = 'N < 3'\n[limits]",
            ["has no cases", "did you mean `sample`?"],
        ),
        (
            "input = \"1\\n5\"",
            "generate = 'largets'",
            ["cannot generate `largets`", "did you mean `largest`?"],
        ),
    ] {
        let project = Project::described(ARRAY, "1\n5");
        project.edit_manifest(old, new);
        project.run("gen").code(2).stderr(says(&shown));
    }
}

#[test]
fn a_validator_program_adds_to_the_description() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 1000", "7");
    let is_odd = r#"long n; scanf("%ld", &n); return n % 2 ? 42 : 43;"#;
    project
        .write("cases/double/odd.c", c(is_odd))
        .edit_manifest("reference", "validator = 'odd.c'\nreference")
        .extend_manifest("[[cases]]\ngroup = 'random'\ngenerate = 'random'\ncount = 12\n");
    project.run("gen").success();
    assert!((1..=12).all(|number| case(&project, &format!("random/{number}"))[0] % 2 == 1));
    project.write("cases/double/own/1.in", "1001\n");
    project.run("gen").code(2).stderr(says(&["N is 1001"]));
}

#[test]
fn a_shape_needs_a_graph() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 100", "1");
    project.extend_manifest("\n[[cases]]\ngroup = 'a'\ngenerate = 'largest path'\n");
    project
        .run("gen")
        .code(2)
        .stderr(says(&["the input has none"]));
}

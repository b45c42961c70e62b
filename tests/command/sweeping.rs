//! `hack --exhaustive`.

use serde_json::json;

use crate::project::{DOUBLE, Project, c, needs, says, solution, wrong_if};

#[test]
fn the_shortcut_table_is_first_wrong_at_23301() {
    let project = Project::empty();
    project.write("main.rs", solution("make-one/wrong_answer/shortcut.rs"));
    let report = project.json("hack 1463 main.rs --exhaustive --time-factor 10", 1);
    let found = &report["counterexample"];
    assert_eq!(
        json!([
            found["input"],
            found["proven_smallest"],
            found["smaller_passed"]
        ]),
        json!(["23301\n", true, 23300])
    );
}

#[test]
fn it_counts_every_failure_or_stops_at_the_first() {
    needs!("gcc");
    let project = Project::described("N K\n1 <= K <= N <= 20", "1 1");
    project
        .write("right.c", c(DOUBLE))
        .write("main.c", wrong_if("n % 7 == 0"));
    project
        .run("hack double right.c --exhaustive")
        .success()
        .stdout(says(&["Right on all 210 inputs"]));
    let all = "hack double main.c --exhaustive --all";
    project.run(all).code(1).stdout(says(&[
        "It fails on 21 of 210 inputs (21 WA)",
        "N = 7, K = 1",
    ]));
    let first = project.json("hack double main.c --exhaustive", 1);
    assert_eq!(
        json!([first["tried"], first["counterexample"]["input"]]),
        json!([22, "7 1\n"])
    );
    let again = &project.json(all, 1)["exhaustive"];
    assert_eq!(json!([again["resumed"], again["failed"]]), json!([210, 21]));
}

#[test]
fn it_goes_on_where_it_stopped_unless_anything_has_changed() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 300", "1");
    // Longer than the budget, on any number of cores.
    project.write("main.c", c(&format!("{DOUBLE} usleep(10000);")));
    let sweep = |more: &str| project.json(&format!("hack double main.c --exhaustive {more}"), 0);
    let part = sweep("--budget 1 -j 1");
    let passed = part["exhaustive"]["passed"].as_u64().unwrap();
    assert!(
        (1..300).contains(&passed) && part["complete"] == false,
        "{part}"
    );
    let rest = sweep("");
    assert_eq!(
        json!([
            rest["exhaustive"]["resumed"],
            rest["tried"],
            rest["complete"]
        ]),
        json!([passed, 300, true])
    );
    for change in ["--fresh", "--range 2..", "--time-limit 4"] {
        assert_eq!(
            sweep(&format!("--budget 0.1 {change}"))["exhaustive"]["resumed"],
            0
        );
    }
    project.write("main.c", wrong_if("n == 2"));
    project.run("hack double main.c --exhaustive").code(1);
}

#[test]
fn a_domain_too_large_is_refused_with_its_size_before_anything_is_built() {
    let project = Project::empty();
    project.write("main.rs", "not even Rust");
    project
        .run("hack max-subarray main.rs --exhaustive")
        .code(2)
        .stderr(says(&["has about 10^1,860,206 inputs", "--where"]));
}

#[test]
fn a_later_sweep_runs_only_the_submission() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 4200", "1");
    // Without a sandbox, the reference and the checker can count their runs.
    let log = project.outer().join("runs");
    let count = |letter| format!("fputc('{letter}', fopen({log:?}, \"a\"));");
    let checker = format!(
        "#include <stdio.h>\nint main(int count, char **words) {{ {} long a = 0, b = 1;\n\
         scanf(\"%ld\", &a); fscanf(fopen(words[2], \"r\"), \"%ld\", &b); return 42 + (a != b); }}",
        count('c')
    );
    project.write("checker.c", checker);
    project.write("reference.c", c(&format!("{DOUBLE} {}", count('r'))));
    let sweep = |source: String, exit_code| {
        project.write("main.c", source);
        std::fs::write(&log, "").unwrap();
        let options = "--exhaustive --all --no-sandbox --reference reference.c --checker checker.c";
        let report = project.json(&format!("hack double main.c {options}"), exit_code);
        let runs = std::fs::read_to_string(&log).unwrap();
        let failing = report["exhaustive"]["first_failing_inputs"].clone();
        (
            runs.matches('r').count(),
            runs.matches('c').count(),
            failing,
        )
    };
    let (answered, checked, _) = sweep(c(DOUBLE), 0);
    assert!(answered >= 4200 && checked >= 4200);
    let (answered, checked, failing) = sweep(wrong_if("n == 7 || n == 4097"), 1);
    assert_eq!(failing, json!(["7\n", "4097\n"]));
    assert!(answered < 5 && checked < 10, "{answered} {checked}");
    project.write("reference.c", wrong_if("n == 4100"));
    assert_eq!(sweep(c(DOUBLE), 1).2, json!(["4100\n"]));
}

//! The bundled problems, as a user meets them.

use crate::project::{Project, REPOSITORY, assert_verdict, available, json_of, says, solution};

#[test]
fn every_reference_solution_gets_its_verdict_and_a_second_run_reuses_them() {
    let project = Project::empty();
    let verify = || {
        let mut command = project.command("verify");
        match std::env::var_os("VERIFIED_CACHE") {
            // CI has just verified at the real limits, on a quiet machine.
            Some(cache) => command.env("JUROR_CACHE", cache),
            // The other tests compete for the cores.
            None => command.args(["--time-factor", "3"]),
        };
        json_of(command.current_dir(REPOSITORY), 0)
    };
    let report = verify();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(problems.len(), 6);
    available(
        "g++ and python3 for some solutions",
        problems
            .iter()
            .all(|problem| problem["skipped"] == serde_json::json!([])),
    );
    for problem in &problems[1..3] {
        assert_eq!(
            (&problem["case_count"], &problem["bundled"]),
            (&100.into(), &false.into())
        );
        let submissions = problem["submissions"].as_array().unwrap();
        for (name, verdict, input) in [
            ("accepted/dp.rs", "AC", None),
            ("accepted/bfs.rs", "AC", None),
            ("wrong_answer/greedy.rs", "WA", Some("10\n")),
            ("wrong_answer/patched_greedy.rs", "WA", Some("16\n")),
            ("wrong_answer/else_if.rs", "WA", Some("642\n")),
            ("wrong_answer/shortcut.rs", "WA", Some("23301\n")),
            ("wrong_answer/needle.rs", "WA", Some("760833\n")),
            ("run_time_error/no_base_case.rs", "RTE", Some("1\n")),
        ] {
            let submission = submissions
                .iter()
                .find(|submission| submission["name"] == name)
                .unwrap();
            assert_verdict(submission, verdict, "");
            assert_eq!(
                submission["failure"]["input"]["text"].as_str(),
                input,
                "{name}"
            );
        }
    }
    let again = verify();
    let cases = again["problems"][1]["submissions"][0]["cases"]
        .as_array()
        .unwrap();
    assert!(cases.len() == 100 && cases.iter().all(|case| case["reused"] == true));
}

#[test]
fn a_bundled_problem_is_judged_from_anywhere_by_its_alias() {
    let project = Project::empty().sharing_builds();
    for (file, from) in [
        ("greedy.rs", "wrong_answer/greedy.rs"),
        ("bfs.rs", "accepted/bfs.rs"),
    ] {
        project.write(file, solution(&format!("make-one-path/{from}")));
    }
    let shown = [
        "Case sample/2: a legal path of 4 steps, but 3 is possible",
        "one valid answer",
        "- 10 9 3 1",
        "+ 10 5 4 2 1",
    ];
    project
        .run("judge 12852 greedy.rs")
        .code(1)
        .stdout(says(&shown));
    project
        .run("judge 12852 bfs.rs")
        .success()
        .stdout(says(&["Passed 100 of 100"]));
    project
        .run("judge 1463 bfs.rs")
        .code(1)
        .stdout(says(&["(0.15 s, 144 MiB)", "extra output"]));
    // Its paths are right without being the answers.
    project.run("judge 12852 bfs.rs --checker tokens").code(1);
    project.run("gen 12852").code(2).stderr(says(&["bundled"]));
}

#[test]
fn the_path_checker_calls_a_wrong_answer_file_a_judge_error() {
    let project = Project::empty();
    project
        .write("in", "10\n")
        .write("right", "3\n10 9 3 1\n")
        .write("long", "4\n10 5 4 2 1\n")
        .write("short", "2\n10 3 1\n");
    assert_verdict(&project.json("check 12852 in right", 0), "AC", "");
    assert_verdict(
        &project.json("check 12852 in short", 1),
        "WA",
        "step 1 is illegal: 10 cannot become 3",
    );
    for (output, answer) in [("right", "long"), ("long", "long"), ("right", "short")] {
        let checked = project.json(&format!("check 12852 in {output} --answer {answer}"), 3);
        assert_verdict(&checked, "JE", "the answer file is wrong");
    }
}

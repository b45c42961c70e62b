//! `hack`: searching, shrinking and saving.

use serde_json::Value;

use crate::project::{
    DOUBLE, Project, assert_verdict, c, json_of, needs, says, solution, wrong_if,
};

/// Far more than any search that finds something needs, on a machine busy with other tests.
const PATIENT: &str = "--budget 300 --time-factor 5";
const NUMBER: &str = "N\n1 <= N <= 10^9";

fn smallest(project: &Project, arguments: &str) -> Value {
    project.json(&format!("hack {arguments} {PATIENT}"), 1)["counterexample"].clone()
}

#[test]
fn the_known_mistakes_in_make_one_fail_first_where_they_should() {
    let project = Project::empty().sharing_builds();
    for (name, verdict, n) in [
        ("wrong_answer/greedy.rs", "WA", 10),
        ("wrong_answer/patched_greedy.rs", "WA", 16),
        ("wrong_answer/else_if.rs", "WA", 642),
        ("run_time_error/no_base_case.rs", "RTE", 1),
    ] {
        project.write("main.rs", solution(&format!("make-one-path/{name}")));
        let found = smallest(&project, "12852 main.rs");
        assert_verdict(&found, verdict, "");
        assert_eq!(found["input"], format!("{n}\n"));
        assert_eq!(found["proven_smallest"], true);
        assert_eq!(found["smaller_passed"], n - 1);
    }
    project.write("main.rs", solution("make-one-path/wrong_answer/else_if.rs"));
    project
        .run(&format!("hack 12852 main.rs {PATIENT}"))
        .code(1)
        .stdout(says(&[
            "at N = 642, proven smallest: it is right on every smaller input (641 tried)",
            "a legal path of 11 steps, but 10 is possible",
        ]));
    project
        .run("hack 12852 main.rs --save")
        .code(2)
        .stderr(says(&["bundled"]));

    project.write("bfs.rs", solution("make-one-path/accepted/bfs.rs"));
    let report = project.json("hack 12852 bfs.rs --budget 2 --time-factor 5", 0);
    assert!(report["counterexample"].is_null() && report["tried"].as_u64() >= Some(100));
    assert_eq!(report["complete"], false);
    // Its paths are not the answers.
    assert_verdict(
        &smallest(&project, "12852 bfs.rs --checker tokens"),
        "WA",
        "",
    );
}

#[test]
fn an_overflow_in_a_large_case_shrinks_to_a_few_lines() {
    let project = Project::empty().sharing_builds();
    for problem in ["max-subarray", "shortest-path"] {
        project.write(
            "main.rs",
            solution(&format!("{problem}/wrong_answer/overflow.rs")),
        );
        let found = smallest(&project, &format!("{problem} main.rs"));
        assert!(
            found["shrunk_from_bytes"].as_u64() > Some(1_000_000),
            "{found}"
        );
        assert!(found["input"].as_str().unwrap().len() < 80, "{found}");
    }
}

#[test]
fn a_failure_too_far_out_to_prove_is_only_the_smallest_found() {
    needs!("gcc");
    let project = Project::described(NUMBER, "1");
    project.write("main.c", wrong_if("n >= 123456789"));
    let found = smallest(&project, "double main.c");
    assert_eq!(found["input"], "123456789\n");
    assert_eq!(found["proven_smallest"], false);
    let found = smallest(&project, "double main.c --range 123456700..");
    assert_eq!(
        (&found["proven_smallest"], &found["smaller_passed"]),
        (&true.into(), &89.into())
    );
}

#[test]
fn a_timeout_is_a_failure_too() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 9", "1");
    project.write(
        "main.c",
        c(&format!("{DOUBLE} for (volatile long i = n; i > 3;);")),
    );
    let found = smallest(&project, "double main.c --time-limit 0.3");
    assert_verdict(&found, "TLE", "");
    assert_eq!(found["input"], "4\n");
}

#[test]
fn no_timeout_is_started_that_the_budget_has_no_room_for() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 10^9", "1000000000");
    let looping = format!("{DOUBLE} for (volatile long i = n; i > 1000000;);");
    project.write("main.c", c(&looping));
    let found = &project.json("hack double main.c --time-limit 1 --budget 2", 1)["counterexample"];
    assert_verdict(found, "TLE", "");
    assert_eq!(found["input"], "1000000000\n");
    assert_eq!(found["ran_out_of_time"], true);
}

#[test]
fn past_the_budget_the_cases_end_at_the_second_near_miss() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 10^9", "1");
    project.extend_manifest("[[cases]]\ngroup = 'a'\ninput = '{n}000000'\nfirst = 10\ncount = 8\n");
    project.run("gen").success();
    // It is a little too slow on the first cases, and wrong only on the last.
    let slow = r#"long n; scanf("%ld", &n); if (n == 17000000) return puts("1"), 0;
        while (n >= 10000000 && clock() < CLOCKS_PER_SEC * 0.4); printf("%ld\n", 2 * n);"#;
    project.write("main.c", c(slow));
    let found =
        &project.json("hack double main.c --time-limit 0.3 --budget 0.5", 1)["counterexample"];
    assert_verdict(found, "TLE", "");
    assert_eq!(found["input"], "10000000\n");
}

#[test]
fn a_saved_input_is_a_case_and_the_manifest_keeps_its_bytes() {
    needs!("gcc");
    let project = Project::described(NUMBER, "1");
    let manifest = format!(
        "\u{feff}# Mine.\n{}",
        project.read("cases/double/problem.toml")
    );
    let manifest = manifest.replace('\n', "\r\n");
    project
        .write("cases/double/problem.toml", &manifest)
        .write("main.c", wrong_if("n % 7 == 0"));
    project.run("judge double main.c").success();
    let saving = format!("hack double main.c --save --save-input found.txt {PATIENT}");
    assert_eq!(project.json(&saving, 1)["saved"]["name"], "hack/hack-1");
    assert_eq!(project.read("found.txt"), "7\n");
    assert_eq!(
        project
            .read("cases/double/problem.toml")
            .strip_prefix(&manifest),
        Some(
            "\r\n# main.c gets WA on this.\r\n[[cases]]\r\ngroup = \"hack\"\r\nname = \"hack-1\"\r\ninput = \"7\"\r\n"
        )
    );
    project.run("judge double main.c").code(1);
    project.run("verify").success();

    let before = project.snapshot();
    project
        .run(&saving)
        .code(1)
        .stderr(says(&["already the case hack/hack-1"]));
    project
        .run("hack double main.c --save-input main.c")
        .code(2)
        .stderr(says(&["both read and written"]));
    assert_eq!(project.snapshot(), before);
}

const SUM: &str = r#"long n, a, s = 0; scanf("%ld", &n); while (n-- && scanf("%ld", &a) == 1) s += a; printf("%ld\n", s);"#;
const LIST: &str = r#"srand(atoi(argv[1])); puts("300"); for (int i = 0; i < 300; i++) printf("%d%c", rand() % 1000, i < 299 ? ' ' : '\n');"#;
const IS_A_LIST: &str = r#"long n, a; if (scanf("%ld", &n) != 1 || n < 1) return 43; while (scanf("%ld", &a) == 1) n--; return n ? 43 : 42;"#;

#[test]
fn without_a_description_generators_make_inputs_and_a_validator_lets_them_shrink() {
    needs!("gcc");
    let project = Project::empty().sharing_builds();
    project
        .write("sums/1.in", "1\n5\n")
        .write("sums/1.ans", "5\n")
        .write("sums/list.c", c(LIST))
        .write("right.c", c(SUM))
        .write("main.c", c(&SUM.replace("s += a", "s += a % 900")));
    project
        .run("hack ./sums main.c")
        .code(2)
        .stderr(says(&["--reference"]));
    project
        .run("hack ./sums main.c --reference right.c")
        .code(2)
        .stderr(says(&["--generator"]));
    let command = "./sums main.c --reference right.c --generator list.c";
    assert!(
        smallest(&project, command)["input"]
            .as_str()
            .unwrap()
            .starts_with("300\n")
    );

    let manifest = "validator = 'is_list.c'\n[limits]\ntime = 5\nmemory = 256\n";
    project
        .write("sums/problem.toml", manifest)
        .write("sums/is_list.c", c(IS_A_LIST));
    let found = smallest(&project, command);
    assert_eq!(
        (&found["input"], &found["proven_smallest"]),
        (&"1\n900\n".into(), &false.into())
    );
}

#[test]
fn a_fault_of_the_problem_is_not_blamed_on_the_program_nor_hidden() {
    needs!("gcc");
    let project = Project::described(NUMBER, "1");
    project.write("main.c", wrong_if("n == 9"));
    project.write("crashes.c", c(&format!("{DOUBLE} return n == 3;")));
    let error = &project.json("hack double main.c --reference crashes.c --budget 300", 3)["error"];
    assert!(
        error["detail"]
            .as_str()
            .unwrap()
            .starts_with("the input:\n3"),
        "{error}"
    );

    project
        .write("cases/double/none.c", c("return 43;"))
        .edit_manifest("reference", "validator = 'none.c'\nreference");
    for (command, words) in [
        ("hack double main.c", "sample/1 is not a valid input"),
        ("harden double", "sample/1 is not a valid input"),
        (
            "hack double main.c --exhaustive --range 1..20",
            "refused every one of the 20",
        ),
    ] {
        project.run(command).code(2).stderr(says(&[words]));
    }
}

#[test]
fn bad_options_are_refused_with_their_fix() {
    needs!("gcc");
    let project = Project::described(NUMBER, "1");
    project
        .write("main.c", c(DOUBLE))
        .write("broken.c", "int main( {");
    for (arguments, words) in [
        ("main.c --range 5", "is not a range"),
        ("main.c --range 9..2", "can never hold"),
        ("main.c --where n<5", "did you mean `N`?"),
        ("main.c --save --group ../up", "cannot be used as a name"),
        ("main.c --report out.html", ".json"),
        ("broken.c", "does not compile"),
    ] {
        let report = json_of(&mut project.command(&format!("hack double {arguments}")), 2);
        assert!(report["error"].to_string().contains(words), "{report}");
    }
}

#[test]
fn the_first_case_of_a_declared_group_can_be_saved() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 100", "1");
    project.extend_manifest(
        "\n[groups]\nsmall.where = 'N <= 9'\n\n[score]\ngroups = { small = 100 }\n",
    );
    project.write("main.c", wrong_if("n == 7"));
    assert_eq!(
        project.json("hack double main.c --save --group small", 1)["saved"]["name"],
        "small/hack-1"
    );
    project.run("verify").success();
}

#[test]
fn a_near_miss_on_one_case_does_not_hide_a_wrong_answer_on_the_next() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 10^15", "1");
    project.extend_manifest("\n[[cases]]\ngroup = 'a'\ninput = '731942865{n}'\ncount = 2\n");
    project.run("gen").success();
    let dawdles =
        "n == 7319428651 ? ({ while (clock() < 1.2 * CLOCKS_PER_SEC); 0; }) : n == 7319428652";
    project.write("main.c", wrong_if(dawdles));
    let found = &project.json("hack double main.c --time-limit 1 --budget 1", 1)["counterexample"];
    assert_eq!([&found["verdict"], &found["input"]], ["WA", "7319428652\n"]);
}

//! Kattis packages are verified and judged by their own settings.

use std::path::Path;

use serde_json::json;

use crate::project::{
    DOUBLE, Project, assert_verdict, c, needs, says, submission_of, verdicts, wrong_if,
};
use crate::zips;
use assert_cmd::assert::OutputAssertExt;

pub const CURRENT: &str = "problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n";
const SPIN: &str = "for (volatile int i = 0;;) i++;";

fn judged(project: &Project, file: &str, source: impl AsRef<[u8]>) -> serde_json::Value {
    project.write(file, source);
    submission_of(&mut project.command(&format!("judge ./pack {file}")))
}

#[test]
fn a_package_is_verified_in_place_as_a_folder_and_as_an_archive() {
    needs!("gcc");
    let project = Project::kattis("\u{feff}name: Twice\r\nlimits:\r\n  memory: 64\r\n");
    project
        .write("pack/.timelimit", "0.4\n")
        .write("pack/submissions/wrong_answer/odd.c", wrong_if("n == 3"))
        .write("pack/submissions/time_limit_exceeded/spin.c", c(SPIN))
        .write(
            "pack/submissions/run_time_error/hog.c",
            c("for (;;) { volatile char *p = malloc(4096); *p = 1; }"),
        )
        .write(
            "pack/submissions/accepted/old.py",
            "#!/usr/bin/env python2\nprint 2 * input()\n",
        )
        .write("pack/submissions/drafts/new.c", "")
        .write("pack/input_validators/format.viva", "<n>;");
    let below = |path: &Path| {
        path.strip_prefix(project.path(""))
            .unwrap()
            .display()
            .to_string()
    };
    project.write(
        "pack.kpp",
        zips::zip(
            project
                .snapshot()
                .iter()
                .map(|(path, bytes)| (below(path), bytes)),
        ),
    );
    let before = project.snapshot();
    for name in ["./pack", "pack.kpp"] {
        let problem = project.problem(&format!("verify {name} --time-factor 3"), 0);
        assert_eq!(
            verdicts(&problem),
            [
                "accepted/right.c: AC",
                "wrong_answer/odd.c: WA",
                "time_limit_exceeded/spin.c: TLE",
                "run_time_error/hog.c: MLE"
            ]
        );
        assert_eq!(
            json!([
                problem["name"],
                problem["title"],
                problem["format"],
                problem["limits"],
                problem["skipped"][0]["name"]
            ]),
            json!(["pack", "Twice", "kattis-legacy", { "time_ms": 400.0, "memory_mib": 64.0 }, "accepted/old.py"])
        );
        let findings = problem["findings"].to_string();
        assert!(
            findings.contains("format.viva was not run")
                && findings.contains("drafts/new.c was not run"),
            "{findings}"
        );
        assert_eq!(
            problem["time_range"]["fastest_too_slow"]["is_at_least"],
            true
        );
    }
    project
        .run("hack ./pack pack/submissions/wrong_answer/odd.c --save")
        .code(2)
        .stderr(says(&["adds no cases"]));
    project
        .run("gen pack.kpp")
        .code(2)
        .stderr(says(&["is an archive"]));
    assert_eq!(project.snapshot(), before);

    project.remove("pack/data/secret/b/3.ans");
    project
        .run("verify ./pack")
        .code(2)
        .stderr(says(&["secret/b/3 has no answer", "juror gen"]));
    project.run("gen ./pack").success();
    assert_eq!(project.snapshot(), before);
}

#[test]
fn with_no_time_limit_every_command_derives_it_from_the_solutions() {
    needs!("gcc");
    let project = Project::kattis(
        "problem_format_version: 2025-09\nlimits:\n  time_resolution: 0.25\n  time_multipliers: {ac_to_time_limit: 4}\n",
    );
    let slow = c(&format!(
        "{DOUBLE} while (n == 3 && clock() < CLOCKS_PER_SEC / 5);"
    ));
    project.write("pack/submissions/accepted/slow.c", slow);
    let problem = project.problem("verify ./pack", 0);
    let slowest = &problem["time_range"]["slowest_accepted"];
    assert_eq!(
        json!([slowest["name"], slowest["case"]]),
        json!(["accepted/slow.c", "secret/b/3"])
    );
    let limit = (slowest["cpu_ms"].as_f64().unwrap() * 4.0 / 250.0).ceil() * 250.0;
    assert_eq!(problem["limits"]["time_ms"], limit);
    assert_eq!(
        judged(&project, "main.c", c(DOUBLE))["limits"]["time_ms"],
        limit
    );
    assert_eq!(
        project.rows("./pack main.c", 0)[0]["limits"]["time_ms"],
        limit
    );

    project.write(
        "pack/submissions/submissions.yaml",
        "accepted:\n  use_for_time_limit: false\n",
    );
    project
        .run("judge ./pack main.c")
        .code(2)
        .stderr(says(&["--time-limit"]));
    project.run("judge ./pack main.c --time-limit 5").success();
}

#[test]
fn settings_reach_each_case_from_the_nearest_file() {
    needs!("gcc");
    let project = Project::kattis(&format!(
        "{CURRENT}constants:\n  slack: {{value: 0.5, tex: half}}\n"
    ));
    project.write(
        "pack/data/secret/test_group.yaml",
        "output_validator_args: [float_absolute_tolerance, {{slack}}]\n",
    )
    .write(
        "pack/data/secret/b/3.yaml",
        "output_validator_args: []\nargs: [010, two words]\ninput_validator_args: {check: [x]}\n",
    )
    .write("pack/data/secret/b/3.files/more/n.txt", "7")
    .write(
        "pack/input_validators/check.c",
        c(r#"return (argc == 4) == !!fopen("more/n.txt", "r") ? 42 : 43;"#),
    );
    project.run("verify ./pack").success();
    let near = c(r#"long n; scanf("%ld", &n); printf(n > 1 ? "%ld.5" : "%ld", 2 * n);"#);
    assert_eq!(
        judged(&project, "near.c", near)["failure"]["case"],
        "secret/b/3"
    );
    let echo = c(&format!(
        r#"if (argc > 1) printf("%s,%s,%c,", argv[1], argv[2], fgetc(fopen("more/n.txt", "r"))); {DOUBLE}"#
    ));
    assert_eq!(
        judged(&project, "echo.c", echo)["failure"]["output"]["text"],
        "010,two words,7,6\n"
    );
}

#[test]
fn validators_may_be_scripts_and_are_held_to_the_examples() {
    needs!("gcc", "python3");
    let project = Project::kattis(CURRENT);
    let checker = r#"long n, got; fscanf(fopen(argv[1], "r"), "%ld", &n); if (scanf("%ld", &got) == 1 && labs(got) == 2 * n) return 42;
        char name[999]; fputs("not twice", fopen(strcat(strcpy(name, argv[3]), "judgemessage.txt"), "w")); return 43;"#;
    let outside = project.path("escaped");
    project.write("pack/output_validator/check.c", c(checker))
        .write("pack/output_validator/build", format!("#!/bin/sh\r\ntouch {}\r\ncc -w -o check check.c && chmod +x check\r\n", outside.display()))
        .write("pack/output_validator/run", "cd \"$(dirname \"$0\")\" && exec ./check \"$@\"\n")
        .write("pack/input_validators/range/__init__.py", "")
        .write("pack/input_validators/range/most.txt", "3")
        .write("pack/input_validators/range/__main__.py", "import sys\nsys.exit(42 if sys.stdin.read() in [f'{n}\\n' for n in range(int(open('most.txt').read()) + 1)] else 43)\n")
        .write("pack/data/invalid_input/no_newline.in", "1");
    for (folder, output) in [("valid_output", "-2"), ("invalid_output", "3")] {
        for (extension, text) in [("in", "1\n"), ("ans", "2\n"), ("out", output)] {
            project.write(&format!("pack/data/{folder}/1.{extension}"), text);
        }
    }
    project.run("verify ./pack").success();
    assert!(!outside.exists());
    assert_verdict(
        &judged(&project, "main.c", wrong_if("n == 2")),
        "WA",
        "not twice",
    );

    for (file, text, code, words) in [
        (
            "data/invalid_input/fine.in",
            "2\n",
            1,
            "the validator accepts an invalid input",
        ),
        (
            "data/valid_output/1.out",
            "3",
            1,
            "the checker rejects a right output",
        ),
        (
            "data/secret/a/2.in",
            "4\n",
            2,
            "secret/a/2.in is not a valid input",
        ),
        (
            "output_validator/build",
            "exit 1",
            3,
            "output_validator does not compile",
        ),
    ] {
        project.write(&format!("pack/{file}"), text);
        let problem = project.problem("verify ./pack", code);
        assert!(problem["findings"].to_string().contains(words), "{problem}");
    }
}

#[test]
fn a_ctd_file_is_run_if_it_can_be_and_else_reported_as_not_run() {
    needs!("gcc");
    let project = Project::kattis("limits: { time_limit: 5 }\n");
    project.write("pack/input_validators/small.ctd", "INT(1, 2) NEWLINE EOF\n");
    let path = std::env::var_os("PATH").unwrap();
    let has_none = |folder: &std::path::PathBuf| {
        !["checktestdata", "pyctd"]
            .iter()
            .any(|name| folder.join(name).exists())
    };
    let without = std::env::join_paths(std::env::split_paths(&path).filter(has_none)).unwrap();
    project
        .command("verify ./pack")
        .env("PATH", without)
        .assert()
        .success()
        .stderr(says(&["small.ctd", "checktestdata is not installed"]));
    needs!("pyctd");
    project
        .run("verify ./pack")
        .code(2)
        .stderr(says(&["secret/b/3"]));
    project.write("pack/input_validators/small.ctd", "INT(1, 3) NEWLINE EOF\n");
    project.run("verify ./pack").success();
    // pyctd has its own Python, whichever comes first on PATH.
    let mut command = project.command("verify ./pack");
    command.env("PATH", format!("/usr/bin:{}", path.display()));
    command.assert().success();
}

#[test]
fn included_files_constants_and_rules_apply_to_every_submission() {
    needs!("gcc", "python3");
    let rules = "  code: 1\nlanguages: [c, python3]\nconstants: {factor: 2}\n";
    let project = Project::kattis(&format!("{CURRENT}{rules}"));
    let driver =
        r#"long solve(long), n; scanf("%ld", &n); printf("%ld\n", {{factor}} * solve(n));"#;
    project
        .write("pack/include/c/driver.c", c(driver))
        .write("pack/include/default/factor.txt", "{{factor}}")
        .write(
            "pack/submissions/accepted/right.c",
            "long solve(long n) { return n * {{factor}} / 2; }",
        );
    project.run("verify ./pack").success();
    assert_verdict(
        &judged(
            &project,
            "mine.c",
            "long solve(long n) { return n; }\n#ifdef LOCAL\nint main() {}\n#endif",
        ),
        "AC",
        "",
    );
    assert_verdict(
        &judged(
            &project,
            "mine.py",
            "print(int(input()) * int(open('factor.txt').read()))",
        ),
        "AC",
        "",
    );
    assert_verdict(
        &judged(&project, "long.py", "#".repeat(1025)),
        "CE",
        "the limit is 1 KiB",
    );
    assert_verdict(
        &judged(&project, "mine.rs", "fn main() {}"),
        "CE",
        "only these languages: c, python",
    );
}

#[test]
fn an_included_library_with_a_main_of_its_own_is_no_driver() {
    needs!("javac");
    let project = Project::kattis(CURRENT);
    let class = |name: &str, body: &str, more: &str| {
        format!("public class {name} {{ public static void main(String[] a) {{ {body} }} {more} }}")
    };
    let read = "static int read() { return new java.util.Scanner(System.in).nextInt(); }";
    project.write("pack/include/java/Lib.java", class("Lib", "", read));
    let main = class("Main", "System.out.println(2 * Lib.read());", "");
    assert_verdict(&judged(&project, "Main.java", main), "AC", "");
}

#[test]
fn submissions_yaml_says_what_each_must_get() {
    needs!("gcc");
    let project = Project::kattis(CURRENT);
    project
        .write(
            "pack/submissions/wrong_answer/mixed.c",
            c(r#"long n; scanf("%ld", &n); puts("2"); return n == 3;"#),
        )
        .write("pack/submissions/other/two/a.c", c(DOUBLE))
        .write("pack/submissions/other/two/b.c", wrong_if("n == 3"));
    let complaints = |settings: &str, code| {
        let base = "other/t*:\n  entrypoint: b.c\n  sample: {permitted: [AC]}\n";
        project.write(
            "pack/submissions/submissions.yaml",
            format!("{base}{settings}"),
        );
        let problem = project.problem("verify ./pack", code);
        json!([
            problem["submissions"][1]["unmet"],
            problem["submissions"][2]["unmet"]
        ])
    };
    assert_eq!(
        complaints(
            "  secret/{a,b}/*: {required: [TLE]}\n  message: surprise\n",
            1
        ),
        json!([
            ["should get AC or WA or OLE on every case, but got RTE on secret/b/3"],
            [
                "should make the checker say `surprise` on some case",
                "should get TLE on some case of secret/{a,b}/*"
            ]
        ])
    );
    let met = "  secret/{ b }: {required: [WA]}\n  message: expected `6`\nwrong_answer:\n  permitted: [AC, WA, RTE]\n";
    assert_eq!(complaints(met, 0), json!([[], []]));
}

#[test]
fn what_could_make_a_verdict_too_kind_or_too_harsh_is_said_by_judge_too() {
    needs!("gcc");
    let project = Project::kattis("problem_format_version: 2025-09");
    project
        .write("pack/data/secret/n=9.in", "9\n")
        .write("pack/submissions/accepted/slow.hs", "")
        .write("main.c", c(DOUBLE));
    project.run("judge ./pack main.c").success().stderr(says(&[
        "n=9.in is ignored",
        "derived without accepted/slow.hs",
    ]));
}

#[test]
fn a_timeout_under_a_limit_that_may_be_too_low_is_no_grade() {
    needs!("gcc");
    let project = Project::kattis("");
    project.write("pack/submissions/accepted/slow.hs", "");
    project.write("class/loop.c", c("for (;;);"));
    project.write("class/right.c", c(DOUBLE));
    let problem = project.problem("grade ./pack class", 3);
    assert_eq!(problem["limits"]["time_ms"], 1000.0);
    let rows = &problem["submissions"];
    assert_verdict(
        &rows[0],
        "JE",
        "timed out, but the time limit of 1 s may be too low",
    );
    assert_verdict(&rows[1], "AC", "");
    assert_verdict(
        &project.rows("./pack class --time-limit 0.1", 0)[0],
        "TLE",
        "",
    );
}

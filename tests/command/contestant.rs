//! What a contestant does with no problem at hand: `run`, `hack --input`, and reading a difference.

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says, solution, wrong_if};
use assert_cmd::prelude::*;

#[test]
fn run_shows_both_streams_and_the_usage() {
    let project = Project::empty().sharing_builds();
    project.write(
        "main.c",
        c(&format!(
            "{DOUBLE} fputs(\"note\\n\", stderr); return n == 0;"
        )),
    );
    let run = |options: &str, input: &str| {
        assert_cmd::Command::from_std(project.command(&format!("run main.c {options}")))
            .write_stdin(input)
            .assert()
    };
    run("", "21\n").success().stdout("42\n").stderr(says(&[
        "note\n",
        "\nmain.c used",
        "of CPU time",
        "(2 s, 256 MiB)",
        "sandbox",
    ]));
    run("", "0\n")
        .code(1)
        .stdout("0\n")
        .stderr(says(&["RTE", "exited with code 1"]));
    project.write("one.in", "\u{feff}4\r\n");
    let report = project.json("run main.c one.in", 0);
    assert_eq!(
        [&report["stdout"], &report["stderr"], &report["verdict"]],
        ["8\n", "note\n", "AC"]
    );

    project.write(
        "main.c",
        c("puts(fopen(\"/etc/passwd\", \"r\") ? \"open\" : \"shut\");"),
    );
    run("", "").success().stdout("shut\n");
    project.write("main.c", "int main( {");
    run("", "")
        .code(2)
        .stderr(says(&["does not compile", "main.c:1"]));
}

#[test]
fn standard_error_can_be_seen_on_an_accepted_case() {
    let project = Project::with_pairs().sharing_builds();
    let source = c(&format!("{DOUBLE} fprintf(stderr, \"read %ld\\n\", n);"));
    assert!(project.judge("main.c", &source, "")["cases"][0]["stderr"].is_null());
    project
        .run("judge pairs main.c --stderr")
        .success()
        .stdout(says(&["End of standard error on", "│ read 1"]));
}

#[test]
fn two_sources_and_a_description_give_the_smallest_failing_input() {
    let project = Project::empty().sharing_builds();
    project
        .write("main.c", wrong_if("n >= 40000"))
        .write("brute.c", c(DOUBLE));
    let hack = |input: &str| {
        project
            .command("hack main.c --reference brute.c --input")
            .arg(input)
            .assert()
    };
    hack("N; |N| <= 10^9")
        .code(1)
        .stdout(says(&["It fails at N = 40000"]));
    hack("N; N <= 5")
        .code(2)
        .stderr(says(&["--input", "no lower bound"]));
    project
        .run("hack main.c")
        .code(2)
        .stderr(says(&["--reference brute.py --input"]));
}

#[test]
fn a_brute_force_that_is_too_slow_limits_the_search_and_proves_nothing_beyond() {
    let project = Project::empty().sharing_builds();
    project.write("main.c", c(DOUBLE));
    project.write(
        "brute.c",
        c(&format!("{DOUBLE} for (volatile int go = n > 9; go;);")),
    );
    let mut hack = project.command("hack main.c --reference brute.c --budget 6 -j 1 --input");
    hack.arg("N; 1 <= N <= 500")
        .assert()
        .success()
        .stdout(says(&["No failing input found", "right on the 9 inputs"]))
        .stderr(says(&["longer inputs were not tried"]));
}

#[test]
fn a_stale_update_shrinks_to_a_few_short_lines() {
    let project = Project::empty().sharing_builds();
    project.write(
        "main.rs",
        solution("range-sum/wrong_answer/stale_update.rs"),
    );
    let found = project.json("hack range-sum main.rs", 1);
    assert_eq!(
        found["counterexample"]["input"],
        "1 3\n0\n1 1 1\n1 1 0\n2 1 1\n"
    );
}

#[test]
fn a_languages_file_is_used_or_named() {
    let project = Project::with_pairs().sharing_builds();
    let languages = "[[language]]\nid = 'c'\nflags = [['-DFACTOR=2']]\n";
    let source = c(&DOUBLE.replace("2 *", "FACTOR *"));
    project
        .write("pairs/languages.toml", languages)
        .write("main.c", &source);
    project
        .run("judge pairs main.c")
        .code(1)
        .stderr(says(&["pairs/languages.toml is not used"]));
    project
        .remove("pairs/languages.toml")
        .write("languages.toml", languages);
    assert_verdict(&project.judge("main.c", &source, ""), "AC", "");
}

#[test]
fn a_difference_at_the_end_of_a_long_line_is_shown_by_every_checker() {
    needs!("python3");
    let project = Project::empty().sharing_builds();
    let line =
        |last: &str| String::from_iter((1000..1199).map(|n| format!("{n}가 "))) + last + "\n";
    project
        .write("pairs/1.in", "1\n")
        .write("pairs/1.ans", line("right"));
    project.write("no.py", "raise SystemExit(43)\n");
    for checker in ["tokens", "exact", "no.py"] {
        let source = format!("print({:?}, end='')\n", line("wrong"));
        let failure = &project.judge("main.py", source, &format!("--checker {checker}"))["failure"];
        for (side, last) in [("answer", "right"), ("output", "wrong")] {
            let text = failure[side]["text"].as_str().unwrap();
            assert!(
                text.starts_with("… 119") && text.ends_with(&format!("1198가 {last}\n")),
                "{text}"
            );
        }
    }
    project
        .run("judge pairs main.py")
        .stdout(says(&["- … 119", "+ … 119"]));

    project.write("pairs/1.in", "a".to_owned() + &"가".repeat(200));
    let preview = &project.judge("main.py", "print(1)\n", "")["failure"]["input"]["text"];
    assert!(preview.as_str().unwrap().ends_with("가가…\n"), "{preview}");
}

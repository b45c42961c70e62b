//! Built-in checkers, a problem's own checker, and `check`.

use predicates::prelude::*;

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says};

fn printing(format: &str) -> String {
    c(&format!(
        r#"long n; scanf("%ld", &n); printf("{format}", 2 * n);"#
    ))
}

#[test]
fn white_space_is_forgiven_unless_strictness_is_asked_for_and_then_it_is_shown() {
    needs!("gcc");
    let project = Project::with_pairs();
    for (format, shown) in [
        (r"%ld\r\n", r"+ 2\r"),
        (r"%ld  \n", "+ 2··"),
        ("%ld", "+ 2  (no newline at the end)"),
    ] {
        assert_verdict(&project.judge("main.c", printing(format), ""), "AC", "");
        project
            .run("judge pairs main.c --checker exact")
            .code(1)
            .stdout(says(&["white space only", shown]));
    }
    assert_verdict(
        &project.judge("main.c", c(DOUBLE), "--checker exact"),
        "AC",
        "",
    );
}

#[test]
fn bytes_that_are_not_text_are_compared_and_shown_escaped() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("pairs/1.in", b"\xfe\x1b[1m\n")
        .write("pairs/1.ans", b"\xff\n");
    assert_verdict(
        &project.judge("main.c", c(r#"puts("\xff");"#), ""),
        "AC",
        "",
    );

    project.write(
        "main.c",
        c(r#"puts("\xfd\033[2J"); fputs("\xfc\033]0;title\a", stderr);"#),
    );
    let ran = project
        .run("judge pairs main.c --report out.xml --report out.json")
        .code(1);
    let ran = ran.stdout(says(&[
        r"\xfe\x1b[1m",
        r"\xfd\x1b[2J",
        r"\xfc\x1b]0;title\x07",
    ]));
    for written in [
        &ran.get_output().stdout,
        project.read("out.xml").as_bytes(),
        project.read("out.json").as_bytes(),
    ] {
        assert!(!written.contains(&0x1b) && !written.contains(&0x07));
    }
}

#[test]
fn nan_and_infinity_pass_no_tolerance() {
    needs!("gcc");
    let project = Project::with_pairs();
    assert_verdict(
        &project.judge("main.c", printing("%ld.0004"), "--tolerance 1e-3"),
        "AC",
        "",
    );
    assert_verdict(
        &project.judge("main.c", printing("%ld.0004"), "--checker float"),
        "WA",
        "tolerance is 1e-6",
    );
    project.write("pairs/1.ans", "0\n");
    for odd in ["nan", "inf"] {
        let judged = project.judge("main.c", printing(odd), "--tolerance 0.9");
        assert_verdict(&judged["cases"][0], "WA", odd);
    }
}

#[test]
fn a_checker_that_fails_is_a_judge_error_that_names_the_cause() {
    needs!("gcc");
    let project = Project::with_pairs();
    let limits = "[limits]\ntime = 5\nmemory = 256\nchecker = { time = 0.3, memory = 32 }";
    project.write(
        "pairs/problem.toml",
        format!("checker = 'checker.c'\n{limits}"),
    );
    for (body, cause) in [
        ("for (volatile int i = 0;; i++);", "the limit is 0.3 s"),
        ("sleep(60);", "wall limit"),
        ("raise(SIGSEGV);", "SIGSEGV"),
        ("return 0;", "exited with code 0; it must exit 42"),
        (
            "static volatile char a[40 << 20]; for (int i = 0; i < 40 << 20; i += 4096) a[i] = 1; return 42;",
            "the limit of 32 MiB",
        ),
    ] {
        project.write("pairs/checker.c", c(body));
        assert_verdict(&project.judge("main.c", c(DOUBLE), ""), "JE", cause);
    }
    project.write("pairs/checker.c", "not C");
    project
        .run("judge pairs main.c")
        .code(3)
        .stderr(says(&["pairs/checker.c does not compile"]));
}

#[test]
fn a_checker_gets_the_kattis_arguments_and_may_use_a_header_beside_it() {
    needs!("gcc");
    let project = Project::with_pairs();
    let body = r#"long in, answer, out; char path[99];
        fscanf(fopen(argv[1], "r"), "%ld", &in); fscanf(fopen(argv[2], "r"), "%ld", &answer); scanf("%ld", &out);
        sprintf(path, "%sjudgemessage.txt", argv[3]);
        fprintf(fopen(path, "w"), WORDS, in, answer, out); return 43;"#;
    project.write("checker.c", format!("#include \"words.h\"\n{}", c(body)));
    for words in ["saw", "then saw"] {
        project.write("words.h", format!(r#"#define WORDS "{words} %ld %ld %ld""#));
        let judged = project.judge("main.c", c("puts(\"7\");"), "--checker checker.c");
        assert_eq!(judged["message"], format!("{words} 1 2 7"));
    }
}

#[test]
fn a_link_that_a_checker_plants_is_not_followed() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("secret.txt", "classified");
    let secret = project.path("secret.txt").display().to_string();
    project.write(
        "checker.c",
        c(&format!(
            r#"return symlink("{secret}", "judgemessage.txt") ? 1 : 43;"#
        )),
    );
    assert_verdict(
        &project.judge("main.c", c(DOUBLE), "--checker checker.c"),
        "WA",
        "gave no reason",
    );
    assert_eq!(project.read("secret.txt"), "classified");
}

#[test]
fn check_finds_or_makes_the_answer() {
    needs!("gcc");
    let project = Project::good();
    project
        .write("in", "21\n")
        .write("right", "42\r\n")
        .write("wrong", "41\n")
        .write("negative", "-1\n");
    project
        .run("check double in right")
        .success()
        .stdout(predicate::str::starts_with("AC"));
    project
        .run("check double in wrong")
        .code(1)
        .stdout(says(&["WA", "expected `42`, found `41`"]));
    project
        .run("check double in wrong --answer wrong")
        .success();
    project
        .run("check double negative right")
        .code(2)
        .stderr(says(&["negative is not a valid input", "N is negative"]));
    assert_cmd::Command::from_std(project.command("check double in -"))
        .write_stdin("42")
        .assert()
        .success();

    let plain = Project::with_pairs();
    plain
        .write("known", "3")
        .write("unknown", "4")
        .write("out", "6");
    plain.run("check pairs known out").success();
    plain
        .run("check pairs unknown out")
        .code(2)
        .stderr(says(&["--answer"]));
}

#[test]
fn a_checker_reads_a_long_output_in_full_and_cannot_change_it() {
    needs!("gcc");
    let project = Project::with_pairs();
    let count = r#"long n = 0; while (getchar() == 'x') n++;
        FILE *same = fopen("/dev/stdin", "r+"); if (same) fputs("forged", same), fclose(same);
        fprintf(stderr, "%ld", n); return 43;"#;
    project.write("checker.c", c(count));
    let judged = project.judge(
        "main.c",
        c("for (int i = 0; i < 100000; i++) putchar('x');"),
        "--checker checker.c",
    );
    assert_eq!(judged["message"], "100000");
    assert!(
        judged["failure"]["output"]["text"]
            .as_str()
            .unwrap()
            .starts_with("xxx")
    );
}

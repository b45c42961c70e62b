//! Interactive problems, and problems of several passes.

use serde_json::Value;

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says, solution, submission_of};

/// Says N, and takes its double. It thinks first, so that a program has every chance to end before it does.
const INTERACTOR: &str = r#"long n, got; fscanf(fopen(argv[1], "r"), "%ld", &n); printf("%ld\n", n); fflush(stdout);
    usleep(n % 2 * 20000); if (scanf("%ld", &got) != 1) return fputs("no reply", stderr), 43;
    if (got < 0) abort(); if (got != 2 * n) return fputs("not twice", stderr), 43; return 42;"#;
const SPIN: &str = "for (volatile int i = 0;;) i++;";

fn problem(keys: &str, judge: &str, cases: usize) -> Project {
    let project = Project::empty();
    let manifest = format!(
        "{keys}\ncases = [{{ group = 'all', input = '{{n}}', count = {cases} }}]\n[limits]\ntime = 0.5\nmemory = 64\noutput = 1\n"
    );
    project
        .write("talk/problem.toml", manifest)
        .write("talk/judge.c", c(judge));
    project.run("gen ./talk").success();
    project
}

fn judged(project: &Project, body: &str, options: &str) -> Value {
    project.write("main.c", c(body));
    submission_of(&mut project.command(&format!("judge ./talk main.c {options}")))
}

#[test]
fn the_first_failure_wins_on_every_run() {
    needs!("gcc");
    let project = problem("interactor = 'judge.c'", INTERACTOR, 30);
    for (body, verdict, words) in [
        (DOUBLE, "AC", ""),
        (r#"puts("0"); fflush(stdout); abort();"#, "WA", "not twice"),
        (r#"for (;;) puts("0");"#, "WA", "not twice"),
        (
            &format!(r#"puts("0"); fflush(stdout); {SPIN}"#),
            "WA",
            "not twice",
        ),
        ("", "WA", "no reply"),
        ("return 3;", "RTE", "exited with code 3"),
        (
            &format!("{DOUBLE} fflush(stdout); abort();"),
            "RTE",
            "SIGABRT",
        ),
        (
            &format!(r#"{DOUBLE} for (;;) puts("more");"#),
            "OLE",
            "standard output",
        ),
    ] {
        let judgement = judged(&project, body, "--all-cases --time-limit 10");
        let cases = judgement["cases"].as_array().unwrap();
        assert_eq!(cases.len(), 30);
        cases
            .iter()
            .for_each(|case| assert_verdict(case, verdict, words));
    }
    assert_verdict(
        &judged(&project, r#"puts("-1");"#, ""),
        "JE",
        "the interactor was killed by SIGABRT",
    );
}

#[test]
fn an_exceeded_limit_overrides_an_interactor_that_accepts_or_waits() {
    needs!("gcc");
    let project = problem("interactor = 'judge.c'", INTERACTOR, 1);
    assert_verdict(
        &judged(&project, &format!("{DOUBLE} fflush(stdout); {SPIN}"), ""),
        "TLE",
        "CPU time",
    );
    let late = r#"while (clock() < CLOCKS_PER_SEC * 0.8); puts("0");"#;
    assert_verdict(&judged(&project, late, ""), "TLE", "CPU time");
    let deadlock = judged(&project, &format!("{DOUBLE} getchar(); getchar();"), "");
    assert_verdict(&deadlock, "TLE", "asleep or deadlocked");
    assert_eq!(deadlock["failure"]["transcript"]["text"], "< 1\n");
    project
        .run("judge ./talk main.c")
        .code(1)
        .stdout(says(&["flush"]));
    project
        .run("check ./talk talk/all/1.in talk/all/1.ans")
        .code(2)
        .stderr(says(&["juror judge"]));
}

#[test]
fn a_program_is_not_charged_for_an_interactor_that_is_slow_or_says_much() {
    needs!("gcc");
    let slow = format!("while (clock() < 2 * CLOCKS_PER_SEC); {INTERACTOR}");
    assert_verdict(
        &judged(
            &problem("interactor = 'judge.c'", &slow, 1),
            DOUBLE,
            "--time-limit 0.1",
        ),
        "AC",
        "",
    );
    let closing = INTERACTOR.replace("fflush(stdout)", "fclose(stdout)");
    let to_the_end = format!("{DOUBLE} while (getchar() != EOF);");
    assert_verdict(
        &judged(
            &problem("interactor = 'judge.c'", &closing, 1),
            &to_the_end,
            "",
        ),
        "AC",
        "",
    );
    // Both write far more than a pipe holds before either reads.
    let flood = r#"for (int i = 0; i < 100000; i++) puts("1"); fflush(stdout); int n = 0, one;
        while (n < 100000 && scanf("%d", &one) == 1) n++;"#;
    let project = problem(
        "interactor = 'judge.c'",
        &format!("{flood} return n == 100000 ? 42 : 43;"),
        1,
    );
    assert_verdict(&judged(&project, flood, "--time-limit 10"), "AC", "");
}

/// Sleeps for N milliseconds before each reply, and accepts a 0.
const SLEEPY: &str = r#"long got; while (scanf("%ld", &got) == 1 && got) { usleep(N * 1000); puts("1"); fflush(stdout); } return 42;"#;

/// The interaction's limit is 2.5 s for the program and 3 s for the interactor.
fn judged_by_a_sleeper(milliseconds: u32, questions: &str) -> Value {
    let keys = "interactor = 'judge.c'";
    let project = problem(keys, &SLEEPY.replace('N', &milliseconds.to_string()), 1);
    let manifest = project.read("talk/problem.toml") + "checker.time = 3\n";
    project.write("talk/problem.toml", manifest);
    let asking = format!(
        r#"for (int i = 0, got; {questions}; i++) {{ puts("1"); fflush(stdout); scanf("%d", &got); }} puts("0");"#
    );
    judged(&project, &asking, "")
}

#[test]
fn endless_questions_end_at_the_interactions_wall_limit() {
    needs!("gcc");
    assert_verdict(
        &judged_by_a_sleeper(5, "1"),
        "TLE",
        "interaction's wall limit of 5.5 s",
    );
}

#[test]
fn a_right_program_gets_no_timeout_from_an_interactor_that_sleeps() {
    needs!("gcc");
    assert_verdict(&judged_by_a_sleeper(100, "i < 35"), "AC", "");
    assert_verdict(&judged_by_a_sleeper(3500, "i < 1"), "AC", "");
    assert_verdict(
        &judged_by_a_sleeper(1000, "i < 20"),
        "JE",
        "kept the program waiting",
    );
}

/// Wants N doubled, and that doubled again, keeping count in the feedback folder.
const TWO_PASSES: &str = r#"long n, got = 0; fscanf(fopen(argv[1], "r"), "%ld", &n); SAY; scanf("%ld", &got); chdir(argv[3]);
    if (got != 2 * n) return fputs("not twice", stderr), 43;
    if (fopen("seen", "r") && got < 8) return 42;
    fopen("seen", "w"); fprintf(fopen("nextpass.in", "w"), "%ld\n", got); return 42;"#;

#[test]
fn each_pass_starts_afresh_on_what_the_judge_gives_it() {
    needs!("gcc");
    for (key, saying) in [
        ("checker", "0"),
        ("interactor", r#"printf("%ld\n", n); fflush(stdout)"#),
    ] {
        let keys = format!("{key} = 'judge.c'\npasses = 2");
        let judge = TWO_PASSES.replace("SAY", saying);
        let project = problem(&keys, &judge, 1);
        let forgetful =
            format!(r#"if (fopen("note", "r")) return 9; fopen("note", "w"); {DOUBLE}"#);
        assert_verdict(&judged(&project, &forgetful, "--time-limit 10"), "AC", "");
        let wrong = judged(&project, r#"getchar(); puts("2");"#, "--time-limit 10");
        assert_verdict(&wrong, "WA", "not twice");
        assert_eq!(
            wrong["failure"]["transcript"]["text"],
            "< 1\n> 2\n---\n< 2\n> 2\n"
        );
        assert_verdict(
            &judged(&problem(&keys, &judge, 2), DOUBLE, "--time-limit 10"),
            "JE",
            "more than the 2 passes",
        );
    }
}

#[test]
fn hack_refuses_an_interactor_that_needs_answers() {
    needs!("gcc");
    let keys = "interactor = 'judge.c'\ninput = \"N\\n1 <= N <= 9\"";
    let project = problem(keys, INTERACTOR, 1);
    let manifest = project.read("talk/problem.toml");
    project.write(
        "talk/problem.toml",
        manifest.replace("count = 1", "count = 1, answer = 'x'"),
    );
    project
        .write("main.c", c(DOUBLE))
        .run("gen ./talk")
        .success();
    for mode in ["", "--exhaustive"] {
        project
            .run(&format!("hack ./talk main.c --reference main.c {mode}"))
            .code(2)
            .stderr(says(&["cannot make for a new input"]));
    }
}

#[test]
fn hack_works_on_an_interactive_problem() {
    let project = Project::empty();
    project.write("stuck.rs", solution("guess-number/wrong_answer/stuck.rs"));
    project
        .run("hack guess-number stuck.rs --budget 300 --time-factor 10")
        .code(1)
        .stdout(says(&["N = 2, X = 2, proven smallest", "│ < higher"]));
}

#[test]
fn a_rejected_answer_gets_no_hint_about_the_input_that_then_ends() {
    needs!("gcc", "python3");
    let project = problem(
        "interactor = 'judge.c'",
        &INTERACTOR.replace("usleep(n % 2 * 20000);", "close(1); usleep(500000);"),
        1,
    );
    project.write("main.py", "input()\nprint(0, flush=True)\ninput()");
    let judged = submission_of(&mut project.command("judge ./talk main.py"));
    assert_verdict(&judged, "WA", "not twice");
    assert!(!judged.to_string().contains("wait for a key"), "{judged}");
}

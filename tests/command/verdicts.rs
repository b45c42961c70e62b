//! Every verdict from a real program, and the limits on time, memory and output.

use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says, submission_of};

const SPIN: &str = "for (volatile long i = 0;; i++);";

/// C that uses this much CPU time by its own clock.
fn burn(milliseconds: u32) -> String {
    format!("while (clock() < {milliseconds} * (CLOCKS_PER_SEC / 1000));")
}

#[test]
fn every_verdict_comes_from_a_real_program() {
    let project = Project::with_pairs();
    let read =
        "let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();";
    for (verdict, words, body, options) in [
        ("AC", "", r#"println!("{}", 2 * n);"#, ""),
        (
            "WA",
            "expected `4`, found `3`",
            r#"println!("{}", n + 1);"#,
            "",
        ),
        (
            "TLE",
            "the limit is 0.2 s",
            "loop { std::hint::black_box(n); }",
            "--time-limit 0.2",
        ),
        (
            "MLE",
            "the limit of 32 MiB",
            "std::hint::black_box(vec![n; 20_000_000]);",
            "--memory-limit 32 --time-limit 20",
        ),
        (
            "OLE",
            "the limit of 64 MiB",
            r#"let line = "x".repeat(1 << 20); loop { println!("{line}"); }"#,
            "--time-limit 20",
        ),
        ("RTE", "exited with code 101", r#"panic!("{n}");"#, ""),
        ("CE", "mismatched types", "let text: String = n;", ""),
    ] {
        let judged = project.judge("main.rs", format!("fn main() {{ {read} {body} }}"), options);
        assert_verdict(&judged, verdict, words);
    }
    project.write("checker.rs", "fn main() { std::process::exit(7) }");
    assert_verdict(
        &project.judge("main.rs", "fn main() {}", "--checker checker.rs"),
        "JE",
        "exited with code 7",
    );
}

#[test]
fn a_sleeping_or_deadlocked_program_meets_the_wall_limit() {
    needs!("gcc");
    let project = Project::with_pairs();
    let deadlock = "pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_mutex_lock(&m); pthread_mutex_lock(&m);";
    for body in ["sleep(60);", deadlock, "raise(SIGSTOP);"] {
        let judged = project.judge("main.c", c(body), "--time-limit 0.1");
        assert_verdict(&judged, "TLE", "wall limit");
        assert!(judged["cases"][0]["wall_ms"].as_f64().unwrap() < 30_000.0);
    }
}

#[test]
fn sleeping_within_the_wall_limit_is_not_cpu_time() {
    needs!("gcc");
    let judged = Project::with_pairs().judge(
        "main.c",
        c(&format!("usleep(400000); {DOUBLE}")),
        "--time-limit 0.3",
    );
    assert_verdict(&judged, "AC", "");
    let case = &judged["cases"][0];
    assert!(case["wall_ms"].as_f64().unwrap() >= 400.0 && case["cpu_ms"].as_f64().unwrap() < 200.0);
}

#[test]
fn the_clock_stops_when_the_program_does() {
    needs!("gcc");
    // The checker takes longer than the program's whole wall limit, and the scratch folder needs clearing.
    let project = Project::with_pairs();
    project.write("slow.c", c("sleep(2); return 42;"));
    let litter = r#"for (int i = 0; i < 50; i++) { char name[9]; sprintf(name, "%d", i); fclose(fopen(name, "w")); }"#;
    let judged = project.judge(
        "main.c",
        c(litter),
        "--time-limit 0.2 --checker slow.c -j 3",
    );
    assert_verdict(&judged, "AC", "");
    assert!(judged["cases"][0]["wall_ms"].as_f64().unwrap() < 1900.0);
}

#[test]
fn cpu_time_is_the_programs_own_and_counts_every_thread() {
    needs!("gcc");
    let project = Project::with_pairs();
    let judged = project.judge("main.c", c(&format!("{} {DOUBLE}", burn(120))), "");
    let cpu = judged["cases"][0]["cpu_ms"].as_f64().unwrap();
    assert!((120.0..400.0).contains(&cpu), "{cpu}");

    let threaded =
        c("void *spin(void *); pthread_t t; pthread_create(&t, 0, spin, 0); pthread_exit(0);");
    let judged = project.judge(
        "main.c",
        format!("{threaded} void *spin(void *a) {{ {SPIN} }}"),
        "--time-limit 0.1",
    );
    assert_verdict(&judged, "TLE", "was stopped after");
}

#[test]
fn a_borderline_timeout_is_run_again() {
    needs!("gcc");
    let project = Project::with_pairs();
    let judged = project.judge(
        "main.c",
        c(&format!("{} {DOUBLE}", burn(330))),
        "--time-limit 0.3 -j 1",
    );
    assert_verdict(&judged, "TLE", "took");
    assert_eq!(judged["cases"][0]["runs"], 3);
    let again = submission_of(&mut project.command("judge pairs main.c --time-limit 0.3 -j 1"));
    assert_eq!(
        again["cases"][0]["reused"], false,
        "a timeout in doubt is not kept"
    );
}

#[test]
fn the_best_of_the_runs_counts() {
    needs!("gcc");
    // Unconfined, so that the program can remember its first run and be slow only then.
    let project = Project::with_pairs();
    let mark = project.path("ran").display().to_string();
    let body = format!(
        r#"if (access("{mark}", F_OK)) {{ fopen("{mark}", "w"); {} }} {DOUBLE}"#,
        burn(550)
    );
    let judged = project.judge("main.c", c(&body), "--time-limit 0.5 --no-sandbox -j 1");
    assert_verdict(&judged, "AC", "");
    assert_eq!(judged["cases"][0]["runs"], 2);
}

#[test]
fn other_work_goes_on_while_a_borderline_timeout_is_repeated() {
    needs!("gcc");
    // Unconfined, so that runs can leave marks. On each of two cases, the program is slow until a
    // repeat of it has seen a repeat on the other case running at the same time.
    let project = Project::with_pairs();
    project.remove("pairs/3.in").remove("pairs/3.ans");
    let folder = project.path("").display().to_string();
    let body = format!(
        r#"chdir("{folder}");
        int n; scanf("%d", &n);
        char ran[] = "ran 0", own[] = "now 0", other[] = "now 0";
        ran[4] += n; own[4] += n; other[4] += 3 - n;
        if (!access(ran, F_OK)) {{
            fopen(own, "w");
            for (int i = 0; i < 300; i++, usleep(10000))
                if (!access(other, F_OK)) return printf("%d", 2 * n), 0;
            unlink(own);
        }}
        fopen(ran, "w"); {}"#,
        burn(1050)
    );
    let judged = project.judge("main.c", c(&body), "--time-limit 1 --no-sandbox -j 2");
    assert_verdict(&judged, "AC", "");
}

#[test]
fn huge_static_arrays_are_over_the_memory_limit_and_no_crash() {
    needs!("gcc");
    let project = Project::with_pairs();
    // The second is too large to link.
    for size in ["200L << 20", "5L << 30"] {
        let body = format!(
            "static volatile char a[{size}]; for (long i = 0; i < 100L << 20; i += 4096) a[i] = 1; {DOUBLE}"
        );
        assert_verdict(
            &project.judge("main.c", c(&body), "--memory-limit 64 --time-limit 20"),
            "MLE",
            "64 MiB",
        );
    }
}

#[test]
fn an_allocation_that_the_machine_refuses_is_over_the_memory_limit() {
    needs!("g++", "python3");
    let project = Project::with_pairs();
    for (file, source) in [
        (
            "main.cpp",
            "char *volatile p; int main() { p = new char[1L << 60]; }",
        ),
        ("main.py", "a = [0] * 10**17"),
        (
            "main.rs",
            "fn main() { std::hint::black_box(vec![1_u8; 1 << 60]); }",
        ),
    ] {
        assert_verdict(
            &project.judge(file, source, ""),
            "MLE",
            "more memory than it could be given",
        );
    }
}

#[test]
fn memory_counts_when_touched_however_briefly_and_by_whichever_thread() {
    needs!("gcc");
    let project = Project::with_pairs();
    let options = "--memory-limit 16 --time-limit 20";
    let reserve = "char *volatile p = mmap(0, 1 << 29, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);";
    assert_verdict(
        &project.judge("main.c", c(&format!("{reserve} {DOUBLE}")), options),
        "AC",
        "",
    );
    let brief = format!("{reserve} memset(p, 1, 18 << 20); munmap(p, 1 << 29); {DOUBLE}");
    assert_verdict(&project.judge("main.c", c(&brief), options), "MLE", "");

    let main =
        c("void *fill(void *); pthread_t t; pthread_create(&t, 0, fill, 0); pthread_exit(0);");
    let judged = project.judge(
        "main.c",
        format!("{main} void *fill(void *a) {{ {reserve} memset(p, 1, 1 << 29); }}"),
        options,
    );
    assert_verdict(&judged, "MLE", "");
    assert!(
        judged["cases"][0]["memory_kib"].as_u64().unwrap() < 500 << 10,
        "it was stopped early"
    );
}

#[test]
fn the_stack_is_as_large_as_the_memory_limit() {
    needs!("gcc");
    let project = Project::with_pairs();
    let descend = "int descend(long n) { volatile char frame[1000]; frame[0] = 0; return n ? descend(n - 1) + frame[0] : 0; }";
    let program = |depth| {
        format!(
            "{descend}\n{}",
            c(&format!("volatile int r = descend({depth}); {DOUBLE}"))
        )
    };
    let options = "--memory-limit 200 --time-limit 20";
    assert_verdict(
        &project.judge("main.c", program("150000"), options),
        "AC",
        "",
    );
    assert_verdict(
        &project.judge("main.c", program("-1"), options),
        "MLE",
        "most of it stack",
    );
}

#[test]
fn large_inputs_and_outputs_are_not_charged_to_the_program() {
    needs!("gcc");
    let project = Project::empty();
    // More than the default output limit, which stretches to fit the answer.
    let data = "123456789\n".repeat(7 << 20);
    project
        .write("pairs/1.in", &data)
        .write("pairs/1.ans", &data);
    let copy =
        "static char b[65536]; for (long n; (n = read(0, b, sizeof b)) > 0;) write(1, b, n);";
    let judged = project.judge("main.c", c(copy), "--memory-limit 16 --time-limit 30");
    assert_verdict(&judged, "AC", "");
    let on_small_cases = Project::with_pairs().judge("main.c", c(copy), "");
    let [large, small] =
        [judged, on_small_cases].map(|run| run["cases"][0]["memory_kib"].as_u64().unwrap());
    assert!(large < small + 2048, "{large} KiB, against {small} KiB");
}

#[test]
fn output_may_meet_its_limit_but_not_pass_it_on_any_stream() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write(
        "pairs/problem.toml",
        "[limits]\ntime = 5\nmemory = 256\noutput = '1KiB'",
    );
    let pad = |stream, bytes| {
        c(&format!(
            r#"signal(SIGXFSZ, SIG_IGN); {DOUBLE} fprintf({stream}, "%{bytes}s", "");"#
        ))
    };
    assert_verdict(&project.judge("main.c", pad("stdout", 1022), ""), "AC", "");
    assert_verdict(
        &project.judge("main.c", pad("stdout", 1023), ""),
        "OLE",
        "standard output",
    );
    assert_verdict(
        &project.judge("main.c", pad("stderr", 1025), ""),
        "OLE",
        "standard error",
    );
}

#[test]
fn a_right_output_does_not_excuse_a_crash() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write(
        "main.c",
        c(&format!(
            r#"{DOUBLE} fflush(stdout); fputs("last words", stderr); *(volatile int *)8 = 1;"#
        )),
    );
    project.run("judge pairs main.c").code(1).stdout(says(&[
        "RTE",
        "SIGSEGV",
        "End of standard error",
        "last words",
    ]));
}

#[test]
fn allowances_overrides_and_options_set_the_limits() {
    needs!("python3");
    let project = Project::with_pairs();
    let limits = |options| {
        let limits = &project.judge("main.py", "print(2 * int(input()))", options)["limits"];
        (
            limits["time_ms"].as_f64().unwrap(),
            limits["memory_mib"].as_f64().unwrap(),
        )
    };
    let manifest = "[limits]\ntime = '1s'\nmemory = '100MiB'\n";
    project.write("pairs/problem.toml", manifest);
    assert_eq!(limits(""), (5000.0, 232.0));
    assert_eq!(limits("--time-factor 2"), (10000.0, 232.0));
    assert_eq!(
        limits("--time-limit 3 --memory-limit 90 --time-factor 2"),
        (3000.0, 90.0)
    );
    project.write(
        "pairs/problem.toml",
        format!("{manifest}language.python.time = '4s'"),
    );
    assert_eq!(limits(""), (4000.0, 232.0));
}

#[test]
fn the_soft_limits_of_the_users_shell_do_not_reach_the_program() {
    needs!("gcc");
    let project = Project::with_pairs();
    let reserve =
        "if (mmap(0, 3L << 30, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) return 1;";
    project.write("main.c", c(&format!("{reserve} {DOUBLE}")));
    let script = r#"ulimit -Sv 2000000; exec "$0" judge pairs main.c -j 1 "$@""#;
    let judged =
        submission_of(
            project
                .command_of("sh")
                .args(["-c", script, crate::project::JUROR]),
        );
    assert_verdict(&judged, "AC", "");
}

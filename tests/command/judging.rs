//! `judge`: what it takes, and what it shows.

use std::os::unix::fs::symlink;

use predicates::prelude::*;

use crate::project::{Project, assert_verdict, c, needs, says};

#[test]
fn the_first_failing_case_is_named_at_any_number_of_jobs_not_the_slowest() {
    needs!("gcc");
    let project = Project::with_pairs();
    let body = r#"int n; scanf("%d", &n);
        if (n == 1) { while (clock() < 200000); puts("2"); }
        if (n == 2) { usleep(300000); puts("five"); }
        if (n == 3) abort();"#;
    project.write("main.c", c(body));
    for jobs in [1, 3] {
        let shown = [
            "WA wrong answer",
            "Case 2: line 1: expected `4`, found `five`",
            "Input\n  │ 2",
            "Output\n  │ five",
            "- 4",
        ];
        project
            .run(&format!("judge pairs main.c --fresh -j {jobs}"))
            .code(1)
            .stdout(says(&shown));
    }
    project
        .run("judge pairs main.c --all-cases")
        .code(1)
        .stdout(says(&["WA wrong answer", "RTE 3:", "Passed 1 of 3"]));
}

#[test]
fn a_plain_folder_works_however_its_files_were_saved() {
    needs!("gcc");
    let project = Project::empty();
    let utf16: Vec<u8> = "\u{feff}ab\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let long = "ab\r\n".repeat(200);
    project
        .write("pairs/10.IN", "\u{feff}ab\r\n")
        .write("pairs/10.OUT", "\u{feff}3\r\n\r\n");
    project
        .write("pairs/9.in", utf16)
        .write("pairs/9.ans", "3")
        .write("pairs/9.out", "3\r\n");
    project
        .write("pairs/deep/it's 한.in", "ab")
        .write("pairs/deep/it's 한.ans", "2");
    project
        .write("pairs/sample-1.in", long)
        .write("pairs/sample-1.ans", "600");
    project
        .write("pairs/._9.in", "litter")
        .write("pairs/a.out", "litter");
    let judged = project.judge(
        "main.c",
        c(r#"int n = 0; while (getchar() != EOF) n++; printf("%d", n);"#),
        "",
    );
    assert_verdict(&judged, "AC", "");
    let names: Vec<_> = judged["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| &case["name"])
        .collect();
    assert_eq!(names, ["sample-1", "9", "10", "deep/it's 한"]);
}

#[test]
fn a_long_output_is_shown_where_it_goes_wrong() {
    needs!("gcc");
    let project = Project::empty();
    project.write("pairs/1.in", "").write(
        "pairs/1.ans",
        (1..=9000).map(|n| format!("{n}\n")).collect::<String>(),
    );
    project.write(
        "main.c",
        c(r#"for (int i = 1; i <= 9000; i++) printf("%d\n", i == 7000 ? 0 : i);"#),
    );
    let ran = project.run("judge pairs main.c").code(1).stdout(says(&[
        "line 7000",
        "from line 6997",
        "- 7000",
        "+ 0",
    ]));
    assert!(ran.get_output().stdout.len() < 2000);
}

#[test]
fn bad_arguments_name_the_cause_and_the_fix() {
    let project = Project::with_pairs();
    project
        .write("main.rs", "fn main() {}")
        .write("essay.pdf", "")
        .write("none/readme", "");
    project.write("lone/1.in", "1");
    for (arguments, phrases) in [
        (
            "judge make-on main.rs",
            &["no problem called `make-on`", "did you mean `make-one`"][..],
        ),
        ("judge ./missing main.rs", &["cannot read ./missing"]),
        ("judge main.rs pairs", &["main.rs is a file, not a problem"]),
        (
            "judge pairs missing.rs",
            &["cannot read missing.rs", "check the path"],
        ),
        (
            "judge pairs essay.pdf",
            &["language of essay.pdf", "--language"],
        ),
        (
            "judge pairs main.rs --language cobol",
            &["no language `cobol`", "rust"],
        ),
        ("judge none main.rs", &["none holds no cases"]),
        (
            "judge lone main.rs",
            &["lone/1.in has no answer file", "write lone/1.ans"],
        ),
        ("judge pairs main.rs --time-limit 0", &["from 1 ms"]),
        (
            "judge pairs main.rs --report out.txt",
            &["out.txt", ".json"],
        ),
        (
            "judge pairs /dev/zero --language rust",
            &["more than 16 MiB"],
        ),
    ] {
        project.run(arguments).code(2).stderr(says(phrases));
    }
}

#[test]
fn a_link_that_leaves_the_problem_or_the_submission_is_refused() {
    let project = Project::with_pairs();
    project
        .write("secret", "classified")
        .write("folder/main.rs", "mod leak; fn main() {}")
        .write("main.rs", "fn main() {}");
    symlink(project.path("secret"), project.path("folder/leak.rs")).unwrap();
    project
        .run("judge pairs folder")
        .code(2)
        .stderr(says(&["leak.rs leads outside"]));
    project.remove("pairs/1.in");
    symlink("../secret", project.path("pairs/1.in")).unwrap();
    let ran = project
        .run("judge pairs main.rs")
        .code(2)
        .stderr(says(&["1.in leads outside"]));
    ran.stdout(predicate::str::contains("classified").not());
}

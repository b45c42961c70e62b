//! Problems in a checkout of testcase-ac. The programs here only keep to testlib's protocol.

use serde_json::{Value, json};

use crate::project::{Project, assert_verdict, c, json_of, needs, says, submission_of, verdicts};

pub const FOLDER: &str = "archive/testcase/boj/77";
const METADATA: &str =
    "title: \"합\"\ntimeLimitMs: 5000\nmemoryLimitMb: 64\nisSpecialJudge: false\n";
const HEADER: &str = "#include <stdio.h>\n#include <stdlib.h>\n#define MAX_N 30\n";
const GENERATOR: &str = r#"srand(atoi(argv[1]) + 1); int n = 10 + rand() % (MAX_N - 9); printf("%d\n", n);
    while (n--) printf("%d%c", rand() % 1000, n ? ' ' : '\n');"#;
const VALIDATOR: &str = r#"int n, a; if (scanf("%d", &n) != 1 || n < 1 || n > MAX_N) return 3;
    while (n--) if (scanf("%d", &a) != 1 || a < 0) return 3; return scanf("%d", &a) == 1;"#;
pub const SUM: &str =
    r#"int n, a, s = 0; scanf("%d", &n); while (n--) scanf("%d", &a), s += a; printf("%d\n", s);"#;

fn with_testlib(body: &str) -> String {
    format!("#include \"testlib.h\"\nint main(int argc, char **argv) {{\n{body}\n}}\n")
}

/// Wrong as soon as a number is 900 or more, which no fixed test has.
pub fn wrong() -> String {
    c(&SUM.replace("s += a", "s += a % 900"))
}

pub fn checkout() -> Project {
    let project = Project::empty().sharing_builds();
    project.write("archive/third_party/testlib/testlib.h", HEADER);
    for (name, text) in [
        ("metadata.yaml", METADATA.to_owned()),
        ("validator.cpp", with_testlib(VALIDATOR)),
        ("generator_random.c", with_testlib(GENERATOR)),
        ("singlegen_one.c", c(r#"puts("1\n7");"#)),
        ("correct_plain.c", c(SUM)),
        ("rejected_modulo.c", wrong()),
        ("sample_1.in", "2\n1 2\n".into()),
        ("sample_1.out", "3\n".into()),
        ("additional_1.in", "1\n0\n".into()),
        ("testcase_2.txt", "1\n5\n".into()),
    ] {
        project.write(&format!("{FOLDER}/{name}"), text);
    }
    project
}

fn judged(project: &Project, source: String) -> Value {
    project.write("main.c", source);
    submission_of(&mut project.command(&format!("judge {FOLDER} main.c")))
}

#[test]
fn the_cases_are_the_fixed_tests_and_draws_and_nothing_is_written() {
    needs!("gcc", "g++");
    let project = checkout();
    let before = project.snapshot();
    let problem = project.problem(&format!("verify {FOLDER}"), 0);
    assert_eq!(
        verdicts(&problem),
        ["correct_plain.c: AC", "rejected_modulo.c: WA"]
    );
    assert_eq!(
        json!([problem["title"], problem["case_count"], problem["findings"]]),
        json!(["합", 104, []])
    );
    let cases = &problem["submissions"][0]["cases"];
    assert_eq!(
        [0, 1, 2, 3, 103].map(|index| &cases[index]["name"]),
        [
            "sample_1",
            "additional_1",
            "testcase_2.txt",
            "generator_random.c/0",
            "singlegen_one.c"
        ]
    );
    project.run(&format!("gen {FOLDER}")).success();
    assert_eq!(project.snapshot(), before);

    project.write(&format!("{FOLDER}/singlegen_one.c.out"), "8\n");
    assert_verdict(&judged(&project, c(SUM)), "WA", "expected `8`");
}

#[test]
fn hack_finds_the_problem_by_its_number_and_shrinks_with_the_validator() {
    needs!("gcc", "g++");
    let project = checkout();
    project.write("77/main.c", wrong());
    project
        .run("hack 78 77/main.c")
        .code(2)
        .stderr(says(&["JUROR_PROBLEMS"]));
    let hack = |arguments: &str, code| {
        let mut command = project.command(&format!("hack {arguments}"));
        json_of(command.env("JUROR_PROBLEMS", project.path("archive")), code)
    };
    for name in ["77", "boj/77"] {
        let found = hack(&format!("{name} 77/main.c --budget 300"), 1);
        assert_eq!(found["counterexample"]["input"], "1\n900\n");
    }
    let passed = hack(&format!("77 {FOLDER}/correct_plain.c --budget 3"), 0);
    assert!(passed["tried"].as_u64().unwrap() > 104, "{passed}");

    project
        .remove(&format!("{FOLDER}/correct_plain.c"))
        .write("right.c", c(SUM));
    project
        .run(&format!("judge {FOLDER} right.c"))
        .code(2)
        .stderr(says(&["add an accepted solution"]));
    hack("77 77/main.c --reference right.c --budget 300", 1);
}

#[test]
fn white_space_counts_as_it_did_on_baekjoon() {
    needs!("gcc");
    let project = checkout();
    project
        .write(
            &format!("{FOLDER}/metadata.yaml"),
            format!("{METADATA}outputOnly: true\n"),
        )
        .write(
            &format!("{FOLDER}/correct_plain.c"),
            c(r#"puts(" *\n* *");"#),
        );
    for (output, verdict) in [
        (r" *  \n* *\n\n", "AC"),
        (" * * *", "AC"),
        (r"*\n* *\n", "WA"),
        (r" *\n\n* *\n", "WA"),
        (r" *\n*  *\n", "WA"),
    ] {
        let judged = judged(&project, c(&format!(r#"printf("{output}");"#)));
        assert_eq!(judged["verdict"], verdict, "{output}");
    }
}

#[test]
fn a_special_judge_is_required_and_gets_trimmed_output() {
    needs!("gcc", "g++");
    let project = checkout();
    project.write(
        &format!("{FOLDER}/metadata.yaml"),
        METADATA.replace("false", "true"),
    );
    project.write("main.c", c(SUM));
    let command = format!("judge {FOLDER} main.c");
    project
        .run(&command)
        .code(2)
        .stderr(says(&["no checker", "--checker"]));
    let strict = r#"FILE *output = fopen(argv[2], "r"); int s; fscanf(output, "%d", &s); return fgetc(output) != EOF;"#;
    project.write(&format!("{FOLDER}/checker.cpp"), with_testlib(strict));
    assert_verdict(&judged(&project, c(r#"puts("1 ");"#)), "AC", "");
    assert_verdict(&judged(&project, c(r#"puts("1 2");"#)), "WA", "");
}

#[test]
fn what_cannot_be_read_as_meant_is_an_error() {
    let project = checkout();
    project.write("main.c", "").write("secret.txt", "");
    let refused = |words: &[&str]| {
        project
            .run(&format!("judge {FOLDER} main.c"))
            .code(2)
            .stderr(says(words));
    };
    let metadata = format!("{FOLDER}/metadata.yaml");
    project.write(&metadata, METADATA.replace("memoryLimitMb", "memoryLimit"));
    refused(&["metadata.yaml:3", "memoryLimitMb"]);
    project.write(&metadata, METADATA);
    let link = format!("{FOLDER}/sample_2.in");
    std::os::unix::fs::symlink(project.path("secret.txt"), project.path(&link)).unwrap();
    refused(&["sample_2.in leads outside"]);
    project
        .remove(&link)
        .remove("archive/third_party/testlib/testlib.h");
    refused(&["not in a checkout"]);
}

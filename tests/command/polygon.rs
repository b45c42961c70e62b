//! Polygon packages, and programs on testlib's protocol. The programs here only keep to the protocol.

use serde_json::json;

use crate::project::{
    DOUBLE, Project, assert_verdict, c, needs, says, submission_of, verdicts, wrong_if,
};

const MANIFEST: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="twice">
  <names><name language="russian" value="Дважды"/><name language="english" value="Twice"/></names>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>5000</time-limit>
      <memory-limit>67108864</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="0" points="0"/>
        <test method="generated" cmd="make 2" group="1" points="40"/>
        <test method="generated" cmd="make 3 file" from-file="7" group="2" points="25"/>
        <test method="generated" cmd="make 4" group="2" points="35"/>
      </tests>
      <groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files><executables><executable><source path="files/make.c"/></executable></executables></files>
  <assets>
    <checker type="testlib"><source path="files/check.c"/></checker>
    <validators><validator><source path="files/valid.c"/>
      <testset>
        <input-path-pattern>files/tests/%d</input-path-pattern>
        <tests><test verdict="invalid" testset="tests" group="1"/></tests>
      </testset>
    </validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/three.c"/></solution>
      <solution tag="main"><source path="solutions/main.c"/></solution>
      <solution tag="do-not-run"><source path="files/make.c"/></solution>
    </solutions>
  </assets>
</problem>
"#;
const MAKE: &str = r#"fputs(argv[1], argc > 2 ? fopen("7", "w") : stdout);"#;
/// Group 1 is of inputs up to 2.
const VALID: &str = r#"long n; scanf("%ld", &n); return !strcmp(argv[4], "1") && n > 2 ? 3 : 0;"#;
const CHECK: &str = r#"long got, wanted; fscanf(fopen(argv[3], "r"), "%ld", &wanted);
    if (fscanf(fopen(argv[2], "r"), "%ld", &got) != 1) return fputs("wrong output format", stderr), 2;
    if (got == -1) return fputs("FAIL on purpose", stderr), 3;
    if (got == -2) return fputs("points 1.5 nearly", stderr), 7;
    if (got == -3) return fputs("partially correct (0) ", stderr), 0;
    fputs(got == wanted ? "ok" : "wrong answer", stderr); return got != wanted;"#;

fn package(manifest: &str) -> Project {
    let project = Project::empty();
    project
        .write("pack/problem.xml", manifest)
        .write("pack/tests/01", "1\r\n")
        .write("pack/files/make.c", c(MAKE))
        .write("pack/files/valid.c", c(VALID))
        .write("pack/files/check.c", c(CHECK))
        .write("pack/files/tests/1", "3\n")
        .write("pack/solutions/main.c", c(DOUBLE))
        .write("pack/solutions/three.c", wrong_if("n == 3"));
    project
}

fn judged(project: &Project, source: String) -> serde_json::Value {
    project.write("main.c", source);
    submission_of(&mut project.command("judge ./pack main.c"))
}

#[test]
fn missing_tests_and_answers_are_made_and_only_gen_writes_them() {
    needs!("gcc");
    let project = package(MANIFEST);
    let before = project.snapshot();
    let problem = project.problem("verify ./pack", 0);
    assert_eq!(verdicts(&problem), ["main.c: AC", "three.c: WA"]);
    let wrong = &problem["submissions"][1];
    assert_eq!(
        json!([
            problem["title"],
            wrong["failure"]["case"],
            wrong["score"]["points"]
        ]),
        json!(["Twice", "2/03", 75.0])
    );
    assert!(
        problem["findings"]
            .to_string()
            .contains("its tag is `do-not-run`")
    );
    assert_eq!(judged(&project, wrong_if("n == 2"))["score"]["points"], 0.0);
    project.remove("main.c");
    assert_eq!(project.snapshot(), before);

    project.run("gen ./pack").success();
    assert_eq!(
        [
            project.read("pack/tests/03"),
            project.read("pack/tests/04.a")
        ],
        ["3\n", "8\n"]
    );
    project.write("pack/tests/02", "3\n");
    project
        .run("verify ./pack")
        .code(2)
        .stderr(says(&["tests/02 is not a valid input"]));
}

#[test]
fn each_exit_code_of_a_testlib_checker_has_its_meaning() {
    needs!("gcc");
    let project = package(MANIFEST);
    let saying = |output: &str| judged(&project, c(&format!(r#"puts("{output}");"#)));
    assert_verdict(&saying("word"), "WA", "wrong output format");
    assert_verdict(&saying("-1"), "JE", "FAIL on purpose");
    assert_verdict(&saying("-3"), "JE", "_pc");
    assert_eq!(saying("-2")["score"]["groups"][1]["points"], 1.5);

    project.write(
        "pack/problem.xml",
        MANIFEST.replace(r#"name="1" "#, r#"name="1" points="9" "#),
    );
    assert_eq!(saying("-2")["score"]["groups"][1]["points"], 1.5);

    // Outside a package, the header tells the protocol, and points need a way to count.
    let project = Project::with_pairs();
    project
        .write("testlib.h", "")
        .write("check.c", format!("#include \"testlib.h\"\n{}", c(CHECK)));
    assert_verdict(
        &project.judge("right.c", c(DOUBLE), "--checker check.c"),
        "AC",
        "",
    );
    assert_verdict(
        &project.judge("points.c", c(r#"puts("-2");"#), "--checker check.c"),
        "JE",
        "not scored by cases",
    );
}

/// Gives the points that the program prints, or accepts in full for `ok`.
const QUITP: &str = r#"char said[99]; fscanf(fopen(argv[2], "r"), "%98s", said);
    if (!strcmp(said, "ok")) return 0; fprintf(stderr, "points %s as asked\n", said); return 7;"#;

/// The verdict and the points of a program that prints one of `words` for each of the four tests.
fn awarded(project: &Project, words: &str) -> serde_json::Value {
    let words: Vec<_> = words.split(' ').map(|word| format!("{word:?}")).collect();
    let source = format!(
        r#"char *words[] = {{{}}}; int n; scanf("%d", &n); puts(words[n - 1]);"#,
        words.join(", ")
    );
    let judgement = judged(project, c(&source));
    json!([judgement["verdict"], judgement["score"]["points"]])
}

#[test]
fn a_complete_group_pays_by_its_lowest_percentage_which_also_caps_its_dependents() {
    needs!("gcc");
    let manifest = MANIFEST
        .replace(
            "<judging ",
            r#"<judging treat-points-from-checker-as-percent="true" "#,
        )
        .replace(r#"group="0" points="0""#, r#"group="1" points="0""#);
    let project = package(&manifest);
    project.write("pack/files/check.c", c(QUITP));
    for (words, expected) in [
        ("0 100 100 100", json!(["WA", 0.0])),
        ("100 ok 100 100.0", json!(["AC", 100.0])),
        ("50 ok ok 20", json!(["AC", 20.0 + 12.5 + 7.0])),
        ("ok ok 0 ok", json!(["WA", 75.0])),
        ("ok ok ok 120", json!(["JE", null])),
    ] {
        assert_eq!(awarded(&project, words), expected, "{words}");
    }
    project.write("output", "0\n");
    project.run("check ./pack pack/tests/01 output").code(1);
}

#[test]
fn a_checkers_points_never_exceed_what_a_test_is_worth() {
    needs!("gcc");
    let project = package(MANIFEST);
    project.write("pack/files/check.c", c(QUITP));
    for (words, expected) in [
        ("20 40 25 35", json!(["AC", 100.0])),
        ("0 40 5 35", json!(["AC", 80.0])),
        ("0 40 45 35", json!(["JE", null])),
        ("0 0 25 35", json!(["WA", 0.0])),
    ] {
        assert_eq!(awarded(&project, words), expected, "{words}");
    }
    // With the group's points on one test, every test is marked out of them.
    let manifest = MANIFEST.replace(r#"group="0" points="0""#, r#"group="1" points="0""#);
    project.write("pack/problem.xml", manifest);
    assert_eq!(awarded(&project, "40 40 ok ok"), json!(["AC", 100.0]));
    assert_eq!(awarded(&project, "10 40 ok ok"), json!(["AC", 25.0]));
}

#[test]
fn a_solution_may_have_to_use_files() {
    needs!("gcc");
    let project = package(&MANIFEST.replace(
        r#"input-file="" output-file="""#,
        r#"input-file="in.txt" output-file="out.txt""#,
    ));
    let with_files = c(&format!(
        r#"freopen("in.txt", "r", stdin); freopen("out.txt", "w", stdout); {DOUBLE}"#
    ));
    project.write("pack/solutions/main.c", &with_files);
    assert_verdict(&judged(&project, with_files), "AC", "");
    assert_verdict(
        &judged(&project, c(r#"puts("2");"#)),
        "WA",
        "wrong output format",
    );
    let linking = c(r#"symlink("/etc/passwd", "out.txt");"#);
    assert_eq!(judged(&project, linking)["failure"]["output"]["bytes"], 0);
}

#[test]
fn a_testlib_interactor_writes_what_the_checker_reads() {
    needs!("gcc");
    let project = package(&MANIFEST.replace(
        "<validators>",
        r#"<interactor><source path="files/talk.c"/></interactor><validators>"#,
    ));
    let talk = r#"long n; fscanf(fopen(argv[1], "r"), "%ld", &n); printf("%ld\n", n + 10); fflush(stdout);
        if (scanf("%ld", &n) != 1) return fputs("nothing came", stderr), 2; fprintf(fopen(argv[2], "w"), "%ld\n", n);"#;
    project.write("pack/files/talk.c", c(talk));
    assert_verdict(&judged(&project, c(DOUBLE)), "AC", "");
    assert_verdict(&judged(&project, c("")), "WA", "nothing came");
    let wrong = judged(&project, wrong_if("n == 13"));
    assert_verdict(&wrong, "WA", "wrong answer");
    assert_eq!(wrong["failure"]["transcript"]["text"], "< 13\n> 1\n");
}

#[test]
fn broken_xml_and_paths_that_leave_the_package_are_refused_at_their_line() {
    let entities = "<!DOCTYPE problem [<!ENTITY a \"aaaa\"><!ENTITY b \"&a;&a;&a;\">]>\n<problem ";
    let deep = format!("<names>{}", "<a><!-- </a> -->".repeat(100_000));
    for (old, new, line, words) in [
        (
            "</testset>\n  </judging>",
            "</judging>",
            20,
            "correct the XML",
        ),
        ("<problem ", entities, 2, "DTD"),
        ("<names>", &deep, 3, "nested more than 32 deep"),
        (
            "files/check.c",
            "../check.c",
            24,
            "not a path inside the package",
        ),
        (
            "tests/%02d<",
            "/etc/%02d<",
            8,
            "not a path inside the package",
        ),
        ("make 2", "mk 2", 12, "there is no generator `mk`"),
        (
            "<assets>",
            "<assets><scorer/>",
            23,
            "does not support a scorer",
        ),
        ("5000", "soon", 6, "not a number"),
        (
            "<judging ",
            "<judging run-count=\"2\" ",
            4,
            "does not support",
        ),
    ] {
        let project = package(&MANIFEST.replace(old, new));
        project
            .run("verify ./pack")
            .code(2)
            .stderr(says(&[&format!("pack/problem.xml:{line}:"), words]));
    }
}

#[test]
fn a_built_in_checker_cannot_follow_an_interactor() {
    let project = Project::ungenerated();
    project.edit_manifest(
        "format = 1",
        "protocol = 'testlib'\ninteractor = 'generator.c'\nchecker = 'float'",
    );
    project
        .run("gen")
        .code(2)
        .stderr(says(&["only a program can check"]));
}

#[test]
fn a_program_that_is_to_open_its_input_is_not_told_otherwise() {
    needs!("gcc");
    let project = package(&MANIFEST.replace(r#"input-file="""#, r#"input-file="input.txt""#));
    let opens = r#"freopen("input.txt", "r", stdin);"#;
    project.write("pack/solutions/main.c", c(&format!("{opens} {DOUBLE}")));
    let wrong = judged(&project, c(&format!(r#"{opens} puts("0");"#)));
    assert_eq!(json!([wrong["verdict"], wrong["hints"]]), json!(["WA", []]));
}

#[test]
fn hack_gives_the_tests_commands_a_seed() {
    needs!("gcc");
    let project = package(MANIFEST);
    let seeded =
        r#"if (argc > 2 && strcmp(argv[2], "file")) return puts(argv[2]), argv[1][0] == '2';"#;
    project
        .write("pack/files/make.c", c(&format!("{seeded} {MAKE}")))
        .write(
            "pack/files/valid.c",
            c(r#"long n; return scanf("%ld", &n) != 1;"#),
        )
        .write("main.c", wrong_if("n >= 30"));
    let found = project.json("hack ./pack main.c --budget 300", 1);
    assert_eq!(found["counterexample"]["input"], "30\n");
}

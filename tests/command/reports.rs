//! The report formats. `page.rs` has HTML, and `gradebooks.rs` has CSV.

use serde_json::{Value, json};

use crate::project::{DOUBLE, Project, c, needs, says};
use predicates::Predicate;

#[test]
fn json_has_the_promised_fields_on_standard_output_and_in_a_file() {
    needs!("gcc");
    let project = Project::good();
    let report = project.json("verify --report out/report.JSON", 0);
    assert_eq!(
        serde_json::from_str::<Value>(&project.read("out/report.JSON")).unwrap(),
        report
    );
    assert_eq!(
        (&report["schema"], &report["ok"]),
        (&json!(1), &json!(true))
    );
    assert!(report["sandbox"] == "namespaces" || report["sandbox"] == "landlock");
    assert_eq!(report["problems"][0]["name"], "double");

    let wrong = &report["problems"][0]["submissions"][1];
    for (field, value) in [
        ("name", "wrong_answer/two.c"),
        ("language", "c"),
        ("verdict", "WA"),
    ] {
        assert_eq!(wrong[field], value);
    }
    let case = &wrong["cases"][1];
    for (field, value) in [
        ("name", "edge/zero"),
        ("verdict", "WA"),
        ("message", "line 1: expected `0`, found `2`"),
    ] {
        assert_eq!(case[field], value);
    }
    for field in ["cpu_ms", "wall_ms", "memory_kib"] {
        assert!(case[field].as_f64().unwrap() > 0.0);
    }
    assert_eq!(wrong["failure"]["input"]["text"], "0\n");
}

#[test]
fn an_error_is_json_too() {
    let report = Project::empty().json("verify nothing", 2);
    assert_eq!(
        (&report["schema"], &report["ok"]),
        (&json!(1), &json!(false))
    );
    assert_eq!(report["error"]["severity"], "bad_input");
}

#[test]
fn junit_fails_what_is_unexpected_and_keeps_markup_as_text() {
    needs!("gcc");
    let project = Project::good();
    project.write(
        "solutions/double/accepted/<b>&.c",
        c(r#"puts("]]></failure>");"#),
    );
    project
        .write("solutions/double/accepted/other.hs", "")
        .write("cases/double/sample/1.ans", "9");
    project.run("verify --report junit.xml").code(1);
    let phrases = [
        r#"<testsuite name="double" tests="5" "#,
        r#"errors="0" failures="2""#,
        r#"<testcase name="accepted/&lt;b&gt;&amp;.c" classname="double""#,
        r#"<failure message="should get AC, but got WA">"#,
        "]]&gt;&lt;/failure&gt;",
        "<skipped",
        "have drifted",
        r#"<property name="sandbox""#,
    ];
    let junit = project.read("junit.xml");
    assert!(says(&phrases).eval(&junit), "{junit}");
}

#[test]
fn junit_for_one_submission_has_a_test_per_case() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("pairs/3.ans", "7").write("main.c", c(DOUBLE));
    project.run("judge pairs main.c --report junit.xml").code(1);
    let junit = project.read("junit.xml");
    assert!(
        says(&[
            r#"<testcase name="2""#,
            r#"failures="1""#,
            "WA: line 1: expected `7`"
        ])
        .eval(&junit),
        "{junit}"
    );
}

#[test]
fn a_report_from_an_earlier_run_does_not_outlive_an_error() {
    needs!("gcc");
    let project = Project::with_pairs();
    project
        .write("main.c", c(DOUBLE))
        .run("judge pairs main.c --report out.json")
        .success();
    project
        .run("judge pairs missing.c --report out.json")
        .code(2);
    let report: Value = serde_json::from_str(&project.read("out.json")).unwrap();
    assert_eq!(report["ok"], false);
}

#[test]
fn a_report_keeps_its_files_permissions_and_links_and_replaces_no_device() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let project = Project::with_pairs();
    let real = project.write("real.json", "").path("real.json");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    symlink("real.json", project.path("link.json")).unwrap();
    project.run("verify pairs --report link.json").success();
    assert!(project.read("real.json").contains("pairs"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let socket = project.path("socket.json");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    project.run("verify pairs --report socket.json").code(2);
    assert!(socket.metadata().unwrap().file_type().is_socket());
}

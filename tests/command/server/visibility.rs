//! Which cases and messages reach a student on the server.

use serde_json::{Value, json};

use super::Site;
use crate::formats::frozen;
use crate::kattis::CURRENT;
use crate::project::{Project, c, needs, wrong_if};
use crate::visibility::TALKATIVE_CHECKER;

#[test]
fn a_package_says_what_a_student_sees() {
    needs!("gcc");
    let project = Project::kattis(CURRENT);
    project.write("pack/output_validator/check.c", c(TALKATIVE_CHECKER));
    project.write(
        "pack/data/secret/a/2.yaml",
        "full_feedback: true\nhint: mind the parity",
    );
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("./pack");
    let [student] = teacher.enrol("name\nA\n");
    assert_eq!(
        student.get("/api/problems/pack").json(200)["samples"],
        json!([{ "input": "1\n", "answer": "2\n" }])
    );
    let cookie = student.cookie();
    for (n, input, second_case, feedback) in [
        (1, json!("1\n"), json!(null), json!(["for the team"])),
        (
            2,
            json!("2\n"),
            json!("secret/a/2"),
            json!(["for the team", "mind the parity"]),
        ),
        (
            3,
            json!(null),
            json!("secret case 1"),
            json!(["for the team"]),
        ),
    ] {
        let source = wrong_if(&format!("n == {n}"));
        let upload = json!({ "problem": "pack", "filename": "main.c", "source": source });
        student.post("/api/submissions", &upload).json(202);
        let seen = student.settled(n);
        assert!(!seen.to_string().contains("for the judges"), "{seen}");
        assert_eq!(seen["failure"]["input"]["text"], input);
        assert_eq!(seen["cases"][1]["name"], second_case);
        assert_eq!(seen["feedback"], feedback);
        let path = format!("/submissions/{n}");
        let page = student.send("GET", &path, &[("cookie", &cookie)], b"").text;
        assert!(page.contains("for the team") && !page.contains("for the judges"));
        assert_eq!(teacher.settled(n)["message"], "for the judges");
    }

    site.project
        .write("pack/data/secret/a/2.yaml", "full_feedback: false");
    teacher.reload();
    let seen = student.settled(2);
    assert_eq!(
        json!([seen["failure"], seen["feedback"]]),
        json!([null, ["for the team"]])
    );
}

#[test]
fn a_name_that_only_starts_with_sample_is_not_in_the_statement() {
    needs!("gcc");
    let project = Project::good();
    project.write("cases/double/sample_variance_07.in", "7\n");
    project.write("cases/double/sample_variance_07.ans", "14\n");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    assert_eq!(
        student.get("/api/problems/double").json(200)["samples"],
        json!([{ "input": "1\n", "answer": "2\n" }])
    );
    let seen = student.judged(&wrong_if("n == 7"));
    assert_eq!(
        json!([seen["verdict"], seen["failure"]]),
        json!(["WA", null])
    );
}

/// Gives the frozen result another failing case, and a checker program's message.
const EDIT_RESULT: &str = "
import json, sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database:
    for kind, text in database.execute('SELECT kind, json FROM reports').fetchall():
        report = json.loads(text)
        found = report.get('counterexample', report)
        found['message'] = 'for the judges'
        found['failure'].update(case=sys.argv[2], answer_is_one_of_many=True)
        for case in found.get('cases', []):
            if case['verdict'] != 'AC':
                case.update(name=sys.argv[2], message='for the judges')
        database.execute('UPDATE reports SET json = ? WHERE kind = ?', (json.dumps(report), kind))
";

#[test]
fn a_result_stored_without_visibility_leaks_nothing() {
    needs!("gcc", "python3");
    for (case, is_shown) in [("sample/2", true), ("sample_variance_07", false)] {
        let site = Site::on_sqlite(frozen(1));
        std::fs::rename(site.project.path("databases/sqlite.db"), site.database()).unwrap();
        let mut python = site.project.command_of("python3");
        python.args(["-c", EDIT_RESULT, &site.database(), case]);
        assert!(python.status().unwrap().success());
        let facts: Value =
            serde_json::from_str(&site.project.read("databases/sqlite.json")).unwrap();
        let (_server, teacher) = site.serve("");
        let seen = teacher.with(facts["token"].as_str().unwrap()).settled(1);
        assert_eq!(seen["failure"].is_object(), is_shown, "{seen}");
        // That search took no care to avoid secret cases.
        assert_eq!(json!([seen["hack"], seen["can_hack"]]), json!([null, true]));
        assert!(!seen.to_string().contains("for the judges"), "{seen}");
    }
}

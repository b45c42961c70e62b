//! Deadlines, late work, extensions, overrides and assistants on the server.

use assert_cmd::assert::OutputAssertExt;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::api::assert_refused;
use super::page::Page;
use super::running::Client;
use super::{Site, on_both_engines, upload};
use crate::project::{DOUBLE, Project, c, needs, says, wrong_if};

on_both_engines! {
    late_work_extensions_and_overrides_decide_the_points,
    nothing_shows_before_the_opening_even_if_the_file_is_not_named_again,
    a_window_and_a_limit_on_attempts_hold_for_each_student,
    a_submission_counts_by_when_it_was_received_though_the_server_is_killed,
    the_best_of_each_group_is_added_up,
    a_run_is_no_submission,
}

impl Site {
    /// Writes `week.toml`, with times in minutes from now. `double` is worth 10 points.
    pub fn write_contest(&self, opens: i64, closes: i64, keys: &str) {
        let [opens, closes] = [opens, closes].map(|minutes| Timestamp::now() + minutes.minutes());
        let problem = "problem = [{ name = 'double', points = 10 }]";
        self.project.write(
            "week.toml",
            format!("{problem}\nopens = {opens}\ncloses = {closes}\n{keys}\n"),
        );
    }
}

impl Client {
    pub fn reload(&self) {
        self.post("/api/rejudge", &json!({ "change_grades": true }))
            .json(202);
    }

    pub fn totals(&self) -> Value {
        let book = self.get("/api/gradebook").json(200);
        book["students"]
            .as_array()
            .unwrap()
            .iter()
            .map(|grades| grades["total"].clone())
            .collect()
    }
}

fn late_work_extensions_and_overrides_decide_the_points(site: &Site) {
    site.write_contest(
        -600,
        -90,
        "late = { percent = 10, per = '1 hour' }\nextensions.2 = '1 hour'",
    );
    let (server, teacher) = site.serve("week.toml");
    let students: [_; 3] = teacher.enrol("name,id\nA,1\nB,2\nC,3\n");
    for student in &students {
        assert_eq!(student.judged(&c(DOUBLE))["verdict"], "AC");
    }
    assert_eq!(teacher.totals(), json!([8.0, 9.0, 8.0]));
    assert!(Page::load(&students[0], "/").html.contains("(−2 late)"));

    let invited = teacher
        .post("/api/assistants", &json!({ "name": "Helper" }))
        .json(200);
    let assistant = teacher.with(invited["token"].as_str().unwrap());
    let extension =
        json!({ "kind": "extension", "contest": "week", "student": 1, "extension": "1 day" });
    assert_eq!(students[0].post("/api/changes", &extension).status, 403);
    assistant.post("/api/changes", &extension).json(200);
    assert_eq!(
        assistant
            .send("POST", "/api/students", &[], b"name\nD")
            .status,
        403
    );
    assert_eq!(assistant.post("/api/rejudge", &json!({})).status, 403);
    let page = Page::load(&teacher, "/class/changes");
    let set = |points, reason| {
        let fields = [
            ("kind", "override"),
            ("student", "3"),
            ("problem", "double"),
            ("points", points),
            ("reason", reason),
        ];
        page.double_click("/class/change", &fields)[0].status
    };
    assert_eq!(
        [set("11", "x"), set("4.5", " "), set("4.5", "copied")],
        [400, 400, 200]
    );
    assert_eq!(assistant.totals(), json!([10.0, 9.0, 4.5]));
    let changes = teacher.get("/api/changes").json(200);
    let record = Vec::from_iter(changes["changes"].as_array().unwrap().iter().map(|change| {
        ["author", "summary", "reason"]
            .map(|field| change[field].as_str().unwrap())
            .join("|")
    }));
    let expected = [
        "Teacher|C (3) gets 4.5 for double|copied",
        "Helper|A (1) has 1 day more for week|",
        "Teacher|Helper is an assistant|",
    ];
    assert_eq!(record, expected);

    let gradebook = "Student,ID,SIS User ID,Section,week (9)\nA,71,1,s,\nB,72,5,s,3\n";
    let filled = page
        .send("/class/sheet", &[("contest", "week"), ("file", gradebook)])
        .text;
    assert!(
        filled.contains("%0AA%2C71%2C1%2Cs%2C10%0A\"") && filled.contains("B (2) has no row"),
        "{filled}"
    );

    let typed = "Student,ID,SIS User ID,Section,week (9)\nA,71,1,s,7\n";
    for (existing, words) in [
        ("", "A (1) from 7 to 10"),
        ("keep", "has 0 grades"),
        ("replace", "has 1 grade"),
    ] {
        let fields = [("contest", "week"), ("file", typed), ("existing", existing)];
        let filled = page.send("/class/sheet", &fields).text;
        assert!(filled.contains(words), "{filled}");
    }

    // Without a late policy, the same submissions were practice.
    site.write_contest(-600, -90, "");
    teacher.reload();
    assert_eq!(set("", "it was not"), 200);
    assert_eq!(teacher.totals(), json!([10.0, 0.0, 0.0]));
    assert_eq!(students[1].settled(2)["contest"]["counts"], false);
    drop(server);
    let (_server, teacher) = site.serve("guess-number");
    assert_eq!(teacher.totals(), json!([10.0, 0.0, 0.0]));
}

fn nothing_shows_before_the_opening_even_if_the_file_is_not_named_again(site: &Site) {
    site.project
        .write("cases/double/attachments/hint.txt", "twice");
    site.write_contest(60, 120, "scoring = 'icpc'");
    let mut token = None;
    for arguments in ["week.toml", ""] {
        let (_server, teacher) = site.serve(&format!("{arguments} --workers 0"));
        let token = token.get_or_insert_with(|| teacher.enrol::<1>("name\nA\n")[0].token.clone());
        let student = teacher.with(token);
        let about = json!({ "text": "double it", "problem": "double" });
        teacher
            .post("/api/contests/week/clarifications", &about)
            .json(200);
        let cookie = student.cookie();
        let paths = "/ /submissions /contests/week /contests/week/scoreboard /contests/week/news /problems/doubl \
            /api/problems /api/problems/doubl /api/contests/week/problems /api/contests/week/awards \
            /api/contests/week/scoreboard /api/contests/week/event-feed?stream=false";
        for path in paths.split(' ') {
            let shows = |client: &Client, cookie| {
                client
                    .send("GET", path, &[("cookie", cookie)], b"")
                    .text
                    .contains("double")
            };
            assert!(!shows(&student, &cookie), "{path}");
            assert!(
                path.contains("/contests/week/") || shows(&teacher, &teacher.cookie()),
                "{path}"
            );
        }
        for path in [
            "/problems/double",
            "/problems/double/files/attachments/hint.txt",
        ] {
            assert_eq!(
                student
                    .send("GET", path, &[("cookie", &cookie)], b"")
                    .status,
                404
            );
            assert_eq!(
                [&student, &teacher].map(|client| client.get(&format!("/api{path}")).status),
                [404, 200]
            );
        }
        for route in ["/api/submissions", "/api/runs"] {
            assert_refused(&student.post(route, &upload("x")), 404, "no problem called");
        }
    }
    std::fs::rename(
        site.project.path("week.toml"),
        site.project.path("other.toml"),
    )
    .unwrap();
    site.command("serve other.toml --listen 127.0.0.1:0")
        .assert()
        .code(2)
        .stderr(says(&["add name = \"week\""]));
    let (_server, teacher) = site.serve("--forget week --workers 0");
    assert_eq!(
        teacher
            .with(&token.unwrap())
            .get("/api/problems/double")
            .status,
        200
    );
}

fn a_window_and_a_limit_on_attempts_hold_for_each_student(site: &Site) {
    site.write_contest(
        -60,
        600,
        "window = '2 hours'\nattempts = 2\nscoring = 'last'",
    );
    let (_server, teacher) = site.serve("week.toml");
    let [first, second] = teacher.enrol("name\nA\nB\n");
    let start = || first.post("/api/contests/week/start", &json!({})).json(200)["deadline"].clone();
    let deadline = start();
    let left = deadline
        .as_str()
        .unwrap()
        .parse::<Timestamp>()
        .unwrap()
        .duration_since(Timestamp::now());
    assert!((115..=120).contains(&left.as_mins()));
    assert_eq!(start(), deadline);
    assert_eq!(
        [&first, &second].map(|student| student.get("/api/problems/double").status),
        [200, 404]
    );
    let verdicts = [c(DOUBLE), "not C".into(), wrong_if("n == 0")]
        .map(|source| first.judged(&source)["verdict"].clone());
    assert_eq!(verdicts, ["AC", "CE", "WA"]);
    assert_refused(
        &first.post("/api/submissions", &upload(&c(DOUBLE))),
        409,
        "used the 2 attempts",
    );
    assert_eq!(teacher.totals(), json!([0.0, 0.0]));
    site.write_contest(
        -60,
        600,
        "window = '2 hours'\nattempts = 1\nscoring = 'last'",
    );
    teacher.reload();
    assert_eq!(teacher.totals(), json!([10.0, 0.0]));
}

fn a_submission_counts_by_when_it_was_received_though_the_server_is_killed(site: &Site) {
    site.write_contest(-60, 60, "");
    let (server, teacher) = site.serve("week.toml --workers 0");
    let [early, late] = teacher.enrol("name\nA\nB\n");
    let id = early.submit(&c(DOUBLE));
    let received = early.get(&format!("/api/submissions/{id}")).json(200)["submitted_at"].clone();
    drop(server);
    site.write_contest(-60, 0, "");
    let (_server, teacher) = site.serve("week.toml");
    assert_eq!(
        teacher.with(&late.token).judged(&c(DOUBLE))["verdict"],
        "AC"
    );
    assert_eq!(teacher.settled(id)["submitted_at"], received);
    assert_eq!(teacher.totals(), json!([10.0, 0.0]));
}

fn the_best_of_each_group_is_added_up(site: &Site) {
    site.project
        .extend_manifest("[score]\ngroups = { edge = 30, random = 70 }");
    site.write_contest(-60, 60, "scoring = 'groups'");
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name\nA\n");
    student.judged(&wrong_if("n == 0"));
    assert_eq!(teacher.totals(), json!([7.0]));
    student.judged(&wrong_if("n > 0"));
    assert_eq!(teacher.totals(), json!([10.0]));
}

fn a_run_is_no_submission(site: &Site) {
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let run = |source: &str, input: Value| {
        let mut request = upload(source);
        request["input"] = input;
        loop {
            let result = student.post("/api/runs", &request).json(200)["result"].clone();
            if !result.is_null() {
                return result;
            }
        }
    };
    let on_samples = run(&wrong_if("n == 0"), Value::Null);
    assert_eq!(
        [&on_samples["verdict"], &on_samples["samples"]],
        [&json!("AC"), &json!([1, 1])]
    );
    assert_eq!(
        run(&wrong_if("n == 1"), Value::Null)["failure"]["case"],
        "sample/1"
    );
    assert_eq!(run(&c(DOUBLE), json!("21\n"))["stdout"], "42\n");
    let python = run("def main():\n    print(1)\n", json!("1"));
    assert_eq!(
        [&python["verdict"], &python["hints"][0]],
        ["CE", "this looks like Python, and it was sent as C"]
    );
    assert_eq!(
        teacher.get("/api/submissions").json(200)["submissions"],
        json!([])
    );
    assert_eq!(site.sql("SELECT count(*) FROM runs"), [0]);
}

#[test]
fn the_best_of_each_group_is_refused_where_groups_are_not_added_up() {
    needs!("gcc");
    let project = Project::kattis("type: scoring");
    project.write(
        "week.toml",
        "scoring = 'groups'\nproblem = [{ name = './pack' }]",
    );
    for group in ["a", "b"] {
        project.write(
            &format!("pack/data/secret/{group}/testdata.yaml"),
            "accept_score: 50\nrange: 0 50\ngrader_flags: min",
        );
    }
    let combine = |how: &str| {
        project
            .write(
                "pack/data/testdata.yaml",
                "range: 0 100\ngrader_flags: ignore_sample",
            )
            .write(
                "pack/data/secret/testdata.yaml",
                format!("range: 0 100\ngrader_flags: {how}"),
            )
    };
    combine("sum").run("verify week.toml").code(0);
    for command in ["verify week.toml", "serve week.toml --listen 127.0.0.1:0"] {
        combine("avg")
            .run(command)
            .code(2)
            .stderr(says(&["not the sum of its groups"]));
    }
}

#[test]
fn a_namesake_in_another_sections_worksheet_gets_no_grade() {
    needs!("gcc");
    let sheet = |rows: &[(u32, &str, &str)]| {
        let rows = rows.iter().map(|(number, name, address)| {
            format!("Participant {number},{name},{address},,,10,-\n")
        });
        format!(
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)\n{}",
            String::from_iter(rows)
        )
    };
    let [one, other] = ["a1@example.org", "a2@example.org"];
    // Without addresses, only the other names can show that it is another section.
    for (own, classmate, (namesakes, neighbour)) in
        [(one, "b@example.org", (other, "B")), ("", "", ("", "C"))]
    {
        let site = Site::on_sqlite(Project::good());
        site.write_contest(-60, 60, "");
        let (_server, teacher) = site.serve("week.toml");
        let [student, _] = teacher.enrol(&sheet(&[(1, "A", own), (2, "B", classmate)]));
        student.judged(&c(DOUBLE));
        let page = Page::load(&teacher, "/class");
        for (rows, words) in [
            (
                [(7, "A", namesakes), (8, neighbour, classmate)],
                "has no row",
            ),
            ([(7, "A", own), (8, "B", classmate)], "has 1 grade"),
        ] {
            let fields = [("contest", "week"), ("file", &sheet(&rows))];
            let filled = page.send("/class/sheet", &fields).text;
            assert!(filled.contains(words), "{filled}");
        }
    }
}

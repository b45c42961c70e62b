//! Accounts, their links, and forms that a browser sends twice.

use serde_json::{Value, json};

use super::api::assert_refused;
use super::page::Page;
use super::running::{Answer, Client};
use super::{Site, on_both_engines};
use crate::project::{DOUBLE, Project, c};

on_both_engines! {
    an_id_in_use_is_refused_and_its_holder_named,
    namesakes_get_an_account_each_and_a_name_gets_its_id_later,
    a_form_that_is_sent_twice_acts_once,
}

fn tokens_in(page: &Answer) -> Vec<String> {
    let links = page.text.split("/sign-in/").skip(1);
    links.map(|rest| rest[..64].to_owned()).collect()
}

fn enrol(teacher: &Client, roster: &str) -> Answer {
    teacher.send("POST", "/api/students", &[], roster.as_bytes())
}

/// Each as "number name id".
fn class(teacher: &Client) -> Vec<String> {
    let list = teacher.get("/api/students").json(200);
    let show = |student: &Value| {
        format!(
            "{} {} {}",
            student["number"], student["name"], student["id"]
        )
        .replace('"', "")
    };
    list["students"]
        .as_array()
        .unwrap()
        .iter()
        .map(show)
        .collect()
}

fn an_id_in_use_is_refused_and_its_holder_named(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0");
    let [alpha, _] = teacher.enrol("name,id\nAlpha Delta,101\nBeta Gamma,102\n");
    let before = class(&teacher);
    assert_refused(
        &enrol(&teacher, "name,id\nNew,103\nOmega,101\n"),
        409,
        "101 belongs to Alpha Delta",
    );
    assert!([400, 409].contains(&enrol(&teacher, "name,id\nOmega,7\nSigma,7\n").status));
    enrol(&teacher, "name,id\n\"DELTA, alpha\",101\n").json(200);
    assert_eq!(class(&teacher), before);

    let correct =
        |body: Value| teacher.send("PATCH", "/api/students/1", &[], body.to_string().as_bytes());
    assert_refused(
        &correct(json!({ "id": "102" })),
        409,
        "102 belongs to Beta Gamma",
    );
    assert_refused(&correct(json!({ "name": " " })), 400, "not usable");
    correct(json!({ "name": "Alpha Epsilon" })).json(200);
    let page = Page::load(&teacher, "/class");
    assert_eq!(
        page.send(
            "/class/student",
            &[("student", "1"), ("name", ""), ("id", "111")]
        )
        .status,
        200
    );
    assert_eq!(class(&teacher)[0], "1 Alpha Epsilon 111");
    assert_eq!(alpha.get("/api/problems").status, 200);
}

fn namesakes_get_an_account_each_and_a_name_gets_its_id_later(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0");
    let roster = "name\nAlpha\nAlpha\nBeta\n";
    let [first, second, _] = teacher.enrol(roster);
    first.submit("mine");
    assert_eq!(second.get("/api/submissions/1").status, 404);
    enrol(&teacher, roster).json(200);
    enrol(&teacher, "name,id\nBeta,7\n").json(200);
    assert_refused(
        &enrol(&teacher, "name,id\nAlpha,8\n"),
        409,
        "cannot tell whether Alpha (8)",
    );
    assert_eq!(
        class(&teacher),
        ["1 Alpha null", "2 Alpha null", "3 Beta 7"]
    );
    let gradebook = teacher.get("/api/gradebook.csv").text;
    assert!(
        gradebook.contains("Alpha #1") && gradebook.contains("Alpha #2"),
        "{gradebook}"
    );
}

fn a_form_that_is_sent_twice_acts_once(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0");
    let works = |token: &String| teacher.with(token).get("/api/problems").status == 200;
    let page = Page::load(&teacher, "/class");
    let [tokens, again] = page
        .double_click("/class/roster", &[("roster", "name\nA\nB")])
        .map(|answer| tokens_in(&answer));
    assert!(tokens.len() == 2 && tokens == again && tokens.iter().all(works));

    let renew = |page: &Page| tokens_in(&page.send("/class/link", &[("reissue", "1")]));
    let renewed = renew(&page);
    assert!(renew(&page) == renewed && works(&renewed[0]) && !works(&tokens[0]));
    page.send("/class/link", &[("revoke", "1")]);
    assert!(renew(&page).is_empty() && !works(&renewed[0]));
    let latest = renew(&Page::load(&teacher, "/class"));
    page.send("/class/link", &[("revoke", "1")]);
    assert!(works(&latest[0]));

    let student = teacher.with(&tokens[1]);
    let source = c(DOUBLE);
    let fields = [("source", &*source), ("language", "c")];
    let page = Page::load(&student, "/problems/double");
    let [first, second] = page.double_click("/problems/double", &fields);
    assert_eq!(first.headers["location"], second.headers["location"]);
    assert_eq!(teacher.backlog(), 1);
    page.send(
        "/problems/double",
        &[("source", "another"), ("language", "c")],
    );
    Page::load(&student, "/problems/double").send("/problems/double", &fields);
    assert_eq!(teacher.backlog(), 3);

    // After another program, the same form with the first program is meant.
    page.double_click("/problems/double", &fields);
    assert_eq!(teacher.backlog(), 4);
    let page = Page::load(&teacher, "/class/changes");
    let give = |points| {
        let subject = [
            ("kind", "override"),
            ("problem", "double"),
            ("student", "1"),
        ];
        let fields = [&subject[..], &[("points", points), ("reason", "r")]].concat();
        page.send("/class/change", &fields).status
    };
    assert_eq!(["8", "8", "5", "8"].map(give), [200, 200, 200, 400]);
}

#[test]
fn typed_students_are_enrolled_with_those_of_a_file_and_kept_when_refused() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let page = Page::load(&teacher, "/class");
    let links = page.send(
        "/class/roster",
        &[("file", "name,id\nA,1"), ("roster", "name,id\nB,2")],
    );
    assert_eq!(tokens_in(&links).len(), 2);
    let refused = page.send(
        "/class/roster",
        &[("file", "name,id\nC,3"), ("roster", "name,id\nTyped,1")],
    );
    assert!(refused.status == 409 && refused.text.contains("Typed,1</textarea>"));
    assert_eq!(class(&teacher), ["1 A 1", "2 B 2"]);
}

#[test]
fn links_are_reissued_in_bulk() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let [seen, unseen, _] = teacher.enrol("name\nA\nB\nRevoked\n");
    teacher
        .send("DELETE", "/api/students/3/token", &[], b"")
        .json(200);
    seen.cookie();
    let statuses = |clients: [&Client; 2]| clients.map(|client| client.get("/api/problems").status);
    let reissue = |whose| {
        tokens_in(&Page::load(&teacher, "/class").send("/class/link", &[("reissue", whose)]))
    };
    assert_eq!(reissue("unused").len(), 1);
    assert_eq!(statuses([&seen, &unseen]), [200, 401]);
    let all = reissue("all");
    assert_eq!(all.len(), 2);
    let first = teacher.with(&all[0]);

    assert_refused(
        &teacher.post("/api/tokens", &json!({ "students": [1, 9] })),
        404,
        "no such student",
    );
    assert_eq!(statuses([&seen, &first]), [401, 200]);
    let answer = teacher
        .post("/api/tokens", &json!({ "students": [1, 3] }))
        .json(200);
    let third = teacher.with(answer["students"][1]["token"].as_str().unwrap());
    assert_eq!(statuses([&first, &third]), [401, 200]);
}

#[test]
fn a_program_sent_without_a_session_comes_back_after_signing_in_with_no_script() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let [student] = teacher.enrol("name\nA\n");
    let mut page = Page::load(&student, "/problems/make-one");
    page.send("/sign-out", &[]);
    let draft = [("source", "my work"), ("language", "c")];
    let is_kept = |answer: &Answer| answer.text.contains("my work</textarea>");
    assert!(is_kept(&page.send("/problems/make-one", &draft)));
    let sign_in = |token| {
        page.send(
            "/sign-in",
            &[
                draft[0],
                draft[1],
                ("problem", "make-one"),
                ("token", token),
            ],
        )
    };
    assert!(is_kept(&sign_in("mistyped")));
    let signed_in = sign_in(&student.token);
    assert!(is_kept(&signed_in) && signed_in.text.contains("value=\"c\" selected"));

    // The session is now another than the one that the first page was loaded in.
    page.cookie = student.cookie();
    assert!(is_kept(&page.send("/problems/make-one", &draft)));
    assert_eq!(teacher.backlog(), 0);
}

//! What becomes of points, extensions and overrides when contest files and problems change.

use serde_json::json;

use super::Site;
use super::page::Page;
use super::rejudging::add_problem;
use super::renaming::refuses_to_start;
use super::running::Client;
use crate::project::{DOUBLE, Project, c, needs, wrong_if};

#[test]
fn a_teams_override_stays_with_it_and_a_correction_costs_nobody_their_team() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "teams = { Red = ['1', '2'], Blue = ['3'] }");
    let (_server, teacher) = site.serve("week.toml");
    let [_, _, _] = teacher.enrol("name,id\nA,1\nB,2\nC,3\n");
    let form = Page::load(&teacher, "/class/changes").html;
    assert!(form.contains("double, for the whole team"), "{form}");
    let change = json!({ "kind": "override", "problem": "double", "student": 2, "points": 4, "reason": "r" });
    teacher.post("/api/changes", &change).json(200);
    site.write_contest(-60, 60, "teams = { Red = ['1'], Blue = ['2', '3'] }");
    teacher.reload();
    assert_eq!(teacher.totals(), json!([4.0, 0.0, 0.0]));
    assert_eq!(
        teacher
            .send("PATCH", "/api/students/1", &[], br#"{"id": "9"}"#)
            .status,
        409
    );
    site.write_contest(-60, 60, "teams = { Green = ['1', '2', '3'] }");
    let reloaded = teacher
        .post("/api/rejudge", &json!({ "change_grades": true }))
        .json(202);
    assert!(
        reloaded["findings"]
            .to_string()
            .contains("no longer a team Red"),
        "{reloaded}"
    );
}

#[test]
fn an_edited_contest_file_changes_no_mark_in_silence() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let (server, teacher) = site.serve("double");
    let [_, b] = teacher.enrol("name,id\nA,1\nB,2\n");
    b.judged(&c(DOUBLE));
    let change = json!({ "kind": "override", "problem": "double", "student": 1, "points": 35, "reason": "r" });
    teacher.post("/api/changes", &change).json(200);
    drop(server);

    site.write_contest(-60, 60, "");
    let (_server, teacher) = site.serve("week.toml");
    assert_eq!(teacher.totals(), json!([3.5, 10.0]));
    let refusal = || {
        teacher
            .post("/api/rejudge", &json!({}))
            .json(400)
            .to_string()
    };
    for (opens, keys, change) in [
        (
            -60,
            "teams = { Red = ['2'] }",
            "A (1) on double from 3.5 to nothing",
        ),
        (
            -60,
            "window = '30 minutes'",
            "B (2) on double from 10 to nothing",
        ),
        (30, "", "B (2) on double from 10 to nothing"),
    ] {
        site.write_contest(opens, 60, keys);
        assert!(refusal().contains(change), "{}", refusal());
        assert_eq!(teacher.totals(), json!([3.5, 10.0]));
    }
    site.project
        .write("week.toml", "problem = [{ name = 'make-one' }]");
    let change = "B (2) on double from 10 to 100, with no deadline";
    assert!(refusal().contains(change), "{}", refusal());

    site.write_contest(-60, 60, "teams = { Red = ['1', '2'] }");
    assert!(
        refusal().contains("from 3.5 to 10, with no override"),
        "{}",
        refusal()
    );
    let reloaded = teacher.post("/api/rejudge", &json!({ "change_grades": true }));
    let findings = reloaded.json(202)["findings"].to_string();
    assert!(findings.contains("gets 35 for double"), "{findings}");
    assert_eq!(teacher.totals(), json!([10.0, 10.0]));
    site.write_contest(-60, 60, "");
    teacher.reload();
    assert_eq!(teacher.totals(), json!([3.5, 10.0]));

    teacher
        .send("DELETE", "/api/students/1/token", &[], b"")
        .json(200);
    assert_eq!(
        teacher.send("DELETE", "/api/students/1", &[], b"").status,
        409
    );
}

#[test]
fn a_restart_with_other_times_drops_points_only_on_request() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    let (server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    drop(server);

    site.write_contest(30, 60, "");
    refuses_to_start(&site, "week.toml", "A (1) on double from 10 to nothing");
    let (_server, teacher) = site.serve("week.toml --change-grades");
    assert_eq!(teacher.totals(), json!([0.0]));
}

#[test]
fn neither_an_override_nor_a_0_hides_that_an_edit_drops_work() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    let (_server, teacher) = site.serve("week.toml");
    let [a, b] = teacher.enrol("name,id\nA,1\nB,2\n");
    a.judged(&c(DOUBLE));
    b.judged(&wrong_if("1"));
    let change = json!({ "kind": "override", "problem": "double", "student": 1, "points": 7, "reason": "r" });
    teacher.post("/api/changes", &change).json(200);

    for (opens, closes, change) in [
        (
            -60,
            -30,
            "A (1) on double from 10 to 5, if the override is withdrawn",
        ),
        (30, 60, "B (2) on double from 0 to nothing"),
    ] {
        site.write_contest(opens, closes, "late.percent = 50");
        let refusal = teacher.post("/api/rejudge", &json!({})).json(400);
        assert!(refusal.to_string().contains(change), "{refusal}");
    }
}

#[test]
fn a_problem_does_not_open_early_under_a_new_name() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(60, 120, "");
    drop(site.serve("week.toml --workers 0"));
    for folder in ["cases", "solutions"] {
        let [old, new] =
            ["double", "exam"].map(|name| site.project.path(&format!("{folder}/{name}")));
        std::fs::rename(old, new).unwrap();
    }
    refuses_to_start(&site, "", "--renamed double=exam");
}

#[test]
fn the_newer_of_the_files_extension_and_the_staffs_applies() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let write = |hours| {
        let keys =
            format!("late = {{ percent = 10, per = '1 hour' }}\nextensions.1 = '{hours} hours'");
        site.write_contest(-600, -270, &keys);
    };
    write(1);
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    for (listed, given, total) in [
        (1, None, 6.0),
        (1, Some("2 hours"), 7.0),
        (4, None, 9.0),
        (4, Some("3 hours"), 8.0),
    ] {
        write(listed);
        teacher.reload();
        if let Some(given) = given {
            let change = json!({ "kind": "extension", "contest": "week", "student": 1, "extension": given, "change_grades": true });
            teacher.post("/api/changes", &change).json(200);
        }
        assert_eq!(teacher.totals(), json!([total]), "{listed} {given:?}");
    }
}

#[test]
fn points_that_were_given_by_hand_stay_without_any_submission() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let (server, teacher) = site.serve("double");
    let [_] = teacher.enrol("name,id\nA,1\n");
    let change = json!({ "kind": "override", "problem": "double", "student": 1, "points": 80, "reason": "oral" });
    teacher.post("/api/changes", &change).json(200);
    drop(server);
    let (server, teacher) = site.serve("guess-number --workers 0");
    assert_eq!(teacher.totals(), json!([80.0]));
    drop(server);

    for folder in ["cases", "solutions"] {
        let [old, new] =
            ["double", "oral"].map(|name| site.project.path(&format!("{folder}/{name}")));
        std::fs::rename(old, new).unwrap();
    }
    refuses_to_start(&site, "oral", "--renamed double=oral");
    let (_server, teacher) = site.serve("oral --renamed double=oral");
    assert_eq!(
        teacher.get("/api/gradebook").json(200)["problems"],
        json!(["oral"])
    );
    assert_eq!(teacher.totals(), json!([80.0]));
}

#[test]
fn a_later_file_cannot_take_over_the_problem_of_an_earlier_one() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-600, -90, "late.percent = 20");
    let (server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    drop(server);

    let exam = "problem = [{ name = 'double' }]\nopens = 2100-01-01T00:00:00Z";
    site.project.write("exam.toml", exam);
    refuses_to_start(&site, "exam.toml", "copy the problem under another name");
    refuses_to_start(&site, "exam.toml --forget week", "from 8 to nothing");
}

#[test]
fn work_that_would_lose_everything_is_practice() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-600, -90, "scoring = 'last'\nlate.percent = 100");
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    assert_eq!(student.judged(&c(DOUBLE))["contest"]["counts"], false);
}

#[test]
fn a_file_is_not_reused_for_new_work_even_if_no_points_would_change() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.project
        .write("week.toml", "problem = [{ name = 'double' }]");
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    site.project
        .write("week.toml", "problem = [{ name = 'guess-number' }]");
    let refusal = teacher
        .post("/api/rejudge", &json!({}))
        .json(400)
        .to_string();
    assert!(refusal.contains("at 100, with no deadline"), "{refusal}");
}

#[test]
fn a_window_from_before_the_opening_can_be_started_again() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-600, 60, "window = '30 minutes'");
    let (server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let start = |student: &Client| student.post("/api/contests/week/start", &json!({})).status;
    assert!(start(&student) < 300);
    drop(server);
    site.sql("UPDATE starts SET started = started - 7200000");

    site.write_contest(-60, 60, "window = '30 minutes'");
    let (_server, teacher) = site.serve("week.toml");
    let student = teacher.with(&student.token);
    assert!(start(&student) < 300);
    assert_eq!(student.judged(&c(DOUBLE))["contest"]["counts"], true);
}

#[test]
fn a_namesake_is_not_enrolled_while_a_file_gives_the_name_an_extension() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "extensions.'Alpha Delta' = '1 day'");
    let (_server, teacher) = site.serve("week.toml --workers 0");
    let [_] = teacher.enrol("name,id\nAlpha Delta,1\n");
    let enrol = || {
        teacher
            .send("POST", "/api/students", &[], b"name,id\nAlpha Delta,2\n")
            .status
    };
    assert_eq!(enrol(), 409);
    site.write_contest(-60, 60, "extensions.1 = '1 day'");
    teacher.reload();
    assert_eq!(enrol(), 200);
}

#[test]
fn practice_that_an_extension_makes_count_costs_no_points_and_no_attempts() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-600, -90, "scoring = 'last'\nattempts = 3");
    let (_server, teacher) = site.serve("week.toml");
    let [student, slower] = teacher.enrol("name,id\nA,1\nB,2\n");
    let wrong = wrong_if("n == 1");
    for source in [&wrong, &c(DOUBLE), &wrong] {
        student.judged(source);
    }
    // The fourth try would not have counted on time either.
    for source in [&wrong, &wrong, &wrong, &c(DOUBLE)] {
        slower.judged(source);
    }
    for number in [1, 2] {
        let change = json!({ "kind": "extension", "contest": "week", "student": number, "extension": "1 day" });
        teacher.post("/api/changes", &change).json(200);
    }
    assert_eq!(teacher.totals(), json!([10.0, 0.0]));
    let listed = slower.get("/api/submissions").json(200);
    let counts = |index: usize| &listed["submissions"][index]["contest"]["counts"];
    assert_eq!([counts(0), counts(1)], [false, true]);
    student.judged(&wrong);
    slower.judged(&c(DOUBLE));
    assert_eq!(teacher.totals(), json!([0.0, 10.0]));
}

#[test]
fn a_date_is_refused_as_an_extension_of_a_window_that_has_started() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "window = '30 minutes'");
    let (_server, teacher) = site.serve("week.toml --workers 0");
    let [student, _] = teacher.enrol("name,id\nA,1\nB,2\n");
    student.post("/api/contests/week/start", &json!({}));
    let extend = |student| {
        let until = "2100-01-01T00:00Z";
        let change = json!({ "kind": "extension", "contest": "week", "student": student, "extension": until });
        teacher.post("/api/changes", &change).status
    };
    assert_eq!([extend(1), extend(2)], [409, 200]);
}

#[test]
fn a_student_who_changes_teams_brings_no_points_unasked() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "teams = { Red = ['1'], Blue = ['2'] }");
    let (_server, teacher) = site.serve("week.toml");
    let [student, _] = teacher.enrol("name,id\nA,1\nB,2\n");
    student.judged(&c(DOUBLE));
    site.write_contest(-60, 60, "teams = { Blue = ['1', '2'] }");
    let refusal = teacher
        .post("/api/rejudge", &json!({}))
        .json(400)
        .to_string();
    assert!(
        refusal.contains("B (2) on double from nothing to 10"),
        "{refusal}"
    );
}

#[test]
fn an_edit_does_not_drop_a_submission_that_waits_to_be_judged() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    let (_server, teacher) = site.serve("week.toml --workers 0");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let upload = json!({ "problem": "double", "filename": "a.c", "source": c(DOUBLE) });
    student.post("/api/submissions", &upload).json(202);
    site.write_contest(30, 60, "");
    let refusal = teacher
        .post("/api/rejudge", &json!({}))
        .json(400)
        .to_string();
    assert!(refusal.contains("not judged yet"), "{refusal}");
}

#[test]
fn a_shorter_extension_takes_points_only_on_request() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-600, -90, "");
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let extend = |length: &str, change_grades: bool| {
        let change = json!({ "kind": "extension", "contest": "week", "student": 1, "extension": length, "change_grades": change_grades });
        (
            teacher.post("/api/changes", &change).status,
            teacher.totals(),
        )
    };
    extend("3 hours", false);
    student.judged(&c(DOUBLE));
    assert_eq!(extend("1 hour", false), (400, json!([10.0])));
    assert_eq!(extend("1 hour", true), (200, json!([0.0])));
}

#[test]
fn a_new_maximum_holds_after_the_problem_or_its_file_is_no_longer_named() {
    needs!("gcc");
    for first in ["hw", "week.toml"] {
        let site = Site::on_sqlite(Project::good());
        add_problem(&site.project, "hw", 100);
        site.project
            .write("week.toml", "problem = [{ name = 'hw' }]");
        let (server, teacher) = site.serve(first);
        let [_] = teacher.enrol("name,id\nA,1\n");
        let change = json!({ "kind": "override", "problem": "hw", "student": 1, "points": 80, "reason": "r" });
        teacher.post("/api/changes", &change).json(200);
        drop(server);
        add_problem(&site.project, "hw", 10);
        for served in ["hw", "guess-number"] {
            let (_server, teacher) = site.serve(&format!("{served} --workers 0"));
            assert_eq!(teacher.totals(), json!([8.0]), "{first}, then {served}");
        }
    }
}

#[test]
fn a_reload_says_which_stored_file_it_did_not_read() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    drop(site.serve("week.toml --workers 0"));
    let (_server, teacher) = site.serve("--workers 0");
    let api = teacher.post("/api/rejudge", &json!({})).text;
    let page = Page::load(&teacher, "/class/problems")
        .send("/class/rejudge", &[])
        .text;
    for answer in [api, page] {
        assert!(
            answer.contains("edits to its file are not read"),
            "{answer}"
        );
    }
}

#[test]
fn a_deadline_or_a_given_extension_is_not_dropped_unasked() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    let (server, teacher) = site.serve("week.toml");
    let [student, _] = teacher.enrol("name,id\nA,1\nB,2\n");
    student.judged(&c(DOUBLE));
    let change =
        json!({ "kind": "extension", "contest": "week", "student": 2, "extension": "1 day" });
    teacher.post("/api/changes", &change).json(200);
    drop(server);

    site.project
        .write("week.toml", "problem = [{ name = 'double', points = 10 }]");
    refuses_to_start(&site, "week.toml", "at 10, with no deadline");
    site.write_contest(-60, 60, "name = 'other'");
    refuses_to_start(&site, "week.toml --forget week", "without the extension");
}

#[test]
fn a_compile_error_that_a_rejudge_builds_does_not_use_the_attempt() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    add_problem(&site.project, "double", 10);
    site.project
        .extend_manifest("[limits.compiler]\nmemory = '64MiB'\n");
    site.write_contest(-60, 60, "attempts = 1");
    let (_server, teacher) = site.serve("week.toml");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let large = "char table[] = {X X X X X X X X X X}; int main() {}";
    let macros = "#define A 1,1,1,1,1,1,1,1,1,1,\n#define B A A A A A A A A A A\n#define C B B B B B B B B B B\n\
                  #define D C C C C C C C C C C\n#define X D D D D D D D D D D\n";
    assert_eq!(student.judged(&format!("{macros}{large}"))["verdict"], "CE");
    assert_eq!(student.judged(&c(DOUBLE))["verdict"], "AC");
    add_problem(&site.project, "double", 10);
    teacher.reload();
    assert_eq!(teacher.gradebook()[1], "A,1,10,10,0");
    assert_eq!(student.settled(1)["verdict"], "WA");
}

#[test]
fn the_close_can_be_moved_past_a_given_extension() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.write_contest(-60, 60, "");
    let (_server, teacher) = site.serve("week.toml --workers 0");
    let [_] = teacher.enrol("name,id\nA,1\n");
    let until = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(2);
    let change = json!({ "kind": "extension", "contest": "week", "student": 1, "extension": until.to_string() });
    teacher.post("/api/changes", &change).json(200);
    site.write_contest(-60, 600, "");
    let reloaded = teacher.post("/api/rejudge", &json!({})).json(202);
    assert_eq!(reloaded["findings"], json!([]));
}

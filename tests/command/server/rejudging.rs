//! Changing a problem while it is served: no grade is lost, and none is left on an old version.

use serde_json::{Value, json};

use super::api::assert_refused;
use super::running::Client;
use super::{Site, eventually, on_both_engines};
use crate::project::{DOUBLE, Project, c, needs, says, wrong_if};

on_both_engines! {
    a_result_stands_until_there_is_a_sound_new_one,
    only_a_change_that_can_alter_a_result_rejudges,
    a_problem_keeps_its_column_when_it_is_broken_or_not_offered,
}

/// Compares numbers, and crashes on the output 1 while `FRAGILE` is.
const CHECKER: &str = r#"long right, got; fscanf(fopen(argv[2], "r"), "%ld", &right); scanf("%ld", &got);
    if (FRAGILE && got == 1) abort();
    return got == right ? 42 : 43;"#;
const REFERENCE: &str = "solutions/double/accepted/right.c";

impl Client {
    /// How many were queued.
    #[track_caller]
    fn rejudge(&self, request: Value) -> u64 {
        self.post("/api/rejudge", &request).json(202)["queued"]
            .as_u64()
            .unwrap()
    }

    /// Its lines, once nothing is waiting.
    pub fn gradebook(&self) -> Vec<String> {
        eventually("all are judged", || self.backlog() == 0);
        let text = self
            .get("/api/gradebook.csv")
            .text
            .replace(['"', '\u{feff}'], "");
        text.lines().map(String::from).collect()
    }

    pub fn submit_to(&self, problem: &str, source: &str) -> Value {
        let body = json!({ "problem": problem, "filename": "main.c", "source": source });
        self.settled(
            self.post("/api/submissions", &body).json(202)["id"]
                .as_i64()
                .unwrap(),
        )
    }
}

/// Adds the problem `name`, whose one case doubles 4.
pub fn add_problem(project: &Project, name: &str, points: u32) {
    let manifest = format!("[limits]\ntime = 5\nmemory = 256\n[score]\npoints = {points}\n");
    project.write(&format!("cases/{name}/problem.toml"), manifest);
    project
        .write(&format!("cases/{name}/1.in"), "4\n")
        .write(&format!("cases/{name}/1.ans"), "8\n");
}

fn a_result_stands_until_there_is_a_sound_new_one(site: &Site) {
    let project = &site.project;
    let set_checker = |fragile: &str| {
        project.write(
            "cases/double/check.c",
            c(&CHECKER.replace("FRAGILE", fragile)),
        )
    };
    set_checker("0").edit_manifest("reference", "checker = 'check.c'\nreference");
    project.extend_manifest("[score]\nby = 'cases'\n");
    let (_server, teacher) = site.serve("--workers 0");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let worker = site.worker("worker", "");
    assert_eq!(student.judged(&wrong_if("n == 0"))["points"], 75.0);
    drop(worker);

    set_checker("0 /* The same. */");
    assert_eq!(teacher.rejudge(json!({})), 1);
    let waiting = student.get("/api/submissions/1").json(200);
    assert_eq!(
        json!([waiting["status"], waiting["verdict"], waiting["points"]]),
        json!(["queued", "WA", 75.0])
    );
    assert!(
        teacher
            .get("/api/gradebook.csv")
            .text
            .replace('"', "")
            .contains("A,1,75,75,1")
    );

    set_checker("1");
    assert_eq!(teacher.rejudge(json!({})), 1);
    let _worker = site.worker("worker", "");
    assert_eq!(teacher.gradebook()[1], "A,1,75,75,1");
    assert_eq!(student.settled(1)["verdict"], "WA");

    project.extend_manifest("points = 20\n");
    assert_eq!(teacher.rejudge(json!({})), 1);
    assert_eq!(teacher.gradebook()[1], "A,1,15,15,1");

    set_checker("0");
    assert_eq!(teacher.rejudge(json!({})), 1);
    assert_eq!(teacher.gradebook()[1], "A,1,15,15,0");
    let history = teacher.get("/api/submissions/1/judgings").json(200);
    let judgings = history["judgings"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(judgings.map(|judging| [
            &judging["verdict"],
            &judging["points"],
            &judging["counts"]
        ]))),
        json!([
            ["WA", 15.0, true],
            ["JE", null, false],
            ["JE", null, false],
            ["WA", 75.0, false]
        ])
    );
    let page = |client: &Client| {
        client
            .send(
                "GET",
                "/submissions/1",
                &[("cookie", &client.cookie())],
                b"",
            )
            .text
    };
    assert!(page(&teacher).contains("75 of 100") && !page(&student).contains("75 of 100"));
}

#[test]
fn a_problem_whose_own_programs_fail_is_not_loaded() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let project = &site.project;
    add_problem(project, "other", 100);
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    project.edit_manifest("reference", "checker = 'check.c'\nreference");
    for (checker, words) in [
        ("int main( {".into(), "does not compile"),
        (c("abort();"), "does not pass the checker"),
        (c("return 43;"), "does not pass the checker"),
    ] {
        project.write("cases/double/check.c", checker);
        assert_refused(
            &teacher.post("/api/rejudge", &json!({ "problem": "double" })),
            400,
            words,
        );
        let all = teacher.post("/api/rejudge", &json!({})).json(202);
        assert!(
            all["queued"] == 0 && all["findings"][0].as_str().unwrap().contains(words),
            "{all}"
        );
    }
    assert_eq!(student.judged(&c(DOUBLE))["verdict"], "AC");
    assert_eq!(teacher.gradebook()[1], "A,1,100,,100,0");
    drop(server);
    project
        .edit_manifest("checker", "interactor")
        .write("cases/double/check.c", c("abort();"));
    let start = project.run("serve double --listen 127.0.0.1:0");
    start
        .code(2)
        .stderr(says(&["double is left out", "gets JE"]));
}

fn only_a_change_that_can_alter_a_result_rejudges(site: &Site) {
    let project = &site.project;
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let found = student.searched(&wrong_if("n > 1"));
    let first = student.settled(1);
    assert!(found["counterexample"].is_object(), "{found}");

    project.write("cases/double/statement.md", "Double it.");
    project.write("solutions/double/wrong_answer/three.c", c(r#"puts("3");"#));
    project.write(REFERENCE, format!("// The same answers.\n{}", c(DOUBLE)));
    project.edit_manifest("reference", "title = 'Twice'\nreference");
    assert_eq!(teacher.rejudge(json!({})), 0);
    assert_eq!(
        student.get("/api/problems/double").json(200)["statement"],
        "Double it."
    );
    drop(server);
    let (_server, teacher) = site.serve("");
    let student = teacher.with(&student.token);
    let later = student.get("/api/submissions/1").json(200);
    assert_eq!(
        [&later["judged_at"], &later["hack"]],
        [&first["judged_at"], &found]
    );

    for (old, new) in [
        ("\"5s\"", "\"6s\""),
        ("reference", "checker = 'exact'\nreference"),
        ("\"0\"", "\"3\""),
    ] {
        project.edit_manifest(old, new);
        assert_eq!(teacher.rejudge(json!({})), 1, "{new}");
    }
    assert_eq!(student.settled(1)["hack"], Value::Null);
    assert_eq!(
        teacher.settled(1)["hack"]["counterexample"],
        found["counterexample"]
    );
}

#[test]
fn reloading_takes_the_cases_as_gen_would_make_them() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::ungenerated());
    let project = &site.project;
    project
        .write(REFERENCE, wrong_if("n == 1"))
        .run("gen")
        .success();
    let (_server, teacher) = site.serve("");
    assert_eq!(teacher.judged(&c(DOUBLE))["verdict"], "WA");
    teacher.judged(&wrong_if("n == 9"));

    project
        .write(REFERENCE, c(DOUBLE))
        .extend_manifest("[[cases]]\ngroup = 'edge'\ninput = '9'\n");
    assert_eq!(teacher.rejudge(json!({})), 2);
    assert_eq!(
        [1, 2].map(|id| teacher.settled(id)["failure"]["input"]["text"].clone()),
        [Value::Null, json!("9\n")]
    );
    assert_eq!(teacher.settled(1)["verdict"], "AC");
    assert_eq!(
        teacher.get("/api/problems/double").json(200)["samples"][0]["answer"],
        "2\n"
    );
    project.run("gen").success();
    assert_eq!(teacher.rejudge(json!({})), 0);
}

#[test]
fn an_answer_that_the_reference_fails_is_not_reloaded() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let (_server, teacher) = site.serve("");
    teacher.judged(&c(DOUBLE));
    site.project
        .write("cases/double/edge/own.in", "5\n")
        .write("cases/double/edge/own.ans", "8\n");
    let reply = teacher.post("/api/rejudge", &json!({})).text;
    assert!(reply.contains("gets WA on edge/own"), "{reply}");
    assert_eq!(teacher.settled(1)["verdict"], "AC");
}

#[test]
fn rejudging_all_runs_every_case_again() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let (_server, teacher) = site.serve("");
    teacher.judged(&c(DOUBLE));
    assert_eq!(teacher.judged(&c(DOUBLE))["cases"][0]["reused"], true);
    assert_eq!(teacher.rejudge(json!({ "all": true })), 2);
    for id in [1, 2] {
        let judged = teacher.settled(id);
        assert!(
            judged["cases"]
                .as_array()
                .unwrap()
                .iter()
                .all(|case| case["reused"] == false),
            "{judged}"
        );
    }
}

#[test]
fn a_column_never_mixes_two_versions_of_its_problem() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    add_problem(&site.project, "other", 100);
    let (server, teacher) = site.serve("");
    let [first, second] = teacher.enrol("name,id\nA,1\nB,2\n");
    first.submit_to("other", &c(DOUBLE));
    add_problem(&site.project, "other", 50);
    teacher.rejudge(json!({ "problem": "double" }));
    second.submit_to("other", &c(DOUBLE));
    assert_eq!(
        teacher.gradebook()[1..],
        ["A,1,,100,100,0", "B,2,,100,100,0"]
    );

    drop(server);
    let (server, teacher) = site.serve("");
    assert_eq!(teacher.gradebook()[1..], ["A,1,,50,50,0", "B,2,,50,50,0"]);
    assert!(server.log().contains("Rejudging 2 submissions"));
}

fn a_problem_keeps_its_column_when_it_is_broken_or_not_offered(site: &Site) {
    add_problem(&site.project, "other", 50);
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.judged(&c(DOUBLE));
    student.submit_to("other", &c(DOUBLE));
    let whole = ["student,id,double,other,total,ungraded", "A,1,100,50,150,0"];
    site.project.write("cases/other/problem.toml", "[limit]");
    teacher.rejudge(json!({}));
    assert_eq!(teacher.gradebook(), whole);
    assert_eq!(student.submit_to("other", &c(DOUBLE))["verdict"], "AC");
    drop(server);
    for options in ["", "double"] {
        let (_server, teacher) = site.serve(options);
        assert_eq!(teacher.gradebook(), whole);
    }
}

#[test]
fn a_score_that_is_better_when_lower_is_no_part_of_the_total() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::kattis(
        "type: scoring\ngrading: {objective: min}\n",
    ));
    let project = &site.project;
    project.write("pack/data/testdata.yaml", "accept_score: 7\nrange: 0 100\n");
    add_problem(project, "other", 50);
    let (server, teacher) = site.serve("other ./pack");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("other", &c(DOUBLE));
    let cost = student.submit_to("pack", &c(DOUBLE))["points"]
        .as_f64()
        .unwrap();
    assert!(cost > 0.0);
    assert_eq!(teacher.gradebook()[1], format!("A,1,50,{cost},50,0"));
    drop(server);
    let (_server, teacher) = site.serve("other");
    assert_eq!(teacher.gradebook()[1], format!("A,1,50,{cost},50,0"));
}

#[test]
fn a_problem_called_total_does_not_share_the_totals_heading() {
    let site = Site::on_sqlite(Project::empty());
    add_problem(&site.project, "total", 10);
    let (_server, teacher) = site.serve("");
    assert_eq!(
        teacher.gradebook(),
        ["student,id,total (problem),total,ungraded"]
    );
}

#[test]
fn a_secret_input_that_ends_unlike_the_samples_costs_no_points() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    let project = &site.project;
    add_problem(project, "q1", 10);
    project
        .write("cases/q1/1.in", "4")
        .write("cases/q1/sample/1.in", "2\n")
        .write("cases/q1/sample/1.ans", "4\n");
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    let by_line = c(r#"int n = getchar() - '0'; if (getchar() == '\n') printf("%d", 2 * n);"#);
    assert_eq!(student.submit_to("q1", &by_line)["verdict"], "JE");
    assert!(teacher.settled(1).to_string().contains("no final newline"));
    assert_eq!(
        student.submit_to("q1", &c(r#"puts("4");"#))["verdict"],
        "WA"
    );
    project.write("cases/q1/1.in", "4\n");
    teacher.rejudge(json!({}));
    assert_eq!(teacher.gradebook()[1], "A,1,10,10,0");
    project.write("cases/q1/sample/1.in", "2");
    teacher.rejudge(json!({}));
    assert_eq!(teacher.gradebook()[1], "A,1,0,0,0");
}

//! The databases of earlier releases: their students, results, snapshots and waiting jobs.

use serde_json::{Value, json};

use super::Site;
use super::running::{Client, Process};
use crate::formats::{assert_keeps, frozen};
use crate::project::{Project, needs};

fn version_1_opens_whole(site: &Site, engine: &str) {
    let facts = site.project.read(&format!("databases/{engine}.json"));
    let facts: Value = serde_json::from_str(&facts).unwrap();
    // The waiting job's problem is not served, so it can only be judged on the stored snapshot.
    let (server, teacher) = site.serve("guess-number");
    let student = teacher.with(facts["token"].as_str().unwrap());

    assert_eq!(student.settled(2)["verdict"], "AC");
    let old_queue = if site.postgres.is_some() {
        "SELECT count(*) FROM pg_namespace WHERE nspname = 'apalis'"
    } else {
        "SELECT count(*) FROM sqlite_master WHERE name IN ('Jobs', 'Workers', '_sqlx_migrations')"
    };
    assert_eq!(site.sql(old_queue), [0]);
    assert_eq!(
        student.get("/api/submissions/1/source").text,
        site.project.read("class/wrong.c")
    );
    assert_keeps(
        &teacher.get("/api/students").json(200),
        &facts["students"],
        "students",
    );

    let again =
        json!({ "problem": "total", "filename": "a.c", "source": "x", "idempotency_key": "first" });
    assert_eq!(teacher.settled(1)["hack"]["outdated"], true);
    let book = teacher.get("/api/gradebook").json(200);
    assert_eq!(
        json!([book["problems"], book["students"][1]["total"]]),
        json!([["guess-number", "total"], 100.0])
    );
    let judgings = teacher.get("/api/submissions/1/judgings").json(200);
    assert_keeps(
        &judgings["judgings"][0]["cases"],
        &facts["judged"]["cases"],
        "cases",
    );
    let highest = facts["students"]["students"].as_array().unwrap().len();
    let enrolled = teacher
        .send("POST", "/api/students", &[], b"name\nNew\n")
        .json(200);
    assert_eq!(enrolled["students"][0]["number"], highest + 1);

    drop(server);
    let (_server, teacher) = site.serve("");
    assert_eq!(
        teacher
            .with(&student.token)
            .post("/api/submissions", &again)
            .status,
        409
    );
    assert_keeps(&teacher.settled(1), &facts["judged"], "judged");
}

/// For version 2 and later, whose facts are the answers of routes.
fn opens_whole(site: &Site, engine: &str) -> (Process, Client) {
    let facts = site.project.read(&format!("databases/{engine}.json"));
    let facts: Value = serde_json::from_str(&facts).unwrap();
    let (server, teacher) = site.serve("");
    let students = teacher.get("/api/students").json(200);
    assert_keeps(&students, &facts["students"], "students");
    for (route, answer) in facts["answers"].as_object().unwrap() {
        assert_keeps(&teacher.get(route).json(200), answer, route);
    }
    // This one was still waiting.
    let student = teacher.with(facts["token"].as_str().unwrap());
    assert_eq!(student.settled(3)["verdict"], "AC");
    (server, teacher)
}

fn on_sqlite(version: u32) -> Site {
    let site = Site::on_sqlite(frozen(version));
    std::fs::rename(site.project.path("databases/sqlite.db"), site.database()).unwrap();
    site
}

fn on_postgres(version: u32) -> Option<Site> {
    let site = Site::on_postgres(frozen(version))?;
    let dump = std::fs::File::open(site.project.path("databases/postgres.dump")).unwrap();
    let mut restore = site.postgres.as_ref().unwrap().command("pg_restore");
    restore.args(["--no-owner", "--dbname", &site.database()]);
    assert!(restore.stdin(dump).status().unwrap().success());
    Some(site)
}

#[test]
fn sqlite_of_version_1() {
    needs!("gcc");
    version_1_opens_whole(&on_sqlite(1), "sqlite");
}

#[test]
fn postgres_of_version_1() {
    needs!("gcc");
    if let Some(site) = on_postgres(1) {
        version_1_opens_whole(&site, "postgres");
    }
}

#[test]
fn jobs_of_version_1_keep_their_priorities() {
    for site in [on_sqlite(1)].into_iter().chain(on_postgres(1)) {
        // The student's second job, and the teacher's rejudging of the student's first submission.
        site.sql(
            "INSERT INTO tasks (submission, kind, asker, edition, queue)
             VALUES (1, 'hack', 1, '', 'c'), (1, 'judge', 0, '', 'c')",
        );
        let _server = site.serve("guess-number --workers 0");
        assert_eq!(
            site.sql("SELECT priority FROM tasks ORDER BY id"),
            [100, 99, 0]
        );
    }
}

#[test]
fn the_queue_of_another_program_in_the_same_database_is_kept() {
    let upgraded = on_postgres(1).inspect(|site| {
        site.sql("INSERT INTO apalis.jobs (job, id, job_type) VALUES ('', 'theirs', 'mail')");
    });
    let fresh = Site::on_postgres(Project::empty()).inspect(|site| {
        site.sql("CREATE SCHEMA apalis; CREATE TABLE apalis.jobs (job_type TEXT)");
    });
    for site in upgraded.into_iter().chain(fresh) {
        let _server = site.serve("guess-number --workers 0");
        assert!(site.try_sql("SELECT count(*) FROM apalis.jobs").is_ok());
    }
}

#[test]
fn sqlite_of_version_2() {
    needs!("gcc");
    opens_whole(&on_sqlite(2), "sqlite");
}

#[test]
fn both_engines_of_versions_3_and_4() {
    needs!("gcc");
    // In version 4, the second student's submission was sent as practice.
    both_engines_keep_the_contest(3, 0);
    both_engines_keep_the_contest(4, 1);
}

fn both_engines_keep_the_contest(version: u32, practice: i64) {
    let postgres = on_postgres(version).map(|site| (site, "postgres"));
    for (site, engine) in [(on_sqlite(version), "sqlite")].into_iter().chain(postgres) {
        let (_server, teacher) = opens_whole(&site, engine);
        // The stored contest halves the points, and the second student's score is overridden.
        let students = teacher.get("/api/gradebook").json(200)["students"].clone();
        assert_eq!(
            json!([students[0]["total"], students[1]["total"]]),
            json!([50.0, 7.0])
        );
        assert_eq!(
            site.sql("SELECT count(*) FROM submissions WHERE was_practice = 1"),
            [practice]
        );
    }
}

#[test]
fn postgres_of_version_2() {
    needs!("gcc");
    if let Some(site) = on_postgres(2) {
        opens_whole(&site, "postgres");
    }
}

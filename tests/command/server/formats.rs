//! The databases of earlier releases: their students, results, editions and waiting jobs.

use serde_json::{Value, json};

use super::Site;
use crate::formats::{assert_keeps, frozen};
use crate::project::needs;

fn opens_whole(site: &Site, engine: &str) {
    let facts = site.project.read(&format!("databases/{engine}.json"));
    let facts: Value = serde_json::from_str(&facts).unwrap();
    // Its problem is not on offer, so the job that is waiting can only be done on the stored edition.
    let (server, teacher) = site.serve("guess-number");
    let student = teacher.with(facts["token"].as_str().unwrap());

    assert_eq!(student.settled(2)["verdict"], "AC");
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

#[test]
fn sqlite_of_version_1() {
    needs!("gcc");
    let site = Site::on_sqlite(frozen());
    std::fs::rename(site.project.path("databases/sqlite.db"), site.database()).unwrap();
    opens_whole(&site, "sqlite");
}

#[test]
fn postgres_of_version_1() {
    needs!("gcc");
    let Some(site) = Site::on_postgres(frozen()) else {
        return;
    };
    let dump = site.project.path("databases/postgres.dump");
    let mut restore = site.postgres.as_ref().unwrap().command("pg_restore");
    restore.args(["--no-owner", "--dbname", &site.database()]);
    assert!(
        restore
            .stdin(std::fs::File::open(dump).unwrap())
            .status()
            .unwrap()
            .success()
    );
    opens_whole(&site, "postgres");
}

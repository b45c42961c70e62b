//! The databases of earlier releases: their students, results, editions and waiting jobs.

use serde_json::{Value, json};

use super::Site;
use crate::formats::{assert_keeps, frozen};
use crate::project::needs;

fn opens_whole(site: &Site, engine: &str) {
    let facts = site.project.read(&format!("databases/{engine}.json"));
    let facts: Value = serde_json::from_str(&facts).unwrap();
    // The job that is waiting then passes only on the stored edition.
    site.project.write("cases/total/sample/1.ans", "9\n");
    let (_server, teacher) = site.serve("");
    let student = teacher.with(facts["token"].as_str().unwrap());
    assert_keeps(&teacher.settled(1), &facts["judged"], "judged");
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
    assert_eq!(student.post("/api/submissions", &again).status, 409);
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

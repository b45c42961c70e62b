//! The job queue: the order of jobs, and jobs that are taken from a worker.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::running::Client;
use super::sleeper::Sleeper;
use super::{Site, eventually, on_both_engines, upload};
use crate::project::{DOUBLE, c};

on_both_engines! {
    jobs_run_by_priority_and_then_in_order_of_arrival,
    a_flood_does_not_hold_others_up,
    a_first_submission_waits_for_one_job_at_most,
    a_rejudging_stops_the_job_that_it_replaces,
    a_worker_that_was_taken_for_dead_stops_its_job_and_stores_no_result,
}

fn status(client: &Client, id: i64) -> Value {
    client.get(&format!("/api/submissions/{id}")).json(200)["status"].clone()
}

/// Runs the waiting jobs one at a time, and returns the submissions' ids in the order of their jobs.
fn run_all(site: &Site, teacher: &Client) -> Vec<i64> {
    // A worker starts a job while it stores the previous result, so results can swap places.
    site.sql("CREATE TABLE started (position BIGINT, submission BIGINT)");
    let record = "INSERT INTO started SELECT count(*), NEW.submission FROM started";
    site.sql(&if site.postgres.is_some() {
        format!(
            "CREATE FUNCTION record() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {record}; RETURN NEW; END';
             CREATE TRIGGER record AFTER UPDATE OF tries ON tasks FOR EACH ROW EXECUTE FUNCTION record()"
        )
    } else {
        format!("CREATE TRIGGER record AFTER UPDATE OF tries ON tasks BEGIN {record}; END")
    });
    let _worker = site.worker("worker", "-j 1");
    eventually("all are judged", || teacher.backlog() == 0);
    site.sql("SELECT submission FROM started ORDER BY position")
}

fn jobs_run_by_priority_and_then_in_order_of_arrival(site: &Site) {
    site.project
        .write("languages.toml", super::SECOND_C_LANGUAGE);
    let (_server, teacher) = site.serve("--workers 0");
    let students: [Client; 6] = teacher.enrol("name\nA\nB\nC\nD\nE\nF\n");
    // Each language has a queue of its own, and the order must hold across queues.
    let submit = |student: usize, filename: &str| {
        let body = json!({ "problem": "double", "filename": filename, "source": c(DOUBLE) });
        students[student].post("/api/submissions", &body).json(202);
    };
    submit(0, "a.own");
    submit(0, "second.c");
    submit(1, "b.own");
    submit(2, "c.own");
    submit(3, "d.c");
    submit(1, "second.own");
    submit(4, "e.c");
    submit(5, "f.own");
    assert_eq!(run_all(site, &teacher), [1, 3, 4, 5, 7, 8, 2, 6]);
}

fn a_flood_does_not_hold_others_up(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0 --max-waiting 50 --max-rate 50");
    let [flooder, other] = teacher.enrol("name\nA\nB\n");
    let flood = json!({ "submissions": vec![upload(&c(DOUBLE)); 50] });
    for client in [&flooder, &teacher] {
        client.post("/api/batches", &flood).json(202);
    }
    let last = other.submit(&c(DOUBLE));
    assert_eq!(run_all(site, &teacher)[..4], [1, 51, last, 2]);
}

fn a_first_submission_waits_for_one_job_at_most(site: &Site) {
    site.project.edit_manifest("\"5s\"", "\"100s\"");
    let (_server, teacher) = site.serve("--workers 0");
    let [flooder, other] = teacher.enrol("name\nA\nB\n");
    let sleeper = Sleeper::new();
    // The second is still running when the other student submits, and the third would never end.
    for source in [c(""), sleeper.source(), c("sleep(200);"), c("sleep(201);")] {
        flooder.submit(&source);
    }
    let _worker = site.worker("worker", "-j 1");
    eventually("the second runs", || sleeper.is_running());
    assert_eq!(status(&teacher, 3), "queued");
    let first = other.submit(&c(DOUBLE));
    sleeper.wake();
    assert_eq!(other.settled(first)["verdict"], "AC");
    assert_ne!(status(&teacher, 3), "done");
}

fn a_rejudging_stops_the_job_that_it_replaces(site: &Site) {
    site.project.edit_manifest("\"5s\"", "\"100s\"");
    let (server, teacher) = site.serve("--workers 1");
    let sleeper = Sleeper::new();
    let id = teacher.submit(&sleeper.source());
    eventually("the program runs", || sleeper.is_running());

    site.project.edit_manifest("\"100s\"", "\"100ms\"");
    assert_eq!(
        teacher.post("/api/rejudge", &json!({})).json(202)["queued"],
        1
    );
    // The worker has one slot, so the new job can run only once the old one has stopped.
    let rejudged = teacher.get(&format!("/api/submissions/{id}?wait=60"));
    assert_eq!(rejudged.json(200)["verdict"], "TLE");
    assert!(!sleeper.is_running());
    assert!(server.log().contains("Stopped work on submission 1"));
}

fn a_worker_that_was_taken_for_dead_stops_its_job_and_stores_no_result(site: &Site) {
    site.project.edit_manifest("\"5s\"", "\"100s\"");
    let (_server, teacher) = site.serve("--workers 0");
    let sleeper = Sleeper::new();
    let id = teacher.submit(&sleeper.source());
    let frozen = site.worker("frozen", "-j 1");
    eventually("the program runs", || sleeper.is_running());
    let first_run = sleeper.processes();

    site.freeze_between_transactions(&frozen);
    let _next = site.worker("next", "-j 1");
    eventually("the next worker runs it too", || {
        sleeper.processes().len() == 2
    });
    frozen.signal(Signal::CONT);
    let resumed = std::time::Instant::now();
    eventually("the first worker stops", || {
        assert!(
            resumed.elapsed().as_secs() < 60,
            "the job was not cancelled"
        );
        frozen.log().contains("Stopped work on submission 1")
    });
    eventually("the first run is gone", || {
        !sleeper.processes().contains(&first_run[0])
    });
    assert_eq!(status(&teacher, id), "running");

    sleeper.wake();
    assert_eq!(teacher.settled(id)["verdict"], "AC");
    assert_eq!(site.sql("SELECT count(*) FROM judgings"), [1]);
}

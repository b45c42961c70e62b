//! Killing workers, the server and the database, with work in hand.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;
use std::sync::{Mutex, RwLock};

use serde_json::{Value, json};

use super::sleeper::Sleeper;
use super::{Process, Site, eventually, on_both_engines, upload};
use crate::project::{DOUBLE, Project, c, needs};

const IN_FLIGHT: usize = 1000;
const PROGRAMS: usize = 10;

on_both_engines! {
    each_acknowledged_submission_gets_its_one_result,
    a_job_that_keeps_killing_its_worker_gets_je_and_takes_no_other_with_it,
}

/// Right if `number` is a multiple of [`PROGRAMS`], and else wrong in a way of its own.
fn program(number: usize) -> String {
    let error = number % PROGRAMS;
    c(&format!(
        r#"long n; scanf("%ld", &n); usleep(20000); printf("%ld\n", 2 * n + {error});"#
    ))
}

fn results(teacher: &super::Client) -> Vec<Value> {
    let page = teacher.get("/api/submissions?limit=1000").json(200);
    assert!(page["next"].is_null());
    page["submissions"].as_array().unwrap().clone()
}

fn each_acknowledged_submission_gets_its_one_result(site: &Site) {
    let server = RwLock::new(Some(site.serve("--workers 0")));
    let acknowledged = Mutex::new(BTreeMap::new());
    let teacher = || server.read().unwrap().as_ref().unwrap().1.clone();
    let kill_the_server = |options| {
        let mut server = server.write().unwrap();
        *server = None;
        *server = Some(site.serve(options));
    };
    let crash_the_database = || {
        if let Some(postgres) = &site.postgres {
            postgres.crash();
            assert_eq!(teacher().get("/health").status, 503);
            postgres.resume();
            eventually("the server is back", || {
                teacher().get("/health").status == 200
            });
        }
    };
    let send = |number: usize| {
        let mut body = upload(&program(number));
        body["idempotency_key"] = number.to_string().into();
        eventually("it is taken", || {
            let answer =
                teacher().try_to_send("POST", "/api/submissions", &[], body.to_string().as_bytes());
            let id = answer
                .ok()
                .filter(|answer| answer.status != 503)
                .map(|answer| answer.json(202)["id"].as_i64().unwrap());
            id.map(|id| acknowledged.lock().unwrap().insert(id, number))
                .is_some()
        });
    };
    std::thread::scope(|scope| {
        for first in 0..4 {
            scope.spawn(move || (first..IN_FLIGHT).step_by(4).for_each(send));
        }
        eventually("some are taken", || {
            acknowledged.lock().unwrap().len() >= 100
        });
        kill_the_server("--workers 0");
        eventually("more are taken", || {
            acknowledged.lock().unwrap().len() >= 400
        });
        crash_the_database();
    });
    assert_eq!(teacher().metric("queued"), IN_FLIGHT as u64);

    let doomed = site.worker("doomed", "-j 2 --fresh");
    let _steady = site.worker("steady", "-j 2 --fresh");
    let until = |left| eventually("the work goes on", || teacher().metric("queued") <= left);
    eventually("both are at work", || {
        teacher().metric("running") >= 3 || teacher().metric("queued") < 800
    });
    until(900);
    drop(doomed);
    let early = Vec::from_iter(
        results(&teacher())
            .into_iter()
            .filter(|submission| submission["status"] == "done"),
    );
    kill_the_server("--workers 2 --fresh");
    until(600);
    kill_the_server("--workers 2 --fresh");
    until(400);
    crash_the_database();
    eventually("all are judged", || teacher().backlog() == 0);

    let teacher = teacher();
    let acknowledged = acknowledged.into_inner().unwrap();
    let all = results(&teacher);
    assert_eq!([all.len(), acknowledged.len()], [IN_FLIGHT; 2]);
    assert!(!early.is_empty() && early.iter().all(|submission| all.contains(submission)));
    for (id, number) in acknowledged {
        let judged = teacher.settled(id);
        let expected = match number % PROGRAMS {
            0 => json!(["AC", null]),
            error => json!(["WA", format!("{}\n", 2 + error)]),
        };
        assert_eq!(
            json!([judged["verdict"], judged["failure"]["output"]["text"]]),
            expected,
            "{judged}"
        );
    }
}

fn a_job_that_keeps_killing_its_worker_gets_je_and_takes_no_other_with_it(site: &Site) {
    site.project.edit_manifest("\"5s\"", "\"100s\"");
    let (_server, teacher) = site.serve("--workers 0");
    // This worker has no toolchain, so all that it does is requeue the jobs of dead workers.
    let _requeuer = Process::start(site.worker_command("requeuer", "-j 1").env("PATH", ""));
    let sleeper = Sleeper::new();
    let fatal = teacher.submit(&sleeper.source());
    let bystander = teacher.submit(&c(
        r#"long n; scanf("%ld", &n); if (n == 1) sleep(2); printf("%ld\n", 2 * n);"#,
    ));
    let mut deaths = 0;
    while teacher.backlog() > 0 {
        let worker = site.worker("worker", "-j 2");
        eventually("it runs, or all is done", || {
            sleeper.is_running() || teacher.backlog() == 0
        });
        deaths += usize::from(sleeper.is_running());
        drop(worker);
        eventually("its program is gone", || !sleeper.is_running());
        // Ageing the heartbeats saves waiting for the timeout, which `queue.rs` does wait for.
        site.sql("UPDATE crew SET seen = 0");
    }
    crate::project::assert_verdict(&teacher.settled(fatal), "JE", "died each of the 4 times");
    assert_eq!(
        json!([deaths, teacher.settled(bystander)["verdict"]]),
        json!([4, "AC"])
    );
}

#[test]
fn a_worker_that_freezes_inside_a_transaction_does_not_block_the_next() {
    needs!("gcc");
    let Some(site) = Site::on_postgres(Project::good()) else {
        return;
    };
    let (_server, teacher) = site.serve("--workers 0");
    let id = teacher.submit(&c(DOUBLE));
    let psql = || {
        let mut command = site.postgres.as_ref().unwrap().command("psql");
        command.args([&site.database(), "--tuples-only"]);
        command
    };
    let has_a_session = |condition: &str| {
        let sql = format!("SELECT 'yes' FROM pg_stat_activity WHERE {condition}");
        String::from_utf8_lossy(&psql().args(["--command", &sql]).output().unwrap().stdout)
            .contains("yes")
    };
    // A worker locks the job's row and then reads the source. Locking `sources` holds it there.
    let mut holder = Process::start(psql().stdin(Stdio::piped()));
    writeln!(
        holder.child.stdin.as_ref().unwrap(),
        "BEGIN; LOCK TABLE sources;"
    )
    .unwrap();
    eventually("the table is locked", || {
        has_a_session("state = 'idle in transaction' AND query LIKE 'LOCK TABLE%'")
    });
    let frozen = site.worker("frozen", "-j 1");
    eventually("the worker waits", || {
        has_a_session("wait_event_type = 'Lock' AND query LIKE '%JOIN sources%'")
    });
    frozen.freeze();
    drop(holder.child.stdin.take());

    let _next = site.worker("next", "-j 1");
    let look = || {
        teacher
            .get(&format!("/api/submissions/{id}?wait=60"))
            .json(200)
    };
    assert!((0..2).any(|_| look()["verdict"] == "AC"));
}

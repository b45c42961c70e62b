//! Starting a server or a worker, and being told why not.

use std::os::unix::fs::PermissionsExt;

use assert_cmd::assert::OutputAssertExt;

use super::{Site, running};
use crate::project::{Project, needs, says};

#[test]
fn the_teachers_token_is_shown_once_and_a_given_one_takes_its_place() {
    let site = Site::on_sqlite(Project::empty());
    let start = || {
        running::serve(
            site.project
                .command("serve --workers 0")
                .env_remove("JUROR_TOKEN"),
        )
    };
    let (server, client) = start();
    let token = server
        .log()
        .rsplit("/sign-in/")
        .next()
        .unwrap()
        .trim()
        .to_owned();
    assert_eq!(
        client.with(&token).get("/api/problems").json(200)["problems"]
            .as_array()
            .unwrap()
            .len(),
        6
    );
    assert_eq!(
        site.project
            .path("juror.db")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    drop(server);

    let (server, client) = start();
    assert_eq!(
        (
            &*server.log(),
            client.with(&token).get("/api/students").status
        ),
        ("", 200)
    );
    let (_server, teacher) = site.serve("--workers 0");
    assert_eq!(
        [teacher.with(&token), teacher].map(|client| client.get("/api/students").status),
        [401, 200]
    );
}

#[test]
fn neither_runs_unconfined() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    drop(site.serve("--workers 0"));
    let without = site.project.build_helper("without");
    for command in ["serve --listen 127.0.0.1:0", "worker"] {
        site.project
            .run(&format!("{command} --no-sandbox"))
            .code(2)
            .stderr(says(&["never runs unconfined"]));
        let mut bare = site.project.command_of(&without);
        bare.args(["everything", crate::project::JUROR])
            .args(command.split(' '));
        bare.assert()
            .code(3)
            .stderr(says(&["no way to confine", "never runs unconfined"]));
    }
}

#[test]
fn a_database_or_an_address_that_cannot_be_used_is_named_and_left_alone() {
    let project = Project::empty();
    project.write(
        "notes.txt",
        "not a database, and long enough to be looked at\n".repeat(50),
    );
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let before = project.snapshot();
    for (arguments, code, words) in [
        (
            "serve --listen 127.0.0.1:0 --database notes.txt".into(),
            2,
            "cannot use notes.txt",
        ),
        (
            "serve --listen 127.0.0.1:0 --database no/such.db".into(),
            2,
            "cannot write no/such.db",
        ),
        (
            "worker --database missing.db".into(),
            2,
            "cannot use missing.db",
        ),
        (
            "worker --database mysql://a:hunter2@b/c".into(),
            2,
            "`mysql`",
        ),
        (
            format!("worker --database postgres://a:hunter2@{address}/c"),
            3,
            "database c on 127.0.0.1",
        ),
        (format!("serve --listen {address}"), 2, "cannot listen"),
    ] {
        let refused = project.run(&arguments).code(code).stderr(says(&[words]));
        assert!(!String::from_utf8_lossy(&refused.get_output().stderr).contains("hunter2"));
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_database_of_a_newer_juror_is_refused() {
    let Some(site) = Site::on_postgres(Project::empty()) else {
        return;
    };
    drop(site.serve("--workers 0"));
    let later = "INSERT INTO juror_migrations VALUES (999, '', now(), true, '', 0)";
    site.postgres
        .as_ref()
        .unwrap()
        .run("psql", &[&site.database(), "--command", later]);
    site.command("worker")
        .assert()
        .code(2)
        .stderr(says(&["written by a newer juror"]));
}

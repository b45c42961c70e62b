//! Workers whose toolchains differ.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{Process, Site, eventually};
use crate::project::{Project, needs};

/// Starts a worker whose tool for the language `own` prints this version.
fn worker_with(site: &Site, version: &str) -> Process {
    let folder = site.project.outer().join(version).join("bin");
    std::fs::create_dir_all(&folder).unwrap();
    let tool = folder.join("own");
    std::fs::write(&tool, format!("#!/bin/sh\necho Own {version}\n")).unwrap();
    std::fs::set_permissions(tool, PermissionsExt::from_mode(0o755)).unwrap();
    let path = std::env::join_paths([folder, site.path.clone().into()]).unwrap();
    let worker = Process::start(site.worker_command("worker", "").env("PATH", path));
    eventually("the worker starts", || worker.log().contains("Judging"));
    worker
}

#[test]
fn a_worker_leaves_a_language_to_a_newer_toolchain() {
    needs!("gcc");
    let Some(site) = Site::on_postgres(Project::good()) else {
        return;
    };
    site.project.write(
        "languages.toml",
        "[[language]]\nid = 'own'\nname = 'Own'\nextensions = ['own']\nprobe = 'juror'\ncommands = ['own']\nrun = ['{tool}']\n",
    );
    let (server, teacher) = site.serve("--workers 0");
    let older = worker_with(&site, "3.9.18");
    assert!(older.log().contains("own"), "{}", older.log());
    let newer = worker_with(&site, "3.11.2");
    eventually("the older worker gives way", || {
        older
            .log()
            .contains("it has Own 3.9.18, and another has had Own 3.11.2")
    });
    drop(newer);
    let upload = json!({ "problem": "double", "filename": "main.own", "source": "1" });
    let id = teacher.post("/api/submissions", &upload).json(202)["id"].clone();
    let path = format!("/api/submissions/{id}");
    eventually("the submission waits", || {
        teacher.get(&path).json(200)["waiting_for"] == json!(["own"])
    });

    drop(older);
    eventually("no worker is left", || teacher.metric("workers") == 0);
    drop(server);
    let (_server, teacher) = site.serve("--workers 0");
    let _older = worker_with(&site, "3.9.18");
    assert_eq!(teacher.settled(id.as_i64().unwrap())["verdict"], "WA");
}

//! What a script can do.

use serde_json::{Value, json};

use super::running::Answer;
use super::{Process, Site, eventually, full_path, on_both_engines, upload};
use crate::project::{DOUBLE, Project, c, needs, submission_of, wrong_if};

on_both_engines! {
    a_submission_gets_the_report_that_judge_gives,
    batches_keys_and_pages,
    a_changed_problem_is_rejudged_and_the_gradebook_follows,
    a_worker_elsewhere_gets_the_problem_and_only_jobs_that_it_can_do,
}

#[track_caller]
pub fn assert_refused(answer: &Answer, status: u16, words: &str) {
    let error = &answer.json(status)["error"];
    assert!(
        error["message"].as_str().unwrap().contains(words),
        "{error}"
    );
    assert_ne!(error["help"], "");
}

fn keys(object: &Value) -> Vec<&String> {
    object.as_object().unwrap().keys().collect()
}

fn a_submission_gets_the_report_that_judge_gives(site: &Site) {
    let (_server, teacher) = site.serve("");
    for source in [
        c(DOUBLE),
        wrong_if("n == 0"),
        c("abort();"),
        "int main( {".into(),
    ] {
        site.project.write("main.c", &source);
        let served = teacher.judged(&source);
        let judged = submission_of(&mut site.project.command("judge double main.c"));
        for key in keys(&judged)
            .into_iter()
            .filter(|key| !["expected", "unmet", "cases", "build_ms"].contains(&&***key))
        {
            assert_eq!(served.get(key), judged.get(key), "{key}");
        }
        let cases = |report: &Value| {
            let cases = report["cases"].as_array().unwrap().iter();
            Vec::from_iter(cases.map(|case| json!([keys(case), case["name"], case["verdict"]])))
        };
        assert_eq!(cases(&served), cases(&judged));
        assert_eq!(
            teacher
                .get(&format!("/api/submissions/{}/source", served["id"]))
                .text,
            source
        );
    }
    assert_eq!(teacher.metric("submissions{verdict=\"WA\"}"), 1);
    assert_eq!(
        teacher.with("").get("/health").json(200),
        json!({ "ok": true, "workers": 1 })
    );
    let problem = teacher.get("/api/problems/DOUBLE").json(200);
    assert_eq!(
        problem["samples"],
        json!([{ "input": "1\n", "answer": "2\n" }])
    );

    let slow = teacher.submit(&c(&format!("usleep(900000); {DOUBLE}")));
    let events = teacher.get(&format!("/api/submissions/{slow}/events")).text;
    let (before, last) = events.rsplit_once("event: done\ndata: ").unwrap();
    assert!(
        before.contains("\"status\":\"running\"") && last.contains("\"verdict\":\"AC\""),
        "{events}"
    );
}

fn batches_keys_and_pages(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0");
    let keyed = |source: &str| {
        let body = upload(source).to_string();
        teacher.send(
            "POST",
            "/api/submissions",
            &[("Idempotency-Key", "k")],
            body.as_bytes(),
        )
    };
    let at_once = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(|| keyed("a").json(202)))
            .map(|thread| thread.join().unwrap())
    });
    assert!(at_once.iter().all(|answer| *answer == json!({ "id": 1 })));
    assert_refused(&keyed("b"), 409, "`k` was used for another");

    let mut batch = Vec::from_iter(["b", "c", "d", "\0"].map(upload));
    batch[2]["filename"] = "notes.docx".into();
    let send = |batch: &[Value]| teacher.post("/api/batches", &json!({ "submissions": batch }));
    assert_refused(
        &send(&batch),
        400,
        "submissions[2]: cannot tell the language",
    );
    batch[2]["language"] = "C".into();
    assert_eq!(send(&batch).json(202)["ids"], json!([2, 3, 4, 5]));

    let mut ids = Vec::new();
    let mut before = Some(String::new());
    while let Some(from) = before {
        let page = teacher
            .get(&format!(
                "/api/submissions?limit=2&problem=double&before={from}"
            ))
            .json(200);
        ids.extend(
            page["submissions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|submission| submission["id"].clone()),
        );
        before = page["next"].as_i64().map(|id| id.to_string());
    }
    assert_eq!(ids, [5, 4, 3, 2, 1]);
    assert_eq!(
        teacher.get("/api/submissions?verdict=ac").json(200)["submissions"],
        json!([])
    );
    assert_eq!(
        teacher.get("/api/submissions?problem=%00").json(200)["submissions"],
        json!([])
    );
    let queued = teacher.get("/api/submissions/1?wait=0").json(200);
    assert_eq!(
        json!([queued["status"], queued["verdict"], queued["waiting_for"]]),
        json!(["queued", null, ["c"]])
    );
}

fn a_changed_problem_is_rejudged_and_the_gradebook_follows(site: &Site) {
    let (_server, teacher) = site.serve("");
    let [lucky, right, _] =
        teacher.enrol("\u{feff}Name;ID\r\n=lucky;1\r\nright;2\r\n\r\nsilent;3\r\n");
    let gradebook = || teacher.get("/api/gradebook.csv").text.replace('"', "");
    let first = lucky.judged(&wrong_if("n == 7"));
    for source in [c(DOUBLE), wrong_if("1")] {
        right.judged(&source);
    }
    let rows = "right,2,100,100,0\r\nsilent,3,,0,0\r\n";
    assert_eq!(
        gradebook(),
        format!("\u{feff}student,id,double,total,ungraded\r\n'=lucky,1,100,100,0\r\n{rows}")
    );
    let rejudge = |request| teacher.post("/api/rejudge", &request).json(202)["queued"].clone();
    assert_eq!(rejudge(json!({})), 0);

    site.project
        .write("cases/double/edge/seven.in", "7\n")
        .write("cases/double/edge/seven.ans", "14\n");
    assert_eq!(rejudge(json!({ "problem": "double" })), 3);
    assert_eq!(rejudge(json!({ "all": true })), 3);
    eventually("all are judged", || teacher.backlog() == 0);
    let second = teacher.settled(1);
    assert_eq!([&first["verdict"], &second["verdict"]], ["AC", "WA"]);
    assert_ne!(first["edition"], second["edition"]);
    assert!(gradebook().ends_with(&format!("'=lucky,1,0,0,0\r\n{rows}")));

    site.project.edit_manifest("[limits]", "[limit]");
    assert_refused(&teacher.post("/api/rejudge", &json!({})), 400, "unknown");
    assert_eq!(right.judged(&c(DOUBLE))["verdict"], "AC");
}

fn a_worker_elsewhere_gets_the_problem_and_only_jobs_that_it_can_do(site: &Site) {
    needs!("python3");
    let check = c(r#"long n; scanf("%ld", &n); return n == WRONG ? 43 : 42;"#);
    site.project
        .write("shared/check.c", format!("#include \"wrong.h\"\n{check}"))
        .write("shared/wrong.h", "#define WRONG 1\n")
        .write("languages.toml", super::SECOND_C_LANGUAGE)
        .edit_manifest("reference", "checker = 'shared/check.c'\nreference");
    std::os::unix::fs::symlink("../../shared", site.project.path("cases/double/shared")).unwrap();
    let (_server, teacher) = site.serve("--workers 0");
    // What is judged is the problem as the server read it.
    std::fs::remove_dir_all(site.project.path("cases")).unwrap();
    let send = |filename: &str, source: &str| {
        let body = json!({ "problem": "double", "filename": filename, "source": source });
        teacher.post("/api/submissions", &body).json(202)["id"]
            .as_i64()
            .unwrap()
    };
    let python = send("a.py", "print(1)");
    let custom = send("a.own", &c("puts(\"5\");"));

    let _only_c = site.worker("first", "-j 1");
    assert_eq!(teacher.settled(custom)["verdict"], "AC");
    let waiting = teacher.get(&format!("/api/submissions/{python}")).json(200);
    assert_eq!(
        json!([waiting["status"], waiting["waiting_for"]]),
        json!(["queued", ["python"]])
    );
    if site.postgres.is_none() {
        let body = json!({ "problem": "double", "filename": "a.py", "source": "1" });
        assert_refused(
            &teacher.post("/api/submissions", &body),
            400,
            "toolchain for python",
        );
    }
    let _second = Process::start(
        site.worker_command("second", "-j 1")
            .env("PATH", full_path()),
    );
    assert_eq!(teacher.settled(python)["verdict"], "WA");
}

#[test]
fn packages_and_interactive_problems_are_served() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::kattis("name: Twice\n")).with_every_toolchain();
    site.project
        .write("pack/statement/problem.en.md", "Double *it*.");
    let (_server, teacher) = site.serve("./pack guess-number");
    let stuck = String::from_utf8(crate::project::solution(
        "guess-number/wrong_answer/stuck.rs",
    ))
    .unwrap();
    let batch = json!({ "submissions": [
        { "problem": "pack", "filename": "a.c", "source": wrong_if("n == 3") },
        { "problem": "guess-number", "filename": "a.rs", "source": stuck },
    ] });
    teacher.post("/api/batches", &batch).json(202);
    let packaged = teacher.settled(1);
    let interactive = teacher.settled(2);
    assert_eq!(
        json!([packaged["failure"]["case"], packaged["limits"]["time_ms"]]),
        json!(["secret/b/3", 1000.0])
    );
    assert!(
        interactive["failure"]["transcript"].is_object(),
        "{interactive}"
    );
    assert_eq!(
        teacher.get("/api/problems/guess-number").json(200)["samples"],
        json!([])
    );
    assert_eq!(
        teacher.get("/api/problems/pack").json(200)["statement"],
        "Double *it*."
    );
}

#[test]
fn the_description_is_whole_and_its_teachers_routes_refuse_others() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let [student] = teacher.enrol("name\nA");
    let nobody = teacher.with("");
    let answer = nobody.get("/api/openapi.json");
    let description = answer.json(200);
    for reference in answer.text.split("\"$ref\":\"#").skip(1) {
        assert!(
            description
                .pointer(reference.split('"').next().unwrap())
                .is_some(),
            "{reference}"
        );
    }
    let mut count = 0;
    for (path, operations) in description["paths"].as_object().unwrap() {
        let path = path
            .replace("{id}", "1")
            .replace("{number}", "1")
            .replace("{name}", "1463");
        for (method, operation) in operations.as_object().unwrap() {
            let status = |client: &super::Client| {
                client.send(&method.to_uppercase(), &path, &[], b"").status
            };
            assert_eq!(
                status(&nobody) == 401,
                operation["security"] != json!([]),
                "{path}"
            );
            assert_eq!(
                status(&student) == 403,
                operation["tags"][0] == "teacher",
                "{path}"
            );
            count += 1;
        }
    }
    assert!(count >= 22, "{count} routes");
}

#[test]
fn a_bad_request_is_told_why() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let with = |key: &str, value: Value| {
        let mut body = json!({ "problem": "1463", "filename": "a.c", "source": "x" });
        body[key] = value;
        teacher.post("/api/submissions", &body)
    };
    let raw = |body: &[u8]| teacher.send("POST", "/api/submissions", &[], body);
    for (answer, status, words) in [
        (
            with("problem", "make-on".into()),
            404,
            "no problem called `make-on`",
        ),
        (with("filename", "../".into()), 400, "name is not usable"),
        (with("filename", "a\0.c".into()), 400, "name is not usable"),
        (with("source", " \n".into()), 400, "empty"),
        (with("source", 1.into()), 400, "expected a string"),
        (
            with("source", "x".repeat(300_000).into()),
            413,
            "larger than 256 KiB",
        ),
        (with("language", "cobol".into()), 400, "no language `cobol`"),
        (with("sauce", "x".into()), 400, "unknown field `sauce`"),
        (raw(&[b'['; 100_000]), 400, "not valid"),
        (raw(&vec![b' '; 40 << 20]), 413, "larger than 32 MiB"),
        (teacher.get("/api/submissions/x"), 404, "no such"),
        (teacher.get("/api/submissions?limit=5000"), 400, "limit"),
        (teacher.get("/api/problems/%ff"), 404, "no such"),
        (teacher.get("/api/nothing"), 404, "no such route"),
        (
            teacher.send("PUT", "/api/problems", &[], b""),
            405,
            "no such method",
        ),
    ] {
        assert_refused(&answer, status, words);
    }
    let long = "x".repeat(70_000);
    assert_eq!(
        teacher.send("GET", "/health", &[("x", &long)], b"").status,
        431
    );
    let id = with("filename", "C:\\work\\-a b.CPP".into()).json(202)["id"].clone();
    let taken = teacher.get(&format!("/api/submissions/{id}")).json(200);
    assert_eq!(
        [&taken["name"], &taken["language"], &taken["problem"]],
        ["-a b.CPP", "cpp", "make-one"]
    );
}

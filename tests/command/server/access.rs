//! Who may see and do what, and how much.

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use super::api::assert_refused;
use super::{Site, on_both_engines, upload};
use crate::project::{DOUBLE, Project, RIGHT_PY, c, needs, says, wrong_if};

on_both_engines! {
    a_student_sees_only_their_own_until_their_link_is_revoked,
    past_each_limit_there_is_a_refusal,
}

fn a_student_sees_only_their_own_until_their_link_is_revoked(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0");
    let [first, second] = teacher.enrol("name,id\nA,1\nB,2\n");
    let id = first.submit("mine");
    let cookies = [first.cookie(), second.cookie()];
    let page = |cookie: &str, path: &str| {
        teacher
            .with("")
            .send("GET", path, &[("cookie", cookie)], b"")
            .status
    };
    for end in ["", "?wait=1", "/source", "/events"] {
        assert_refused(
            &second.get(&format!("/api/submissions/{id}{end}")),
            404,
            "no such submission",
        );
    }
    assert_refused(
        &second.post(&format!("/api/submissions/{id}/hack"), &json!({})),
        404,
        "no such submission",
    );
    assert_eq!(
        second.get("/api/submissions?student=1").json(200)["submissions"],
        json!([])
    );
    let submission_page = format!("/submissions/{id}");
    assert_eq!(
        cookies
            .each_ref()
            .map(|cookie| page(cookie, &submission_page)),
        [200, 404]
    );
    assert_eq!(page(&cookies[1], &format!("{submission_page}/events")), 404);
    assert_eq!(
        ["/class", "/class/gradebook.csv", "/api/problems"].map(|path| page(&cookies[0], path)),
        [403, 403, 401]
    );
    assert_eq!(page("juror=guess", &submission_page), 303);

    let again = teacher
        .send("POST", "/api/students", &[], b"name,id\nA,1\n")
        .json(200);
    assert_eq!(
        again["students"],
        json!([{ "number": 1, "name": "A", "id": "1", "can_sign_in": true, "token": null, "link": null }])
    );
    assert_eq!(first.get("/api/problems").status, 200);
    teacher
        .send("DELETE", "/api/students/1/token", &[], b"")
        .json(200);
    assert_refused(&first.get("/api/problems"), 401, "revoked");
    assert_eq!(page(&cookies[0], &submission_page), 401);
    let remove = |path| {
        teacher
            .send("DELETE", &format!("/api/students/{path}"), &[], b"")
            .status
    };
    assert_eq!(
        ["1", "2", "2/token", "2", "2"].map(remove),
        [409, 409, 200, 200, 404]
    );
    let form = [("content-type", "multipart/form-data; boundary=b")];
    assert_refused(
        &teacher.send("POST", "/api/students", &form, b"name\nC"),
        415,
        "no forms",
    );
    let renewed = teacher.post("/api/students/1/token", &json!({})).json(200);
    let renewed = teacher.with(renewed["token"].as_str().unwrap());
    assert_eq!(
        [
            page(&cookies[0], &submission_page),
            page(&renewed.cookie(), &submission_page)
        ],
        [401, 200]
    );

    if site.postgres.is_none() {
        let stored = ["juror.db", "juror.db-wal"]
            .map(|file| std::fs::read(site.project.path(file)).unwrap())
            .concat();
        let holds = |text: &str| memchr::memmem::find(&stored, text.as_bytes()).is_some();
        assert!(holds("mine"));
        assert!(
            ![
                &*teacher.token,
                &renewed.token,
                &second.token,
                &cookies[1]["juror=".len()..]
            ]
            .into_iter()
            .any(holds)
        );
    }
}

fn past_each_limit_there_is_a_refusal(site: &Site) {
    let (_server, teacher) = site.serve("--workers 0 --max-waiting 3 --max-queue 4 --max-rate 5");
    let [first, second] = teacher.enrol("name\nA\nB\n");
    let send = |client: &super::Client, count| {
        client.post(
            "/api/batches",
            &json!({ "submissions": vec![upload("x"); count] }),
        )
    };
    send(&first, 3).json(202);
    let refused = send(&first, 1);
    assert_refused(&refused, 429, "at most 3 waiting");
    assert!(refused.headers.contains_key("retry-after"));
    assert_refused(&send(&first, 5), 429, "more than 5 submissions a minute");
    assert_refused(&send(&second, 2), 503, "queue");
    send(&teacher, 4).json(202);
    assert_refused(&send(&teacher, 1), 503, "queue");
    send(&second, 1).json(202);
    assert_refused(&send(&teacher, 1001), 413, "at most 1000");
    assert_refused(
        &second.post("/api/submissions", &upload(&"x".repeat(3 << 20))),
        413,
        "2 MiB",
    );
    assert_eq!(teacher.backlog(), 8);
}

#[test]
fn a_search_never_ends_at_a_secret_case() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::described(
        "N\nA[N]\n1 <= N <= 2000\n1 <= A <= 10^9",
        "1\n5",
    ));
    let sum = |wrong_if: &str| {
        c(&format!(
            r#"long n, a, sum = 0; scanf("%ld", &n); while (scanf("%ld", &a) == 1) sum += a;
            printf("%ld\n", {wrong_if} ? 0 : sum);"#
        ))
    };
    let project = &site.project;
    project.write("solutions/double/accepted/right.c", sum("0"));
    project.extend_manifest("[[cases]]\ngroup = 'edge'\ngenerate = 'boundaries'\n");
    // This one was saved with other spacing than a search gives it.
    project
        .write("cases/double/edge/own.in", "1\r\n2")
        .write("cases/double/edge/own.ans", "2");
    project.run("gen").success();
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let [largest, small] =
        ["sum == 2000000000000", "sum == 2 || sum == 3"].map(|fault| student.searched(&sum(fault)));
    assert!(
        largest["counterexample"].is_null() && largest["error"].is_null(),
        "{largest}"
    );
    assert_eq!(
        json!([small["counterexample"]["input"], small["proven_smallest"]]),
        json!(["1\n3\n", false])
    );
}

#[test]
fn a_search_never_ends_at_a_secret_case_of_another_problem() {
    needs!("gcc");
    let project = Project::described("N\n1 <= N <= 100", "1");
    // The exam's second case has another answer, so it is no secret here.
    project
        .write("cases/double/edge/own.in", "50\n")
        .write("cases/double/edge/own.ans", "100\n")
        .write("cases/exam/problem.toml", "")
        .write("cases/exam/1.in", "13\n")
        .write("cases/exam/1.ans", "26\n")
        .write("cases/exam/2.in", "14\n")
        .write("cases/exam/2.ans", "0\n");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let found = student.searched(&wrong_if("n > 12"));
    assert_eq!(found["counterexample"]["input"], "14\n");
}

#[test]
fn a_search_does_not_use_the_small_seeds_of_another_problems_cases() {
    needs!("gcc");
    let project = Project::empty();
    let manifest = "reference = 'accepted/right.c'\ncases = [{ group = 'sample', input = '0' }, { group = 'secret', run = 'g.c {seed}' }]";
    project
        .write("cases/double/problem.toml", manifest)
        .write(
            "cases/double/g.c",
            "#include <stdio.h>\nint main(int n, char **given) { printf(\"%.9s\\n\", given[1]); }",
        )
        .write("solutions/double/accepted/right.c", c(DOUBLE))
        .run("gen")
        .success();
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let found = student.searched(&wrong_if("n > 0"));
    let seed = found["counterexample"]["input"].as_str().unwrap();
    assert!(seed.trim().parse::<u32>().unwrap() > 100_000, "{found}");
}

#[test]
fn only_the_start_of_a_large_failing_input_is_stored() {
    needs!("gcc");
    let sample = format!("7000\n{}", vec!["2000000000"; 7000].join(" "));
    let site = Site::on_sqlite(Project::described(
        "N\nA[N]\n7000 <= N <= 7000\n10^9 <= A <= 2*10^9",
        &sample,
    ));
    let (_server, teacher) = site.serve("");
    let found = teacher.searched(&wrong_if("1"));
    let kept = found["counterexample"]["input"].as_str().unwrap().len();
    assert_eq!(
        json!([kept, found["input_truncated"]]),
        json!([64 * 1024, true])
    );
}

#[test]
fn a_problem_that_programs_could_read_is_not_served() {
    needs!("python3");
    let project = Project::empty();
    project
        .command_of("python3")
        .args(["-m", "venv", "--without-pip", "venv"])
        .assert()
        .success();
    let manifest = "[limits]\ntime = 5\nmemory = 256\n";
    for folder in ["venv/lib/exposed", "cases/linked"] {
        project.write(&format!("{folder}/problem.toml"), manifest);
        project
            .write(&format!("{folder}/1.in"), "1\n")
            .write(&format!("{folder}/1.ans"), "2\n");
    }
    project
        .write("venv/lib/kept/accepted/right.py", RIGHT_PY)
        .write("solutions/.keep", "");
    std::os::unix::fs::symlink("../venv/lib/kept", project.path("solutions/linked")).unwrap();
    for (problem, folder) in [("./venv/lib/exposed", "exposed"), ("linked", "kept")] {
        let mut serve = assert_cmd::Command::from_std(
            project.command(&format!("serve {problem} --listen 127.0.0.1:0")),
        );
        serve
            .env("PATH", project.path("venv/bin"))
            .timeout(std::time::Duration::from_secs(30));
        serve
            .assert()
            .code(3)
            .stderr(says(&[&format!("{folder} lies inside")]));
    }
}

#[test]
fn nothing_of_a_secret_case_reaches_a_student() {
    needs!("gcc", "python3");
    let site =
        Site::on_sqlite(Project::described("N\n1 <= N <= 10^15", "1")).with_every_toolchain();
    site.project
        .write("cases/double/edge/n-731942865.in", "731942865\n")
        .write("cases/double/edge/n-731942865.ans", "1463885730\n");
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let cookie = student.cookie();
    let only_there = "n / 5 == 146388573 && n % 5 == 0";
    let spills = format!(
        r#"long n; scanf("%ld", &n); fprintf(stderr, "%ld", n); printf("%ld\n", {only_there} ? n : 2 * n);"#
    );
    let raises = "n = int(input())\nif n > 1: raise ValueError(n)\nprint(2)";
    let batch = json!({ "submissions": [upload(&c(&spills)), { "problem": "double", "filename": "a.py", "source": raises }] });
    student.post("/api/batches", &batch).json(202);
    for (id, message) in [(1, "wrong answer"), (2, "run-time error (ValueError)")] {
        let seen = student.settled(id);
        assert_eq!(
            json!([
                seen["message"],
                seen["failure"],
                seen["slowest_ms"].as_f64().unwrap() * 10.0
                    % seen["limits"]["time_ms"].as_f64().unwrap()
            ]),
            json!([message, null, 0.0])
        );
        let known = Vec::from_iter(
            seen["cases"][1]
                .as_object()
                .unwrap()
                .iter()
                .filter(|(_, value)| !value.is_null()),
        );
        assert_eq!(
            json!(known),
            json!([
                ["message", ""],
                ["name", "secret case 1"],
                ["verdict", seen["verdict"]]
            ])
        );
        assert_eq!(
            teacher.settled(id)["failure"]["input"]["text"],
            "731942865\n"
        );

        student
            .post(&format!("/api/submissions/{id}/hack"), &json!({}))
            .json(202);
        let found = student.settled(id)["hack"]["counterexample"]["input"].clone();
        assert_eq!(found, if id == 1 { json!(null) } else { json!("2\n") });
        for path in [
            format!("/submissions/{id}"),
            format!("/submissions/{id}/events"),
            "/submissions".into(),
            "/problems/double".into(),
        ] {
            for path in [format!("/api{path}"), path] {
                let answer = student.send("GET", &path, &[("cookie", &cookie)], b"");
                assert_eq!(answer.status, 200);
                assert!(
                    !answer.text.contains("731942865") && !answer.text.contains("1463885730"),
                    "{path}"
                );
            }
        }
    }
    let on_a_sample = student.judged(&wrong_if("1"));
    assert_eq!(on_a_sample["failure"]["input"]["text"], "1\n");
    let accepted = student.judged(&c(DOUBLE))["id"].clone();
    assert_refused(
        &student.post(&format!("/api/submissions/{accepted}/hack"), &json!({})),
        409,
        "no search",
    );
}

#[test]
fn a_judges_fault_is_told_only_to_the_teacher() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.project.write(
        "cases/double/check.c",
        c(r#"long n; scanf("%ld", &n); if (n != 1) return 42; fputs("the key", stderr); return 9;"#),
    )
    .edit_manifest("reference", "checker = 'check.c'\nreference");
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let seen = student.judged(&wrong_if("1"));
    assert!(
        seen["verdict"] == "JE" && !seen.to_string().contains("the key"),
        "{seen}"
    );
    assert!(teacher.settled(1).to_string().contains("the key"));
    assert_eq!(
        teacher.get("/api/gradebook").json(200)["students"][0]["problems"][0]["ungraded"],
        1
    );
}

#[test]
fn a_form_from_another_site_does_nothing() {
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0 --public-url https://judge.example.org/");
    let cookie = teacher.cookie();
    let browser = teacher.with("");
    assert!(cookie.starts_with("__Host-juror="));
    let page = browser
        .send("GET", "/class", &[("cookie", &cookie)], b"")
        .text;
    let csrf_token = &page.split("name=\"csrf_token\" value=\"").nth(1).unwrap()[..64];
    let post = |path, header, body: &str| {
        browser.send(
            "POST",
            path,
            &[("cookie", &cookie), header],
            body.as_bytes(),
        )
    };
    let same_origin = ("origin", "https://judge.example.org");
    let valid_form = format!("roster=name%0AA&csrf_token={csrf_token}");
    for foreign in [
        ("origin", "https://other.example.org"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(post("/class/roster", foreign, &valid_form).status, 403);
        assert_eq!(
            post("/sign-in", foreign, &format!("token={}", teacher.token)).status,
            403
        );
    }
    for path in [
        "/class/roster",
        "/class/link",
        "/class/student",
        "/class/rejudge",
        "/problems/1463",
        "/submissions/1/hack",
        "/sign-out",
    ] {
        assert_eq!(
            post(path, same_origin, "roster=name%0AA&csrf_token=x").status,
            403,
            "{path}"
        );
    }
    assert_eq!(
        teacher.get("/api/students").json(200)["students"],
        json!([])
    );
    assert!(
        post("/class/roster", same_origin, &valid_form)
            .text
            .contains("https://judge.example.org/sign-in/")
    );
    assert_eq!(post("/sign-out", same_origin, &valid_form).status, 303);
    assert_eq!(
        post("/class/roster", same_origin, &valid_form).headers["location"],
        "/sign-in"
    );
}

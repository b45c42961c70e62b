//! What `grade` writes for spreadsheets, students and Gradescope.

use std::collections::HashMap;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::project::{JUROR, Project, REPOSITORY, RIGHT_PY, needs, says, solution};
use crate::scores::scored;

#[test]
fn a_spreadsheet_gets_hangul_intact_and_no_formula() {
    needs!("python3");
    let project = scored("groups = { second = 40, third = 60 }");
    let names = [
        "=1+1",
        "+cmd",
        "-2",
        "@SUM(A1)",
        " =A1",
        "a;=1",
        "학생, \"하나\"",
    ];
    for name in names {
        project.write(&format!("class/{name}/a.py"), RIGHT_PY);
    }
    project.run("grade p class --report grades.CSV").success();
    let written = project.read("grades.CSV");
    let body = written.strip_prefix('\u{feff}').unwrap();
    assert!(body.ends_with("\r\n"));
    let rows: Vec<HashMap<String, String>> = csv::Reader::from_reader(body.as_bytes())
        .into_deserialize()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows.len(), 4 + names.len());
    for part in rows
        .iter()
        .flat_map(HashMap::values)
        .flat_map(|cell| cell.split(';'))
    {
        assert!(
            !part.trim_start().starts_with(['=', '+', '-', '@']),
            "{part}"
        );
    }
    let row = |name: &str| rows.iter().find(|row| row["student"] == name).unwrap();
    assert_eq!(row("학생, \"하나\"")["score"], "100");
    assert_eq!(row("'=1+1")["verdict"], "AC");
    let columns = [
        "score",
        "score:second",
        "score:third",
        "first_failure",
        "time_limit_ms",
        "memory_limit_mib",
    ];
    assert_eq!(
        columns.map(|column| &*row("2-wrong.py")[column]),
        ["40", "40", "0", "third/6", "17000", "544"]
    );
}

#[test]
fn feedback_keeps_secret_cases_and_other_students_out() {
    needs!("python3");
    let project = Project::with_pairs();
    project
        .write("pairs/sample/1.in", "5\n")
        .write("pairs/sample/1.ans", "10\n");
    project
        .write("pairs/n-31337.in", "31337\n")
        .write("pairs/n-31337.ans", "62674\n");
    let spy = "n = int(input())\nif n > 9:\n    print(n)\n    raise type(f'E{n}Error', (KeyError,), {})(f'KeyError {n}')\nprint(2 * n)\n";
    project
        .write("class/spy.py", spy)
        .write("class/accomplice.py", spy);
    project.write("class/wrong.py", "n = int(input())\nprint(2 * n % 1000)\n");
    project
        .write("class/early.py", "print('Enter N:', 0)\n")
        .write("class/essay.pdf", "");

    project.run("grade pairs class --feedback out").success();
    for (file, words) in [
        ("spy", "Case 5, which is secret: run-time error (KeyError)"),
        ("wrong", "secret: wrong answer"),
    ] {
        let page = project.read(&format!("out/{file}.pairs.txt"));
        assert!(
            page.contains(words) && page.contains("(8 s, 544 MiB)"),
            "{page}"
        );
        for secret in ["31337", "674", "accomplice", "\x1b"] {
            assert!(!page.contains(secret), "{page}");
        }
    }
    let page = project.read("out/early.pairs.txt");
    assert!(
        page.contains("Case sample/1") && page.contains("- 10") && page.contains("Hint:"),
        "{page}"
    );
    assert!(project.read("out/essay.pairs.txt").contains("not graded"));

    let teller = "print(['n0:', 'n1:'][int(input())], 0)";
    project
        .write("secret/1.in", "1\n")
        .write("secret/1.ans", "2\n")
        .write("teller.py", teller);
    project
        .run("grade secret teller.py --feedback out")
        .success()
        .stdout(says(&["prints \"n1:\""]));
    assert!(
        project
            .read("out/teller.secret.txt")
            .contains("prints \"…\", which looks like a prompt")
    );

    project
        .run("grade pairs class --feedback out --show-secret")
        .success();
    assert!(project.read("out/wrong.pairs.txt").contains("- 62674"));
}

#[test]
fn the_example_autograder_writes_gradescopes_results() {
    needs!("python3", "bash");
    let project = scored("groups = { second = 40, third = 60 }");
    std::fs::create_dir(project.path("source")).unwrap();
    std::fs::rename(project.path("p"), project.path("source/problem")).unwrap();
    std::os::unix::fs::symlink(JUROR, project.path("source/juror")).unwrap();
    let results = |exit_code| -> Value {
        let script = format!("{REPOSITORY}/examples/gradescope/run_autograder");
        project.command_of(script).assert().code(exit_code);
        serde_json::from_str(&project.read("results/results.json")).unwrap()
    };

    project.write("submission/essay.pdf", "");
    assert_eq!(results(0)["score"], 0);

    project.write("submission/solve.py", project.read("class/2-wrong.py"));
    let graded = results(0);
    assert_eq!(
        (&graded["score"], &graded["output_format"]),
        (&json!(40.0), &json!("text"))
    );
    assert_eq!(
        graded["tests"][1],
        json!({ "name": "third", "score": 0.0, "max_score": 60.0, "status": "failed" })
    );
    assert!(
        graded["output"]
            .as_str()
            .unwrap()
            .contains("Case 6, which is secret")
    );

    project.write("submission/solve.py", "import absent\ninput()");
    assert_eq!(results(0).get("score"), None);
    project.write("submission/other.py", "input()");
    assert_eq!(results(0).get("score"), None);

    project.remove("source/problem/third/6.ans");
    let failed = results(2);
    assert!(failed.get("score").is_none() && failed.get("tests").is_none());
}

#[test]
fn the_example_autograder_installs_what_the_problem_needs() {
    needs!("python3", "bash", "gcc", "rustc");
    let project = Project::empty();
    project
        .copy("cases/make-one-path", "source/problem")
        .copy("solutions/make-one-path", "source/problem/solutions")
        .write("submission/dp.py", solution("make-one-path/accepted/dp.py"));
    std::fs::copy(JUROR, project.path("source/juror")).unwrap();
    // An image with a shell and a linker. Its `apt-get` links to the languages that are installed here.
    let image = r#"
        mkdir bin
        for tool in bash find mktemp touch rm ln chmod cc as ld; do ln -s "$(command -v $tool)" bin; done
        ln -s "$(rustc --print sysroot)/bin/rustc" rustc
        ln -s "$(python3 -c 'import sys; print(sys.executable)')" python3
        printf '#!/bin/sh\nfor name; do [ ! -e ../$name ] || ln -s ../$name ../bin; done\n' > bin/apt-get
        chmod +x bin/apt-get"#;
    project
        .command_of("bash")
        .args(["-ec", image])
        .assert()
        .success();
    let run = |script: &str| {
        let mut command = project.command_of(format!("{REPOSITORY}/examples/gradescope/{script}"));
        command.env("PATH", project.path("bin"));
        command.env("AUTOGRADER", project.path("")).assert()
    };
    run("setup.sh").success();
    run("run_autograder").success();
    let results: Value = serde_json::from_str(&project.read("results/results.json")).unwrap();
    assert_eq!(results["score"], 100.0);

    project
        .remove("rustc")
        .remove("bin/rustc")
        .remove("bin/python3");
    run("setup.sh").failure().stderr(says(&["Rust"]));
}

#[test]
fn every_command_with_reports_takes_every_format() {
    needs!("gcc");
    let project = Project::good();
    project.write("class/essay.pdf", "").write(
        "class/two.c",
        project.read("solutions/double/wrong_answer/two.c"),
    );
    for (command, exit_code) in [
        ("verify", 0),
        ("judge double class/two.c", 1),
        ("grade double class", 0),
    ] {
        let reports = "--report r.csv --report r.html --report r.xml";
        project.run(&format!("{command} {reports}")).code(exit_code);
        for report in ["r.csv", "r.html", "r.xml"] {
            let written = project.read(report);
            assert!(
                written.contains("edge/zero") || command == "verify" && written.contains("two.c"),
                "{command}: {report}"
            );
            project.remove(report);
        }
    }
    project.run("gen --report r.html --report r.csv").success();
    project
        .run("grade double class")
        .stdout(says(&["two.c", "WA", "1/4", "5 s, 256 MiB"]));
}

#[test]
fn a_note_that_was_typed_into_a_report_is_kept() {
    needs!("python3");
    let project = Project::homework("");
    project.write("class/101_q1.py", crate::homework::DOUBLE);
    let grade = "grade week.toml class --roster roster.csv --report g.csv";
    project.run(grade).success();
    project.write("class/102_q2.py", crate::homework::SQUARE);
    project.run(grade).success();
    let typed = project
        .read("g.csv")
        .replacen(r#"100,"","","""#, r#"100,"","","give 85""#, 1);
    project.write("g.csv", &typed);
    project.run(grade).success();
    assert!(project.read("g.csv.1.bak").contains("give 85"));
}

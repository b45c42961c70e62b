//! `grade`: whose files are whose, and what becomes of each.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::crediting::{class_of, graded, marks};
use crate::project::{DOUBLE, Project, RIGHT_PY, WRONG_PY, c, json_of, needs, results, says};
use crate::zips::zip;

#[test]
fn nothing_in_a_flat_folder_is_dropped_in_silence() {
    needs!("python3");
    let project = Project::with_pairs();
    for (name, content) in [
        ("one.py", RIGHT_PY),
        ("one.pdf", "%PDF"),
        ("two.PY", WRONG_PY),
        ("three.docx", "PK"),
        ("four.7z", "7z"),
        ("README.md", ""),
        (".five.py", RIGHT_PY),
        (".DS_Store", ""),
    ] {
        project.write(&format!("class/{name}"), content);
    }
    std::fs::create_dir(project.path("class/empty")).unwrap();
    let arguments = "grade pairs class --report class/grades.html --feedback class/feedback";
    project.run(arguments).success();
    let problem = &project.json(arguments, 0)["problems"][0];
    let rows = problem["submissions"].as_array().unwrap();
    let expected = [
        "empty: no_source",
        "four.7z: no_source",
        "one.py: AC",
        "three.docx: no_source",
        "two.PY: WA",
    ];
    assert_eq!(results(rows), expected);
    assert_eq!(rows[2]["unused_files"], json!(["one.pdf"]));
    assert_eq!(rows[0]["score"], json!(null));
    project.run(arguments).stdout(says(&[
        "the folder is empty",
        "only zip archives are opened: four.7z",
        "README.md  skipped",
        ".five.py  skipped",
        "5 students: 1 AC, 1 WA, 3 no source. Mean score 50 of 100.",
    ]));
}

#[test]
fn a_path_is_recognised_as_a_class_or_as_one_student() {
    needs!("python3");
    let project = Project::with_pairs();
    project.write(
        "wrapped.zip",
        zip([("week3/one.py", RIGHT_PY), ("week3/two.py", WRONG_PY)]),
    );
    let section = |name: &str| zip([(format!("{name}_assignsubmission_file/a.py"), RIGHT_PY)]);
    project.write(
        "sections.zip",
        zip([("a.zip", section("One_1")), ("b.zip", section("Two_2"))]),
    );
    project
        .write("repos/one/solve.py", RIGHT_PY)
        .write("repos/one/README.md", "");
    project
        .write("repos/two/main.py", "import helper")
        .write("repos/two/helper.py", WRONG_PY);
    project.write("lone/one/solve.py", RIGHT_PY);
    project
        .write("a/one.py", RIGHT_PY)
        .write("a/two.py", RIGHT_PY);
    project
        .write("b/one.py", WRONG_PY)
        .write("b/three.py", RIGHT_PY);
    for (name, source) in [
        ("stray/notes.txt", ""),
        ("stray/all/one/a.py", RIGHT_PY),
        ("stray/all/two/a.py", WRONG_PY),
        ("alike/one/boj_1463_1_dp.py", RIGHT_PY),
        ("alike/two/boj_1463_1_dp.py", WRONG_PY),
        ("rule/hw3_1463_2024001_one.py", RIGHT_PY),
        ("rule/hw3_1463_2024002_two.py", WRONG_PY),
        ("dots/one/a.py", RIGHT_PY),
        ("dots/one.two/a.py", WRONG_PY),
        ("late/one_LATE_101_9001_solve.py", "import helper"),
        ("late/one_LATE_101_9002_helper.py", RIGHT_PY),
        ("unpacked/one_101_9001_a.py", WRONG_PY),
        ("unpacked/two_102_9002_p/a.py", RIGHT_PY),
        ("marked/One_1_assignsubmission_file/a.py", WRONG_PY),
        ("marked/One_1_assignfeedback_file/main.py", RIGHT_PY),
    ] {
        project.write(name, source);
    }
    project.write("unpacked/two_102_9002_p.zip", zip([("a.py", RIGHT_PY)]));
    for (paths, expected) in [
        ("stray", "all/one: AC, all/two: WA, notes.txt: no_source"),
        ("alike", "one: AC, two: WA"),
        (
            "rule",
            "hw3_1463_2024001_one.py: AC, hw3_1463_2024002_two.py: WA",
        ),
        ("dots", "one: AC, one.two: WA"),
        ("late", "one: AC"),
        ("unpacked", "one: WA, two: AC"),
        ("marked", "One: WA"),
        ("repos/one repos/two b", "b: AC, one: AC, two: WA"),
        ("wrapped.zip", "one.py: AC, two.py: WA"),
        ("sections.zip", "One: AC, Two: AC"),
        ("repos", "one: AC, two: WA"),
        ("repos/one repos/two/", "one: AC, two: WA"),
        ("repos/two", "two: WA"),
        ("lone", "one: AC"),
        ("a/one.py a/two.py a/one.py", "one.py: AC, two.py: AC"),
        (
            "a b",
            "a/one.py: AC, a/two.py: AC, b/one.py: WA, b/three.py: AC",
        ),
        ("a/one.py b/one.py", "a/one.py: AC, b/one.py: WA"),
        ("b --one-per path", "b: AC"),
        ("wrapped.zip --one-per child", "week3: AC"),
        (
            "wrapped.zip --one-per file",
            "week3/one.py: AC, week3/two.py: WA",
        ),
    ] {
        let rows = project.rows(&format!("pairs {paths}"), 0);
        assert_eq!(results(&rows).join(", "), expected, "{paths}");
    }
    project
        .run("grade pairs a nowhere")
        .code(2)
        .stderr(says(&["nowhere"]));
    project.write("nothing/README.md", "");
    project
        .run("grade pairs nothing")
        .code(2)
        .stderr(says(&["holds no submissions"]));
}

#[test]
fn of_several_programs_one_is_taken_only_for_a_reason() {
    needs!("python3");
    let project = Project::with_pairs();
    for (student, right, wrong) in [
        ("copies", "main (1).py", "main.py"),
        ("main", "main.py", "draft.py"),
        ("named", "week3/pairs.py", "sorting.py"),
        ("words", "final.py", "dp.py"),
    ] {
        project.write(
            &format!("class/{student}/{right}"),
            format!("dp = 0\n{RIGHT_PY}"),
        );
        project.write(&format!("class/{student}/{wrong}"), "print(input())");
    }
    project
        .write("class/twice/a.py", RIGHT_PY)
        .write("class/twice/a copy.py", RIGHT_PY);
    let rows = project.rows("pairs class", 0);
    let expected = [
        "copies: several_programs",
        "main: AC",
        "named: AC",
        "twice: AC",
        "words: several_programs",
    ];
    assert_eq!(results(&rows), expected);
    assert_eq!(
        rows[1]["notes"],
        json!(["judged main.py, and not draft.py"])
    );
    assert_eq!(
        results(&project.rows("pairs class --entry FINAL", 0))[4],
        "words: AC"
    );
}

#[test]
fn a_roster_shows_who_did_not_submit() {
    needs!("python3");
    let project = Project::with_pairs();
    let roster = "Name,ID,Email\r\n\"One, Zoë\",2024001,\r\n학생 둘,2024002,\r\nThree,2024003,s3@example.org\r\n\
                  Four,2024004,\r\nTwin,2024005,\r\nTwin,2024006,\r\n";
    project.write("roster.csv", format!("\u{feff}{roster}"));
    for name in [
        "zoe-one_hw1.py",
        "2024002.py",
        "학생둘 보고서.pdf",
        "s3/a.py",
        "twin.py",
        "twin_2024006.py",
        "guest.py",
    ] {
        project.write(&format!("class/{name}"), RIGHT_PY);
    }
    let rows = project.rows("pairs class --roster roster.csv", 0);
    let shown = |row: &serde_json::Value| {
        format!("{} {} {}", row["student"], row["id"], row["name"]).replace('"', "")
    };
    let shown: Vec<_> = rows
        .iter()
        .zip(results(&rows))
        .map(|(row, result)| format!("{}{}", shown(row), &result[result.rfind(':').unwrap()..]))
        .collect();
    assert_eq!(
        shown,
        [
            "Four 2024004 Four: missing",
            "null null guest.py: AC",
            "One, Zoë 2024001 zoe-one_hw1.py: AC",
            "Three 2024003 s3: AC",
            "Twin 2024005 Twin: missing",
            "Twin 2024006 twin_2024006.py: AC",
            "null null twin.py: AC",
            "학생 둘 2024002 2024002.py: AC",
        ]
    );
    assert_eq!(rows[1]["unmatched"], true);
    assert_eq!(rows[4]["notes"], json!(["`twin.py` may be this student's"]));

    let overwriting = project.run("grade pairs class --roster roster.csv --report ./roster.csv");
    overwriting.code(2).stderr(says(&["both read and written"]));
    project.write("roster.xlsx", zip([("a", "b")]));
    project
        .run("grade pairs class --roster roster.xlsx")
        .code(2)
        .stderr(says(&["roster.xlsx", "as CSV"]));
}

#[test]
fn a_doubtful_match_is_credited_to_nobody() {
    needs!("python3");
    let files = [
        "one_two.py",
        "one_two_five.py",
        "three_2024999.py",
        "Guest_12_assignsubmission_file/a.py",
    ];
    assert_eq!(
        graded("name,id\nOne Two,2024001\nThree,2024002\nFour,12\n", &files),
        "Four: missing, One Two: AC, Three: missing, \
         ? Guest: AC, ? one_two_five.py: AC, ? three_2024999.py: AC"
    );
}

#[test]
fn namesakes_in_an_export_stay_two_students() {
    needs!("python3");
    let files = [
        "twin_101_9001_a.py",
        "!twin_102_9002_a.py",
        "other_103_9004_helper-1.py",
    ];
    let project = class_of("Student,ID\nTwin,102\nOther,103\n", &files);
    project.write("class/other_103_9003_main.py", "import helper");
    let rows = project.rows("pairs class --roster roster.csv --feedback out", 0);
    assert_eq!(marks(&rows), "Other: AC, Twin: WA, ? twin: AC");
    assert!(
        project
            .read("out/unmatched-twin_101.pairs.txt")
            .contains("AC")
    );
    assert!(project.read("out/Twin_102.pairs.txt").contains("WA"));
}

#[test]
fn a_missing_toolchain_is_no_students_zero() {
    needs!("gcc");
    let project = Project::with_pairs();
    project
        .write("cases/.keep", "")
        .write("solutions/.keep", "");
    project.write(
        "languages.toml",
        "[[language]]\nid = \"go\"\ncommands = [\"go-9.99\"]\n",
    );
    project
        .write("class/a.go", "package main")
        .write("class/b.go", "package b")
        .write("class/c.c", c(DOUBLE));
    let report = project.json("grade pairs class --report grades.csv", 3);
    let problem = &report["problems"][0];
    let rows = problem["submissions"].as_array().unwrap();
    assert_eq!(results(rows), ["a.go: JE", "b.go: JE", "c.c: AC"]);
    assert!(
        rows[0]["score"].is_null() && rows[0]["message"].as_str().unwrap().contains("install Go")
    );
    assert_eq!(problem["findings"].as_array().unwrap().len(), 1);
    assert!(project.read("grades.csv").contains(r#""go","JE","","","#));
}

#[test]
fn identical_sources_are_judged_once_and_each_told_in_its_own_name() {
    needs!("python3");
    let project = Project::with_pairs();
    project
        .write("class/one.py", "n = 1\nn / 0\n")
        .write("class/two/풀이.py", "\u{feff}n = 1\r\nn / 0\r\n");
    let ran = project.run("grade pairs class --format json").success();
    let progress = String::from_utf8_lossy(&ran.get_output().stderr);
    assert_eq!(progress.matches("judged ").count(), 1, "{progress}");
    let rows = project.rows("pairs class", 0);
    for (row, own, other) in [(&rows[0], "one.py", "two"), (&rows[1], "풀이.py", "one.py")] {
        let stderr = row["failure"]["stderr"].as_str().unwrap();
        assert!(stderr.contains(&format!("File \"{own}\"")), "{stderr}");
        assert_eq!(row["identical_to"], other);
    }
}

#[test]
fn a_killed_run_resumes_without_building_again() {
    needs!("gcc");
    let project = Project::with_pairs();
    project
        .write("class/a.c", c(DOUBLE))
        .write("class/b.c", "does not compile");
    project.write("class/c.c", c(&format!("sleep(1); {DOUBLE}")));
    let arguments = "grade pairs class -j 1 --time-limit 10";
    let mut running = project
        .command(arguments)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut progress = BufReader::new(running.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    assert!(progress.any(|line| line == "building c.c"));
    running.kill().unwrap();
    running.wait().unwrap();

    // As when a large class has pushed the programs out.
    std::fs::remove_dir_all(project.cache().join("store-1/entries")).unwrap();
    let report = json_of(&mut project.command(arguments), 0);
    let rows = report["problems"][0]["submissions"].as_array().unwrap();
    assert_eq!(results(rows), ["a.c: AC", "b.c: CE", "c.c: AC"]);
    let was_built: Vec<_> = rows.iter().map(|row| !row["build_ms"].is_null()).collect();
    assert_eq!(was_built, [false, false, true]);
    assert_eq!(rows[0]["cases"][2]["reused"], true);
}

#[test]
fn what_a_teacher_could_not_guess_is_noted() {
    needs!("python3", "gcc");
    let project = Project::with_pairs();
    for (name, source) in [
        ("class/again/main.py", "import helper"),
        ("class/again/helper.py", "input()\nprint(2)"),
        ("class/again/unused.txt", "It was hard."),
        ("class/cpp/a-1.c", "#include <iostream>"),
        (
            "class/void/a-1.c",
            "#include <stdlib.h>\nvoid main() { exit(2); }",
        ),
        ("small/main.c", &c(DOUBLE)),
        ("small/other.c", ""),
    ] {
        project.write(name, source);
    }
    project
        .run("grade pairs class --entry -1")
        .success()
        .stdout(says(&[
            "no program has `-1` in its path; judged main.py",
            "this looks like C++",
            "exited with code 2",
        ]));
    assert_eq!(
        project.rows("pairs class", 0)[0]["unused_files"],
        json!(["unused.txt"])
    );
    project
        .run("grade pairs small")
        .success()
        .stdout(says(&["taken as one student's program"]));
}

#[test]
fn names_match_through_strokes_and_what_moodle_puts_in_front() {
    needs!("python3");
    let worksheet = "Identifier,Full name\nParticipant 1,Three\nParticipant 2,Søł\n";
    let files = ["sol.py", "Group A-Three_1_assignsubmission_file/a.py"];
    assert_eq!(graded(worksheet, &files), "Søł: AC, Three: AC");
}

#[test]
fn a_login_that_is_a_family_name_takes_nobody_elses_work() {
    needs!("python3");
    let roster = "name,email\nKim One,kim@example.org\nKim Two,two@example.org\n";
    assert_eq!(
        graded(roster, &["kim.py", "kim_t.py", "!two.py"]),
        "Kim One: missing, Kim Two: several_programs, ? kim.py: AC, ? kim_t.py: AC"
    );
}

#[test]
fn a_reports_folder_is_no_student_and_a_bad_zip_is_a_row() {
    needs!("gcc");
    let project = Project::with_pairs();
    project
        .write("class/a.c", c(DOUBLE))
        .write("class/b.zip", "no zip");
    for options in ["", "--one-per file"] {
        let rows = project.rows(
            &format!("pairs class --report class/out/grades.csv {options}"),
            0,
        );
        let states = Vec::from_iter(rows.iter().map(|row| &row["status"]));
        assert_eq!(states, ["judged", "refused"], "{options}");
    }
}

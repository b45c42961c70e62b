//! `grade --upload`: the files that Canvas and Moodle import.

use crate::homework::{DOUBLE, SQUARE};
use crate::project::{Project, needs, says};
use crate::zips::zip;

const GRADEBOOK: &str =
    "\u{feff}Student,ID,SIS User ID,SIS Login ID,Section,Week 2 (501),Week 3 (502),Current Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,10.00,100.00,(read only)\r
\"Delta, Alpha\",11,101,ad,S1,9.00,,90\r
\"Gamma, Beta\",12,102,bg,S1,8.00,55.00,80\r
\"Theta, Eta\",13,103,et,S1,7.00,EX,70\r
\"Zeta, Iota\",14,104,iz,S1,6.00,44.00,60\r
";

fn names_in(project: &Project, name: &str) -> Vec<String> {
    let mut archive =
        ::zip::ZipArchive::new(std::fs::File::open(project.path(name)).unwrap()).unwrap();
    (0..archive.len())
        .map(|index| archive.by_index(index).unwrap().name().unwrap().to_string())
        .collect()
}

fn canvas_class() -> Project {
    let project = Project::homework("title = 'Week 3'");
    let files = [
        ("deltaalpha_11_901_q1.py", DOUBLE),
        ("deltaalpha_11_902_q2.py", SQUARE),
        ("gammabeta_12_903_unknown.py", SQUARE),
        ("thetaeta_13_904_q1.py", DOUBLE),
    ];
    project
        .write("class.zip", zip(files))
        .write("gradebook.csv", GRADEBOOK);
    project
}

#[test]
fn canvas_gets_its_own_columns_and_only_the_students_with_a_score() {
    needs!("python3");
    let project = canvas_class();
    let semicolons = GRADEBOOK
        .replace(',', ";")
        .replace("; ", ", ")
        .replace('.', ",");
    for gradebook in [GRADEBOOK, &semicolons] {
        project.write("gradebook.csv", gradebook);
        project
            .run("grade week.toml class.zip --roster gradebook.csv --upload canvas")
            .success();
        assert_eq!(
            project.read("week-canvas-grades.csv"),
            "Student,ID,SIS User ID,SIS Login ID,Section,Week 3 (502)\nPoints Possible,,,,,100\n\"Delta, Alpha\",11,101,ad,S1,100\n"
        );
    }
    assert_eq!(
        names_in(&project, "week-canvas-feedback.zip")[0],
        "DeltaAlpha_11_902_feedback.txt"
    );
}

#[test]
fn another_sections_upload_is_kept() {
    needs!("python3");
    let project = canvas_class();
    project.write("other.zip", zip([("zetaiota_14_905_q1.py", DOUBLE)]));
    let upload = |class: &str| {
        let options = "--roster gradebook.csv --upload canvas --existing-grades replace";
        project
            .run(&format!("grade week.toml {class} {options}"))
            .success()
    };
    upload("class.zip");
    upload("class.zip");
    assert!(!project.path("week-canvas-grades.csv.1.bak").exists());
    let first = project.read("week-canvas-grades.csv");
    upload("other.zip").stderr(says(&["is kept as"]));
    assert_eq!(project.read("week-canvas-grades.csv.1.bak"), first);
    assert_eq!(
        names_in(&project, "week-canvas-feedback.zip.1.bak")[0],
        "DeltaAlpha_11_902_feedback.txt"
    );
}

#[test]
fn a_grade_that_the_site_has_changes_only_on_request() {
    needs!("python3");
    let project = canvas_class();
    let files = [
        ("deltaalpha_11_901_q1.py", DOUBLE),
        ("zetaiota_14_905_q1.py", DOUBLE),
    ];
    project.write("class.zip", zip(files));
    let upload = |options: &str| {
        project.run(&format!(
            "grade week.toml class.zip --roster gradebook.csv --upload canvas {options}"
        ))
    };
    upload("")
        .code(2)
        .stderr(says(&["Zeta, Iota from 44.00 to 30", "--existing-grades"]));
    assert!(!project.path("week-canvas-grades.csv").exists());
    for (choice, students) in [("keep", 1), ("replace", 2)] {
        upload(&format!("--existing-grades {choice}")).success();
        assert_eq!(
            project
                .read("week-canvas-grades.csv")
                .matches(",S1,30\n")
                .count(),
            students
        );
        assert_eq!(
            names_in(&project, "week-canvas-feedback.zip").len(),
            students
        );
    }
}

#[test]
fn a_column_in_doubt_or_with_another_maximum_is_refused() {
    needs!("python3");
    let project = canvas_class();
    project.write_week("");
    let upload = |options: &str| project.run(&format!("grade week.toml class.zip {options}"));
    for (options, words) in [
        (
            "--roster gradebook.csv --upload canvas",
            "has no assignment called `week`",
        ),
        (
            "--roster gradebook.csv --upload canvas --column week2",
            "out of 10, and week is out of 100",
        ),
        (
            "--roster gradebook.csv --upload moodle",
            "is not Moodle's grading worksheet",
        ),
        (
            "--roster roster.csv --upload canvas",
            "is not Canvas's gradebook",
        ),
    ] {
        upload(options).code(2).stderr(says(&[words]));
        assert!(!project.path("week-canvas-grades.csv").exists());
    }
    upload("--roster gradebook.csv --upload canvas --column week3").success();
}

#[test]
fn moodle_gets_its_worksheet_in_any_language_without_the_comments() {
    needs!("python3");
    let project = Project::homework("");
    project.write(
        "class.zip",
        zip([("Alpha Delta_7_assignsubmission_file/digits.py", SQUARE)]),
    );
    for (participant, heading) in [
        (
            "Participant ",
            "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments",
        ),
        (
            "Teilnehmer/in",
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert (Bewertung),Feedback",
        ),
    ] {
        let rows = format!(
            "{participant}7,Alpha Delta,x,,\"100,00\",Yes,-,old\n{participant}8,Beta Gamma,x,\"5,00\",\"100,00\",Yes,-,\n"
        );
        project.write("sheet.csv", format!("{heading}\n{rows}"));
        for (graded, points) in [("week.toml", 70), ("digits", 100)] {
            project
                .run(&format!(
                    "grade {graded} class.zip --roster sheet.csv --upload moodle"
                ))
                .success();
            let name = graded.trim_end_matches(".toml");
            let columns = Vec::from_iter(heading.split(','));
            let expected = format!(
                "{},{}\n{participant}7,Alpha Delta,x,{points},\"100,00\",-\n",
                columns[..5].join(","),
                columns[6]
            );
            assert_eq!(project.read(&format!("{name}-moodle-grades.csv")), expected);
            assert_eq!(
                names_in(&project, &format!("{name}-moodle-feedback.zip")),
                ["AlphaDelta_7_assignfeedback_file_feedback.txt"]
            );
        }
    }
}

#[test]
fn an_upload_of_the_newest_download_alone_does_not_drop_a_mark() {
    needs!("python3");
    let project = canvas_class();
    let upload = |paths: &str| {
        project.run(&format!(
            "grade week.toml {paths} --roster gradebook.csv --upload canvas"
        ))
    };
    upload("class.zip").success();
    let grades = project.read("week-canvas-grades.csv");
    project.write("later.zip", zip([("deltaalpha_11_911_q2-1.py", SQUARE)]));
    upload("later.zip")
        .code(2)
        .stderr(says(&["a mark of Delta, Alpha", "earlier download"]));
    assert_eq!(project.read("week-canvas-grades.csv"), grades);
    upload("class.zip later.zip").success();
}

//! The names of feedback files, over several runs into one folder.

use crate::crediting::class_of;
use crate::project::{DOUBLE, Project, c, files_below, needs, says};

fn grade(project: &Project, arguments: &str) -> Vec<String> {
    project
        .run(&format!("grade {arguments} --feedback out"))
        .success();
    let files = files_below(&project.path("out")).into_iter();
    let files = files.filter(|path| !path.parent().unwrap().ends_with(".replaced"));
    let mut names =
        Vec::from_iter(files.map(|path| path.file_name().unwrap().display().to_string()));
    names.sort();
    names
}

#[test]
fn each_student_has_one_current_file_for_each_problem() {
    needs!("python3", "gcc");
    let project = class_of("Alpha Delta,101\nBeta,102\n", &["!alpha.py", "beta.py"]);
    project.write("out/notes.txt", "the teacher's");
    let first = grade(&project, "pairs class");
    assert_eq!(first, ["alpha.pairs.txt", "beta.pairs.txt", "notes.txt"]);

    project
        .remove("class/alpha.py")
        .write("class/alpha.c", c(DOUBLE));
    assert_eq!(grade(&project, "pairs class/alpha.c"), first);
    assert!(project.read("out/alpha.pairs.txt").contains("AC"));

    assert_eq!(
        grade(&project, "pairs class --roster roster.csv"),
        [
            "Alpha_Delta_101.pairs.txt",
            "Beta_102.pairs.txt",
            "notes.txt",
            "unmatched-alpha.pairs.txt"
        ]
    );
    let settled = "class --roster roster.csv --assign alpha.c=101";
    grade(&project, &format!("pairs {settled}"));
    project
        .write("other/1.in", "1\n")
        .write("other/1.ans", "5\n");
    assert_eq!(
        grade(&project, &format!("other {settled}")),
        [
            "Alpha_Delta_101.other.txt",
            "Alpha_Delta_101.pairs.txt",
            "Beta_102.other.txt",
            "Beta_102.pairs.txt",
            "notes.txt"
        ]
    );
    assert!(project.read("out/Alpha_Delta_101.pairs.txt").contains("AC"));
    assert!(project.read("out/Alpha_Delta_101.other.txt").contains("WA"));
}

#[test]
fn grading_only_the_late_work_erases_no_mark() {
    needs!("python3");
    let project = class_of("Alpha,101\nBeta,102\nEta,103\n", &["alpha.py", "eta.py"]);
    let options = "--roster roster.csv --report grades.csv --report grades.html";
    grade(&project, &format!("pairs class {options}"));
    let files = ["out/Alpha_101.pairs.txt", "grades.csv", "grades.html"];
    let marks = || files.map(|file| project.read(file));
    let before = marks();
    project.write("late/beta.py", project.read("class/alpha.py"));
    for (option, place) in [
        ("--feedback out", "out"),
        ("--report grades.csv", "grades.csv"),
        ("--report grades.html", "grades.html"),
    ] {
        let refusal = format!("{place} has a mark for 2 students with no program");
        project
            .run(&format!("grade pairs late --roster roster.csv {option}"))
            .code(2)
            .stderr(says(&[&refusal]));
        assert_eq!(marks(), before);
    }

    grade(&project, &format!("pairs class late {options}"));
    for student in ["Alpha_101", "Beta_102"] {
        let page = project.read(&format!("out/{student}.pairs.txt"));
        assert!(page.contains("AC"), "{page}");
    }
    project
        .remove("out/Alpha_101.pairs.txt")
        .remove("out/Eta_103.pairs.txt")
        .remove("grades.csv")
        .remove("grades.html");
    grade(&project, &format!("pairs late {options}"));
    assert!(marks()[0].contains("nothing was handed in"));
}

#[test]
fn a_report_with_other_students_marks_is_kept_when_it_is_replaced() {
    needs!("python3");
    let project = class_of("", &["alpha.py", "beta.py"]);
    project.write("evening/eta.py", project.read("class/alpha.py"));
    for report in ["grades.csv", "grades.html"] {
        let run = |class: &str| project.run(&format!("grade pairs {class} --report {report}"));
        run("class/alpha.py class/beta.py").success();
        project.write("class/zeta.py", "print(0)");
        run("class").success();
        assert!(!project.path(&format!("{report}.1.bak")).exists());
        let before = project.read(report);
        let backup = format!("{report}.1.bak");
        run("evening").success().stderr(says(&["kept as", &backup]));
        assert_eq!(project.read(&backup), before);
        assert!(!project.read(report).contains("beta.py"));

        run("class").success().stderr(says(&[".2.bak"]));
        assert_eq!(project.read(&backup), before);
    }
}

#[test]
fn a_report_does_not_destroy_a_file_that_is_no_report() {
    needs!("python3");
    let project = class_of("alpha\n", &["alpha.py"]);
    let roster = project.read("roster.csv");
    project
        .run("grade pairs class --report roster.csv")
        .success()
        .stderr(says(&["kept as roster.csv.1.bak"]));
    assert_eq!(project.read("roster.csv.1.bak"), roster);
}

#[test]
fn a_name_says_whose_it_is_and_does_not_shift() {
    needs!("python3");
    let wrapper = "Introduction to Programming, week 3, all of the submissions";
    let [alpha, beta, eta] = ["alpha", "beta", "eta"].map(|name| format!("{wrapper}/{name}.py"));
    let project = class_of("", &[&beta, &eta]);
    assert_eq!(
        grade(&project, "pairs class"),
        ["beta.pairs.txt", "eta.pairs.txt"]
    );
    project.write(&format!("class/{alpha}"), "print(0)");
    project.write(
        &format!("class/{wrapper}/{}.py", "가".repeat(80)),
        "print(0)",
    );
    let names = grade(&project, "pairs class");
    assert_eq!(
        names[..3],
        ["alpha.pairs.txt", "beta.pairs.txt", "eta.pairs.txt"]
    );
    assert!(project.read("out/beta.pairs.txt").contains("AC"));
}

#[test]
fn namesakes_get_a_file_each() {
    needs!("python3");
    let project = class_of("Twin\nTwin\n", &["a b.py", "!a_b.py"]);
    assert_eq!(grade(&project, "pairs class").len(), 2);
    let settled = "pairs class --roster roster.csv --assign a_b.py=line:2";
    assert_eq!(
        grade(&project, settled),
        [
            "Twin~line1.pairs.txt",
            "Twin~line2.pairs.txt",
            "unmatched-a_b.pairs.txt"
        ]
    );
    assert!(project.read("out/Twin~line2.pairs.txt").contains("WA"));
}

#[test]
fn two_folders_with_one_name_are_two_problems() {
    needs!("python3");
    let project = class_of("", &["alpha.py", "beta.py"]);
    for problem in ["week1/q1", "week2/q1"] {
        project
            .write(&format!("{problem}/1.in"), "1\n")
            .write(&format!("{problem}/1.ans"), "2\n");
    }
    grade(&project, "week1/q1 class");
    assert_eq!(
        grade(&project, "week2/q1 class")[..2],
        ["alpha.week1-q1.txt", "alpha.week2-q1.txt"]
    );
}

#[test]
fn a_namesake_in_another_class_does_not_replace_a_mark() {
    needs!("python3");
    let project = class_of("Alpha\nBeta\n", &["alpha.py", "beta.py"]);
    grade(&project, "pairs class --roster roster.csv");
    project
        .write("evening.csv", "name\nAlpha\nEta\n")
        .write("evening/alpha.py", "print(0)")
        .write("evening/eta.py", "print(0)");
    project
        .run("grade pairs evening --roster evening.csv --feedback out")
        .code(2)
        .stderr(says(&["from another class", "Alpha.pairs.txt"]));
    assert!(project.read("out/Alpha.pairs.txt").contains("AC"));
    project.run("grade pairs class --feedback bare").success();
    project.run("grade pairs evening --feedback bare").code(2);
    assert!(project.read("bare/alpha.pairs.txt").contains("AC"));

    project.write("roster.csv", "name\nAlpha\nBeta\nEta\n");
    assert_eq!(grade(&project, "pairs class --roster roster.csv").len(), 3);
}

#[test]
fn marks_that_a_teacher_typed_into_the_report_are_kept() {
    needs!("python3");
    let project = class_of("", &["alpha.py", "!beta.py"]);
    let command = "grade pairs class --report grades.csv";
    project.run(command).success();
    let report = project.read("grades.csv");
    let edits = [
        report.replace("\"WA\",0,", "\"WA\",70,"),
        report.replace("\r\n", ",style\r\n"),
    ];
    for (number, edited) in (1..).zip(edits) {
        project.write("grades.csv", &edited).run(command).success();
        assert_eq!(project.read(&format!("grades.csv.{number}.bak")), edited);
    }
}

#[test]
fn a_comment_that_was_typed_into_a_file_is_not_erased() {
    needs!("python3");
    let project = class_of("alpha\n", &["!alpha.py"]);
    grade(&project, "pairs class");
    let page = project.read("out/alpha.pairs.txt");
    for edited in [
        format!("{page}50 for effort\n"),
        format!("50 for effort\n{page}"),
    ] {
        project.write("out/alpha.pairs.txt", &edited);
        let refused = project.run("grade pairs class --feedback out").code(2);
        refused.stderr(says(&["alpha.pairs.txt", "changes made by hand"]));
        assert_eq!(project.read("out/alpha.pairs.txt"), edited);
    }
}

#[test]
fn a_file_whose_mark_changes_is_kept() {
    needs!("python3");
    let project = class_of("Alpha\n", &["team1.py", "team2.py"]);
    for _ in 0..2 {
        grade(&project, "pairs class");
    }
    assert!(!project.path("out/.replaced").exists());
    let earlier = project.read("out/team1.pairs.txt");
    project
        .write("class/team1.py", "print(input())")
        .run("grade pairs class --feedback out")
        .success()
        .stderr(says(&["changes the marks in 1 feedback file"]));
    assert_eq!(project.read("out/.replaced/team1.pairs.txt.1.bak"), earlier);
    assert!(project.read("out/team1.pairs.txt").contains("WA"));
}

#[test]
fn a_homework_that_is_graded_one_folder_at_a_time_gives_each_student_a_file() {
    needs!("python3");
    let project = class_of("Alpha\n", &[]);
    project
        .write("other/1.in", "1\n")
        .write("other/1.ans", "5\n")
        .write(
            "hw.toml",
            "problem = [{ name = 'pairs' }, { name = './other' }]",
        );
    for student in ["alpha", "beta"] {
        project
            .write(&format!("{student}/q1.py"), "print(2 * int(input()))")
            .write(&format!("{student}/q2.py"), "print(4 + int(input()))");
    }
    grade(&project, "hw.toml alpha");
    assert_eq!(
        grade(&project, "hw.toml beta"),
        ["alpha.hw.txt", "beta.hw.txt"]
    );
}

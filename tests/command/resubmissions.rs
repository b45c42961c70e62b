//! Later uploads that may not replace the earlier program.

use crate::crediting::{class_of, graded, marks};
use crate::doubtful_programs::{GRADE, MAIN, TRIPLE, util};
use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, needs, says};
use crate::zips::zip;

#[test]
fn a_later_upload_that_cannot_be_read_leaves_no_mark_on_the_earlier_one() {
    needs!("python3");
    for (later, mark) in [
        ("fixed.ipynb", "several_programs"),
        ("fixed.rar", "several_programs"),
        ("damaged.zip", "several_programs"),
        ("hw.txt", "several_programs"),
        ("output.txt", "WA"),
        ("report.pdf", "WA"),
    ] {
        let later = format!("alpha_101_9002_{later}");
        let project = class_of("alpha\n", &[&later]);
        project.write("class/alpha_101_9001_hw.py", TRIPLE);
        if mark == "WA" {
            project.write(&format!("class/{later}"), "It printed 3, 6 and 9.");
        }
        assert_eq!(
            marks(&project.rows(GRADE, 0)),
            format!("alpha: {mark}"),
            "{later}"
        );
    }
}

#[test]
fn a_helper_that_is_sent_after_a_zip_leaves_no_mark_on_the_zip() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    for (student, id, zipped) in [
        ("alpha", 1, Some(3)),
        ("beta", 2, Some(2)),
        ("eta", 3, None),
    ] {
        let mut files = vec![("main.py", MAIN.to_owned())];
        files.extend(zipped.map(|factor| ("util.py", util(factor))));
        project
            .write(
                &format!("class/{student}_10{id}_500{id}_hw.zip"),
                zip(files),
            )
            .write(&format!("class/{student}_10{id}_600{id}_util.py"), util(2));
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: AC, eta: several_programs"
    );
}

#[test]
fn a_late_file_that_may_be_something_else_does_not_replace_the_program() {
    needs!("python3");
    for (first, late, mark) in [
        ("hw.py", "test.py", "several_programs"),
        ("hw.py", "gen.py", "several_programs"),
        ("q1.py", "q2.py", "several_programs"),
        ("pairs.py", "q2.py", "several_programs"),
        ("hw_v1.py", "hw_v2.py", "several_programs"),
        ("hw.py", "hw-1.py", "WA"),
    ] {
        let first = format!("alpha_101_9001_{first}");
        let late = format!("!alpha_LATE_101_9002_{late}");
        let marks = graded("alpha\n", &[&first, &late]);
        assert_eq!(marks, format!("alpha: {mark} late"), "{late}");
    }
}

#[test]
fn a_later_text_file_that_holds_code_leaves_no_mark_on_the_earlier_program() {
    needs!("python3");
    let files = [
        "!alpha_1_11_main.py",
        "alpha_LATE_1_91_fixed.txt",
        "!beta_2_21_main.py",
        "beta_LATE_2_92_main",
        "eta_3_31_main.py",
    ];
    let project = class_of("alpha\nbeta\neta\n", &files);
    project.write("class/eta_LATE_3_93_notes.txt", "It doubles the input.");
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs late, beta: several_programs late, eta: AC"
    );
}

#[test]
fn resubmitting_one_question_does_not_replace_the_other() {
    needs!("python3");
    let project = Project::homework("");
    let first = [
        ("deltaalpha_11_901_q1.py", DOUBLE),
        ("deltaalpha_11_902_q2.py", WRONG),
    ];
    project
        .write("first.zip", zip(first))
        .write("second.zip", zip([("deltaalpha_11_911_q2-1.py", SQUARE)]));
    let row = |arguments: &str| {
        let rows = project.rows(
            &format!("{arguments} first.zip second.zip --roster roster.csv"),
            0,
        );
        marks(&rows[..1])
    };
    assert_eq!(
        ["max-gap", "max-gap --entry q1", "digits"].map(row),
        [
            "Alpha Delta: several_programs",
            "Alpha Delta: AC",
            "Alpha Delta: AC"
        ]
    );
}

#[test]
fn a_second_main_in_one_canvas_download_may_be_of_the_same_attempt() {
    needs!("python3");
    let project = class_of("alpha\nbeta\n", &[]);
    project
        .write("class/alpha_11_901_main.py", DOUBLE)
        .write("class/alpha_11_902_main-1.py", TRIPLE)
        .write("class/beta_12_903_main.py", TRIPLE)
        .write("class/beta_12_904_main-1.py", DOUBLE);
    let rows = project.rows(GRADE, 0);
    assert_eq!(
        [&rows[0]["status"], &rows[1]["verdict"]],
        ["several_programs", "AC"]
    );
}

#[test]
fn a_later_upload_for_another_question_replaces_nothing() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    let first = [
        ("alpha_11_901_q1.zip", zip([("main.py", DOUBLE)])),
        ("beta_12_902_hw3-1.py", DOUBLE.into()),
        ("eta_13_903_hw.zip", zip([("main.py", DOUBLE)])),
    ];
    let second = [
        ("alpha_11_911_q2.zip", zip([("main.py", TRIPLE)])),
        ("beta_12_912_hw3-2.py", TRIPLE.into()),
        ("eta_13_913_hw-1.zip", zip([("main.py", TRIPLE)])),
    ];
    project
        .write("1.zip", zip(first))
        .write("2.zip", zip(second));
    assert_eq!(
        marks(&project.rows("pairs 1.zip 2.zip --roster roster.csv", 0)),
        "alpha: several_programs, beta: several_programs, eta: WA"
    );
}

#[test]
fn a_numbered_copy_in_a_folder_does_not_replace_a_better_program() {
    needs!("python3");
    let project = Project::homework("");
    for (student, first, copy) in [
        ("a", DOUBLE, "n = input()"),
        ("b", DOUBLE, ""),
        ("c", "n = input()", DOUBLE),
    ] {
        project
            .write(&format!("class/{student}/max_gap.py"), first)
            .write(&format!("class/{student}/max_gap-1.py"), copy);
    }
    assert_eq!(
        project.totals("class"),
        [
            "a: several_programs 0 = none",
            "b: several_programs 0 = none",
            "c: 30 0 = 30"
        ]
    );
}

#[test]
fn work_that_was_on_time_under_another_problems_name_does_not_take_the_penalty_unasked() {
    needs!("python3");
    let project = Project::homework(crate::late_work::FLAT);
    project.write(
        "class.zip",
        zip([
            ("deltaalpha_11_901_q2.py", DOUBLE),
            ("deltaalpha_LATE_11_911_q1.py", DOUBLE),
            ("gammabeta_12_902_q2.py", WRONG),
            ("gammabeta_LATE_12_912_q1.py", DOUBLE),
        ]),
    );
    assert_eq!(
        project.totals("class.zip --roster roster.csv"),
        [
            "Alpha Delta: several_programs 0 = none",
            "Beta Gamma: 24 0 = 24"
        ]
    );
}

#[test]
fn a_file_in_one_problems_export_is_no_attempt_at_another() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("q1.zip", zip([("deltaalpha_11_901_q1.py", WRONG)]))
        .write("q2.zip", zip([("deltaalpha_11_911_q1-1.py", DOUBLE)]))
        .write("more.zip", zip([("gammabeta_12_902_q1.py", DOUBLE)]));
    assert_eq!(
        project.totals("q1.zip q2.zip --roster roster.csv")[0],
        "Alpha Delta: misnamed misnamed = none"
    );
    project
        .run("grade week.toml q1.zip q2.zip more.zip --roster roster.csv")
        .code(2)
        .stderr(says(&["q2.zip is named after one problem"]));
}

#[test]
fn programs_that_went_to_each_others_export_get_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "q1.zip",
            zip([
                ("deltaalpha_11_901_main.py", SQUARE),
                ("gammabeta_12_902_main.py", DOUBLE),
            ]),
        )
        .write(
            "q2.zip",
            zip([
                ("deltaalpha_11_911_main.py", DOUBLE),
                ("gammabeta_12_912_main.py", WRONG),
            ]),
        );
    assert_eq!(
        project.totals("q1.zip q2.zip --roster roster.csv"),
        [
            "Alpha Delta: misnamed misnamed = none",
            "Beta Gamma: 30 0 = 30"
        ]
    );
}

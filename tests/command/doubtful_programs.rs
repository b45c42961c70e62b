//! Uploads in which the program that juror could judge may not be the one that the student meant.

use crate::crediting::{class_of, graded, marks};
use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, needs};
use crate::zips::zip;

pub const GRADE: &str = "pairs class --roster roster.csv";

pub const MAIN: &str = "import util\nprint(util.double(int(input())))\n";
pub const TRIPLE: &str = "print(3 * int(input()))\n";

pub fn util(factor: u32) -> String {
    format!("def double(n):\n    return {factor} * n\n")
}

#[test]
fn attempts_that_differ_only_in_a_helper_are_two_programs() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    for (folder, factor) in [
        ("alpha", Some(3)),
        ("alpha_v2", Some(2)),
        ("beta", Some(2)),
        ("beta_v2", Some(2)),
        ("eta", None),
        ("eta_v2", Some(2)),
    ] {
        project.write(&format!("class/{folder}/main.py"), MAIN);
        if let Some(factor) = factor {
            project.write(&format!("class/{folder}/util.py"), util(factor));
        }
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: AC, eta: several_programs"
    );
}

#[test]
fn two_different_copies_of_a_helper_get_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\n", &[]);
    for (student, factors) in [("alpha", [3, 2]), ("beta", [2, 2])] {
        project.write(&format!("class/{student}/main.py"), MAIN);
        for (number, factor) in (1..).zip(factors) {
            project.write(&format!("class/{student}/util ({number}).py"), util(factor));
        }
    }
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: AC");
    assert!(rows[0].to_string().contains("could each be util.py"));
}

#[test]
fn a_final_version_is_not_dropped_for_a_problem_called_final() {
    needs!("python3");
    let files = [
        "!alpha/first.py",
        "alpha/final.py",
        "beta/twice.py",
        "!beta/final.py",
    ];
    let project = class_of("alpha\nbeta\n", &files);
    for problem in ["twice", "final"] {
        let manifest = "[limits]\ntime = '5s'\nmemory = '256MiB'\n";
        project
            .write(&format!("cases/{problem}/problem.toml"), manifest)
            .write(&format!("cases/{problem}/1.in"), "1\n")
            .write(&format!("cases/{problem}/1.ans"), "2\n");
    }
    let rows = project.rows("twice class --roster roster.csv", 0);
    assert_eq!(marks(&rows), "alpha: several_programs, beta: AC");
}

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
fn a_stray_script_is_not_graded_in_place_of_a_notebook() {
    needs!("python3");
    let project = class_of(
        "alpha\nbeta\n",
        &["alpha/hw.ipynb", "beta/hw.ipynb", "beta/hw.py"],
    );
    project.write("class/alpha/hello.py", "print('hello')\n");
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: AC"
    );
    let chosen = project.rows(&format!("{GRADE} --entry hello"), 0);
    assert_eq!(marks(&chosen), "alpha: WA, beta: AC");
}

#[test]
fn a_backup_of_a_helper_is_no_compile_error() {
    needs!("gcc");
    let project = class_of("alpha\n", &[]);
    let main = r#"#include <stdio.h>
        long twice(long);
        int main(void) { long n; scanf("%ld", &n); printf("%ld\n", twice(n)); }"#;
    project
        .write("class/alpha/main.c", main)
        .write("class/alpha/f.c", "long twice(long n) { return 2 * n; }")
        .write("class/alpha/backup/f.c", "long twice(long n) { return 0; }");
    assert_eq!(marks(&project.rows(GRADE, 0)), "alpha: AC");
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
fn the_problems_name_does_not_make_a_leftover_the_program() {
    needs!("python3");
    for (right, other, mark) in [
        ("alpha/q2.py", "pairs_starter.py", "several_programs"),
        ("alpha/q2.py", "pairs_old.py", "several_programs"),
        ("alpha/q2.py", "pairs.py", "several_programs"),
        ("alpha/hw1.py", "pairs.py", "several_programs"),
    ] {
        let project = class_of("alpha\n", &[right]);
        project.write(&format!("class/alpha/{other}"), "print(3 * int(input()))\n");
        assert_eq!(marks(&project.rows(GRADE, 0)), format!("alpha: {mark}"));
    }
}

#[test]
fn starter_code_is_not_graded_in_place_of_a_notebook() {
    needs!("python3");
    for (script, notebook) in [("starter.py", "hw.ipynb"), ("read.py", "pairs.ipynb")] {
        let [script, notebook] = [script, notebook].map(|name| format!("alpha/{name}"));
        let files = [&script, &notebook, "beta/hw.py"];
        assert_eq!(
            graded("alpha\nbeta\n", &files),
            "alpha: several_programs, beta: AC"
        );
    }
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
fn a_helper_with_a_later_version_beside_it_gets_no_mark() {
    needs!("python3");
    let students = [
        ("alpha", "util (1).py", 2),
        ("beta", "util_fixed.py", 2),
        ("eta", "newUtil.py", 2),
        ("iota", "util (1).py", 3),
        ("kappa", "fixed/util.py", 2),
        ("omega", "myutil.py", 2),
        ("zeta", "util_old.py", 2),
    ];
    let project = class_of("alpha\nbeta\neta\niota\nkappa\nomega\nzeta\n", &[]);
    for (student, other, factor) in students {
        project
            .write(&format!("class/{student}/main.py"), MAIN)
            .write(&format!("class/{student}/util.py"), util(3))
            .write(&format!("class/{student}/{other}"), util(factor));
    }
    let rows = project.rows(GRADE, 0);
    assert_eq!(
        marks(&rows),
        "alpha: several_programs, beta: several_programs, eta: several_programs, iota: WA, \
         kappa: several_programs, omega: several_programs, zeta: WA"
    );
    let reason = "util (1).py may be a newer version of util.py";
    assert!(rows[0].to_string().contains(reason));
}

#[test]
fn two_c_helpers_with_one_function_get_a_mark_only_if_one_is_called_old() {
    needs!("gcc");
    let students = [
        ("alpha", "util.c", "util2.c"),
        ("beta", "old/util.c", "impl.c"),
        ("eta", "util.c", "resubmit/util.c"),
        ("iota", "starter/util.c", "src/util.c"),
    ];
    let project = class_of("alpha\nbeta\neta\niota\n", &[]);
    let main = "#include <stdio.h>\n#include \"util.h\"\n\
                int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", times(n)); }\n";
    for (student, wrong, right) in students {
        project
            .write(&format!("class/{student}/main.c"), main)
            .write(&format!("class/{student}/util.h"), "int times(int);\n");
        for (name, factor) in [(wrong, 3), (right, 2)] {
            let helper = format!("int times(int n) {{ return {factor} * n; }}\n");
            project.write(&format!("class/{student}/{name}"), helper);
        }
    }
    let rows = project.rows(GRADE, 0);
    assert_eq!(
        marks(&rows),
        "alpha: several_programs, beta: AC, eta: several_programs, iota: AC"
    );
    assert_eq!(rows[1]["unused_files"], serde_json::json!(["old/util.c"]));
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
fn a_script_that_tries_out_a_whole_program_is_not_judged_in_its_place() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\niota\n", &[]);
    let whole = "def double(n):\n    return 2 * n\nprint(double(int(input())))\n";
    let helper = "def solve():\n    print(2 * int(input()))\n";
    for (file, text) in [
        ("alpha/pairs.py", whole),
        (
            "alpha/tester.py",
            "from pairs import double\nprint(double(2) == 4)\n",
        ),
        ("beta/hw.py", whole),
        ("beta/scratch.py", "import hw\nprint(hw.double(2))\n"),
        ("eta/hw.py", helper),
        ("eta/run.py", "import hw\nhw.solve()\n"),
        ("iota/pairs.py", &format!("{helper}print(end='')\n")),
        ("iota/main.py", "import pairs\npairs.solve()\n"),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: AC, beta: several_programs, eta: AC, iota: AC"
    );
}

#[test]
fn a_header_from_another_version_of_the_project_is_not_used() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\neta\niota\n", &[]);
    let main = "#include <stdio.h>\n#include \"u.h\"\n\
                int main() { int n; scanf(\"%d\", &n); printf(\"%d\", FACTOR * n); }\n";
    let [right, wrong] = ["#define FACTOR 2\n", "#define FACTOR 3\n"];
    for (file, text) in [
        ("alpha/main.c", main),
        ("alpha/include/u.h", right),
        ("alpha/backup/u.h", wrong),
        ("beta/v1/src/main.c", main),
        ("beta/v1/include/u.h", wrong),
        ("beta/v2/src/main.c", main),
        ("beta/v2/include/u.h", right),
        ("eta/hw1/include/u.h", wrong),
        ("eta/hw2/src/main.c", main),
        ("eta/hw2/include/u.h", right),
        ("iota/hello/src/main.c", "int main() {}\n"),
        ("iota/hello/include/u.h", wrong),
        ("iota/pairs/src/main.c", main),
        ("iota/pairs/include/u.h", right),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: AC, beta: several_programs, eta: several_programs, iota: AC"
    );
}

#[test]
fn a_stub_or_an_old_attempt_is_not_graded_in_place_of_a_program_under_an_odd_name() {
    needs!("python3");
    let right = crate::project::RIGHT_PY;
    let project = class_of("alpha\nbeta\neta\nzeta\n", &[]);
    for (file, text) in [
        ("alpha_501_9000_main.py", TRIPLE),
        ("alpha_501_9500_main.pyw", right),
        ("beta_502_9001_main.py", TRIPLE),
        ("beta_502_9501_main.rtf", right),
        ("eta_503_9002_answer.txt", right),
        ("eta_503_9003_main.py", "print('Hi')\n"),
        ("zeta_504_9004_..py", right),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: several_programs, eta: several_programs, zeta: AC"
    );
}

#[test]
fn a_group_does_not_get_the_work_of_one_with_the_same_letters() {
    needs!("python3");
    let worksheet = "Identifier,Full name,Group\nParticipant 703,Alpha One,Team C\nParticipant 704,Beta Two,R&D: 1\n";
    let canvas = "name,canvas_user_id,group_name\nAlpha One,703,Team C\nBeta Two,704,R&D: 1\n";
    for (roster, files) in [
        (
            worksheet,
            [
                "Team C++_11_assignsubmission_file_a.py",
                "RD 1_12_assignsubmission_file_a.py",
            ],
        ),
        (canvas, ["teamc_601_9001_a.py", "rd1_704_9002_a.py"]),
    ] {
        let marks = marks(&class_of(roster, &files).rows(GRADE, 0));
        assert!(
            marks.starts_with("Alpha One: missing, Beta Two: AC"),
            "{marks}"
        );
    }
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
fn a_document_under_a_sources_name_gets_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\ntheta\n", &[]);
    let notebook = r#"{"cells": [{"execution_count": null}], "nbformat": 4}"#;
    project
        .write("class/alpha.py", notebook)
        .write("class/beta.py", format!("{{\\rtf1\\ansi {DOUBLE}}}"))
        .write("class/eta.py", zip([("main.py", DOUBLE)]))
        .write("class/theta.py", "{'cells': 1 / 0}");
    let rows = project.rows(GRADE, 0);
    let statuses = Vec::from_iter(rows.iter().map(|row| &row["status"]));
    assert_eq!(statuses, ["refused", "refused", "refused", "judged"]);
}

#[test]
fn a_draft_or_a_hand_out_does_not_decide_a_mark() {
    needs!("python3");
    let project = Project::homework("starter = ['given.py']");
    let given = format!("# Given\n{DOUBLE}");
    project.write("given.py", &given);
    for (files, expected) in [
        ([("q1.py", WRONG), ("final_draft.py", DOUBLE)], "misnamed"),
        (
            [("q1.py", &given.replace('\n', "\r\n")), ("q2.py", SQUARE)],
            "refused",
        ),
    ] {
        project.write(
            "class.zip",
            zip(files.map(|(name, text)| (format!("101/{name}"), text))),
        );
        let row = &project.homework_rows("class.zip --roster roster.csv")[0];
        assert_eq!(row["problems"][0]["status"], expected, "{row}");
    }
    let project = class_of("alpha\nbeta\neta\n", &[]);
    project
        .write("class/eta/mine.py", TRIPLE)
        .write("class/eta/posted/pairs.py", DOUBLE)
        .write("class/alpha/main.py", TRIPLE)
        .write("class/alpha/pairs_brute.py", DOUBLE)
        .write("class/beta/mine.py", TRIPLE)
        .write("class/beta/example_pairs.py", DOUBLE);
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: several_programs, eta: several_programs"
    );
}

#[test]
fn a_folder_dropped_into_another_students_earns_nobody_a_total() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/alpha_delta/beta_gamma/q2.py", SQUARE)
        .write("class/beta_gamma/q1.py", DOUBLE);
    assert_eq!(
        project.totals("class --roster roster.csv"),
        [
            "Alpha Delta: 30 several_programs = none",
            "Beta Gamma: 30 missing = none"
        ]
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
fn a_better_upload_under_an_initial_and_a_name_keeps_the_mark_open() {
    needs!("python3");
    assert_eq!(
        graded(
            "Alpha Delta\nBeta Gamma\n",
            &["!alpha_delta.py", "!beta_gamma.py", "adelta.py"]
        ),
        "Alpha Delta: several_programs, Beta Gamma: WA, ? adelta.py: AC"
    );
}

#[test]
fn a_helper_with_a_switched_off_main_is_no_compile_error() {
    needs!("gcc");
    let project = class_of("alpha\n", &[]);
    let main = "#include <stdio.h>\nint twice(int);\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }";
    let helper = "int twice(int n) { return 2 * n; }\n#if 0\nint main() {}\n#endif\n";
    project
        .write("class/alpha/main.c", main)
        .write("class/alpha/helpers.c", helper);
    assert_eq!(marks(&project.rows(GRADE, 0)), "alpha: several_programs");
}

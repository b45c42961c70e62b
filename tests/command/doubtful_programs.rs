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
fn a_helper_with_a_switched_off_main_is_no_compile_error() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    let main = "#include <stdio.h>\nint twice(int);\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }";
    let helper = "int twice(int n) { return 2 * n; }\n#if 0\nint main() {}\n#endif\n";
    project
        .write("class/alpha/main.c", main)
        .write("class/alpha/helpers.c", helper)
        .write("class/beta/main.c", main)
        .write("class/beta/helpers.c", helper.replace("#if 0", "#if 1 - 1"));
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: AC, beta: several_programs"
    );
}

#[test]
fn a_program_under_another_languages_extension_gets_no_mark() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    project
        .write(
            "class/alpha.c",
            "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }",
        )
        .write("class/beta.c", "#include <stdio.h>\nint main() { oops }");
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: CE");
    assert_eq!(
        rows[0]["message"],
        "this looks like C++, and it was sent as C"
    );
}

#[test]
fn an_editors_copy_of_a_failing_program_keeps_the_mark_open() {
    needs!("python3");
    let project = class_of("alpha\n", &[]);
    project.write("class/alpha/main.py", "n = input()").write(
        "class/alpha/main.py.save",
        "n, = map(int, [input()]); print(2 * n)",
    );
    assert_eq!(
        marks(&project.rows(&format!("{GRADE} --one-per child"), 0)),
        "alpha: several_programs"
    );
}

#[test]
fn no_name_of_a_problem_or_a_student_marks_a_file_as_old() {
    needs!("python3");
    let project = Project::empty();
    project
        .write("how-old/1.in", "2\n")
        .write("how-old/1.ans", "4\n")
        .write("roster.csv", "Alpha Delta\nBeta Old\nEta Omega\nZeta Rho\n");
    for (student, file) in [
        ("Alpha Delta", "how_old.txt"),
        ("Beta Old", "old.txt"),
        ("Eta Omega", "old.txt"),
        ("Zeta Rho", ".py"),
    ] {
        project
            .write(&format!("class/{student}/main.py"), TRIPLE)
            .write(&format!("class/{student}/{file}"), DOUBLE);
    }
    assert_eq!(
        marks(&project.rows("./how-old class --roster roster.csv", 0)),
        "Alpha Delta: several_programs, Beta Old: several_programs, Eta Omega: WA, Zeta Rho: several_programs"
    );
}

#[test]
fn a_name_that_adds_to_the_problems_does_not_win_over_the_students_own_program() {
    needs!("python3");
    for (name, expected) in [
        ("pairs_model_answer.py", "alpha: several_programs"),
        ("pairs_v1.py", "alpha: several_programs"),
        ("alpha_pairs_final.py", "alpha: AC"),
    ] {
        let project = class_of("alpha\n", &[&format!("alpha/{name}")]);
        project.write("class/alpha/my_homework.py", TRIPLE);
        assert_eq!(marks(&project.rows(GRADE, 0)), expected, "{name}");
    }
}

#[test]
fn a_program_that_imports_itself_in_place_of_a_library_gets_no_mark() {
    needs!("python3");
    for (name, import, expected) in [
        ("statistics", "import sys, statistics as s", "refused"),
        ("random", "from random import randint", "refused"),
        ("mean", "from statistics import mean", "AC"),
        ("math", "import math", "AC"),
    ] {
        let project = class_of("alpha\n", &[]);
        let code = format!("{import}\n{DOUBLE}");
        project.write(&format!("class/alpha/{name}.py"), code);
        assert_eq!(marks(&project.rows(GRADE, 0)), format!("alpha: {expected}"));
    }
}

#[test]
fn a_program_in_a_side_folder_does_not_win_over_the_students_own() {
    needs!("python3");
    for (folder, expected) in [
        ("examples", "alpha: several_programs"),
        ("from_class", "alpha: several_programs"),
        ("hw3", "alpha: AC"),
    ] {
        let project = class_of("alpha\n", &[&format!("alpha/{folder}/pairs.py")]);
        project.write("class/alpha/my_try.py", TRIPLE);
        assert_eq!(marks(&project.rows(GRADE, 0)), expected, "{folder}");
    }
}

#[test]
fn a_helper_that_the_program_may_ask_for_is_not_left_out_as_old() {
    needs!("gcc", "python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    let main = |start: &str| {
        format!(
            "#include <stdio.h>\n{start}\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\", times(n)); }}"
        )
    };
    let times = |factor: u8| format!("int times(int n) {{ return {factor} * n; }}\n");
    for (file, text) in [
        ("alpha/main.c", main("int times(int);")),
        ("alpha/calc_starter.c", times(2)),
        ("alpha/calc.c", times(0)),
        ("beta/main.c", main("#include \"starter/calc.h\"")),
        ("beta/starter/calc.h", times(3)),
        ("beta/calc.h", times(2)),
        (
            "eta/main.py",
            format!("import sys\nsys.path.insert(0, 'lib')\n{MAIN}"),
        ),
        ("eta/lib/util.py", util(3)),
        ("eta/util.py", util(2)),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: several_programs, eta: several_programs"
    );
}

//! `grade` with a contest file: several problems from one export.

use serde_json::Value;

use crate::project::{Project, needs, says};
use crate::zips::zip;

pub const DOUBLE: &str = "print(2 * int(input()))\n";
pub const SQUARE: &str = "print(int(input()) ** 2)\n";
pub const WRONG: &str = "print(0)\n";
pub const ROSTER: &str = "name,id\nAlpha Delta,101\nBeta Gamma,102\n";

impl Project {
    /// The problems `max-gap`, which doubles a number, and `digits`, which squares it. `week.toml`
    /// gives them 30 and 70 points, and starts with `keys`.
    pub fn homework(keys: &str) -> Self {
        let project = Self::empty();
        for (name, answer) in [("max-gap", "6"), ("digits", "9")] {
            project.write(
                &format!("cases/{name}/problem.toml"),
                "limits = { time = '2s', memory = '256MiB' }",
            );
            project.write(&format!("cases/{name}/sample/1.in"), "3\n");
            project.write(&format!("cases/{name}/sample/1.ans"), answer);
        }
        project.write("roster.csv", ROSTER).write_week(keys);
        project
    }

    pub fn write_week(&self, keys: &str) -> &Self {
        let problems = "[{ name = 'max-gap', points = 30 }, { name = 'digits', points = 70 }]";
        self.write("week.toml", format!("problem = {problems}\n{keys}\n"))
    }

    pub fn homework_rows(&self, arguments: &str) -> Vec<Value> {
        let report = self.json(&format!("grade week.toml {arguments}"), 0);
        report["homework"]["students"].as_array().unwrap().clone()
    }

    /// Each row as `student: points points = total`, with a status where there are no points.
    pub fn totals(&self, arguments: &str) -> Vec<String> {
        let cell = |cell: &Value| match cell["points"].as_f64() {
            Some(points) => points.to_string(),
            None => cell["status"].as_str().unwrap().into(),
        };
        let row = |row: &Value| {
            let cells = Vec::from_iter(row["problems"].as_array().unwrap().iter().map(cell));
            let total = row["total"]
                .as_f64()
                .map_or("none".into(), |total| total.to_string());
            format!(
                "{}: {} = {total}",
                row["student"].as_str().unwrap(),
                cells.join(" ")
            )
        };
        self.homework_rows(arguments).iter().map(row).collect()
    }
}

#[test]
fn every_layout_gives_a_row_for_each_student_and_a_column_for_each_problem() {
    needs!("python3");
    let project = Project::homework("");
    let layouts = [
        [
            "alphadelta_11_901_max_gap.py",
            "alphadelta_11_902_q2.py",
            "betagamma_12_903_B.py",
        ],
        [
            "Alpha Delta_7_assignsubmission_file/A.py",
            "Alpha Delta_7_assignsubmission_file/problem2/main.py",
            "Beta Gamma_8_assignsubmission_file/Digits.PY",
        ],
        ["alpha_delta_q1.py", "101_digits.py", "gamma_beta_b.py"],
        [
            "q1/alpha_delta.py",
            "digits/101/main.py",
            "digits/Beta Gamma.py",
        ],
        ["alpha delta/1.py", "alpha delta/2.py", "102/hw3_q2.py"],
    ];
    for names in layouts {
        project.write(
            "class.zip",
            zip(names.into_iter().zip([DOUBLE, SQUARE, SQUARE])),
        );
        let expected = ["Alpha Delta: 30 70 = 100", "Beta Gamma: 0 70 = 70"];
        assert_eq!(
            project.totals("class.zip --roster roster.csv"),
            expected,
            "{names:?}"
        );
    }
    let files = [
        ("alpha_q1.py", DOUBLE),
        ("alpha_digits.py", SQUARE),
        ("beta_q1.py", WRONG),
    ];
    project.write("class.zip", zip(files));
    assert_eq!(
        project.totals("class.zip"),
        ["alpha: 30 70 = 100", "beta: 0 0 = 0"]
    );
}

#[test]
fn a_resubmission_replaces_its_file_and_helpers_go_with_their_programs() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("alpha delta/digits.py", WRONG),
        ("alpha delta/digits-1.py", SQUARE),
        (
            "alpha delta/q1.py",
            "from util import twice\nprint(twice(int(input())))\n",
        ),
        (
            "alpha delta/util.py",
            "def twice(n):\n    return 2 * n\nif __name__ == '__main__':\n    print(twice(4))\n",
        ),
        (
            "beta gamma/q1.py",
            "def product(a, b):\n    return a * b\nif __name__ == '__main__':\n    print(product(2, int(input())))\n",
        ),
        (
            "beta gamma/q2.py",
            "from q1 import product\nn = int(input())\nprint(product(n, n))\n",
        ),
    ];
    project.write("class.zip", zip(files));
    let expected = ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 70 = 100"];
    assert_eq!(project.totals("class.zip --roster roster.csv"), expected);
}

#[test]
fn a_numbered_zip_is_another_attempt_unless_it_holds_one_problem() {
    needs!("python3");
    let project = Project::homework("");
    let attempt = |square| zip([("q1.py", DOUBLE), ("digits.py", square)]);
    let files = [
        ("alphadelta_11_901_week.zip", attempt(WRONG)),
        ("alphadelta_11_905_week-1.zip", attempt(SQUARE)),
        ("betagamma_12_902_week_1.zip", zip([("main.py", DOUBLE)])),
        ("betagamma_12_903_week_2.zip", zip([("main.py", SQUARE)])),
    ];
    project.write("class.zip", zip(files));
    assert_eq!(
        project.totals("class.zip --roster roster.csv"),
        ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 70 = 100"]
    );
}

#[test]
fn a_login_that_is_a_word_for_work_credits_nobody() {
    needs!("python3");
    let project = Project::homework("");
    project.write(
        "roster.csv",
        "name,email\nAlpha Delta,main@example.org\nBeta Gamma,bgamma@example.org\n",
    );
    project
        .write("class/main.py", SQUARE)
        .write("class/bgamma.py", SQUARE);
    let rows = project.rows("digits class --roster roster.csv", 0);
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["missing", "judged"]
    );
}

#[test]
fn one_file_may_define_the_functions_of_several_problems() {
    needs!("python3");
    let project = Project::empty();
    for (problem, name, result) in [("max-gap", "twice", 6), ("digits", "square", 9)] {
        let cases = format!("[{{ group = 'a', call = '{name}(3)', returns = '{result}' }}]");
        project.write(
            &format!("cases/{problem}/problem.toml"),
            format!("function = '{name}'\ncases = {cases}"),
        );
    }
    let both = "def twice(n): return 2 * n\ndef square(n): return n * n\n";
    project
        .write_week("")
        .write("class/a/lab.py", both)
        .write("class/b/q1.py", both)
        .write(
            "class/c/lab.py",
            both.replace("def square(n): return", "square = lambda n:"),
        );
    assert_eq!(
        project.totals("class"),
        ["a: 30 70 = 100", "b: 30 70 = 100", "c: 30 70 = 100"]
    );

    let test = "import lab\ndef square(n): return n * n\nassert lab.square(2) == square(2)";
    project
        .write("class/a/lab.py", "def twice(n): return 2 * n")
        .write("class/a/test_lab.py", test)
        .write("class/d/test.py", both);
    let totals = project.totals("class");
    assert_eq!(
        [&totals[0], &totals[3]],
        ["a: 30 several_programs = none", "d: 30 70 = 100"]
    );
}

#[test]
fn a_program_saved_in_a_tools_folder_is_graded() {
    needs!("python3");
    for folder in ["venv", ".venv", "target", ".vscode"] {
        let project = Project::homework("");
        let files = [
            ("alpha_delta/q1.py".into(), DOUBLE),
            (format!("alpha_delta/{folder}/q2.py"), SQUARE),
            (format!("alpha_delta/{folder}/pyvenv.cfg"), ""),
            (format!("beta_gamma/{folder}/q1.py"), DOUBLE),
            (format!("beta_gamma/{folder}/lib/python3/digits.py"), SQUARE),
        ];
        for (name, source) in &files {
            project.write(&format!("class/{name}"), source);
        }
        project.write("class.zip", zip(files));
        for class in ["class", "class.zip"] {
            assert_eq!(
                project.totals(&format!("{class} --roster roster.csv")),
                ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 misnamed = none"],
                "{folder} in {class}"
            );
        }
    }
}

#[test]
fn there_is_one_report_and_one_feedback_file_each_and_a_partial_run_erases_no_mark() {
    needs!("python3");
    let project = Project::homework("title = 'Week 3'");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/alpha_delta/q2.py", WRONG);
    project.write("class/beta_gamma/q2.py", SQUARE);
    let outputs =
        "--roster roster.csv --report grades.csv --report grades.html --feedback feedback";
    project
        .run(&format!("grade week.toml class {outputs}"))
        .success();
    let grades = project.read("grades.csv");
    assert!(
        grades.contains(r#""student","id","max-gap","digits","total""#),
        "{grades}"
    );
    assert!(
        grades.contains(r#""Alpha Delta",101,30,0,30,100"#),
        "{grades}"
    );
    assert_eq!(
        std::fs::read_dir(project.path("feedback")).unwrap().count(),
        2
    );
    let feedback = project.read("feedback/Alpha_Delta_101.week.txt");
    for words in [
        "Week 3: 30 of 100",
        "== A: 30 of 30",
        "== B: 0 of 70",
        "expected `9`",
    ] {
        assert!(feedback.contains(words), "{feedback}");
    }
    assert!(project.read("grades.html").contains("<h1>Week 3</h1>"));

    project
        .write("late/alpha_delta/q2.py", SQUARE)
        .write("late/beta_gamma/q2.py", SQUARE);
    for output in [
        "--report grades.csv",
        "--report grades.html",
        "--feedback feedback",
    ] {
        for part in ["class/beta_gamma", "late"] {
            let partial = project.run(&format!(
                "grade week.toml {part} --roster roster.csv {output}"
            ));
            partial.code(2).stderr(says(&["has a mark for 1 student"]));
        }
    }
    project
        .run(&format!("grade week.toml class {outputs}"))
        .success();
    assert!(!project.path("grades.csv.1.bak").exists());
    project.write("grades.csv", grades.replace("101,30,0,30", "101,30,5,30"));
    project
        .run(&format!("grade week.toml class {outputs}"))
        .success();
    assert!(project.read("grades.csv.1.bak").contains("101,30,5,30"));
}

#[test]
fn a_json_or_markdown_report_is_kept_if_its_marks_would_be_lost() {
    needs!("python3");
    for graded in ["week.toml", "digits"] {
        let project = Project::homework("");
        project
            .write("101_digits.py", SQUARE)
            .write("102_digits.py", SQUARE);
        let grade = |class: &str| {
            let options = "--roster roster.csv --report marks.json --report marks.md";
            project.run(&format!("grade {graded} {class} {options}"))
        };
        let reports = ["marks.json", "marks.md"];
        grade("101_digits.py").success();
        grade("101_digits.py 102_digits.py").success();
        for (number, class, code) in [(1, "102_digits.py", 0), (2, "mistyped", 2)] {
            let earlier = reports.map(|name| project.read(name));
            grade(class).code(code);
            assert_eq!(
                reports.map(|name| project.read(&format!("{name}.{number}.bak"))),
                earlier
            );
        }
    }
}

#[test]
fn a_program_gets_its_data_and_the_library_of_another_problem() {
    needs!("python3", "gcc");
    let project = Project::homework("");
    let double =
        "print(int(open(__file__.rsplit('/', 1)[0] + '/factor.json').read()) * int(input()))\n";
    let main = |call| {
        format!(
            "#include <stdio.h>\n#include \"../max_gap/util.h\"\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\", {call}); }}"
        )
    };
    project
        .write("class/101/q1.py", double)
        .write("class/101/factor.json", "2")
        .write("class/102/max_gap/util.h", "int product(int a, int b);")
        .write(
            "class/102/max_gap/util.c",
            "int product(int a, int b) { return a * b; }",
        )
        .write(
            "class/102/max_gap/main.c",
            main("product(2, n)").replace("../max_gap/", ""),
        )
        .write("class/102/digits/main.c", main("product(n, n)"));
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 0 = 30", "Beta Gamma: 30 70 = 100"]
    );
}

#[test]
fn java_uses_a_class_that_another_problems_file_declares() {
    needs!("javac");
    let project = Project::homework("");
    let class = |name, printed| {
        format!(
            "public class {name} {{ public static void main(String[] a) {{ int n = Numbers.next(); System.out.println({printed}); }} }}\n"
        )
    };
    let reader = "class Numbers { static int next() { return new java.util.Scanner(System.in).nextInt(); } }";
    project
        .write("class/101/MaxGap.java", class("MaxGap", "2 * n") + reader)
        .write("class/101/Digits.java", class("Digits", "n * n"))
        .write("class/102/q2.py", SQUARE);
    let class = "class --roster roster.csv";
    assert_eq!(project.totals(class)[0], "Alpha Delta: 30 70 = 100");
    assert_eq!(
        project.rows(&format!("digits {class}"), 0)[0]["verdict"],
        "AC"
    );
}

#[test]
fn homeworks_with_one_file_name_keep_their_own_feedback() {
    needs!("python3");
    let project = Project::homework("");
    project.write("101_q1.py", DOUBLE);
    for (week, problem, points) in [("week3", "max-gap", 100), ("week4", "digits", 0)] {
        project.write(
            &format!("{week}/hw.toml"),
            format!("problem = [{{ name = '../cases/{problem}' }}]"),
        );
        project
            .run(&format!(
                "grade {week}/hw.toml 101_q1.py --roster roster.csv --feedback out"
            ))
            .success();
        let feedback = project.read(&format!("out/Alpha_Delta_101.{week}-hw.txt"));
        assert!(
            feedback.contains(&format!("hw: {points} of 100")),
            "{feedback}"
        );
    }
}

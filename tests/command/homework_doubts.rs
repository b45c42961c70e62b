//! The files and uploads that keep a problem of a homework from counting as 0.

use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, c, needs};
use crate::zips::zip;

#[test]
fn a_misnamed_file_is_no_zero_and_the_printed_line_settles_it() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("alphadelta_11_901_q1.py", DOUBLE),
        ("alphadelta_11_902_hw3.py", SQUARE),
        ("betagamma_12_903_essay.pdf", ""),
    ];
    project.write("class.zip", zip(files));
    let arguments = "class.zip --roster roster.csv";
    let expected = [
        "Alpha Delta: 30 misnamed = none",
        "Beta Gamma: no_source no_source = none",
    ];
    assert_eq!(project.totals(arguments), expected);
    let notes = project.homework_rows(arguments)[0]["notes"].clone();
    let mut notes = notes
        .as_array()
        .unwrap()
        .iter()
        .map(|note| note.as_str().unwrap());
    let line = notes
        .find_map(|note| Some(note.split_once("[files]: ")?.1))
        .unwrap();
    project.write_week(&format!("[files]\n{line}"));
    assert_eq!(project.totals(arguments)[0], "Alpha Delta: 30 70 = 100");
    project.write_week("[files]\n'alphadelta_11/hw3.py' = ''");
    assert_eq!(project.totals(arguments)[0], "Alpha Delta: 30 0 = 30");
}

#[test]
fn no_zero_is_given_beside_a_program_that_was_not_judged() {
    needs!("python3");
    let project = Project::homework("");
    for (name, text, digits, expected) in [
        ("digts", SQUARE, None, "30 misnamed = none"),
        ("week.txt", SQUARE, None, "30 misnamed = none"),
        ("square.pu", SQUARE, None, "30 misnamed = none"),
        ("notes.md", SQUARE, None, "30 misnamed = none"),
        (
            "week.txt",
            "n, = map(int, input().split()); print(n * n)",
            None,
            "30 misnamed = none",
        ),
        ("notes.txt", "I ran out of time.", None, "30 0 = 30"),
        ("digts_fixed.py", SQUARE, Some(WRONG), "30 misnamed = none"),
        ("scratch.py", WRONG, Some(SQUARE), "30 70 = 100"),
        ("old.py", SQUARE, Some(WRONG), "30 0 = 30"),
    ] {
        let files = [("q1.py", DOUBLE), (name, text)]
            .into_iter()
            .chain(digits.map(|text| ("q2.py", text)));
        project.write(
            "class.zip",
            zip(files.map(|(name, text)| (format!("101/{name}"), text))),
        );
        assert_eq!(
            project.totals("class.zip --roster roster.csv")[0],
            format!("Alpha Delta: {expected}"),
            "{name}"
        );
    }
}

#[test]
fn an_upload_in_doubt_or_a_module_of_a_misnamed_program_leaves_the_total_open() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("alpha_delta_q1.py", DOUBLE),
        ("omega_alpha_delta_q2.py", SQUARE),
        ("beta_gamma/digits.py", "def square(n):\n    return n * n\n"),
        (
            "beta_gamma/main.py",
            "from digits import square\nprint(square(int(input())))\n",
        ),
    ];
    project.write("class.zip", zip(files));
    let expected = [
        "Alpha Delta: 30 missing = none",
        "Beta Gamma: misnamed misnamed = none",
    ];
    assert_eq!(
        project.totals("class.zip --roster roster.csv")[..2],
        expected
    );
}

#[test]
fn a_missing_problem_names_the_folders_that_were_not_read() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/alpha_delta/venv/Lib/site-packages/six.py", SQUARE)
        .write("class/beta_gamma/q2.py", SQUARE);
    let rows = project.homework_rows("class --roster roster.csv");
    assert_eq!(
        rows[0]["notes"][0],
        "B: not read, as hidden or made by a tool: venv"
    );
}

#[test]
fn a_file_that_may_be_the_real_program_leaves_no_zero() {
    needs!("python3");
    let wrong = "print(int(input()))\n";
    for (graded, chosen, source, rival, is_in_doubt) in [
        ("week.toml", "q2.py", wrong, "q2_final.ipynb", true),
        ("week.toml", "q2.py", wrong, "q2_final", true),
        ("week.toml", "digits.py", wrong, "q2_fixed.py", true),
        ("week.toml", "q2.py", wrong, "q2.txt", true),
        ("digits", "digits.py", wrong, "digits.rar", true),
        ("digits", "main.py", wrong, "corrected.py", true),
        ("digits", "digits.py", wrong, "resubmit/sol.py", true),
        ("digits", "digits_generator.py", WRONG, "hw.py", true),
        ("digits", "main.py", wrong, "main2.py", true),
        ("digits", "hw3.py", wrong, "digits_reference.py", true),
        ("digits", "main.py", wrong, "sorting_corrected.py", true),
        ("digits", "digits.py", wrong, "template.py", true),
        ("digits", "digits.py", wrong, "max_gap.py", true),
        ("digits", "digits.py", wrong, "years_old.py", true),
        ("digits", "digits.py", wrong, "old/sorting.py", false),
        ("week.toml", "q2.py", wrong, "q2/test.py", true),
        ("digits", "main.py", wrong, "solution.py", true),
        ("digits", "digits.py", wrong, "alpha.py", true),
        (
            "digits",
            "main.py",
            "print(3 * int(input()))",
            "solution.py",
            false,
        ),
    ] {
        let project = Project::homework("");
        project
            .write(&format!("class/alpha_delta/{chosen}"), source)
            .write(&format!("class/alpha_delta/{rival}"), SQUARE)
            .write("class/beta_gamma/digits.py", SQUARE);
        let report = project.json(&format!("grade {graded} class --roster roster.csv"), 0);
        let problem = report["problems"].as_array().unwrap().last().unwrap();
        let status = &problem["submissions"][0]["status"];
        let expected = if is_in_doubt {
            "several_programs"
        } else {
            "judged"
        };
        assert_eq!(status, expected, "{chosen} and {rival}");
    }
}

#[test]
fn canvas_count_of_uploads_gives_no_zero_as_a_problems_number() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("deltaalpha_11_901_problem-1.py", SQUARE),
        ("gammabeta_12_902_problem-1.py", DOUBLE),
    ];
    project.write("class.zip", zip(files));
    let class = "class.zip --roster roster.csv";
    assert_eq!(
        project.totals(class),
        ["Alpha Delta: 0 misnamed = none", "Beta Gamma: 30 0 = 30"]
    );
    let notes = project.homework_rows(class)[0]["notes"].clone();
    let line = notes
        .as_array()
        .unwrap()
        .iter()
        .find_map(|note| note.as_str()?.split_once("for B, add under [files]: "));
    project.write_week(&format!("[files]\n{}", line.unwrap().1));
    assert_eq!(project.totals(class)[0], "Alpha Delta: 0 70 = 70");
}

#[test]
fn a_mark_stands_if_no_other_program_would_earn_more() {
    needs!("python3");
    let project = Project::homework("");
    for (number, square) in [(0, 0), (2, 4), (5, 25)] {
        project
            .write(
                &format!("cases/digits/secret/{number}.in"),
                format!("{number}\n"),
            )
            .write(
                &format!("cases/digits/secret/{number}.ans"),
                square.to_string(),
            );
    }
    let only_three = "print(9 if int(input()) == 3 else -1)\n";
    let all_but_five = "print(min(9, int(input()) ** 2))\n";
    // `DOUBLE` fails the sample, and passes two secret cases by chance.
    for (main, other, source, expected) in [
        (only_three, "sorting.py", DOUBLE, Some(25.0)),
        (only_three, "solution.py", DOUBLE, None),
        (only_three, "sorting.py", all_but_five, None),
        (all_but_five, "solution.py", only_three, Some(75.0)),
    ] {
        let files = [("main.py", main), (other, source)];
        project.write(
            "class.zip",
            zip(files.map(|(name, text)| (format!("101/{name}"), text))),
        );
        let points = |options: &str| {
            let command =
                format!("grade digits class.zip --roster roster.csv --score-by cases {options}");
            project.json(&command, 0)["problems"][0]["submissions"][0]["score"]["points"].as_f64()
        };
        assert_eq!(points(""), expected, "{other}: {source}");
        assert!(points("--entry main").is_some());
    }
}

#[test]
fn swapped_names_give_no_zero_and_either_printed_line_settles_them() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/101/q1.py", SQUARE)
        .write("class/101/q2.py", DOUBLE)
        .write("class/102/q1.py", SQUARE);
    let class = "class --roster roster.csv";
    let expected = [
        "Alpha Delta: misnamed misnamed = none",
        "Beta Gamma: 0 misnamed = none",
    ];
    assert_eq!(project.totals(class), expected);
    let notes = project.homework_rows(class)[1]["notes"].clone();
    for (label, beta) in [("A", "Beta Gamma: 0 0 = 0"), ("B", "Beta Gamma: 0 70 = 70")] {
        let start = format!("for {label}, add under [files]: ");
        let mut notes = notes.as_array().unwrap().iter();
        let line = notes.find_map(|note| note.as_str()?.split_once(&start));
        project.write_week(&format!("[files]\n{}", line.unwrap().1));
        assert_eq!(project.totals(class)[1], beta);
    }
}

#[test]
fn a_program_among_a_virtual_environments_scripts_is_graded() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("class/101/q1.py", DOUBLE),
        ("class/101/venv/Scripts/q2.py", SQUARE),
        ("class/102/q1.py", DOUBLE),
        ("class/102/venv/Scripts/activate_this.py", WRONG),
        ("class/102/venv/Lib/site-packages/pip/q2.py", SQUARE),
    ];
    project.write("class.zip", zip(files));
    for (name, text) in files {
        project.write(name, text);
    }
    for class in ["class", "class.zip"] {
        assert_eq!(
            project.totals(&format!("{class} --roster roster.csv")),
            ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 0 = 30"]
        );
    }
}

#[test]
fn a_downloads_number_does_not_overrule_the_name_of_a_file_in_it() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "week_1.zip",
            zip([
                ("deltaalpha_11_901_main.py", DOUBLE),
                ("gammabeta_12_902_main.py", DOUBLE),
            ]),
        )
        .write(
            "week_2.zip",
            zip([
                ("deltaalpha_11_911_digits.py", SQUARE),
                ("gammabeta_12_912_max_gap-1.py", DOUBLE),
                ("thetaeta_13_913_digits.py", SQUARE),
            ]),
        );
    assert_eq!(
        project.totals("week_1.zip week_2.zip --roster roster.csv")[..2],
        [
            "Alpha Delta: misnamed 70 = none",
            "Beta Gamma: 30 misnamed = none"
        ]
    );
}

#[test]
fn numbered_downloads_are_not_problems_if_their_files_name_others() {
    needs!("python3");
    let project = Project::homework("");
    let first = [
        ("alphadelta_11_901_q1.py", DOUBLE),
        ("alphadelta_11_902_q2.py", SQUARE),
        ("betagamma_12_903_q1.py", DOUBLE),
    ];
    project
        .write("1.zip", zip(first))
        .write("2.zip", zip([("betagamma_12_904_q2.py", SQUARE)]));
    assert_eq!(
        project.totals("1.zip 2.zip --roster roster.csv"),
        ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 70 = 100"]
    );
}

#[test]
fn a_c_file_with_a_renamed_main_is_not_only_a_helper() {
    needs!("gcc");
    let project = Project::homework("");
    project
        .write("class/101/q1.c", c(crate::project::DOUBLE))
        .write("class/101/other.c", "int main2() { return 0; }")
        .write("class/102/q1.c", c(crate::project::DOUBLE))
        .write("class/102/other.c", "int twice(int n) { return 2 * n; }");
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 misnamed = none", "Beta Gamma: 30 0 = 30"]
    );
}

#[test]
fn a_source_with_only_an_extension_for_a_name_is_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/Alpha Delta/q1/main.py", DOUBLE)
        .write("class/Alpha Delta/q2/.py", SQUARE)
        .write("class/Beta Gamma/q1/main.py", DOUBLE)
        .write("class/Beta Gamma/.eslintrc.js", "");
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 misnamed = none", "Beta Gamma: 30 0 = 30"]
    );
}

#[test]
fn a_function_that_nothing_calls_may_be_the_missing_program() {
    needs!("python3");
    let project = Project::homework("");
    for (code, total) in [
        (
            "def two(): print(int(input()) ** 2)\n# two()",
            "misnamed = none",
        ),
        ("def count_digits(n): return n * n", "misnamed = none"),
        ("def spare(n): return n\ndef skip(): pass\nskip()", "0 = 30"),
    ] {
        project.write("class/Alpha Delta/q1.py", format!("{DOUBLE}\n{code}"));
        assert_eq!(
            project.totals("class --one-per child --roster roster.csv")[0],
            format!("Alpha Delta: 30 {total}")
        );
    }
}

#[test]
fn the_number_in_the_homeworks_title_is_no_problems() {
    needs!("python3");
    let project = Project::homework("title = 'Week 2'");
    project
        .write("class/101/week2.py", format!("{DOUBLE}{SQUARE}"))
        .write("class/102/week2_1.py", DOUBLE);
    assert_eq!(
        project.totals("class --roster roster.csv"),
        [
            "Alpha Delta: misnamed misnamed = none",
            "Beta Gamma: 30 0 = 30"
        ]
    );
}

#[test]
fn an_empty_program_is_no_zero_beside_its_backup() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/101/q1.py", "# Your code\npass\n")
        .write("class/101/q1.py.bak", DOUBLE)
        .write("class/101/q2.py", SQUARE)
        .write("class/102/q1.py", DOUBLE);
    assert_eq!(
        project.totals("class --roster roster.csv")[0],
        "Alpha Delta: several_programs 70 = none"
    );
}

#[test]
fn a_problems_source_in_a_tools_folder_is_no_zero() {
    needs!("python3");
    for (path, expected) in [
        (".vscode/week/q2.py", "misnamed = none"),
        (".idea/scratches/digits.py", "misnamed = none"),
        (".ipynb_checkpoints/q2-checkpoint.py", "misnamed = none"),
        ("__pycache__/q2.py", "misnamed = none"),
        ("venv/lib/python3.12/site-packages/q2.py", "misnamed = none"),
        (".ipynb_checkpoints/q1-checkpoint.py", "0 = 30"),
        ("__pycache__/q2.cpython-312.pyc", "0 = 30"),
    ] {
        let project = Project::homework("");
        let files = [("q1.py", DOUBLE), (path, SQUARE)];
        let files = files.map(|(name, code)| (format!("class/Alpha Delta/{name}"), code));
        for (name, code) in &files {
            project.write(name, code);
        }
        project.write("class.zip", zip(files));
        for class in ["class", "class.zip"] {
            assert_eq!(
                project.totals(&format!("{class} --roster roster.csv"))[0],
                format!("Alpha Delta: 30 {expected}"),
                "{path} in {class}"
            );
        }
    }
}

#[test]
fn an_empty_program_is_no_zero_beside_its_checkpoint() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/101/q1.py", DOUBLE)
        .write("class/101/q2.py", "\n")
        .write("class/101/.ipynb_checkpoints/q2-checkpoint.py", SQUARE);
    assert_eq!(
        project.totals("class --roster roster.csv")[0],
        "Alpha Delta: 30 misnamed = none"
    );
}

#[test]
fn another_weeks_file_is_not_graded_as_this_weeks() {
    needs!("python3");
    let project = Project::homework("title = 'Week 3'");
    project
        .write("class/101/week03/q1.py", DOUBLE)
        .write("class/101/week2/q2.py", SQUARE)
        .write("class/102/wk2_q1.py", WRONG)
        .write("class/102/hw2_q2.py", SQUARE);
    assert_eq!(
        project.totals("class --roster roster.csv"),
        [
            "Alpha Delta: 30 misnamed = none",
            "Beta Gamma: misnamed 70 = none"
        ]
    );
}

#[test]
fn a_partner_whose_id_is_shortened_gets_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "roster.csv",
            "name,id\nAlpha Delta,2024003\nBeta Gamma,2024004\n",
        )
        .write("class/2024003_q1.py", DOUBLE)
        .write("class/2024004_q1.py", DOUBLE)
        .write("class/2024003_04_q2.py", SQUARE);
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 missing = none"]
    );
}

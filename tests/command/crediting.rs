//! Whose a file or a folder is: the student's who did the work, or nobody's.

use serde_json::{Value, json};

use crate::project::{JUROR, Project, RIGHT_PY, WRONG_PY, needs, results, says};

/// A project with `roster.csv`, and these files in `class`. One marked `!` is a wrong program.
pub fn class_of(roster: &str, files: &[&str]) -> Project {
    let project = Project::with_pairs();
    project.write("roster.csv", roster);
    for file in files {
        match file.strip_prefix('!') {
            Some(name) => project.write(&format!("class/{name}"), WRONG_PY),
            None => project.write(&format!("class/{file}"), RIGHT_PY),
        };
    }
    project
}

/// "Alpha: AC" for each student, and then "? name: AC" for each row that is nobody's.
pub fn marks(rows: &[Value]) -> String {
    let mark = |row: &Value| {
        let result = row["verdict"].as_str().or(row["status"].as_str()).unwrap();
        let late = if row["late"] == true { " late" } else { "" };
        match row["student"].as_str() {
            Some(student) => format!("{student}: {result}{late}"),
            None => format!("? {}: {result}{late}", row["name"].as_str().unwrap()),
        }
    };
    let mut marks: Vec<_> = rows.iter().map(mark).collect();
    marks.sort_by_key(|mark| mark.starts_with('?'));
    marks.join(", ")
}

pub fn graded(roster: &str, files: &[&str]) -> String {
    marks(&class_of(roster, files).rows("pairs class --roster roster.csv", 0))
}

#[test]
fn a_name_inside_a_longer_name_is_not_credited() {
    needs!("python3");
    assert_eq!(
        graded(
            "Beta Gamma\nAlpha Delta\n",
            &["alpha_beta_gamma.py", "!alpha_delta.py"]
        ),
        "Alpha Delta: several_programs, Beta Gamma: missing, ? alpha_beta_gamma.py: AC"
    );
    assert_eq!(
        graded(
            "Beta Gamma\nAnn Abel\n",
            &["omega_beta_gamma.py", "anna_bel.py"]
        ),
        "Ann Abel: missing, Beta Gamma: missing, ? anna_bel.py: AC, ? omega_beta_gamma.py: AC"
    );
}

#[test]
fn a_courses_number_is_no_students_id() {
    needs!("python3");
    let roster = "Alpha Delta,101\nBeta Gamma,102\n";
    for course in ["cs101", "cs_101", "lab-101"] {
        let files = ["omega", "beta_gamma"].map(|name| format!("{course}_{name}.py"));
        let marks = graded(roster, &files.each_ref().map(String::as_str));
        assert!(marks.starts_with("Alpha Delta: missing"), "{marks}");
    }
    assert_eq!(
        graded(
            "Alpha Delta,101\n",
            &["cs101_omega.py", "cs101_beta_gamma.py"]
        ),
        "Alpha Delta: missing, ? cs101_beta_gamma.py: AC, ? cs101_omega.py: AC"
    );
    assert_eq!(
        graded(roster, &["lab_101.py", "!beta_gamma.py"]),
        "Alpha Delta: missing, Beta Gamma: WA, ? lab_101.py: AC"
    );
    assert_eq!(
        graded(roster, &["lab_101.py", "!lab_102.py"]),
        "Alpha Delta: AC, Beta Gamma: WA"
    );
}

#[test]
fn a_year_or_a_word_for_scaffolding_is_no_students_id() {
    needs!("python3");
    let roster = "Alpha Delta,2027\nBeta Gamma,2028\n";
    assert_eq!(
        graded(roster, &["hw3_2027.py", "!beta_gamma.py"]),
        "Alpha Delta: missing, Beta Gamma: WA, ? hw3_2027.py: AC"
    );
    assert_eq!(
        graded(roster, &["hw3_2027.py", "!2028.py"]),
        "Alpha Delta: AC, Beta Gamma: WA"
    );
    assert_eq!(
        graded(
            "name,login\nAlpha Delta,test\nBeta Gamma,bg\n",
            &["test.py", "!bg.py"]
        ),
        "Alpha Delta: missing, Beta Gamma: WA, ? test.py: AC"
    );
}

#[test]
fn an_id_or_a_name_that_contradicts_the_roster_rules_the_match_out() {
    needs!("python3");
    for file in [
        "20251777_가나다.py",
        "2024001_라마바.py",
        "2024002_가나다.py",
    ] {
        assert_eq!(
            graded("2024001,가나다\n2024002,사아자\n", &[file]),
            format!("가나다: missing, 사아자: missing, ? {file}: AC")
        );
    }
}

#[test]
fn namesakes_are_told_apart_only_by_an_id() {
    needs!("python3");
    assert_eq!(
        graded("Alpha Beta\nBeta Alpha\n", &["hw3_beta_alpha.py"]),
        "Alpha Beta: missing, Beta Alpha: missing, ? hw3_beta_alpha.py: AC"
    );
    let roster = "name,email\nAlpha Beta,alpha.beta@example.org\nAlpha Beta,ab2@example.org\n";
    assert_eq!(
        graded(roster, &["alpha_beta.py"]),
        "Alpha Beta: missing, Alpha Beta: missing, ? alpha_beta.py: AC"
    );
    assert_eq!(
        graded("가나다\n", &["2024001_가나다.py", "2024002_가나다.py"]),
        "가나다: missing, ? 2024001_가나다.py: AC, ? 2024002_가나다.py: AC"
    );
}

#[test]
fn ordinary_names_match_with_no_help() {
    needs!("python3");
    let roster = "name,id,login\nAlpha Delta,2024001,\nBeta Gamma,2024002,\nEta,2024003,\n\
                  Iota Kappa,0024004,\nZoë O'Tau,2024005,zt5\n가나다,2024006,\n라마바,2024007,\n";
    let files = [
        "hw3_delta_alpha.py",
        "Gamma, Beta (1).py",
        "2024003.py",
        "24004_pairs_final.py",
        "zt5/solve.py",
        "2024006가나다_과제1.py",
        "2024007_ramaba.py",
    ];
    assert_eq!(
        graded(roster, &files),
        "Alpha Delta: AC, Beta Gamma: AC, Eta: AC, Iota Kappa: AC, Zoë O'Tau: AC, 가나다: AC, 라마바: AC"
    );
    let course = [
        "Algorithms-101-Alpha.py",
        "Algorithms-101-Beta.py",
        "Algorithms-101-Eta.py",
    ];
    assert_eq!(
        graded("Alpha,102\nBeta,103\nEta,104\nTau,101\n", &course),
        "Alpha: AC, Beta: AC, Eta: AC, Tau: missing"
    );
}

#[test]
fn a_name_inside_a_students_folder_never_changes_whose_it_is() {
    needs!("python3");
    let files = ["!alpha/beta_7_assignsubmission_file_main.py", "beta/hw.py"];
    let project = class_of("alpha\nbeta\n", &files);
    for paths in ["class", "class/alpha class/beta", "class --one-per file"] {
        let rows = project.rows(&format!("pairs {paths} --roster roster.csv"), 0);
        assert_eq!(marks(&rows), "alpha: WA, beta: AC", "{paths}");
    }
    assert_eq!(
        results(&project.rows("pairs class", 0)),
        ["alpha: WA", "beta: AC"]
    );
    assert_eq!(
        graded(
            "alpha\nbeta\neta\n",
            &["!guest/beta.py", "!guest/eta.py", "alpha/hw.py"]
        ),
        "alpha: AC, beta: missing, eta: missing, ? guest: several_programs"
    );
}

#[test]
fn students_files_that_look_like_an_export_stay_theirs() {
    needs!("python3");
    let files = [
        "alpha/prob_1463_1_dp.py",
        "alpha/sol_12852_1_dp.py",
        "!beta/prob_1463_1_dp.py",
        "!beta/sol_12852_1_dp.py",
    ];
    let project = class_of("alpha\nbeta\n", &files);
    for options in ["", "--one-per child", "--roster roster.csv"] {
        let rows = project.rows(&format!("pairs class {options}"), 0);
        assert_eq!(results(&rows), ["alpha: AC", "beta: WA"], "{options}");
    }
}

#[test]
fn sections_give_a_row_for_each_student() {
    needs!("python3");
    let files = [
        "sec-a/alpha/main.py",
        "!sec-a/beta/hw.py",
        "sec-b/eta/hw.py",
        "!sec-b/tau/hw.py",
    ];
    let project = class_of("alpha\nbeta\neta\ntau\n", &files);
    assert_eq!(
        results(&project.rows("pairs class", 0)).join(", "),
        "sec-a/alpha: AC, sec-a/beta: WA, sec-b/eta: AC, sec-b/tau: WA"
    );
    let flat = ["mon/alpha.py", "!mon/beta.py", "tue/eta.py", "!tue/tau.py"];
    for files in [files, flat] {
        assert_eq!(
            graded("alpha\nbeta\neta\ntau\n", &files),
            "alpha: AC, beta: WA, eta: AC, tau: WA"
        );
    }
}

#[test]
fn a_folder_of_students_among_the_students_gets_no_mark_until_it_is_named() {
    needs!("python3");
    let files = ["alpha.py", "extra/beta/main.py", "!extra/eta/hw.py"];
    let project = class_of("alpha\nbeta\neta\n", &files);
    let marks_of = |paths| marks(&project.rows(&format!("pairs {paths} --roster roster.csv"), 0));
    assert_eq!(
        marks_of("class"),
        "alpha: AC, beta: missing, eta: missing, ? extra: several_programs"
    );
    assert_eq!(
        marks_of("class class/extra"),
        "alpha: AC, beta: AC, eta: WA"
    );
}

#[test]
fn a_program_for_another_problem_is_nothing_handed_in() {
    needs!("python3");
    let files = [
        "!alpha/digits.py",
        "!beta/digits.py",
        "beta/solve.py",
        "eta/max_gap.py",
        "!tau/maxgap-two/main.py",
        "!hw3_zeta_digits.py",
    ];
    let project = class_of("alpha\nbeta\neta\ntau\nzeta\n", &files);
    for problem in ["maxgap", "digits", "maxgap-two"] {
        project.write(
            &format!("cases/{problem}/problem.toml"),
            "[limits]\ntime = '5s'\nmemory = '256MiB'\n[score]\nby = 'cases'\n",
        );
        for n in 1..=4 {
            project.write(&format!("cases/{problem}/{n}.in"), format!("{n}\n"));
            project.write(&format!("cases/{problem}/{n}.ans"), format!("{}\n", 2 * n));
        }
    }
    let rows = project.rows("maxgap class --roster roster.csv", 0);
    assert_eq!(
        marks(&rows),
        "alpha: missing, beta: AC, eta: AC, tau: missing, zeta: missing"
    );
    assert_eq!(rows[0]["score"], json!(null));
    assert_eq!(
        rows[0]["notes"],
        json!(["to judge it all the same, pass --entry 'digits.py'"])
    );
    let rows = project.rows("maxgap class/alpha --one-per path --entry digits.py", 0);
    assert_eq!(rows[0]["score"]["points"], 25.0);
}

#[test]
fn the_line_that_is_printed_settles_a_doubt() {
    needs!("python3", "bash");
    let roster = "name,id\nTwin,\nTwin,\nAlpha Delta,2024001\n";
    let project = class_of(roster, &["!twin.py", "-it's=$x alpha delta.py"]);
    project.write("class/Twin_7_assignsubmission_file/a.py", RIGHT_PY);
    let arguments = "grade pairs class --roster roster.csv";
    let ran = project
        .run(&format!("{arguments} --report r.html --report r.csv"))
        .success();
    let said = String::from_utf8_lossy(&ran.get_output().stdout).into_owned();
    assert!(
        said.contains("3 students and 3 unmatched uploads"),
        "{said}"
    );
    assert!(project.read("r.html").contains("Credited to nobody"));
    assert_eq!(project.read("r.csv").matches("\"unmatched\"").count(), 4);

    let options: Vec<_> = said
        .lines()
        .filter_map(|line| Some(line.split_once(", pass ")?.1))
        .collect();
    assert_eq!(
        options[1..],
        [
            "--assign 'Twin_7=line:2'",
            "--assign 'Twin_7=line:3'",
            "--assign 'twin.py=line:2'",
            "--assign 'twin.py=line:3'"
        ]
    );
    let line = format!(
        "'{JUROR}' {arguments} --format json {} {} {}",
        options[0], options[1], options[4]
    );
    let output = project
        .command_of("bash")
        .args(["-c", &line])
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let rows = report["problems"][0]["submissions"].as_array().unwrap();
    assert_eq!(marks(rows), "Alpha Delta: AC, Twin: AC, Twin: WA");
}

#[test]
fn assign_can_share_or_withdraw_an_upload_and_refuses_a_mistake() {
    needs!("python3");
    let project = class_of(
        "Alpha,101\nBeta,102\nTwin,103\nTwin,104\n",
        &["!alpha.py", "pair.py"],
    );
    let arguments = "pairs class --roster roster.csv --assign";
    let shared = format!("{arguments} pair.py=101 --assign pair.py=beta --assign alpha.py=");
    assert_eq!(
        marks(&project.rows(&shared, 0)),
        "Alpha: AC, Beta: AC, Twin: missing, Twin: missing, ? alpha.py: WA"
    );
    for (value, words) in [
        ("pair.p=101", "write it as 'pair.py=ID'"),
        ("pair.py", "names no upload"),
        ("pair.py=999", "not on the roster"),
        ("pair.py=Twin", "more than one student"),
    ] {
        let refused = project.run(&format!("grade {arguments} {value}")).code(2);
        refused.stderr(says(&[words]));
    }
}

#[test]
fn naming_one_students_folder_or_files_keeps_them_that_students() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &["alpha/beta.py", "alpha/eta.py"]);
    for (paths, alphas, others) in [
        ("class/alpha", "AC", ""),
        ("class/alpha/beta.py", "missing", ", ? beta.py: AC"),
        (
            "class --one-per file",
            "missing",
            ", ? alpha/beta.py: AC, ? alpha/eta.py: AC",
        ),
    ] {
        let rows = project.rows(&format!("pairs {paths} --roster roster.csv"), 0);
        let expected = format!("alpha: {alphas}, beta: missing, eta: missing{others}");
        assert_eq!(marks(&rows), expected, "{paths}");
    }
}

#[test]
fn a_sections_number_is_no_students_id() {
    needs!("python3");
    let files = ["1/eta.py", "!1/tau.py", "2/alpha.py", "!2/beta.py"];
    let project = class_of("1,Alpha\n2,Beta\n3,Eta\n4,Tau\n", &files);
    for paths in [
        "class",
        "class/1/eta.py class/1/tau.py class/2/alpha.py class/2/beta.py",
    ] {
        let rows = project.rows(&format!("pairs {paths} --roster roster.csv"), 0);
        assert_eq!(
            marks(&rows),
            "Alpha: AC, Beta: WA, Eta: AC, Tau: WA",
            "{paths}"
        );
    }
}

#[test]
fn folders_that_may_be_sections_get_no_mark_from_one_program_inside() {
    needs!("python3");
    let project = class_of("", &["mon/alpha/main.py", "tue/beta/main.py"]);
    for file in ["mon/beta/hw.py", "tue/alpha/hw.py"] {
        project.write(&format!("class/{file}"), "print(input())");
    }
    assert_eq!(
        results(&project.rows("pairs class", 0)),
        ["mon: several_programs", "tue: several_programs"]
    );
}

#[test]
fn the_mean_score_leaves_out_what_is_nobodys() {
    needs!("python3");
    let project = class_of("alpha\n", &["alpha.py", "!guest.py"]);
    let ran = project
        .run("grade pairs class --roster roster.csv")
        .success();
    ran.stdout(says(&["Mean score 100 of 100"]));
}

#[test]
fn a_file_name_does_not_settle_between_uploads_or_folders() {
    needs!("python3");
    for (right, other, expected) in [
        ("alpha/hw.py", "alpha/old/main.py", "several_programs"),
        ("alpha/main.py", "alpha/beta/pairs.py", "several_programs"),
        ("alpha_v2.py", "alpha_pairs.py", "several_programs"),
        ("alpha/main.py", "alpha/old/hw.py", "AC"),
        ("alpha/pairs.py", "alpha/main.py", "AC"),
        ("alpha/pairs/main.py", "alpha/sorting/main.py", "AC"),
    ] {
        let project = class_of("alpha\neta\n", &[right, "eta/main.py"]);
        project.write(&format!("class/{other}"), "print(input())");
        let rows = project.rows("pairs class --roster roster.csv", 0);
        assert_eq!(
            marks(&rows),
            format!("alpha: {expected}, eta: AC"),
            "{other}"
        );
    }
}

#[test]
fn a_folder_called_a_section_may_hold_one_student() {
    needs!("python3");
    assert_eq!(
        graded("alpha\nbeta\n", &["secA/alpha.py", "!secB/beta.py"]),
        "alpha: AC, beta: WA"
    );
}

#[test]
fn a_name_that_is_nearly_a_students_is_not_credited() {
    needs!("python3");
    let roster = "name,email\nAlpha Hưng,ah@example.org\nBeta Gamma,beta.gamma@example.org\n";
    assert_eq!(
        graded(roster, &["Alpha Hùng.py", "beta.gamma2.py"]),
        "Alpha Hưng: missing, Beta Gamma: missing, ? Alpha Hùng.py: AC, ? beta.gamma2.py: AC"
    );
    assert_eq!(
        graded(roster, &["Alpha Hung.py", "beta.gamma_2.py"]),
        "Alpha Hưng: AC, Beta Gamma: AC"
    );
}

#[test]
fn a_login_that_goes_on_is_another_login() {
    needs!("python3");
    let roster = "name,github username\nAlpha Delta,adel\nBeta Gamma,bgam\n";
    assert_eq!(
        graded(roster, &["hw1-adel-dev2.py", "hw1-bgam-v2.py"]),
        "Alpha Delta: missing, Beta Gamma: AC, ? hw1-adel-dev2.py: AC"
    );
}

#[test]
fn the_year_of_a_date_is_no_students_id() {
    needs!("python3");
    assert_eq!(
        graded("Alpha,2026\nBeta,2027\n", &["2026-10-04.py", "2027.py"]),
        "Alpha: missing, Beta: AC, ? 2026-10-04.py: AC"
    );
}

#[test]
fn a_name_that_two_students_could_have_written_is_not_credited() {
    needs!("python3");
    assert_eq!(
        graded(
            "name,login\nAlpha Delta,adel\nAleph Delta,adel2\n",
            &["adel-2.py", "!adel2.py"]
        ),
        "Aleph Delta: several_programs, Alpha Delta: missing, ? adel-2.py: AC"
    );
    assert_eq!(
        graded("Al Pha\nAlpha Delta\n", &["Alpha_hw3.py", "!Al Pha.py"]),
        "Al Pha: several_programs, Alpha Delta: missing, ? Alpha_hw3.py: AC"
    );
}

//! Work that may be another student's or another group's.

use serde_json::Value;

use crate::crediting::{class_of, graded, marks};
use crate::doubtful_programs::GRADE;
use crate::homework::{DOUBLE, SQUARE};
use crate::project::{Project, needs};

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
fn a_folder_of_late_work_is_no_other_section() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/beta_gamma/q1.py", DOUBLE)
        .write("class/late/alpha_delta/q2.py", SQUARE)
        .write("class/late/beta_gamma/q2.py", SQUARE);
    assert_eq!(
        project.totals("class class/late --roster roster.csv")[0],
        "Alpha Delta: 30 70 = 100"
    );
}

#[test]
fn a_login_that_is_a_word_of_the_problem_or_a_given_name_is_not_enough() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "roster.csv",
            "name,login\nAlpha Delta,gap\nBeta Gamma,bgamma\n",
        )
        .write("class/gap.py", DOUBLE)
        .write("class/bgamma.py", DOUBLE);
    assert_eq!(
        marks(&project.rows("max-gap class --roster roster.csv", 0)),
        "Alpha Delta: missing, Beta Gamma: AC, ? gap.py: AC"
    );
    let roster = "name,email\nAlpha Delta,alpha@example.org\nBeta Gamma,bgamma@example.org\n";
    for (other, expected) in [
        (
            "beta_gamma.py",
            "Alpha Delta: missing, Beta Gamma: AC, ? alpha.py: AC",
        ),
        ("bgamma.py", "Alpha Delta: AC, Beta Gamma: AC"),
    ] {
        assert_eq!(graded(roster, &["alpha.py", other]), expected);
    }
}

#[test]
fn a_file_with_another_students_full_name_earns_nobody_a_total() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/alpha_delta/102_beta_gamma_q2.py", SQUARE)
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
fn a_letter_after_a_name_does_not_make_it_another_students() {
    needs!("python3");
    let both = "Zeta Rho\nZeta Rhos\n";
    let logins = "name,login\nAlpha Delta,zrho\nBeta Gamma,zrhos\n";
    for (roster, file, expected) in [
        (
            both,
            "Zeta Rho's homework.py",
            "Zeta Rho: AC, Zeta Rhos: missing",
        ),
        (both, "zeta_rhos.py", "Zeta Rho: missing, Zeta Rhos: AC"),
        (
            both,
            "zeta_rho_s.py",
            "Zeta Rho: missing, Zeta Rhos: missing",
        ),
        ("Zeta Rhos\n", "Zeta Rho’s_hw.py", "Zeta Rhos: missing"),
        (
            logins,
            "zrho_s.py",
            "Alpha Delta: missing, Beta Gamma: missing",
        ),
    ] {
        let marks = graded(roster, &[file, "other.py"]);
        assert!(marks.starts_with(expected), "{file}: {marks}");
    }
}

#[test]
fn the_name_of_the_work_is_not_a_students_login() {
    needs!("python3");
    let roster = "name,login\nAlpha Delta,adelta\nEta Omega,hw3\nZeta Rho,ps3\n";
    let marks = graded(roster, &["alpha_delta_hw3.py", "hw3.py", "ps3.py"]);
    assert!(
        marks.starts_with("Alpha Delta: AC, Eta Omega: missing, Zeta Rho: missing"),
        "{marks}"
    );
    let marks = graded(roster, &["adelta.py", "ps3.py"]);
    assert_eq!(marks, "Alpha Delta: AC, Eta Omega: missing, Zeta Rho: AC");
}

#[test]
fn a_second_try_is_not_the_work_of_a_numbered_login() {
    needs!("python3");
    let roster = "name,login\nAlpha Delta,pairs2\nEta Omega,draft2\nZeta Rho,zeta2\n";
    let marks = graded(roster, &["pairs2.py", "draft2.py"]);
    assert!(
        marks.starts_with("Alpha Delta: missing, Eta Omega: missing"),
        "{marks}"
    );
    for (login, mark) in [
        ("zeta2", "missing"),
        ("sum", "missing"),
        ("ps3", "missing"),
        ("zrho", "AC"),
    ] {
        let roster = roster.replace("zeta2", login);
        let marks = graded(&roster, &["alpha_delta.py", &format!("{login}.py")]);
        assert!(marks.contains(&format!("Zeta Rho: {mark}")), "{marks}");
    }
}

#[test]
fn one_students_numbered_tasks_do_not_go_to_the_students_with_those_ids() {
    needs!("python3");
    let two = "id,name\n1,Alpha Delta\n2,Beta Gamma\n";
    let three = &*format!("{two}12,Zeta Rho\n");
    for (roster, files, credited) in [
        (three, &["1.py", "2.py"][..], 0),
        (three, &["1/main.py", "2/main.py", "zeta_rho.py"], 1),
        (three, &["1.py", "12.py"], 2),
        (two, &["1.py", "2.py"], 2),
        (two, &["gamma_hw/1.py", "gamma_hw/2.py"], 0),
    ] {
        let rows = class_of(roster, files).rows(GRADE, 0);
        let is_credited = |row: &&Value| row["student"].is_string() && row["verdict"] == "AC";
        assert_eq!(
            rows.iter().filter(is_credited).count(),
            credited,
            "{files:?}"
        );
    }
}

#[test]
fn the_year_of_a_date_is_no_id_in_any_order() {
    needs!("python3");
    let roster = "id,name\n2025,Alpha Delta\n2026,Beta Gamma\n";
    for dated in ["hw3_12-10-2026.py", "1.2.2026.py", "2026-1-2.py"] {
        let marks = graded(roster, &["2025.py", dated]);
        assert!(
            marks.starts_with("Alpha Delta: AC, Beta Gamma: missing"),
            "{marks}"
        );
    }
}

#[test]
fn a_version_or_a_label_is_not_a_classmates_initial() {
    needs!("python3");
    let roster = "Alpha Delta\nAlpha Delta V\n";
    assert_eq!(
        graded(roster, &["!alpha_delta.py", "alpha_delta_v2.py"]),
        "Alpha Delta: several_programs, Alpha Delta V: missing, ? alpha_delta_v2.py: AC"
    );
    let project = Project::homework("");
    project
        .write("roster.csv", "Omega Psi\nOmega Psi B\n")
        .write("class/omega_psi_a.py", DOUBLE)
        .write("class/omega_psi_b.py", SQUARE);
    let rows = project.totals("class --roster roster.csv");
    assert!(
        rows.contains(&"Omega Psi: 30 missing = none".into()),
        "{rows:?}"
    );
}

#[test]
fn a_courses_folder_is_not_from_the_student_with_that_login() {
    needs!("python3");
    let project = Project::homework("");
    let roster = "name,email\nAlpha Delta,ad@x.example\nChi Sigma,cs@x.example\n";
    project
        .write("roster.csv", roster)
        .write("one/cs/alpha/q1.py", crate::homework::DOUBLE)
        .write("two/cs/q1.py", crate::homework::DOUBLE);
    for (class, expected) in [
        ("one", "missing missing = none"),
        ("one/cs", "missing missing = none"),
        ("two", "30 0 = 30"),
    ] {
        let totals = project.totals(&format!("{class} --roster roster.csv"));
        assert!(
            totals.contains(&format!("Chi Sigma: {expected}")),
            "{class}: {totals:?}"
        );
    }
}

#[test]
fn an_id_that_is_another_students_roll_number_credits_nobody() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/11.py", crate::homework::SQUARE)
        .write("class/12.py", crate::homework::WRONG);
    for (heading, numbers, unmatched) in [
        ("Roll No", [12, 11], 2),
        ("Seat #", [12, 13], 1),
        ("Roll No", [11, 12], 0),
        ("Midterm", [12, 11], 0),
        ("Room No", [12, 12], 0),
    ] {
        let [alpha, beta] = numbers;
        let roster = format!("ID,Name,{heading}\n11,Alpha Delta,{alpha}\n12,Beta Gamma,{beta}\n");
        project.write("roster.csv", roster);
        let rows = project.rows("digits class --roster roster.csv", 0);
        assert_eq!(rows.len() - 2, unmatched, "{heading} {numbers:?}");
    }
}

#[test]
fn a_file_with_another_students_login_leaves_both_marks_open() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "roster.csv",
            "name,login\nAlpha Delta,adelta\nBeta Gamma,bgamma\n",
        )
        .write("class/Alpha Delta/adelta_q1.py", crate::homework::DOUBLE)
        .write("class/Alpha Delta/bgamma_q2.py", crate::homework::SQUARE)
        .write("class/Beta Gamma/bgamma_q1.py", crate::homework::DOUBLE)
        .write("class/Beta Gamma/bgamma_q2.py", crate::homework::WRONG);
    assert_eq!(
        project.totals("class --roster roster.csv"),
        [
            "Alpha Delta: 30 several_programs = none",
            "Beta Gamma: 30 several_programs = none"
        ]
    );
}

#[test]
fn a_file_with_a_part_of_another_students_name_gets_no_mark() {
    needs!("python3");
    let roster = "Alpha Delta\nBeta Gamma\nZeta Rho\n";
    for name in ["gamma_hw2", "bgamma", "betagamma", "gammabeta_102_9001_hw"] {
        assert_eq!(
            graded(roster, &[&format!("alpha_delta/{name}.py")]),
            "Alpha Delta: several_programs, Beta Gamma: missing, Zeta Rho: missing"
        );
    }
    let files = [
        "alpha_delta/gamma.py",
        "beta_gamma/gamma.py",
        "zeta_rho/gamma.py",
    ];
    assert_eq!(
        graded(roster, &files),
        "Alpha Delta: AC, Beta Gamma: AC, Zeta Rho: AC"
    );
}

#[test]
fn an_upload_with_initials_or_the_end_of_an_id_keeps_a_zero_open() {
    needs!("python3");
    let roster = "name,id\nAlpha Delta,2024517\nBeta Gamma,2024638\n";
    for name in ["bg_fixed.py", "638_fixed.py"] {
        assert_eq!(
            graded(roster, &["!alpha_delta.py", "!beta_gamma.py", name]),
            format!("Alpha Delta: WA, Beta Gamma: several_programs, ? {name}: AC")
        );
    }
}

#[test]
fn an_upload_that_is_signed_inside_keeps_a_zero_open() {
    needs!("python3");
    let project = class_of(
        "Alpha Delta\nZeta Rho\n",
        &["!alpha_delta.py", "!zeta_rho.py"],
    );
    project.write("class/add.py", format!("# Name: Zeta Rho\n{DOUBLE}"));
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "Alpha Delta: WA, Zeta Rho: several_programs, ? add.py: AC"
    );
}

#[test]
fn a_student_whose_group_may_be_a_list_is_told_of_its_upload() {
    needs!("python3");
    let roster = "name,group\nAlpha Delta,Team 1\nBeta Gamma,\"Lab A, Team 1\"\n";
    let project = class_of(roster, &["Team 1_11_assignsubmission_file/main.py"]);
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "Alpha Delta: AC, Beta Gamma: missing");
    let notes = rows[1]["notes"].to_string();
    assert!(notes.contains("call the column `groups`"), "{notes}");
}

#[test]
fn a_number_after_a_name_may_be_a_namesakes_suffix() {
    needs!("python3");
    assert_eq!(
        graded(
            "Eta Tau\nEta Tau II\nZeta Rho\n",
            &["eta_tau_2.py", "zeta_rho_2.py"]
        ),
        "Eta Tau: missing, Eta Tau II: missing, Zeta Rho: AC, ? eta_tau_2.py: AC"
    );
}

#[test]
fn a_file_that_a_classmate_has_signed_gives_its_name_no_mark() {
    needs!("python3");
    let project = Project::homework("");
    let roster =
        "name,id\nAlpha Delta,2024001\nBeta Gamma,2024002\nEta Theta,2024003\nZeta Rho,2024004\n";
    project.write("roster.csv", roster);
    for id in 1..=3 {
        let code = format!("# Starter code by Zeta Rho\nguest = 'Alpha Delta'\n{DOUBLE}");
        project.write(&format!("class/202400{id}_q1.py"), code);
    }
    for (header, options, expected) in [
        (
            "# Eta Theta",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "\"\"\"\nID: 2024003\n\"\"\"",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "# Name: Eta Theta\n# ID: 2024002",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "NAME = 'Eta Theta'",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "__author__ = 'Eta Theta'",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "# Eta Theta, 2024002",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "# Beta Gamma (2024002), Eta Theta",
            "",
            ["30 70 = 100", "30 missing = none"],
        ),
        (
            "# Eta Theta\n# Thanks to Beta Gamma",
            "",
            ["30 several_programs = none", "30 missing = none"],
        ),
        (
            "# Beta Gamma and Eta Theta",
            "",
            ["30 70 = 100", "30 missing = none"],
        ),
        (
            "# Eta Theta",
            "--assign 2024002_q2.py=2024003",
            ["30 0 = 30", "30 70 = 100"],
        ),
        (
            "# Eta Theta",
            "--assign 2024002_q2.py=2024002",
            ["30 70 = 100", "30 0 = 30"],
        ),
    ] {
        project.write("class/2024002_q2.py", format!("{header}\n{SQUARE}"));
        let totals = project.totals(&format!("class --roster roster.csv {options}"));
        let cells = Vec::from_iter(totals.iter().flat_map(|row| row.rsplit(": ").next()));
        assert_eq!(
            cells[..3],
            ["30 0 = 30", expected[0], expected[1]],
            "{header}"
        );
    }
}

#[test]
fn a_student_who_is_named_in_a_note_gets_no_zero() {
    needs!("python3");
    for (folder, first) in [
        ("alpha_delta", "Alpha Delta: 30 70 = 100"),
        (
            "101",
            "Alpha Delta: several_programs several_programs = none",
        ),
    ] {
        let project = Project::homework("");
        project
            .write(&format!("class/{folder}/q1.py"), DOUBLE)
            .write(&format!("class/{folder}/q2.py"), SQUARE)
            .write(&format!("class/{folder}/README.txt"), "By Beta Gamma")
            .write("class/102/q1.py", "print(0)");
        assert_eq!(
            project.totals("class --roster roster.csv"),
            [first, "Beta Gamma: several_programs missing = none"]
        );
    }
}

#[test]
fn a_label_that_may_be_a_namesakes_middle_initial_credits_nobody() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write(
            "roster.csv",
            "name,id\nAlpha Delta,101\nAlpha Bravo Delta,102\n",
        )
        .write("class/Delta_Alpha_q1.py", DOUBLE)
        .write("class/Delta_Alpha_B_q2.py", SQUARE);
    assert_eq!(
        project.totals("class --roster roster.csv")[..2],
        [
            "Alpha Bravo Delta: missing missing = none",
            "Alpha Delta: 30 missing = none"
        ]
    );
}

//! Telling a homework's students apart by the names of their uploads alone.

use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, needs, says};

#[test]
fn students_who_are_numbered_like_problems_are_not_made_one() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/P1/main.py", DOUBLE)
        .write("class/P2/digits.py", SQUARE)
        .write("class/P3/digits.py", SQUARE);
    project
        .run("grade week.toml class")
        .code(2)
        .stderr(says(&["P1 is named like a problem", "P3"]));
    project
        .run("grade week.toml class --one-per path")
        .success();
}

#[test]
fn without_a_roster_a_word_for_the_work_makes_no_second_student() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_q1.py", DOUBLE)
        .write("class/alpha_q2_final.py", SQUARE)
        .write("class/beta_q1.py", DOUBLE);
    assert_eq!(
        project.totals("class"),
        ["alpha: 30 70 = 100", "beta: 30 0 = 30"]
    );
}

#[test]
fn without_a_roster_rows_that_may_be_one_students_get_no_total() {
    needs!("python3");
    for (files, totals) in [
        ("eta_psi_q1 etapsi_q2", "none none"),
        ("eta_q1_sum eta_q2_max rho_q1 rho_q2", "none none 100"),
        ("q1/eta q2/2024003 q1/rho q2/rho", "none none 100"),
        ("eta_q1 eta_q2 eta_psi_q1", "100 none"),
        ("!eta_q1 eta_q2 eta_psi_q1", "none none"),
        ("eta/q1 eta_psi/q2", "none none"),
        ("eta_psi/q1 psi_eta/q2", "none none"),
        ("eta/q1 rho/q2", "30 70"),
        ("eta_q1 rho_q1", "30 30"),
    ] {
        let project = Project::homework("");
        for file in files.split(' ') {
            let code = if file.contains("q1") { DOUBLE } else { SQUARE };
            let (file, code) = file
                .strip_prefix('!')
                .map_or((file, code), |file| (file, WRONG));
            project.write(&format!("class/{file}.py"), code);
        }
        let rows = project.totals("class");
        let found = Vec::from_iter(rows.iter().flat_map(|row| row.rsplit(' ').next()));
        assert_eq!(found.join(" "), totals, "{rows:?}");
    }
}

#[test]
fn without_a_roster_two_batches_of_a_class_are_not_two_students() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("monday/Alpha Delta/q1.py", DOUBLE)
        .write("monday/Beta Gamma/q2.py", SQUARE)
        .write("tuesday/Alpha Delta/q2.py", WRONG)
        .write("tuesday/Beta Gamma/q1.py", WRONG);
    project
        .run("grade week.toml monday tuesday")
        .code(2)
        .stderr(says(&["each may hold several students"]));
}

#[test]
fn two_folders_whose_names_differ_by_a_typo_get_no_total() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/alpha_detla/q2.py", SQUARE)
        .write("class/student1/q1.py", DOUBLE)
        .write("class/student2/q2.py", SQUARE);
    assert_eq!(
        project.totals("class"),
        [
            "alpha_delta: 30 missing = none",
            "alpha_detla: missing 70 = none",
            "student1: 30 0 = 30",
            "student2: 0 70 = 70"
        ]
    );
}

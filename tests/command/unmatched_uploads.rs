//! Uploads that are credited to nobody, and the marks that they keep open.

use crate::crediting::marks;
use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, needs};
use crate::zips::zip;

#[test]
fn a_problem_is_no_zero_while_an_upload_of_nobodys_would_fill_it() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/101_q1.py", DOUBLE)
        .write("class/110_q2.py", SQUARE)
        .write("class/102_q2.py", SQUARE);
    for (options, alpha) in [
        ("", "Alpha Delta: 30 missing = none"),
        ("--assign 110_q2.py=", "Alpha Delta: 30 0 = 30"),
        ("--assign 110_q2.py=101", "Alpha Delta: 30 70 = 100"),
    ] {
        let mut rows = project.totals(&format!("class --roster roster.csv {options}"));
        rows.retain(|row| !row.starts_with("110"));
        assert_eq!(rows, [alpha, "Beta Gamma: 0 70 = 70"]);
    }
}

#[test]
fn a_mark_is_open_while_an_unmatched_upload_may_better_it() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("alpha_delta_q2.py", WRONG),
        ("omega_alpha_delta_q2.py", SQUARE),
        ("beta_gamma_q1.py", WRONG),
        ("beta_gamma_q2.py", SQUARE),
        ("sigma_beta_gamma_q1.py", WRONG),
    ];
    project.write("class.zip", zip(files));
    let class = "class.zip --roster roster.csv";
    assert_eq!(
        project.totals(class)[..2],
        [
            "Alpha Delta: missing several_programs = none",
            "Beta Gamma: 0 70 = 70"
        ]
    );
    let settled = project.totals(&format!("{class} --assign omega_alpha_delta_q2.py="));
    assert_eq!(settled[0], "Alpha Delta: 0 0 = 0");
}

#[test]
fn a_loose_file_with_a_tasks_number_may_be_anybodys() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("roster.csv", "id,name\n1,Alpha Delta\n2,Beta Gamma\n")
        .write("class/Alpha Delta/q1.py", DOUBLE)
        .write("class/2.py", SQUARE);
    let rows = project.totals("class --roster roster.csv");
    assert!(
        rows.contains(&"Alpha Delta: 30 missing = none".into()),
        "{rows:?}"
    );
}

#[test]
fn a_problem_is_no_zero_while_nobodys_program_names_no_problem() {
    needs!("python3");
    for (stray, total) in [
        ("solution.py", "30 missing = none"),
        ("q2.pdf", "30 missing = none"),
        ("q2.rar", "30 missing = none"),
        ("Untitled.ipynb", "30 missing = none"),
        ("sheet.pdf", "30 0 = 30"),
    ] {
        let project = Project::homework("");
        project
            .write("class/101_q1.py", DOUBLE)
            .write("class/102_q1.py", DOUBLE)
            .write(&format!("class/{stray}"), "");
        let totals = project.totals("class --roster roster.csv");
        assert_eq!(totals[0], format!("Alpha Delta: {total}"), "{stray}");
    }
}

#[test]
fn a_mark_is_open_while_a_better_upload_has_a_typo_in_its_name() {
    needs!("python3");
    for (stray, status) in [
        ("2042001_fixed.py", "several_programs"),
        ("202401.py", "several_programs"),
        ("alhpa_detla.py", "several_programs"),
        ("alpha_fixed.ipynb", "several_programs"),
        ("alpa_delta.txt", "several_programs"),
        ("alpha_report.pdf", "judged"),
        ("omega_rho.py", "judged"),
        ("2025999.py", "judged"),
    ] {
        let project = Project::homework("");
        project
            .write("roster.csv", "name,id\nAlpha Delta,2024001\n")
            .write("class/2024001.py", WRONG)
            .write(&format!("class/{stray}"), SQUARE);
        let rows = project.rows("digits class --roster roster.csv", 0);
        let own = rows.iter().find(|row| row["id"] == "2024001").unwrap();
        assert_eq!(own["status"], status, "{stray}");
    }
}

#[test]
fn a_partner_who_is_named_in_part_gets_no_zero() {
    needs!("python3");
    for name in ["101_alpha_delta_and_beta", "alpha_delta_and_beta"] {
        let project = Project::homework("");
        project
            .write("class/101_q1.py", DOUBLE)
            .write("class/102_q1.py", DOUBLE)
            .write(&format!("class/{name}_q2.py"), SQUARE);
        let totals = project.totals("class --roster roster.csv");
        let expected = "Beta Gamma: 30 missing = none".into();
        assert!(totals.contains(&expected), "{totals:?}");
    }
}

#[test]
fn a_name_that_is_run_together_with_a_word_keeps_a_zero_open() {
    needs!("python3");
    for name in ["alphadeltafixed", "adeltafixed", "fixeddelta", "alphaq2"] {
        let project = Project::homework("");
        project
            .write("class/alpha_delta.py", WRONG)
            .write("class/beta_gamma.py", WRONG)
            .write(&format!("class/{name}.py"), DOUBLE);
        let marks = marks(&project.rows("max-gap class --roster roster.csv", 0));
        assert!(marks.contains("Alpha Delta: several_programs"), "{marks}");
        assert!(marks.contains("Beta Gamma: WA"), "{marks}");
    }
}

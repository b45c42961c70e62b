//! Exports from Canvas and Moodle: ids, groups, resubmissions and worksheets.

use serde_json::json;

use crate::crediting::{class_of, graded, marks};
use crate::project::{Project, RIGHT_PY, WRONG_PY, needs};
use crate::zips::zip;

const GRADEBOOK: &str = "Student,ID,SIS User ID,Section\n    Points Possible,,,\n\
                         \"Delta, Alpha\",101,2024001,A\n\"Gamma, Beta\",102,2024002,A\n";

#[test]
fn a_canvas_id_that_is_not_the_gradebooks_rules_the_match_out() {
    needs!("python3");
    let files = ["deltaalpha_7777_9001_a.py", "!gammabeta_102_9002_a.py"];
    assert_eq!(
        graded(GRADEBOOK, &files),
        "Delta, Alpha: missing, Gamma, Beta: WA, ? deltaalpha: AC"
    );
    assert_eq!(
        graded("Alpha Delta,101\n", &["deltaalpha_999_9001_a.py"]),
        "Alpha Delta: missing, ? deltaalpha: AC"
    );
    // Student numbers are not Canvas's ids, so they contradict nothing.
    assert_eq!(
        graded("Alpha Delta,2024001\nBeta Gamma,2024002\n", &files),
        "Alpha Delta: AC, Beta Gamma: WA"
    );
}

#[test]
fn each_member_of_a_moodle_group_gets_its_mark() {
    needs!("python3");
    let files = [
        "Team A_1_assignsubmission_file/a.py",
        "!Team B_2_assignsubmission_file/a.py",
        "Default group_assignsubmission_file/b.py",
    ];
    let worksheet = "Identifier,Full name,Status,Group\nParticipant 1,Alpha,,Team B\n\
                     Participant 2,Beta,,Team A\nParticipant 3,Eta,,Team B\n\
                     Participant 4,Tau,,Default group\n";
    let rows = class_of(worksheet, &files).rows("pairs class --roster roster.csv", 0);
    assert_eq!(marks(&rows), "Alpha: WA, Beta: AC, Eta: WA, Tau: AC");
    assert_eq!(
        json!([rows[0]["group"], rows[0]["copies"]]),
        json!(["Team B", 0])
    );

    let no_groups = "Identifier,Full name\nParticipant 1,Alpha\nParticipant 2,Beta\n";
    assert_eq!(
        graded(no_groups, &files[..2]),
        "Alpha: missing, Beta: missing, ? Team A: AC, ? Team B: WA"
    );
}

#[test]
fn a_canvas_group_needs_a_roster_with_groups() {
    needs!("python3");
    let files = ["team1_101_9001_a.py", "!team2_103_9002_a.py"];
    let groups = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id\n\
                  Alpha,101,,a1,A,Team 1,7\nBeta,102,,b2,A,Team 1,7\nEta,103,,e3,A,Team 2,8\n";
    assert_eq!(graded(groups, &files), "Alpha: AC, Beta: AC, Eta: WA");
    let rows = class_of(GRADEBOOK, &files[..1]).rows("pairs class --roster roster.csv", 0);
    assert_eq!(
        marks(&rows),
        "Delta, Alpha: missing, Gamma, Beta: missing, ? team1: AC"
    );
    assert_eq!(rows[2]["id"], json!(null));
}

#[test]
fn a_resubmission_is_judged_with_its_own_lateness() {
    needs!("python3");
    let roster = "Alpha,2024001\nBeta,2024002\n";
    for (newer, expected) in [
        ("alpha_LATE_101_9010_solution.py", "AC late"),
        ("alpha_LATE_101_9010_main.py", "AC late"),
        ("alpha_101_9010_main-1.py", "AC"),
        ("alpha_LATE_101_9010_report.pdf", "WA"),
        // These could be one attempt or two.
        ("alpha_101_9010_solution.py", "several_programs"),
    ] {
        let project = class_of(roster, &[newer, "beta_102_9001_a.py"]);
        project.write("class/alpha_101_9004_main.py", "print(input())");
        let rows = project.rows("pairs class --roster roster.csv", 0);
        assert_eq!(
            marks(&rows),
            format!("Alpha: {expected}, Beta: AC"),
            "{newer}"
        );
    }
}

#[test]
fn the_newer_of_two_downloads_counts() {
    needs!("python3");
    let project = class_of("Alpha\nBeta\nEta\n", &["eta.py"]);
    let beta = ("beta_102_9001_a.py", WRONG_PY);
    project.write(
        "old.zip",
        zip([("alpha_101_9004_main.py", "input()"), beta]),
    );
    project.write(
        "new.zip",
        zip([("alpha_101_9010_solve.py", RIGHT_PY), beta]),
    );
    let rows = project.rows("pairs new.zip old.zip class/eta.py --roster roster.csv", 0);
    assert_eq!(marks(&rows), "Alpha: AC, Beta: WA, Eta: AC");
}

#[test]
fn a_worksheet_is_read_in_any_language() {
    needs!("python3");
    let files = [
        "Twin_11_assignsubmission_file/a.py",
        "!Twin_12_assignsubmission_file/a.py",
    ];
    for (heading, title) in [
        (
            "Identifiant,Nom complet,Adresse de courriel,Statut,Note",
            "Participant ",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung",
            "Teilnehmer/in",
        ),
        (
            "Tunniste,Koko nimi,Sähköpostiosoite,Tila,Arvosana",
            "Osallistuja ",
        ),
        ("識別子,氏名,メールアドレス,ステータス,評点", "参加者"),
    ] {
        let rows = format!("{title}11,Twin,a@example.org,-,\n{title}12,Twin,b@example.org,-,\n");
        assert_eq!(
            graded(&format!("{heading}\n{rows}"), &files),
            "Twin: AC, Twin: WA",
            "{heading}"
        );
    }
}

#[test]
fn a_worksheet_may_hold_long_online_text() {
    needs!("python3");
    let text = "print(\"\"a, b\"\")\n".repeat(500);
    let worksheet = format!(
        "Identifier,Full name,Online text\nParticipant 1,Alpha,\"{text}\"\nParticipant 2,Beta,\n"
    );
    assert_eq!(
        graded(&worksheet, &["Beta_2_assignsubmission_file/a.py"]),
        "Alpha: missing, Beta: AC"
    );
}

#[test]
fn blind_marking_gives_each_junit_test_its_own_name() {
    needs!("python3");
    let files = [
        "Participant_11_assignsubmission_file/a.py",
        "!Participant_12_assignsubmission_file/a.py",
    ];
    let worksheet = "Identifier,Status,Grade\nParticipant 11,Submitted,\nParticipant 12,Late,\n";
    assert_eq!(
        graded(worksheet, &files),
        "Participant 11: AC, Participant 12: WA"
    );
    let project = class_of(worksheet, &files);
    for (options, names) in [
        ("", ["Participant (11)", "Participant (12)"]),
        ("--roster roster.csv", ["Participant 11", "Participant 12"]),
    ] {
        project
            .run(&format!("grade pairs class --report r.xml {options}"))
            .success();
        let written = project.read("r.xml");
        for name in names {
            assert!(
                written.contains(&format!("<testcase name=\"{name}\"")),
                "{written}"
            );
        }
    }
}

#[test]
fn a_worksheet_may_be_rearranged_and_totalled() {
    needs!("python3");
    let worksheet =
        "Bewertung,Vollständiger Name,ID\n,Twin,Teilnehmer/in11\n,Twin,Teilnehmer/in12\n0,Total,\n";
    let files = [
        "Twin_11_assignsubmission_file/a.py",
        "!Twin_12_assignsubmission_file/a.py",
    ];
    assert_eq!(graded(worksheet, &files), "Twin: AC, Twin: WA");
}

#[test]
fn a_group_whose_name_holds_a_students_is_not_that_student() {
    needs!("python3");
    assert_eq!(
        graded(
            "Identifier,Full name\nParticipant 1,Eta\n",
            &["Theta_1_assignsubmission_file/a.py"]
        ),
        "Eta: missing, ? Theta: AC"
    );
}

#[test]
fn groups_that_share_a_name_do_not_share_a_mark() {
    needs!("python3");
    let upload = ["team1_101_9001_a.py"];
    let with_ids = "name,canvas_user_id,sections,group_name,canvas_group_id\n\
                    Alpha,101,A,Team 1,501\nBeta,102,B,Team 1,501\nEta,103,B,Team 1,601\n";
    assert_eq!(
        graded(with_ids, &upload),
        "Alpha: AC, Beta: AC, Eta: missing"
    );
    let with_sections = "name,section,group\nAlpha,A,Team 1\nEta,B,Team 1\n";
    assert_eq!(
        graded(with_sections, &upload),
        "Alpha: missing, Eta: missing, ? team1: AC"
    );
}

#[test]
fn a_moodle_participant_may_be_in_several_groups() {
    needs!("python3");
    let roster = "First name,Last name,Groups\nAlpha,Delta,\"Lab A, Team 1\"\nBeta,Gamma,Lab A\n";
    assert_eq!(
        graded(roster, &["Team 1_55_assignsubmission_file/a.py"]),
        "Alpha Delta: AC, Beta Gamma: missing"
    );
}

#[test]
fn a_later_attempt_without_a_program_for_this_problem_keeps_the_earlier_program() {
    needs!("python3");
    let project = class_of("Alpha\nBeta\nEta\n", &[]);
    let manifest = "[limits]\ntime = '5s'\nmemory = '256MiB'\n";
    for problem in ["twice", "digits"] {
        project
            .write(&format!("cases/{problem}/problem.toml"), manifest)
            .write(&format!("cases/{problem}/1.in"), "2\n")
            .write(&format!("cases/{problem}/1.ans"), "4\n");
    }
    let main = "from util import f\nprint(f(int(input())))";
    let first = [
        ("alpha_101_9001_util.py", "def f(n): return 0"),
        ("alpha_101_9002_main.py", main),
        ("beta_102_9003_main.py", RIGHT_PY),
        ("eta_103_9004_twice.py", RIGHT_PY),
    ];
    let second = [
        ("alpha_LATE_101_9011_util-1.py", "def f(n): return 2 * n"),
        ("beta_LATE_102_9012_test_main.py", "import unittest"),
        ("eta_LATE_103_9013_digits.py", WRONG_PY),
    ];
    project
        .write("1.zip", zip(first))
        .write("2.zip", zip(second));
    let rows = project.rows("twice 1.zip 2.zip --roster roster.csv", 0);
    assert_eq!(marks(&rows), "Alpha: AC late, Beta: AC, Eta: AC");
}

#[test]
fn a_number_that_canvas_would_not_have_added_makes_no_newer_version() {
    needs!("python3");
    for (first, second, mark) in [
        ("hw.py", "hw-1.py", "AC"),
        ("hw.py", "hw-3.py", "several_programs"),
        ("hw-1.py", "hw.py", "several_programs"),
    ] {
        let project = class_of(GRADEBOOK, &[&format!("deltaalpha_101_9002_{second}")]);
        let first = format!("class/deltaalpha_101_9001_{first}");
        project.write(&first, "print(3 * int(input()))\n");
        assert_eq!(
            marks(&project.rows("pairs class --roster roster.csv", 0)),
            format!("Delta, Alpha: {mark}, Gamma, Beta: missing")
        );
    }
}

#[test]
fn a_draft_in_moodle_is_noted() {
    needs!("python3");
    let project = Project::with_pairs();
    project
        .write("class/Alpha Delta_7_assignsubmission_file/a.py", RIGHT_PY)
        .write(
            "sheet.csv",
            "Identifier,Full name,Status\nParticipant 7,Alpha Delta,Draft (not submitted) - \n",
        );
    let rows = project.rows("pairs class --roster sheet.csv", 0);
    assert_eq!(
        rows[0]["notes"][0],
        "Moodle has this as a draft, which was not submitted"
    );
}

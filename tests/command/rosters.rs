//! Rosters that are wrong, or too long.

use crate::crediting::class_of;
use crate::project::says;

#[track_caller]
fn assert_refused(roster: &str, words: &[&str]) {
    let project = class_of(roster, &["alpha.pdf"]);
    let refused = project.run("grade pairs class --roster roster.csv").code(2);
    refused.stderr(says(&[&["roster.csv"], words].concat()));
}

#[test]
fn two_names_with_one_id_are_an_error() {
    assert_refused(
        "name,id\r\nAlpha Delta,s101\r\n\r\nBeta Gamma,S101\r\n",
        &["`Alpha Delta` (line 2)", "`Beta Gamma` (line 4)", "S101"],
    );
}

#[test]
fn rows_are_one_student_only_if_they_share_an_id() {
    let roster =
        "name,id,email\nTwin,,\nTwin,,\nAlpha,7,\nALPHA,7,a@example.org\nBeta,-,\nEta,-,\n";
    let rows = class_of(roster, &["alpha.pdf"]).rows("pairs class --roster roster.csv", 0);
    let students = Vec::from_iter(rows.iter().map(|row| &row["student"]));
    assert_eq!(students, ["Alpha", "Beta", "Eta", "Twin", "Twin"]);
}

#[test]
fn a_quote_that_swallows_the_next_students_is_an_error() {
    for roster in [
        "name,id,note\nAlpha,1,\"absent\nBeta,2,\n",
        "name,id,note\nAlpha,1,\"absent\nBeta,2,\"moved\nEta,3,\n",
    ] {
        assert_refused(roster, &["line 2", "not closed"]);
    }
}

#[test]
fn students_are_counted_while_a_roster_is_read() {
    let rows = |count| String::from_iter((0..count).map(|id| format!("A,{id}\n")));
    // A reader that went on to the end would report the bad row there.
    let million = format!("name,id\n{}A,1,2,3\n", rows(1_000_000));
    assert_refused(&million, &["more than 20,000 students"]);
    assert_refused(&rows(20_001), &["more than 20,000 students"]);
    let project = class_of(&rows(20_000), &["12345.pdf"]);
    let ran = project
        .run("grade pairs class --roster roster.csv")
        .success();
    ran.stdout(says(&["20000 students"]));
}

#[test]
fn two_lists_side_by_side_are_an_error() {
    for roster in [
        "name,id,,name,id\nAlpha,1,,Beta,2\n",
        "name,id,Name,login\nAlpha,1,Beta,b\n",
        "id,id\n101,102\n",
    ] {
        assert_refused(roster, &["two different students", "line 2"]);
    }
    let joined = class_of("name,id,name\nAlpha,1,ALPHA\nBeta,2,\n", &["alpha.pdf"]);
    assert_eq!(joined.rows("pairs class --roster roster.csv", 0).len(), 2);
}

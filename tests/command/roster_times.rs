//! The times and the extensions that a roster gives.

use crate::homework::DOUBLE;
use crate::late_work::FLAT;
use crate::project::{Project, needs, says};

#[test]
fn a_rosters_times_and_extensions_are_read_under_any_usual_heading() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write("class/alpha_delta/q1.py", DOUBLE);
    for (headings, cells, total) in [
        ("Submitted?,Turned in", "yes,2027-03-17 10:00", "24"),
        (
            "Submission,Completion time",
            "v1.2.3.zip,3/17/2027 10:00",
            "24",
        ),
        (
            "Submitted,Extension date",
            "2027-03-17 10:00,2027-03-18 10:00",
            "30",
        ),
        (
            "Submitted,Due,Extension to",
            "2027-03-17 10:00,2027-03-15 23:00,2027-03-18 10:00",
            "30",
        ),
        (
            "Submission deadline,Submitted",
            "2027-03-15 23:00,2027-03-17 10:00",
            "24",
        ),
        ("Submitted?,Turned in", "yes,46463.42", "none"),
        ("Submitted?,Turned in", "yes,17-Mar", "none"),
        ("Due,Submitted", "2027-03-10 23:00,2027-03-14 10:00", "none"),
        ("Due,Submitted", "2027-03-10 23:00,2027-03-09 10:00", "30"),
        ("Submitted,Extension (days)", "2027-03-17 10:00,2", "none"),
    ] {
        project.write(
            "roster.csv",
            format!("name,{headings}\nAlpha Delta,{cells}\n"),
        );
        let totals = project.totals("class --roster roster.csv");
        assert!(
            totals[0].ends_with(&format!("= {total}")),
            "{headings}: {totals:?}"
        );
    }
    for (usual, unclear) in [
        ("Week 3 submitted", "Week 2 submitted"),
        ("Submitted", "Week 2 extension"),
        ("Submitted", "late deadline"),
        ("Submitted", "time zone"),
        ("Submitted", "resubmitted at"),
        ("Submitted", "allowed until"),
        ("Submitted", "Last modified"),
        ("Submitted", "grace days"),
        ("Birthday", "submitted at (UTC)"),
    ] {
        let cells = "2027-03-20 10:00,2027-03-17 10:00";
        let roster = format!("name,{unclear},{usual}\nAlpha Delta,{cells}\n");
        project.write("roster.csv", roster);
        let grade = |what| project.run(&format!("grade {what} class --roster roster.csv"));
        grade("week.toml").code(2).stderr(says(&[unclear]));
        grade("max-gap").success();
    }
}

#[test]
fn a_rosters_extension_holds_for_work_that_canvas_marks_late() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write("class/deltaalpha_LATE_11_901_q1.py", DOUBLE);
    for roster in [
        "name,id,extension\nAlpha Delta,101,2027-03-20 10:00\n",
        "Student,ID,SIS User ID,Due diligence (55),extension\nAlpha Delta,11,101,7,2027-03-20 10:00\n",
    ] {
        project.write("roster.csv", roster);
        for (keys, total) in [
            ("", "judged 0 = none"),
            ("received.101 = '2027-03-17 10:00'", "30 0 = 30"),
        ] {
            project.write_week(&format!("{FLAT}\n{keys}"));
            let totals = project.totals("class --roster roster.csv");
            assert_eq!(totals, [format!("Alpha Delta: {total}")], "{roster}");
        }
    }
}

#[test]
fn a_rosters_time_does_not_cancel_canvas_late_mark() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project
        .write("class/deltaalpha_LATE_11_901_q1.py", DOUBLE)
        .write(
            "roster.csv",
            "name,submitted at\nAlpha Delta,2027-03-15 10:00\n",
        );
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: judged 0 = none"]
    );
}

#[test]
fn a_column_that_is_not_read_is_refused_only_if_it_may_change_a_penalty() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write("class/alpha_delta/q1.py", DOUBLE);
    let others = String::from_iter((1..60).map(|id| format!("Student {id},{},\n", 9000 + id)));
    for (heading, cell, code) in [
        ("Days late", "2", 2),
        ("Late?", "yes", 2),
        ("On time", "no", 2),
        ("On time", "Y", 2),
        ("Date submitted", "17-Mar", 2),
        ("Date", "3/17", 2),
        ("Date", "17.03.", 2),
        ("Seen", "Mar 17", 2),
        ("Seen", "3/17/27", 2),
        ("Quiz", "8/10", 0),
        ("Ext.", "3/18", 2),
        ("Date", "2027-03-17", 2),
        ("Uploaded", "3/4/2027 10:00", 2),
        ("Status", "late", 2),
        ("Notes", "has an extension", 2),
        ("Notes", "2 extra days", 2),
        ("Notes", "has until Friday", 2),
        ("DRC", "+48h", 2),
        ("Excused", "yes", 2),
        ("Waived", "no", 0),
        ("Days late", "0", 0),
        ("Late?", "No", 0),
        ("Enrolled", "2027-01-10", 0),
        ("Birthday", "3/4/2008", 0),
        ("Class of", "2027", 0),
        ("Notes", "likes chocolate", 0),
    ] {
        let roster = format!("name,id,{heading}\n{others}Alpha Delta,101,{cell}\n");
        project.write("roster.csv", roster);
        let run = project.run("grade week.toml class --roster roster.csv");
        run.code(code)
            .stderr(says(&[if code == 2 { heading } else { "" }]));
    }
}

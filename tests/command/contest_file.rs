//! Starting and checking a contest file.

use crate::project::{Project, says};

#[test]
fn a_new_file_passes_verify_and_is_never_overwritten() {
    let project = Project::homework("");
    project
        .write("elsewhere/1.in", "1")
        .write("elsewhere/1.ans", "2")
        .write("term/notes.txt", "");
    for (arguments, expected) in [
        ("all.toml", "all: 2 problems"),
        ("term/cup.toml digits ./elsewhere --icpc", "; freezes "),
    ] {
        let file = arguments.split(' ').next().unwrap();
        project.run(&format!("new {arguments}")).success();
        project
            .run(&format!("verify {file}"))
            .success()
            .stderr(says(&[expected]));
        project
            .run(&format!("new {file}"))
            .code(2)
            .stderr(says(&["already exists"]));
    }
    project.write("cases/digits/problem.toml", "limits = 1");
    project
        .run("verify all.toml")
        .code(2)
        .stderr(says(&["digits/problem.toml"]));
}

#[test]
fn a_mistake_or_a_doubt_is_refused_at_its_line() {
    let project = Project::homework("");
    let times = "opens = 2027-03-01T09:00:00Z\ncloses = 2027-03-01T14:00:00Z";
    for (keys, words) in [
        ("closes = 2027-03-15T23:59:00", "has no time zone"),
        ("closes = 2027-03-15", "the day's start or its end"),
        ("closes = '2027-10-31 02:30 Europe/Berlin'", "happens twice"),
        ("zone = 'CST'", "full name of a time zone"),
        ("close = 1", "did you mean `closes`"),
        ("scoring = 'icpc'", "needs the contest's times"),
        ("window = 90", "is not a length of time"),
        ("late.percent = 150", "a percentage"),
        ("extensions.101 = '1 day'", "needs a deadline"),
        ("files.'a.py' = 'Z'", "no problem has this label"),
        (
            &format!("freeze = '6 hours'\n{times}"),
            "outside the contest",
        ),
        (
            &format!("penalty = '5 minutes'\n{times}"),
            "only ICPC rules",
        ),
        (
            &format!("extensions.101 = 2027-03-01T10:00:00Z\n{times}"),
            "ends before",
        ),
    ] {
        project.write_week(keys);
        project
            .run("verify week.toml")
            .code(2)
            .stderr(says(&[words, "week.toml:2"]));
    }
    for (name, words) in [("digit", "did you mean `digits`"), ("", "names no problem")] {
        project.write("week.toml", format!("[[problem]]\nname = '{name}'"));
        project
            .run("verify week.toml")
            .code(2)
            .stderr(says(&[words, "week.toml:2"]));
    }
}

#[test]
fn grade_refuses_a_rule_that_only_the_server_can_apply() {
    let project = Project::homework("");
    project.write("class/101_q1.py", "print(6)");
    for keys in [
        "window = '1h'",
        "scoring = 'groups'",
        "teams.Red = ['101', '102']",
    ] {
        project.write_week(keys);
        let refused = project
            .run("grade week.toml class --roster roster.csv")
            .code(2);
        refused.stderr(says(&["needs `juror serve`", "week.toml:2"]));
    }
}

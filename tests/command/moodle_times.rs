//! What Moodle's worksheet and zip say about when the work was handed in.

use crate::homework::{DOUBLE, SQUARE};
use crate::late_work::FLAT;
use crate::project::{Project, needs, says};
use crate::zips::{saved_in_march, zip};

#[test]
fn moodles_worksheet_says_how_late_each_student_is() {
    needs!("python3");
    let project = Project::homework(
        "zone = 'Asia/Seoul'\ncloses = '2027-03-15 23:00'\nlate = { percent = 10, per = '1 day' }",
    );
    let names = ["Alpha Delta_7", "Beta Gamma_8", "Eta Theta_9"];
    project.write(
        "class.zip",
        zip(names.map(|name| (format!("{name}_assignsubmission_file/q1.py"), DOUBLE))),
    );
    project.write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n\
         Participant 7,Alpha Delta,,,100,\"Monday, 15 March 2027, 10:59\u{202f}PM\"\n\
         Participant 8,Beta Gamma,,,100,\"Wednesday, March 17, 2027, 1:05 AM\"\n\
         Participant 9,Eta Theta,,,100,3/4/27 10:00\n",
    );
    let expected = [
        "Alpha Delta: 30 0 = 30",
        "Beta Gamma: 24 0 = 24",
        "Eta Theta: judged 0 = none",
    ];
    assert_eq!(project.totals("class.zip --roster sheet.csv"), expected);
}

#[test]
fn a_late_policy_is_not_dropped_for_want_of_times() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project
        .write("class/Alpha Delta_7_assignsubmission_file/q1.py", DOUBLE)
        .write(
            "form.csv",
            "Timestamp,Name\n3/25/2027 10:00:00,Alpha Delta\n",
        );
    project
        .run("grade week.toml class --roster roster.csv")
        .code(2)
        .stderr(says(&["which work is late", "[received]"]));
    let totals = project.totals("class --roster form.csv");
    assert_eq!(totals, ["Alpha Delta: 24 0 = 24"]);
    project.write(
        "form.csv",
        "Timestamp,Name,Extension\n3/25/2027 10:00,Alpha Delta,2027-03-26 10:00\n",
    );
    let totals = project.totals("class --roster form.csv");
    assert_eq!(totals, ["Alpha Delta: 30 0 = 30"]);
    project.write_week(&format!("{FLAT}\nreceived = {{}}"));
    let totals = project.totals("class --roster roster.csv");
    assert_eq!(totals[0], "Alpha Delta: 30 0 = 30");
}

#[test]
fn a_later_deadline_in_moodles_worksheet_is_an_extension() {
    needs!("python3");
    let project = Project::homework(
        "zone = 'UTC'\ncloses = '2027-03-15 23:00'\nlate = { percent = 10, per = '1 day' }",
    );
    let name = "Alpha Delta_7_assignsubmission_file/q1.py";
    project.write("class.zip", zip([(name, DOUBLE)]));
    let until = |day| format!("Submitted for grading - Extension granted until: {day} - ");
    for (status, due, total) in [
        (until("Friday, 19 March 2027, 11:00 PM"), "-", "30"),
        (until("Wednesday, 17 March 2027, 11:00 PM"), "-", "27"),
        (
            until("Wednesday, 17 March 2027, 11:00 PM") + "Graded",
            "-",
            "27",
        ),
        (until("19/3"), "-", "none"),
        (String::new(), "Friday, 19 March 2027, 11:00 PM", "30"),
        (String::new(), "Monday, 1 March 2027, 11:00 PM", "21"),
    ] {
        let sheet = format!(
            "Identifier,Full name,Status,Due date,Grade,Last modified (submission)\n\
             Participant 7,Alpha Delta,\"{status}\",\"{due}\",,\"Thursday, 18 March 2027, 9:00 AM\"\n"
        );
        project.write("sheet.csv", sheet);
        let rows = project.totals("class.zip --roster sheet.csv");
        assert!(
            rows[0].ends_with(&format!("= {total}")),
            "{status}{due}: {rows:?}"
        );
    }
}

#[test]
fn work_beside_a_moodle_export_has_a_time_of_its_own() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let sheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n\
                 Participant 7,Alpha Delta,,,100,\"Monday, 15 March 2027, 10:00 PM\"\n\
                 Participant 8,Beta Gamma,,,100,-\n";
    let export = ["Alpha Delta_7", "Beta Gamma_8"]
        .map(|name| (format!("{name}_assignsubmission_file/q1.py"), DOUBLE));
    project
        .write("class.zip", zip(export))
        .write("alpha_delta_q2.py", SQUARE)
        .write("sheet.csv", sheet);
    let class = "class.zip alpha_delta_q2.py --roster sheet.csv";
    assert_eq!(project.totals(class)[0], "Alpha Delta: 30 judged = none");
    project.write_week(&format!(
        "{FLAT}\nreceived.'Alpha Delta' = '2027-03-18 10:00'"
    ));
    assert_eq!(project.totals(class)[0], "Alpha Delta: 30 56 = 86");
}

#[test]
fn a_time_that_moodles_status_contradicts_gives_no_score() {
    needs!("python3");
    let project = Project::homework(&FLAT.replace("20 }", "20, per = '1 day' }"));
    let name = "Alpha Delta_7_assignsubmission_file/q1.py";
    project.write("class.zip", zip([(name, DOUBLE)]));
    for (status, time, total) in [
        ("", "15 March 2027, 10:00 PM", "30"),
        (" - 2 hours late", "16 March 2027, 1:00 AM", "24"),
        (" - 2 hours late", "15 March 2027, 10:00 PM", "none"),
        ("", "16 March 2027, 1:00 AM", "none"),
        ("", "19 March 2027, 1:00 AM", "none"),
        (" - 1 day 2 hours late", "17 March 2027, 1:30 AM", "18"),
        (" - 11 mins 3 secs late", "17 March 2027, 1:30 AM", "none"),
    ] {
        let sheet = format!(
            "Identifier,Full name,Status,Grade,Last modified (submission)\n\
             Participant 7,Alpha Delta,Submitted for grading{status} -  - ,,\"{time}\"\n"
        );
        project.write("sheet.csv", sheet);
        let rows = project.totals("class.zip --roster sheet.csv");
        assert!(
            rows[0].ends_with(&format!("= {total}")),
            "{status} {time}: {rows:?}"
        );
    }
}

#[test]
fn a_file_from_an_earlier_moodle_download_does_not_become_late() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let [alpha, beta] =
        ["Alpha Delta_7", "Beta Gamma_8"].map(|name| format!("{name}_assignsubmission_file"));
    let first = [&alpha, &beta].map(|folder| (format!("{folder}/q1.py"), DOUBLE));
    let second = first
        .clone()
        .into_iter()
        .chain([(format!("{alpha}/q2.py"), SQUARE)]);
    let sheet = "Identifier,Full name,Grade,Last modified (submission)\n\
                 Participant 7,Alpha Delta,,2027-03-18 10:00\nParticipant 8,Beta Gamma,,2027-03-16 10:00\n";
    project
        .write("first.zip", zip(first))
        .write("second.zip", zip(second))
        .write("sheet.csv", sheet);
    assert_eq!(
        project.totals("first.zip second.zip --roster sheet.csv"),
        ["Alpha Delta: judged judged = none", "Beta Gamma: 24 0 = 24"]
    );
}

#[test]
fn a_worksheet_that_is_newer_than_the_zip_takes_nothing_off() {
    needs!("python3");
    let project = Project::homework(
        "zone = 'UTC'\ncloses = '2027-03-15 23:00'\nlate = { percent = 10, per = '1 day' }",
    );
    project.write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Last modified (submission)\n\
         Participant 7,Alpha Delta,,,\"Wednesday, 17 March 2027, 12:10 PM\"\n",
    );
    let name = "Alpha Delta_7_assignsubmission_file/q1.py";
    for (day, expected) in [(14, "judged 0 = none"), (17, "24 0 = 24")] {
        project.write("class.zip", saved_in_march(&[(day, name, DOUBLE)]));
        assert_eq!(
            project.totals("class.zip --roster sheet.csv"),
            [format!("Alpha Delta: {expected}")]
        );
    }
}

#[test]
fn the_longer_of_two_extensions_counts() {
    needs!("python3");
    for (listed, due) in [("1 day", 19), ("4 days", 16)] {
        let project = Project::homework(&format!("{FLAT}\nextensions.'Alpha Delta' = '{listed}'"));
        let name = "Alpha Delta_7_assignsubmission_file/q1.py";
        let sheet = format!(
            "Identifier,Full name,Due date,Last modified (submission)\n\
             Participant 7,Alpha Delta,2027-03-{due} 23:00,2027-03-18 09:00\n"
        );
        project
            .write("class.zip", zip([(name, DOUBLE)]))
            .write("sheet.csv", sheet);
        assert_eq!(
            project.totals("class.zip --roster sheet.csv"),
            ["Alpha Delta: 30 0 = 30"]
        );
    }
}

#[test]
fn a_late_resubmission_in_moodle_does_not_replace_the_mark_that_was_on_time() {
    needs!("python3");
    let project = Project::homework(&FLAT.replace("20 }", "20, per = '1 day' }"));
    project.write("class/Alpha Delta_7_assignsubmission_file/q1.py", DOUBLE);
    for (day, folder, code) in [
        (14, "out", 0),
        (17, "out", 2),
        (17, "new", 0),
        (17, "new", 0),
        (18, "new", 2),
    ] {
        let sheet = format!(
            "Identifier,Full name,Last modified (submission)\nParticipant 7,Alpha Delta,2027-03-{day} 09:00\n"
        );
        project.write("sheet.csv", sheet);
        project
            .run(&format!(
                "grade week.toml class --roster sheet.csv --feedback {folder}"
            ))
            .code(code);
    }
}

#[test]
fn a_worksheet_that_is_older_than_an_upload_does_not_make_it_on_time() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write("sheet.csv", "Identifier,Full name,Last modified (submission)\nParticipant 7,Alpha Delta,2027-03-14 12:00\n");
    let [first, second] =
        [1, 2].map(|number| format!("Alpha Delta_7_assignsubmission_file/q{number}.py"));
    // Equal times are those of the download.
    for (day, expected) in [(14, "judged judged = none"), (19, "30 70 = 100")] {
        project.write(
            "class.zip",
            saved_in_march(&[(day, &first, DOUBLE), (19, &second, SQUARE)]),
        );
        assert_eq!(
            project.totals("class.zip --roster sheet.csv"),
            [format!("Alpha Delta: {expected}")]
        );
    }
    let sheet = std::fs::File::open(project.path("sheet.csv")).unwrap();
    sheet.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(
        project.totals("class.zip --roster sheet.csv"),
        ["Alpha Delta: judged judged = none"]
    );
}

#[test]
fn the_same_file_in_a_download_from_before_the_deadline_takes_no_penalty_unasked() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let name = "Alpha Delta_7_assignsubmission_file/q1.py";
    let sheet = "Identifier,Full name,Last modified (submission)\nParticipant 7,Alpha Delta,2027-03-18 10:00\n";
    project
        .write("second.zip", saved_in_march(&[(19, name, DOUBLE)]))
        .write("sheet.csv", sheet);
    for (day, expected) in [(14, "judged 0 = none"), (18, "24 0 = 24")] {
        project.write("first.zip", saved_in_march(&[(day, name, DOUBLE)]));
        assert_eq!(
            project.totals("first.zip second.zip --roster sheet.csv"),
            [format!("Alpha Delta: {expected}")]
        );
    }
}

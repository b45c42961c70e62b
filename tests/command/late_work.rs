//! When the work of a homework was handed in, and what that costs.

use crate::homework::{DOUBLE, SQUARE, WRONG};
use crate::project::{Project, needs, says};
use crate::zips::zip;

pub const FLAT: &str = "zone = 'UTC'\ncloses = '2027-03-15 23:00'\nlate = { percent = 20 }";

#[test]
fn a_late_mark_costs_what_the_policy_says_or_leaves_the_total_open() {
    needs!("python3");
    let project = Project::homework("");
    project.write(
        "class.zip",
        zip([
            ("alphadelta_LATE_11_901_q1.py", DOUBLE),
            ("betagamma_12_902_q1.py", DOUBLE),
        ]),
    );
    let daily = "late = { percent = 10, per = '1 day', accepted_for = '3 days' }";
    for (keys, expected) in [
        ("", "judged 0 = none"),
        ("late.percent = 20", "24 0 = 24"),
        (
            "late.percent = 20\nextensions.101 = '2 days'",
            "judged 0 = none",
        ),
        (
            "late.percent = 20\nextensions.101 = '2 days'\nreceived.101 = '2027-03-17 08:00'",
            "30 0 = 30",
        ),
        (
            "late = { percent = 20, accepted_for = '3 days' }",
            "judged 0 = none",
        ),
        (daily, "judged 0 = none"),
        (
            &format!("{daily}\nreceived.'Delta, Alpha' = '2027-03-17 08:00'"),
            "24 0 = 24",
        ),
        (
            &format!("{daily}\nreceived.101 = '2027-03-17 08:00'\nextensions.101 = '1 day'"),
            "27 0 = 27",
        ),
        (
            &format!(
                "{daily}\nreceived.101 = 'Mar 17, 2027 8:00 AM'\nextensions.101 = '16 March 2027 23:59'"
            ),
            "27 0 = 27",
        ),
        (
            &format!("{daily}\nreceived.101 = '2027-03-19 08:00'"),
            "0 0 = 0",
        ),
    ] {
        project.write_week(&format!(
            "zone = 'Asia/Seoul'\ncloses = '2027-03-15 23:59'\n{keys}"
        ));
        let expected = [&format!("Alpha Delta: {expected}"), "Beta Gamma: 30 0 = 30"];
        assert_eq!(
            project.totals("class.zip --roster roster.csv"),
            expected,
            "{keys}"
        );
    }
    project.write_week("closes = 2027-03-15T23:59:00Z\nextensions.1011 = '1 day'");
    let refused = project
        .run("grade week.toml class.zip --roster roster.csv")
        .code(2);
    refused.stderr(says(&[
        "no student has the id or name `1011`",
        "week.toml:3",
    ]));
}

#[test]
fn work_whose_time_is_in_doubt_has_no_score() {
    needs!("python3");
    let keys = "zone = 'UTC'\ncloses = '2027-03-15 23:00'\nlate = { percent = 10 }";
    let project = Project::homework(keys);
    project
        .write("class/101_q1.py", DOUBLE)
        .write("class/102_q1.py", DOUBLE);
    project.write(
        "times.csv",
        "name,id,submitted at\nAlpha Delta,101,2027-03-14 10:00\nBeta Gamma,102,2027-03-14 10:00\n\
         Alpha Delta,101,2027-03-16 10:00\nBeta Gamma,102,2027-03-15 10:00\n",
    );
    assert_eq!(
        project.totals("class --roster times.csv"),
        ["Alpha Delta: judged 0 = none", "Beta Gamma: 30 0 = 30"]
    );

    let export = ["deltaalpha_11_901_q1.py", "gammabeta_12_902_q1.py"];
    project
        .write("class.zip", zip(export.map(|name| (name, DOUBLE))))
        .write("101_q2.py", SQUARE);
    let alpha = || {
        project
            .totals("class.zip 101_q2.py --roster roster.csv")
            .remove(0)
    };
    assert_eq!(alpha(), "Alpha Delta: 30 judged = none");
    project.write_week(&format!(
        "{keys}\nreceived = {{ 101 = '2027-03-16 10:00' }}"
    ));
    assert_eq!(alpha(), "Alpha Delta: 30 63 = 93");
}

#[test]
fn an_earlier_canvas_attempt_counts_if_it_earns_more() {
    needs!("python3");
    let project = Project::homework("");
    let on_time = [
        ("deltaalpha_11_901_q1.py", DOUBLE),
        ("deltaalpha_11_902_q2.py", SQUARE),
        ("gammabeta_12_903_q1.py", DOUBLE),
        ("gammabeta_12_904_q2.py", WRONG),
    ];
    let late = [
        ("deltaalpha_LATE_11_911_q1-1.py", DOUBLE),
        ("deltaalpha_LATE_11_912_q2-1.py", WRONG),
        ("gammabeta_LATE_12_913_q1-1.py", DOUBLE),
        ("gammabeta_LATE_12_914_q2-1.py", SQUARE),
    ];
    project
        .write("first.zip", zip(on_time))
        .write("second.zip", zip(late))
        .write("both.zip", zip(on_time.into_iter().chain(late)));
    let best = ["Alpha Delta: 30 70 = 100", "Beta Gamma: 30 56 = 86"];
    for (keys, expected) in [
        ("", best),
        ("received.101 = '2027-03-16 10:00'", best),
        ("attempts = 2", best),
        (
            "attempts = 1",
            [
                "Alpha Delta: 30 several_programs = none",
                "Beta Gamma: 30 several_programs = none",
            ],
        ),
        (
            "scoring = 'last'",
            ["Alpha Delta: 30 0 = 30", "Beta Gamma: 30 56 = 86"],
        ),
    ] {
        project.write_week(&format!("{FLAT}\n{keys}"));
        for class in ["first.zip second.zip", "both.zip"] {
            assert_eq!(
                project.totals(&format!("{class} --roster roster.csv")),
                expected,
                "{keys}"
            );
        }
    }
}

#[test]
fn a_late_upload_of_a_pair_is_not_on_time_for_one_of_them() {
    needs!("python3");
    for key in ["101", "'101/A'"] {
        let project = Project::homework(&format!("{FLAT}\nreceived.{key} = '2027-03-16 10:00'"));
        project.write("class.zip", zip([("pair/q1.py", DOUBLE)]));
        assert_eq!(
            project.totals(
                "class.zip --one-per child --roster roster.csv --assign pair=101 --assign pair=102"
            ),
            ["Alpha Delta: 24 0 = 24", "Beta Gamma: judged 0 = none"]
        );
    }
}

#[test]
fn work_that_came_in_parts_needs_a_time_for_each_problem() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/101_q1.py", DOUBLE)
        .write("class/102_q1.py", DOUBLE)
        .write("101_q2.py", SQUARE)
        .write(
            "first.zip",
            zip([
                ("deltaalpha_LATE_11_901_q1.py", DOUBLE),
                ("gammabeta_12_902_q1.py", DOUBLE),
            ]),
        )
        .write(
            "second.zip",
            zip([
                ("deltaalpha_LATE_11_911_q2.py", SQUARE),
                ("gammabeta_12_902_q1.py", DOUBLE),
            ]),
        );
    let daily = "zone = 'UTC'\ncloses = '2027-03-15 23:00'\nlate = { percent = 10, per = '1 day' }";
    for (received, expected) in [
        ("101 = '2027-03-17 10:00'", "judged judged = none"),
        (
            "'101/A' = '2027-03-16 10:00', '101/b' = '2027-03-17 10:00'",
            "27 56 = 83",
        ),
    ] {
        project.write_week(&format!("{daily}\nreceived = {{ {received} }}"));
        for class in ["class 101_q2.py", "first.zip second.zip"] {
            let rows = project.totals(&format!("{class} --roster roster.csv"));
            assert_eq!(rows[0], format!("Alpha Delta: {expected}"), "{class}");
        }
    }
}

#[test]
fn a_file_that_is_attached_again_under_its_number_stays_on_time() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let beta = ("gammabeta_12_902_q1.py", DOUBLE);
    let late = [
        ("deltaalpha_LATE_11_901_q1.py", DOUBLE),
        ("deltaalpha_LATE_11_911_q2.py", SQUARE),
        beta,
    ];
    project
        .write(
            "first.zip",
            zip([("deltaalpha_11_901_q1.py", DOUBLE), beta]),
        )
        .write("second.zip", zip(late));
    assert_eq!(
        project.totals("first.zip second.zip --roster roster.csv")[0],
        "Alpha Delta: 30 56 = 86"
    );
}

#[test]
fn work_that_was_on_time_under_a_wrong_name_does_not_take_the_penalty_unasked() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write(
        "class.zip",
        zip([
            ("deltaalpha_11_901_main.py", DOUBLE),
            ("deltaalpha_11_902_q2.py", SQUARE),
            ("deltaalpha_LATE_11_911_q1.py", DOUBLE),
            ("gammabeta_12_903_q1.py", SQUARE),
            ("gammabeta_12_904_q2.py", DOUBLE),
            ("gammabeta_LATE_12_913_q1-1.py", DOUBLE),
            ("gammabeta_LATE_12_914_q2-1.py", SQUARE),
        ]),
    );
    let class = "class.zip --roster roster.csv";
    assert_eq!(
        project.totals(class),
        [
            "Alpha Delta: several_programs 70 = none",
            "Beta Gamma: several_programs several_programs = none"
        ]
    );
    let line = r#""deltaalpha_11/main.py" = "A""#;
    let graded = project.run(&format!("grade week.toml {class}"));
    graded.stdout(says(&[line]));
    project.write_week(&format!("{FLAT}\nfiles.{line}"));
    assert_eq!(project.totals(class)[0], "Alpha Delta: 30 70 = 100");
}

#[test]
fn an_earlier_attempt_that_is_in_doubt_keeps_a_lower_mark_open() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let twice = |name| {
        (
            name,
            zip([("digits.py", SQUARE), ("old/digits.py", DOUBLE)]),
        )
    };
    project
        .write(
            "first.zip",
            zip(["deltaalpha_11_901_hw.zip", "gammabeta_12_902_hw.zip"].map(twice)),
        )
        .write(
            "second.zip",
            zip([
                ("deltaalpha_11_911_hw-1.zip", zip([("digits.py", WRONG)])),
                ("gammabeta_12_912_hw-1.zip", zip([("digits.py", SQUARE)])),
            ]),
        );
    assert_eq!(
        project.totals("first.zip second.zip --roster roster.csv"),
        [
            "Alpha Delta: 0 several_programs = none",
            "Beta Gamma: 0 70 = 70"
        ]
    );
}

#[test]
fn a_doubt_about_one_attempt_is_not_settled_by_another_that_earns_less() {
    needs!("python3");
    let project = Project::homework(FLAT);
    let doubtful = &*format!("import absent\n{DOUBLE}");
    for (rule, first, second, mark) in [
        (
            "best",
            ("11_901_q1.py", doubtful),
            ("LATE_11_911_q1.py", DOUBLE),
            "several_programs",
        ),
        (
            "best",
            ("11_901_q1.py", doubtful),
            ("11_911_q1.py", WRONG),
            "several_programs",
        ),
        (
            "best",
            ("11_901_q1.py", doubtful),
            ("11_911_q1.py", DOUBLE),
            "30",
        ),
        (
            "best",
            ("11_901_q1.py", DOUBLE),
            ("11_911_q1.py", doubtful),
            "30",
        ),
        (
            "best",
            ("LATE_11_901_q1.py", DOUBLE),
            ("LATE_11_911_q1.py", doubtful),
            "refused",
        ),
        (
            "last",
            ("11_901_q1.py", DOUBLE),
            ("11_911_q1.py", doubtful),
            "refused",
        ),
        (
            "best",
            ("11_901_q1.txt", DOUBLE),
            ("LATE_11_911_q1.py", DOUBLE),
            "several_programs",
        ),
    ] {
        project.write_week(&format!("{FLAT}\nscoring = '{rule}'"));
        for (download, (name, code)) in [("first.zip", first), ("second.zip", second)] {
            project.write(
                download,
                zip([
                    (&*format!("deltaalpha_{name}"), code),
                    ("gammabeta_12_902_q2.py", SQUARE),
                ]),
            );
        }
        let totals = project.totals("first.zip second.zip --roster roster.csv");
        assert!(
            totals[0].starts_with(&format!("Alpha Delta: {mark} ")),
            "{rule} {first:?} {second:?}: {totals:?}"
        );
    }
}

#[test]
fn the_last_attempt_is_one_that_compiles_and_counts() {
    needs!("python3");
    let project = Project::homework(
        "scoring = 'last'\ncloses = 2027-03-15T23:00:00Z\nlate = { percent = 100 }",
    );
    project.write("1.zip", zip([("alphadelta_11_901_q1.py", DOUBLE)]));
    for (name, code, total) in [
        ("LATE_11", DOUBLE, 30),
        ("11", "def (", 30),
        ("11", WRONG, 0),
    ] {
        project.write(
            "2.zip",
            zip([(format!("alphadelta_{name}_911_q1-1.py"), code)]),
        );
        assert_eq!(
            project.totals("1.zip 2.zip --roster roster.csv")[0],
            format!("Alpha Delta: {total} 0 = {total}")
        );
    }
    let renamed = [
        ("alphadelta_11_911_solution.py", WRONG),
        ("alphadelta_11_912_q2.py", SQUARE),
    ];
    project.write("later.zip", zip(renamed));
    assert_eq!(
        project.totals("1.zip later.zip --roster roster.csv")[0],
        "Alpha Delta: misnamed 70 = none"
    );
}

#[test]
fn a_new_download_does_not_replace_the_mark_of_a_better_attempt() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project.write("2.zip", zip([("alphadelta_LATE_11_911_q1-1.py", DOUBLE)]));
    for output in ["--feedback out", "--report out.csv", "--report out.html"] {
        let grade = |paths: &str| {
            project.run(&format!(
                "grade week.toml {paths} --roster roster.csv {output}"
            ))
        };
        project.write("1.zip", zip([("alphadelta_11_901_q1.py", DOUBLE)]));
        grade("1.zip").success();
        grade("2.zip").code(2).stderr(says(&["better attempt"]));
        project.write("3.zip", zip([("alphadelta_LATE_11_921_q1.py", DOUBLE)]));
        grade("3.zip").code(2).stderr(says(&["better attempt"]));
        grade("1.zip 2.zip").success();
        project.write("1.zip", zip([("alphadelta_11_901_q1.py", WRONG)]));
        grade("1.zip").success();
    }
}

#[test]
fn a_worse_canvas_file_of_the_same_name_does_not_replace_a_mark() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("1.zip", zip([("alphadelta_11_901_q1.py", DOUBLE)]))
        .write("2.zip", zip([("alphadelta_11_911_q1.py", WRONG)]));
    let grade = |path: &str| project.run(&format!("grade week.toml {path} --feedback out"));
    grade("1.zip").success();
    grade("2.zip").code(2).stderr(says(&["better attempt"]));
}

#[test]
fn work_in_a_folder_called_late_needs_its_time() {
    needs!("python3");
    let project = Project::homework(&format!("{FLAT}\nreceived.101 = '2027-03-16 10:00'"));
    project
        .write("class/eta_theta/q1.py", DOUBLE)
        .write("class/late/alpha_delta/q1.py", DOUBLE)
        .write("class/late/beta_gamma/q1.py", DOUBLE);
    assert_eq!(
        project.totals("class class/late --roster roster.csv")[..2],
        ["Alpha Delta: 24 0 = 24", "Beta Gamma: judged 0 = none"]
    );

    project
        .write("LateWork/beta_gamma/q1.py", DOUBLE)
        .write("overdue/q1/alpha_delta.py", DOUBLE)
        .write("overdue/q1/beta_gamma.py", DOUBLE)
        .write("overdue/q2/alpha_delta.py", SQUARE);
    for paths in [
        "class/eta_theta LateWork/beta_gamma",
        "class/eta_theta class/late/beta_gamma",
        "overdue",
        "overdue/q1 overdue/q2",
    ] {
        let totals = project.totals(&format!("{paths} --roster roster.csv"));
        let right = "Beta Gamma: judged 0 = none".to_owned();
        assert!(totals.contains(&right), "{paths}: {totals:?}");
    }

    project.write_week(FLAT);
    project
        .write("more/alpha_delta/q1.py", DOUBLE)
        .write("more/alpha_delta/q2_LATE.py", SQUARE)
        .write("more/beta_gamma/late/q1.py", DOUBLE);
    assert_eq!(
        project.totals("more --roster roster.csv"),
        [
            "Alpha Delta: 30 judged = none",
            "Beta Gamma: judged 0 = none"
        ]
    );
}

#[test]
fn the_time_of_the_first_part_does_not_make_a_later_part_on_time() {
    needs!("python3");
    let project = Project::homework("zone = 'UTC'\ncloses = '2027-03-15 23:00'");
    let export = ["Alpha Delta_7", "Beta Gamma_8"]
        .map(|name| (format!("{name}_assignsubmission_file/q1.py"), DOUBLE));
    project
        .write("class.zip", zip(export))
        .write("class/alpha_delta/q1.py", DOUBLE)
        .write("class/beta_gamma/q1.py", DOUBLE)
        .write("late/alpha_delta/q2.py", SQUARE)
        .write("alpha_delta_q2.py", SQUARE)
        .write("times.csv", "name,submitted at\nAlpha Delta,2027-03-14 10:00\nBeta Gamma,2027-03-14 10:00\n")
        .write("sheet.csv", "Identifier,Full name,Last modified (submission)\nParticipant 7,Alpha Delta,2027-03-14 10:00\nParticipant 8,Beta Gamma,2027-03-14 10:00\n");
    for class in [
        "class late --roster times.csv",
        "class.zip alpha_delta_q2.py --roster sheet.csv",
    ] {
        assert_eq!(
            project.totals(class)[0],
            "Alpha Delta: 30 judged = none",
            "{class}"
        );
    }
}

#[test]
fn the_time_of_one_late_attempt_is_not_that_of_the_next() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("first.zip", zip([("deltaalpha_LATE_11_901_q1.py", WRONG)]))
        .write(
            "second.zip",
            zip([("deltaalpha_LATE_11_911_q1-1.py", DOUBLE)]),
        );
    let daily = FLAT.replace("20 }", "20, per = '1 day' }");
    for (policy, key, expected) in [
        (&*daily, "'101/A'", "several_programs 0 = none"),
        (
            &format!("{FLAT}\nextensions.101 = '2 days'"),
            "101",
            "several_programs 0 = none",
        ),
        (FLAT, "'101/A'", "24 0 = 24"),
    ] {
        project.write_week(&format!("{policy}\nreceived.{key} = '2027-03-16 10:00'"));
        let rows = project.totals("first.zip second.zip --roster roster.csv");
        assert_eq!(rows[0], format!("Alpha Delta: {expected}"), "{policy}");
    }
}

#[test]
fn the_time_of_a_file_that_is_called_late_is_not_that_of_the_others() {
    needs!("python3");
    let project = Project::homework(FLAT);
    project
        .write("class/alpha_delta_q1.py", DOUBLE)
        .write("class/alpha_delta_q2_late.py", SQUARE);
    for (key, total) in [("101", "judged judged = none"), ("101/B", "30 56 = 86")] {
        project.write_week(&format!("{FLAT}\nreceived.'{key}' = '2027-03-17 10:00'"));
        let totals = project.totals("class --roster roster.csv");
        assert_eq!(totals[0], format!("Alpha Delta: {total}"));
    }
}

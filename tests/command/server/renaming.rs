//! Renaming a problem that has submissions: no grade is lost, and none counts twice.

use serde_json::json;

use super::rejudging::add_problem;
use super::running::{Client, Process};
use super::{Site, on_both_engines};
use crate::project::{DOUBLE, Project, c, needs, says};

on_both_engines! {
    a_renamed_problem_never_counts_twice,
    submissions_follow_problems_that_trade_names,
    two_different_problems_are_never_merged,
}

fn rename(project: &Project, old: &str, new: &str) {
    let [old, new] = [old, new].map(|name| project.path(&format!("cases/{name}")));
    std::fs::rename(old, new).unwrap();
}

#[track_caller]
pub fn refuses_to_start(site: &Site, options: &str, words: &str) {
    let mut command =
        assert_cmd::Command::from(site.command(&format!("serve --listen 127.0.0.1:0 {options}")));
    // A server that does start would never exit.
    command.timeout(std::time::Duration::from_secs(120));
    let refusal = command.assert().code(2).stderr(says(&[words]));
    assert!(!String::from_utf8_lossy(&refusal.get_output().stderr).contains("panicked"));
}

/// Serves hw1 (50 points) and hw2 (30 points), which one student has solved.
fn serve_two_solved_problems(site: &Site) -> (Process, Client) {
    let project = &site.project;
    add_problem(project, "hw1", 50);
    add_problem(project, "hw2", 30);
    project.write("cases/hw2/1.ans", "12\n");
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("hw1", &c(DOUBLE));
    student.submit_to("hw2", &c(r#"puts("12");"#));
    (server, teacher)
}

fn submissions_follow_problems_that_trade_names(site: &Site) {
    let project = &site.project;
    let (server, teacher) = serve_two_solved_problems(site);
    for (old, new) in [("hw1", "spare"), ("hw2", "hw1"), ("spare", "hw2")] {
        rename(project, old, new);
    }
    for request in [json!({}), json!({ "problem": "hw1" })] {
        teacher.post("/api/rejudge", &request).json(400);
    }
    drop(server);
    let swap = "--renamed hw1=hw2 --renamed hw2=hw1";
    refuses_to_start(site, "", swap);
    let half = "--renamed hw1=hw2";
    refuses_to_start(site, half, "hw2 has the submissions of another problem");
    for options in [swap, swap, ""] {
        let (_server, teacher) = site.serve(options);
        assert_eq!(teacher.gradebook()[1], "A,1,,30,50,80,0", "{options}");
    }

    // A problem that nobody has submitted to takes the name of one that they have.
    add_problem(project, "hw3", 10);
    project.write("cases/hw3/1.ans", "16\n");
    drop(site.serve(""));
    std::fs::remove_dir_all(project.path("cases/hw2")).unwrap();
    rename(project, "hw3", "hw2");
    refuses_to_start(site, "", "it now looks like the earlier hw3");
    let (_server, teacher) = site.serve("--renamed hw2=hw2");
    assert_eq!(teacher.gradebook()[1], "A,1,,30,0,30,0");
}

fn a_renamed_problem_never_counts_twice(site: &Site) {
    let project = &site.project;
    add_problem(project, "hw1", 50);
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("hw1", &c(DOUBLE));
    rename(project, "hw1", "sorting");
    for request in [json!({}), json!({ "problem": "sorting" })] {
        let refusal = teacher.post("/api/rejudge", &request).json(400);
        assert!(refusal.to_string().contains("--renamed hw1=sorting"));
    }
    assert_eq!(student.submit_to("hw1", &c(DOUBLE))["verdict"], "AC");
    drop(server);
    for (options, words) in [
        ("", "sorting has most of its cases"),
        ("--renamed sorting=hw1", "hw1 is not served"),
        ("--renamed double=sorting", "double is still served"),
        ("--renamed hw1=sortng", "sortng is not served"),
    ] {
        refuses_to_start(site, options, words);
    }

    for options in ["--renamed hw1=sorting", "--renamed hw1=sorting", ""] {
        let (_server, teacher) = site.serve(options);
        teacher
            .with(&student.token)
            .submit_to("sorting", &c(DOUBLE));
        assert_eq!(
            teacher.gradebook(),
            ["student,id,double,sorting,total,ungraded", "A,1,,50,50,0"]
        );
    }
    rename(project, "sorting", "retake");
    for options in ["--separate retake", ""] {
        let (_server, teacher) = site.serve(options);
        assert_eq!(teacher.gradebook()[1], "A,1,,,50,50,0");
    }
}

fn two_different_problems_are_never_merged(site: &Site) {
    let project = &site.project;
    let (server, _) = serve_two_solved_problems(site);
    drop(server);
    let mistake = "--renamed hw1=hw2";
    rename(project, "hw1", "hw3");
    refuses_to_start(site, mistake, "hw1 looks more like hw3 than like hw2");
    std::fs::remove_dir_all(project.path("cases/hw3")).unwrap();
    refuses_to_start(site, mistake, "hw1 and hw2 are different problems");
    let (_server, teacher) = site.serve("");
    project.write("cases/hw2/1.in", "a new task\n");
    let refusal = teacher.post("/api/rejudge", &json!({})).json(400);
    assert!(refusal.to_string().contains("--renamed hw2=hw2"));
    assert_eq!(
        teacher.gradebook(),
        [
            "student,id,double,hw2,hw1,total,ungraded",
            "A,1,,30,50,80,0"
        ]
    );
}

#[test]
fn a_contest_file_must_follow_problems_that_trade_names() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let project = &site.project;
    drop(serve_two_solved_problems(&site));
    let write = |[first, second]: [&str; 2]| {
        let problems = format!(
            "problem = [{{ name = '{first}', points = 1 }}, {{ name = '{second}', points = 9 }}]"
        );
        project.write("week.toml", problems);
    };
    write(["hw1", "hw2"]);
    drop(site.serve("week.toml"));
    for (old, new) in [("hw1", "spare"), ("hw2", "hw1"), ("spare", "hw2")] {
        rename(project, old, new);
    }
    let swap = "week.toml --renamed hw1=hw2 --renamed hw2=hw1";
    refuses_to_start(&site, swap, "is now called hw2");
    refuses_to_start(&site, "week.toml", "is now called hw2");
    write(["hw2", "hw1"]);
    drop(site.serve("week.toml"));
}

#[test]
fn a_shared_input_does_not_make_next_weeks_problem_the_same_one() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    let write = |cases: [(u32, u32); 3], statement: &str| {
        site.project
            .write("cases/q1/problem.toml", "title = 'Question 1'");
        site.project.write("cases/q1/statement.md", statement);
        for (number, (input, answer)) in (1..).zip(cases) {
            site.project
                .write(&format!("cases/q1/{number}.in"), format!("{input}\n"))
                .write(&format!("cases/q1/{number}.ans"), format!("{answer}\n"));
        }
    };
    write([(0, 0), (1, 2), (3, 6)], "Double it.");
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("q1", &c(DOUBLE));
    for (cases, statement, status) in [
        ([(0, 0), (5, 25), (7, 49)], "Double it.", 400),
        ([(0, 0), (1, 1), (3, 9)], "Square it.", 400),
        ([(0, 0), (1, 1), (3, 9)], "Double it.", 400),
        ([(0, 0), (1, 2), (3, 9)], "Double it.", 202),
    ] {
        write(cases, statement);
        assert_eq!(teacher.post("/api/rejudge", &json!({})).status, status);
    }
}

#[test]
fn nobody_is_regraded_on_the_samples_alone_unasked() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    add_problem(&site.project, "q1", 10);
    site.project
        .write("cases/q1/sample/1.in", "2\n")
        .write("cases/q1/sample/1.ans", "4\n");
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("q1", &c(r#"puts("4");"#));
    drop(server);
    for name in ["1.in", "1.ans"] {
        std::fs::remove_file(site.project.path(&format!("cases/q1/{name}"))).unwrap();
    }
    refuses_to_start(&site, "", "all its secret ones");
    let (_server, teacher) = site.serve("--renamed q1=q1");
    assert_eq!(teacher.gradebook()[1], "A,1,10,10,0");
}

#[test]
fn a_new_task_is_noticed_when_its_words_and_its_cases_come_in_two_reloads() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    let project = &site.project;
    add_problem(project, "q1", 10);
    project.write("cases/q1/statement.md", "Double it.");
    let (server, teacher) = site.serve("");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("q1", &c(DOUBLE));
    project.write("cases/q1/statement.md", "Square it.");
    teacher.post("/api/rejudge", &json!({})).json(202);
    project.write("cases/q1/1.ans", "16\n");
    teacher.post("/api/rejudge", &json!({})).json(400);
    assert_eq!(teacher.gradebook()[1], "A,1,10,10,0");
    drop(server);
    let (_server, teacher) = site.serve("--renamed q1=q1");
    assert_eq!(teacher.gradebook()[1], "A,1,0,0,0");
}

#[test]
fn new_answers_to_the_same_inputs_may_be_a_new_task() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    for n in 3..6 {
        for (week, answer) in [(1, 2 * n), (2, n * n)] {
            site.project
                .write(&format!("week{week}/tests/{n}.in"), format!("{n}\n"))
                .write(&format!("week{week}/tests/{n}.ans"), format!("{answer}\n"));
        }
    }
    let (server, teacher) = site.serve("week1/tests");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("tests", &c(DOUBLE));
    drop(server);
    refuses_to_start(&site, "week2/tests", "cannot tell whether tests is still");
}

#[test]
fn one_new_answer_is_a_correction_only_in_the_same_folder_and_under_the_same_words() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::empty());
    let project = &site.project;
    let write = |folder: &str, last: u32, words: &str| {
        for (n, answer) in [(1, 2), (2, 4), (3, 6), (4, last)] {
            project
                .write(&format!("{folder}/q1/{n}.in"), format!("{n}\n"))
                .write(&format!("{folder}/q1/{n}.ans"), format!("{answer}\n"));
        }
        project
            .write(
                &format!("{folder}/q1/problem.toml"),
                format!("title = '{words}'"),
            )
            .write(&format!("{folder}/q1/statement.md"), words);
    };
    write("week1", 8, "One");
    let (server, teacher) = site.serve("week1/q1");
    let [student] = teacher.enrol("name,id\nA,1\n");
    student.submit_to("q1", &c(DOUBLE));
    drop(server);
    write("week2", 9, "One");
    refuses_to_start(&site, "week2/q1", "comes from another folder");
    write("week1", 9, "Two");
    refuses_to_start(&site, "week1/q1", "another title");
    write("moved", 8, "One");
    let (_server, teacher) = site.serve("moved/q1");
    write("moved", 9, "One");
    assert_eq!(
        teacher.post("/api/rejudge", &json!({})).json(202)["queued"],
        1
    );
}

//! JUnit XML: a suite per problem. `verify` and `grade` have a test per submission, and `judge` one
//! per case.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::text::{diagnostic, failure};
use super::{Report, ReportCommand, location};
use crate::judge::Judgement;
use crate::judge::outcome::GradeRow;
use crate::support::diagnostic::{Diagnostic, Severity};
use crate::support::verdict::Verdict;

pub fn write(to: impl Write, report: &Report) -> io::Result<()> {
    let mut junit = quick_junit::Report::new("juror");
    for outcome in &report.problems {
        let mut suite = TestSuite::new(&outcome.name);
        suite.add_properties(report.sandbox.map(|name| ("sandbox", name)));
        let mut tests = vec![problem_test(&outcome.findings)];
        for entry in &outcome.submissions {
            match report.command {
                ReportCommand::Judge if !entry.judgement.cases.is_empty() => {
                    tests.extend(per_case(&entry.judgement))
                }
                _ => tests.push(as_a_whole(&entry.judgement, &entry.expected, &entry.unmet)),
            }
        }
        tests.extend(per_student(outcome.class.as_deref().unwrap_or_default()));
        tests.extend(
            outcome
                .skipped
                .iter()
                .map(|skipped_program| skipped(&skipped_program.name, &skipped_program.reason)),
        );
        for mut test in tests {
            test.set_classname(&outcome.name);
            suite.add_test_case(test);
        }
        junit.add_test_suite(suite);
    }
    if let Some(error) = &report.error {
        let mut suite = TestSuite::new("juror");
        suite.add_test_case(problem_test(std::slice::from_ref(error)));
        junit.add_test_suite(suite);
    }
    junit.serialize(to).map_err(io::Error::other)
}

/// CI systems merge tests of one name, so rows that share a submission's name get the student's.
fn per_student(rows: &[GradeRow]) -> Vec<TestCase> {
    let mut uses = HashMap::<_, usize>::new();
    for row in rows {
        *uses.entry(row.name()).or_default() += 1;
    }
    let mut repeats = HashMap::<_, usize>::new();
    let test = |row: &GradeRow| {
        let mut name = match uses[row.name()] {
            1 => row.name().to_owned(),
            _ => row.title_with_id(),
        };
        let count = repeats.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            name += &format!(" #{count}");
        }
        let mut test = match row.judgement() {
            Some(judgement) => as_a_whole(judgement, &[Verdict::Accepted], &[]),
            None => skipped(&name, &row.reason()),
        };
        test.name = name.into();
        test
    };
    rows.iter().map(test).collect()
}

fn skipped(name: &str, reason: &str) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(reason);
    TestCase::new(name, status)
}

fn unsuccessful(is_judge_error: bool, message: &str, description: String) -> TestCaseStatus {
    let kind = if is_judge_error {
        NonSuccessKind::Error
    } else {
        NonSuccessKind::Failure
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_description(description);
    status
}

/// One test for the problem itself. It covers drift, examples and errors.
fn problem_test(findings: &[Diagnostic]) -> TestCase {
    let all: String = findings.iter().map(diagnostic).collect();
    let mut test = TestCase::new("problem", TestCaseStatus::success());
    match findings.iter().max_by_key(|finding| finding.severity) {
        None => {}
        Some(worst) if worst.severity == Severity::Warning => _ = test.set_system_out(all),
        Some(worst) => {
            if let Some(file) = &worst.file {
                set_place(
                    &mut test,
                    file.as_ref(),
                    worst.span.as_ref().map(|span| span.line),
                );
            }
            test.status = unsuccessful(worst.severity > Severity::Failure, &worst.message, all)
        }
    }
    test
}

/// Sets the attributes with which CI systems link a test to its source.
fn set_place(test: &mut TestCase, file: &Path, line: Option<usize>) {
    test.extra
        .insert("file".into(), location::in_repository(file).into());
    test.extra
        .extend(line.map(|line| ("line".into(), line.to_string().into())));
}

fn as_a_whole(judgement: &Judgement, expected: &[Verdict], unmet: &[String]) -> TestCase {
    let mut test = TestCase::new(&judgement.name, TestCaseStatus::success());
    let (file, line) = location::of_failure(judgement);
    set_place(
        &mut test,
        &file,
        line.filter(|_| !expected.contains(&judgement.verdict)),
    );
    if let Some(message) = crate::judge::outcome::complaint(judgement.verdict, expected, unmet) {
        test.status = unsuccessful(
            judgement.verdict == Verdict::JudgeError,
            &message,
            failure(judgement),
        );
    }
    test.set_time(
        judgement
            .cases
            .iter()
            .map(|case| case.run_result.cpu())
            .sum::<Duration>(),
    );
    test
}

fn per_case(judgement: &Judgement) -> impl Iterator<Item = TestCase> {
    let (file, line) = location::of_failure(judgement);
    judgement.cases.iter().map(move |case| {
        let run_result = &case.run_result;
        let mut test = TestCase::new(&case.name, TestCaseStatus::success());
        let is_first = judgement
            .failure
            .as_ref()
            .is_some_and(|first| first.case == case.name);
        set_place(&mut test, &file, line.filter(|_| is_first));
        if run_result.verdict != Verdict::Accepted {
            let description = if is_first {
                failure(judgement)
            } else {
                String::new()
            };
            let message = format!("{}: {}", run_result.verdict, run_result.message);
            test.status = unsuccessful(
                run_result.verdict == Verdict::JudgeError,
                &message,
                description,
            );
        }
        test.set_time(run_result.cpu());
        test
    })
}

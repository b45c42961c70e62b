//! The `results.json` that Gradescope reads from an autograder.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::feedback::{self, Secrets};
use crate::judge::Score;
use crate::judge::outcome::RowResult;

pub fn write(mut to: impl Write, report: &Report, secrets: Secrets) -> io::Result<()> {
    let mut results = json!({
        "output": "The autograder failed, through no fault of yours. Please tell your teacher.",
        // The default would render a program's output as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    // With no score, Gradescope reports a failed autograder instead of recording a zero.
    if let Some(outcome) = report.problems.first()
        && let [row] = &outcome.rows()[..]
    {
        results["output"] = feedback::page(outcome, row, secrets).into();
        match &row.outcome {
            RowResult::Unjudged { status, .. } if status.has_no_program() => {
                results["score"] = 0.into();
            }
            RowResult::Unjudged { .. } => {}
            RowResult::Judged(judgement) => {
                if let Some(score) = &judgement.score {
                    results["score"] = score.points.into();
                    results["tests"] = tests(outcome.title(), score).into();
                }
            }
        }
    }
    serde_json::to_writer_pretty(&mut to, &results)?;
    writeln!(to)
}

fn tests(problem: &str, score: &Score) -> Vec<Value> {
    let test = |name: &str, points: f64, out_of: f64, passed: bool| {
        let status = if passed { "passed" } else { "failed" };
        json!({ "name": name, "score": points, "max_score": out_of, "status": status })
    };
    match &score.groups[..] {
        [] => vec![test(
            problem,
            score.points,
            score.out_of,
            score.points == score.out_of,
        )],
        groups => groups
            .iter()
            .map(|group| test(&group.name, group.points, group.out_of, group.passed))
            .collect(),
    }
}

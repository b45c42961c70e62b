//! `verify` and `gen` on problems made in memory.

use super::verify;
use crate::commands::generate::generate;
use crate::judge::StopPolicy;
use crate::judge::outcome::ProblemOutcome;
use crate::judge::tests::runner_with_cache_in;
use crate::problem::input::Description;
use crate::problem::{Case, CaseSource, DescribedInput, Problem, Visibility};
use crate::support::content::Content;
use crate::support::diagnostic::Severity;

/// The outcomes of `verify` and of `gen --check`, for cases given as a name and an input.
fn outcomes(cases: &[(&str, &str)]) -> [ProblemOutcome; 2] {
    let cases = cases.iter().map(|(name, input)| Case {
        name: (*name).into(),
        input: Content::from_bytes(input.as_bytes()),
        answer: Content::from_bytes(b"0\n"),
        visibility: Visibility::Secret,
    });
    let mut problem = Problem::new("digit".into(), CaseSource::InMemory(cases.collect()));
    let description = Description::parse("N\n1 <= N <= 9").unwrap();
    problem.described = Some(DescribedInput::without_groups(description));
    let cache = tempfile::tempdir().unwrap();
    let runner = runner_with_cache_in(cache.path());
    runner.install(|| {
        [
            verify(&runner, &problem, StopPolicy::AllCases, true),
            generate(&runner, &problem, true),
        ]
    })
}

#[test]
fn valid_cases_pass_and_keep_their_order() {
    let [verified, generated] = outcomes(&[("b", "1\n"), ("a", "2\n")]);
    assert_eq!(verified.severity(), Severity::FINE);
    assert_eq!(verified.case_names, ["b", "a"]);
    assert_eq!(generated.severity(), Severity::FINE);
    assert_eq!(generated.case_count, 2);
}

#[test]
fn an_invalid_input_is_refused() {
    for outcome in outcomes(&[("a", "1\n"), ("b", "10\n")]) {
        assert_eq!(outcome.severity(), Severity::BadInput);
        assert_eq!(outcome.findings[0].message, "b is not a valid input");
    }
}

#[test]
fn a_problem_needs_a_case() {
    for outcome in outcomes(&[]) {
        assert_eq!(outcome.findings[0].message, "digit holds no cases");
    }
}

//! Retries, stopping and scoring, with a scripted executor and problems made in memory.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::executor::{CaseBatch, Executor, TimedRun};
use super::submission::Compiled;
use super::{Judgement, PreparedProblem, StopPolicy, Submission};
use crate::problem::{Case, CaseSource, Problem, Scoring, Visibility};
use crate::program::language::Languages;
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::program::{RunFailure, Source};
use crate::sandbox::{CancelToken, Ending, Execution, Sandbox, Scheduling, Stop, Usage};
use crate::support::cache::Cache;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::digest::Digest;
use crate::support::verdict::Verdict::{self, *};

/// What the scripted program does on one run. The time limit is 2 s.
#[derive(Clone, Copy)]
enum Behaviour {
    Right,
    Wrong,
    /// Right, after this many milliseconds of CPU time.
    Takes(u64),
    Loops,
}
use Behaviour::*;

/// Each run's case, and whether it was made alone.
type RunLog = Arc<Mutex<Vec<(String, Scheduling)>>>;

struct ScriptedExecutor {
    /// By case, the behaviour on each run. The last behaviour repeats.
    script: HashMap<String, Vec<Behaviour>>,
    log: RunLog,
}

impl Executor for ScriptedExecutor {
    fn key(&self) -> Digest {
        Digest::of(b"scripted")
    }

    fn execute(&self, batch: CaseBatch) -> Result<Vec<TimedRun>> {
        let case = batch.cases[0];
        let mut log = self.log.lock().unwrap();
        let earlier_runs = log.iter().filter(|(name, _)| *name == case.name).count();
        log.push((case.name.clone(), batch.scheduling));
        let script = &self.script[&case.name];
        let (ending, milliseconds, stdout) = match script[earlier_runs.min(script.len() - 1)] {
            Right => (Ending::Exited(0), 1, case.answer.clone()),
            Wrong => (Ending::Exited(0), 1, Content::from_bytes(b"wrong")),
            Takes(milliseconds) => (Ending::Exited(0), milliseconds, case.answer.clone()),
            Loops => (Ending::Stopped(Stop::Cpu), 4000, Content::from_bytes(b"")),
        };
        let cpu = Duration::from_millis(milliseconds);
        let execution = Execution {
            ending,
            usage: Usage {
                cpu,
                wall: cpu,
                ..Usage::default()
            },
            stdout,
            stderr: Content::from_bytes(b""),
        };
        let failure = RunFailure::find(&execution, &batch.limits, &[0]);
        Ok(vec![TimedRun::new(execution, failure)])
    }

    fn stderr_tail(&self, _: &Execution) -> Result<String> {
        Ok(String::new())
    }

    fn release(&self) {}
}

/// A runner with one job and no sandbox, for tests that start no program.
pub fn runner_with_cache_in(folder: &Path) -> Runner {
    let cache = Arc::new(Cache::at(folder, u64::MAX).unwrap());
    let config = RunnerConfig {
        sandbox: Sandbox::unconfined(cache.temp_folder()),
        cache,
        languages: Languages::of_workspace(None).unwrap(),
        secrets: Vec::new(),
        jobs: Some(1),
        options: RunOptions::default(),
    };
    Runner::new(config).unwrap()
}

struct Fixture {
    runner: Runner,
    problem: Problem,
    script: HashMap<String, Vec<Behaviour>>,
    log: RunLog,
    _cache: tempfile::TempDir,
}

impl Fixture {
    fn new(script: &[(&str, &[Behaviour])]) -> Self {
        let folder = tempfile::tempdir().unwrap();

        let cases = script.iter().map(|(name, _)| Case {
            name: (*name).into(),
            input: Content::from_bytes(name.as_bytes()),
            answer: Content::from_bytes(b"right"),
            visibility: Visibility::Secret,
        });
        Self {
            runner: runner_with_cache_in(folder.path()),
            problem: Problem::new("scripted".into(), CaseSource::InMemory(cases.collect())),
            script: script
                .iter()
                .map(|(name, runs)| ((*name).into(), runs.to_vec()))
                .collect(),
            log: RunLog::default(),
            _cache: folder,
        }
    }

    fn try_judge(&self, stop_policy: StopPolicy) -> Result<Judgement> {
        let language = self.runner.languages().named("c")?;
        let source = Source::from_text("main.c".as_ref(), language, "")?;
        let submission = Submission::new(&self.runner, &self.problem, "main.c".into(), source);
        let executor = ScriptedExecutor {
            script: self.script.clone(),
            log: Arc::clone(&self.log),
        };
        submission.compiled.get_or_init(|| Compiled {
            executor: Ok(Box::new(executor)),
            cpu: None,
        });
        self.runner.install(|| {
            let prepared = PreparedProblem::prepare(&self.runner, &self.problem)?;
            prepared
                .judge(&self.problem, stop_policy)
                .judge(&submission)
        })
    }

    fn judge(&self, stop_policy: StopPolicy) -> Judgement {
        self.try_judge(stop_policy).unwrap()
    }

    fn schedulings(&self) -> Vec<Scheduling> {
        self.log
            .lock()
            .unwrap()
            .iter()
            .map(|(_, scheduling)| *scheduling)
            .collect()
    }
}

/// Each case's verdict, and how many times it was run.
fn results(judgement: &Judgement) -> Vec<(Verdict, u8)> {
    let runs = judgement.cases.iter().map(|case| &case.run_result);
    runs.map(|run| (run.verdict, run.runs)).collect()
}

#[test]
fn a_run_just_over_the_limit_is_repeated_and_the_best_counts() {
    let fixture = Fixture::new(&[("1", &[Takes(2100), Takes(1900)])]);
    let judgement = fixture.judge(StopPolicy::FirstFailure);
    assert_eq!(results(&judgement), [(Accepted, 2)]);
    assert_eq!(judgement.cases[0].run_result.cpu_ms, 1900.0);
}

#[test]
fn a_clear_timeout_is_run_once() {
    let fixture = Fixture::new(&[("1", &[Loops, Right])]);
    assert_eq!(
        results(&fixture.judge(StopPolicy::FirstFailure)),
        [(TimeLimitExceeded, 1)]
    );
}

#[test]
fn only_the_first_slow_case_pauses_other_work() {
    use Scheduling::{Alone, Shared};
    let slow: &[_] = &[Takes(2300), Takes(2100), Takes(2200)];
    let fixture = Fixture::new(&[("1", slow), ("2", slow)]);
    let judgement = fixture.judge(StopPolicy::AllCases);
    assert_eq!(results(&judgement), [(TimeLimitExceeded, 3); 2]);
    assert_eq!(judgement.cases[0].run_result.cpu_ms, 2100.0);
    assert_eq!(
        fixture.schedulings(),
        [Shared, Shared, Alone, Shared, Shared, Shared]
    );
}

#[test]
fn a_doubtful_result_is_not_cached() {
    let slow = Takes(2100);
    let fixture = Fixture::new(&[("1", &[Right]), ("2", &[slow, slow, slow, Right])]);
    assert_eq!(
        fixture.judge(StopPolicy::FirstFailure).verdict,
        TimeLimitExceeded
    );
    let again = fixture.judge(StopPolicy::FirstFailure);
    assert_eq!(again.verdict, Accepted);
    assert_eq!(
        Vec::from_iter(again.cases.iter().map(|case| case.reused)),
        [true, false]
    );
}

#[test]
fn a_run_that_is_well_over_the_limit_even_alone_is_cached() {
    let fixture = Fixture::new(&[("1", &[Takes(2700)])]);
    fixture.judge(StopPolicy::FirstFailure);
    let again = fixture.judge(StopPolicy::FirstFailure);
    assert_eq!(again.verdict, TimeLimitExceeded);
    assert!(again.cases[0].reused);
}

#[test]
fn the_stop_policy_decides_how_many_cases_are_run() {
    for (stop_policy, case_count) in [
        (StopPolicy::FirstFailure, 1),
        (StopPolicy::PastWrongAnswers, 2),
        (StopPolicy::AllCases, 3),
    ] {
        let fixture = Fixture::new(&[("1", &[Wrong]), ("2", &[Loops]), ("3", &[Right])]);
        let judgement = fixture.judge(stop_policy);
        assert_eq!(judgement.verdict, WrongAnswer);
        assert_eq!(judgement.cases.len(), case_count);
    }
}

#[test]
fn scoring_by_cases_runs_them_all_and_gives_each_its_share() {
    let mut fixture = Fixture::new(&[
        ("1", &[Loops]),
        ("2", &[Right]),
        ("3", &[Wrong]),
        ("4", &[Right]),
    ]);
    let points = |fixture: &Fixture| {
        fixture
            .judge(StopPolicy::FirstFailure)
            .score
            .unwrap()
            .points
    };
    assert_eq!(points(&fixture), 0.0);
    fixture.problem.scoring = Scoring::Cases(80.0);
    assert_eq!(points(&fixture), 40.0);
}

#[test]
fn a_cancelled_submission_gets_no_verdict() {
    let mut fixture = Fixture::new(&[("1", &[Right])]);
    let token = CancelToken::default();
    fixture.runner = fixture.runner.with_cancel_token(token.clone());
    token.cancel();
    let error = fixture.try_judge(StopPolicy::FirstFailure).unwrap_err();
    assert_eq!(error.message, "the work was cancelled");
    assert_eq!(fixture.schedulings(), []);
}

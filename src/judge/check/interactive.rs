//! Running an interactive or multi-pass case, in which the program and the judge take turns.

use super::external::{ExternalChecker, OUTPUT};
use super::result::{self, FEEDBACK};
use super::{Checker, CheckerInput, CheckerResult};
use crate::problem::CaseSetup;
use crate::program::{Program, RunFailure, WorkDir};
use crate::sandbox::{self, Ending, Execution, IdleOverrun, Run, Stop};
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::limits::Time;
use crate::support::verdict::Verdict;

const MAX_TURN_BYTES: u64 = 1000;

pub struct InteractiveResult {
    /// The last pass's execution, with the highest time and memory of any pass.
    pub execution: Execution,
    /// The checker result, or the program's run failure if that came first.
    pub result: Result<CheckerResult, RunFailure>,
    pub transcript: Vec<u8>,
    /// What a testlib interactor wrote for the checker.
    pub log: Content,
}

impl Checker {
    /// Runs an interactive or multi-pass case. If a checker follows the interactor, it then checks
    /// the interactor's log.
    pub fn interact_and_check(
        &self,
        program: &Program,
        run: Run,
        (answer, setup): (&Content, &CaseSetup),
        passes: u32,
    ) -> Result<InteractiveResult> {
        let mut examination = self.interact(program, run, (answer, setup), passes)?;
        if let (Self::Interactive(both), Ok(checker_result)) = (self, &mut examination.result)
            && let Some(checker) = both
                .1
                .as_ref()
                .filter(|_| checker_result.verdict == Verdict::Accepted)
        {
            let second = checker.check(CheckerInput {
                input: run.stdin,
                answer,
                output: &examination.log,
                arguments: &[],
            })?;
            *checker_result = checker_result.clone().followed_by(second);
        }
        Ok(examination)
    }

    /// Runs the case in at most `passes` passes, without checking the interactor's log.
    pub fn interact(
        &self,
        program: &Program,
        run: Run,
        (answer, setup): (&Content, &CaseSetup),
        passes: u32,
    ) -> Result<InteractiveResult> {
        let tool = match self {
            Self::Interactive(both) => &both.0,
            Self::External(checkers) => &checkers[0],
            _ => unreachable!("a dialogue has a program to judge it"),
        };
        let nothing = Content::from_bytes(b"");
        tool.program.with_work_dir(|work_dir| {
            let mut input = run.stdin.clone();
            let mut earlier = None::<InteractiveResult>;
            let mut pass = 1;
            loop {
                let checker_input = CheckerInput {
                    input: &input,
                    answer,
                    output: &nothing,
                    arguments: &setup.checker_arguments,
                };
                let run = Run {
                    stdin: &input,
                    ..run
                };
                let mut latest = match self {
                    Self::Interactive(_) => {
                        tool.converse(work_dir, program, run, checker_input, setup)?
                    }
                    _ => tool.run_and_rule(work_dir, program, run, checker_input, setup)?,
                };
                earlier
                    .into_iter()
                    .for_each(|earlier| latest.follow(earlier));
                let next = (passes > 1).then(|| work_dir.take(format!("{FEEDBACK}nextpass.in")));
                let Some((next, Ok(checker_result))) =
                    next.transpose()?.flatten().zip(Some(&mut latest.result))
                else {
                    return Ok(latest);
                };
                let fault = match checker_result.verdict {
                    Verdict::Accepted if pass < passes => {
                        input = next;
                        earlier = Some(latest);
                        pass = pass + 1;
                        continue;
                    }
                    Verdict::Accepted => {
                        format!("asked for more than the {passes} passes that the problem allows")
                    }
                    Verdict::WrongAnswer => "rejected a pass, and yet wrote nextpass.in".into(),
                    _ => return Ok(latest),
                };
                *checker_result =
                    CheckerResult::new(Verdict::JudgeError, format!("the {} {fault}", tool.role));
                return Ok(latest);
            }
        })
    }
}

impl InteractiveResult {
    fn follow(&mut self, earlier: Self) {
        let own = &mut self.execution.usage;
        let before = earlier.execution.usage;
        own.cpu = own.cpu.max(before.cpu);
        own.wall = own.wall.max(before.wall);
        own.memory = own.memory.max(before.memory);
        self.transcript = [&earlier.transcript, &b"---\n"[..], &self.transcript].concat();
    }
}

impl ExternalChecker {
    fn converse(
        &self,
        work_dir: &mut WorkDir<'_>,
        program: &Program,
        run: Run,
        checker_input: CheckerInput,
        setup: &CaseSetup,
    ) -> Result<InteractiveResult> {
        let arguments = self.lay_out(work_dir, checker_input)?;
        let own_run = Run {
            arguments: &arguments,
            ..Run::new(checker_input.output, self.limits)
        };
        let has_breached =
            |execution: &Execution| RunFailure::find(execution, &run.limits, &[0]).is_some();
        let has_refused = |execution: &Execution| {
            RunFailure::find(execution, &self.limits, self.protocol.accepts_with()).is_some()
        };
        let dialogue = program.with_work_dir(|its_seat| {
            setup.lay_out(its_seat)?;
            let arguments = &setup.arguments;
            sandbox::run_interactive(
                its_seat.party(Run { arguments, ..run }, &has_breached),
                work_dir.party(own_run, &has_refused),
                self.idle_time,
            )
        })?;
        let execution = dialogue.program;
        let own = dialogue.interactor;
        let checker_result = result::of(self, &own, Some((work_dir, FEEDBACK)))?;
        // An interactor that was stopped while waiting had found nothing wrong so far.
        let has_objected = checker_result.verdict != Verdict::Accepted
            && !matches!(own.ending, Ending::Stopped(Stop::Asked | Stop::Idle));
        let spoke_too_late =
            execution.usage.cpu.saturating_sub(dialogue.afterwards) > run.limits.time;
        let run_failure = program
            .run_failure(&execution, &run.limits, &[0])
            .filter(|_| !has_objected || spoke_too_late);
        let result = match (run_failure, dialogue.overrun) {
            (Some(RunFailure::Waiting { .. }), Some(overrun)) if overrun.is_interactors_fault => {
                let message = format!(
                    "the interactor kept the program waiting past the dialogue's limit of {}; \
                     have it reply sooner, or raise its time limit",
                    Time(overrun.limit)
                );
                Ok(CheckerResult::new(Verdict::JudgeError, message))
            }
            (Some(RunFailure::Waiting { .. }), Some(IdleOverrun { limit, replies, .. })) => {
                Err(RunFailure::Dialogue { limit, replies })
            }
            (run_failure, _) => run_failure.map_or(Ok(checker_result), Err),
        };
        Ok(InteractiveResult {
            result,
            execution,
            transcript: dialogue.transcript,
            log: work_dir
                .take(OUTPUT)?
                .unwrap_or(checker_input.output.clone()),
        })
    }

    fn run_and_rule(
        &self,
        work_dir: &mut WorkDir,
        program: &Program,
        run: Run,
        checker_input: CheckerInput,
        setup: &CaseSetup,
    ) -> Result<InteractiveResult> {
        let execution = setup.run(program, run)?;
        let mut transcript = Vec::new();
        for (mark, said) in [(b"< ", run.stdin), (b"> ", &execution.stdout)] {
            let start = said.head(MAX_TURN_BYTES).map_err(content::unreadable)?;
            sandbox::transcribe(&mut transcript, mark, &start, said.len() > MAX_TURN_BYTES);
        }
        let output = &execution.stdout;
        Ok(InteractiveResult {
            result: match program.run_failure(&execution, &run.limits, &[0]) {
                Some(run_failure) => Err(run_failure),
                None => Ok(self.rule(
                    work_dir,
                    CheckerInput {
                        output,
                        ..checker_input
                    },
                )?),
            },
            log: output.clone(),
            execution,
            transcript,
        })
    }
}

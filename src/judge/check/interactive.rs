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
        answer: &Content,
        setup: &CaseSetup,
        passes: u32,
    ) -> Result<InteractiveResult> {
        let mut interaction = self.interact(program, run, answer, setup, passes)?;
        if let Self::Interactive {
            log_checker: Some(checker),
            ..
        } = self
            && let Ok(checker_result) = &mut interaction.result
            && checker_result.verdict == Verdict::Accepted
        {
            let second = checker.check(CheckerInput {
                input: run.stdin,
                answer,
                output: &interaction.log,
                arguments: &[],
            })?;
            *checker_result = checker_result.clone().followed_by(second);
        }
        Ok(interaction)
    }

    /// Runs the case in at most `passes` passes, without checking the interactor's log.
    pub fn interact(
        &self,
        program: &Program,
        run: Run,
        answer: &Content,
        setup: &CaseSetup,
        passes: u32,
    ) -> Result<InteractiveResult> {
        let tool = match self {
            Self::Interactive { interactor, .. } => &**interactor,
            Self::External(checkers) => &checkers[0],
            _ => unreachable!("an interactive or multi-pass problem has a checker program"),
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
                    Self::Interactive { .. } => {
                        tool.run_interactive(work_dir, program, run, checker_input, setup)?
                    }
                    _ => tool.run_and_check(work_dir, program, run, checker_input, setup)?,
                };
                earlier
                    .into_iter()
                    .for_each(|earlier| latest.add_earlier_pass(earlier));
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
                        pass += 1;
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
    fn add_earlier_pass(&mut self, earlier: Self) {
        let usage = &mut self.execution.usage;
        let before = earlier.execution.usage;
        usage.cpu = usage.cpu.max(before.cpu);
        usage.wall = usage.wall.max(before.wall);
        usage.memory = usage.memory.max(before.memory);
        self.transcript = [&earlier.transcript, &b"---\n"[..], &self.transcript].concat();
    }
}

impl ExternalChecker {
    fn run_interactive(
        &self,
        work_dir: &mut WorkDir<'_>,
        program: &Program,
        run: Run,
        checker_input: CheckerInput,
        setup: &CaseSetup,
    ) -> Result<InteractiveResult> {
        let arguments = self.lay_out(work_dir, checker_input)?;
        let interactor_run = Run {
            arguments: &arguments,
            ..Run::new(checker_input.output, self.limits)
        };
        let has_program_failed =
            |execution: &Execution| RunFailure::find(execution, &run.limits, &[0]).is_some();
        let has_interactor_failed = |execution: &Execution| {
            RunFailure::find(execution, &self.limits, self.protocol.accepts_with()).is_some()
        };
        let interaction = program.with_work_dir(|program_work_dir| {
            setup.lay_out(program_work_dir)?;
            let arguments = &setup.arguments;
            sandbox::run_interactive(
                program_work_dir.interactive_process(Run { arguments, ..run }, &has_program_failed),
                work_dir.interactive_process(interactor_run, &has_interactor_failed),
                self.idle_time,
            )
        })?;
        let execution = interaction.program;
        let interactor_execution = interaction.interactor;
        let checker_result = result::of(self, &interactor_execution, Some((work_dir, FEEDBACK)))?;
        // An interactor that was stopped while waiting had found nothing wrong so far.
        let has_objected = checker_result.verdict != Verdict::Accepted
            && !matches!(
                interactor_execution.ending,
                Ending::Stopped(Stop::Asked | Stop::Idle)
            );
        let timed_out_first =
            execution.usage.cpu.saturating_sub(interaction.afterwards) > run.limits.time;
        let run_failure = program
            .run_failure(&execution, &run.limits, &[0])
            .filter(|_| !has_objected || timed_out_first);
        let result = match (run_failure, interaction.overrun) {
            (Some(RunFailure::Waiting { .. }), Some(overrun)) if overrun.is_interactors_fault => {
                let message = format!(
                    "the interactor kept the program waiting past the interaction's limit of {}; \
                     have it reply sooner, or raise its time limit",
                    Time(overrun.limit)
                );
                Ok(CheckerResult::new(Verdict::JudgeError, message))
            }
            (Some(RunFailure::Waiting { .. }), Some(IdleOverrun { limit, replies, .. })) => {
                Err(RunFailure::Interaction { limit, replies })
            }
            (run_failure, _) => run_failure.map_or(Ok(checker_result), Err),
        };
        Ok(InteractiveResult {
            result,
            execution,
            transcript: interaction.transcript,
            log: work_dir
                .take(OUTPUT)?
                .unwrap_or(checker_input.output.clone()),
        })
    }

    fn run_and_check(
        &self,
        work_dir: &mut WorkDir,
        program: &Program,
        run: Run,
        checker_input: CheckerInput,
        setup: &CaseSetup,
    ) -> Result<InteractiveResult> {
        let execution = setup.run(program, run)?;
        let mut transcript = Vec::new();
        for (mark, data) in [(b"< ", run.stdin), (b"> ", &execution.stdout)] {
            let start = data.head(MAX_TURN_BYTES).map_err(content::unreadable)?;
            sandbox::transcribe(&mut transcript, mark, &start, data.len() > MAX_TURN_BYTES);
        }
        let output = &execution.stdout;
        Ok(InteractiveResult {
            result: match program.run_failure(&execution, &run.limits, &[0]) {
                Some(run_failure) => Err(run_failure),
                None => Ok(self.check_in(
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

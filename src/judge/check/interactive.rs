//! A case in which the program and the judge take turns: an interactive one, or one of several passes.

use super::external::{External, OUTPUT};
use super::result::{self, FEEDBACK};
use super::{Checker, Question, Ruling};
use crate::problem::Setup;
use crate::program::{Breach, Program, Seat};
use crate::sandbox::{self, Ending, Execution, Overrun, Run, Stop};
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::limits::Time;
use crate::support::verdict::Verdict;

const MOST_BYTES_OF_A_TURN: u64 = 1000;

pub struct Examination {
    /// The last pass's, with the most that any pass used.
    pub execution: Execution,
    /// A breach that came first, or the judge's ruling.
    pub result: Result<Ruling, Breach>,
    pub transcript: Vec<u8>,
    /// What a testlib interactor wrote for the checker.
    pub log: Content,
}

impl<'h> Checker<'h> {
    /// The problem is a dialogue, of at most so many passes.
    pub fn examine(
        &self,
        program: &Program<'h>,
        run: Run,
        (answer, setup): (&Content, &Setup),
        passes: u32,
    ) -> Result<Examination> {
        let mut examination = self.hear_out(program, run, (answer, setup), passes)?;
        if let (Self::Interactive(both), Ok(ruling)) = (self, &mut examination.result)
            && let Some(checker) = both
                .1
                .as_ref()
                .filter(|_| ruling.verdict == Verdict::Accepted)
        {
            let second = checker.check(Question {
                input: run.stdin,
                answer,
                output: &examination.log,
                arguments: &[],
            })?;
            *ruling = ruling.clone().followed_by(second);
        }
        Ok(examination)
    }

    /// The same, without asking a checker about the log.
    pub fn hear_out(
        &self,
        program: &Program<'h>,
        run: Run,
        (answer, setup): (&Content, &Setup),
        passes: u32,
    ) -> Result<Examination> {
        let tool = match self {
            Self::Interactive(both) => &both.0,
            Self::External(checkers) => &checkers[0],
            _ => unreachable!("a dialogue has a program to judge it"),
        };
        let nothing = Content::from_bytes(b"");
        tool.program.seated(|seat| {
            let mut input = run.stdin.clone();
            let mut earlier = None::<Examination>;
            let mut pass = 1;
            loop {
                let question = Question {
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
                    Self::Interactive(_) => tool.converse(seat, program, run, question, setup)?,
                    _ => tool.run_and_rule(seat, program, run, question, setup)?,
                };
                earlier
                    .into_iter()
                    .for_each(|earlier| latest.follow(earlier));
                let next = (passes > 1).then(|| seat.take(format!("{FEEDBACK}nextpass.in")));
                let Some((next, Ok(ruling))) =
                    next.transpose()?.flatten().zip(Some(&mut latest.result))
                else {
                    return Ok(latest);
                };
                let fault = match ruling.verdict {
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
                *ruling = Ruling::new(Verdict::JudgeError, format!("the {} {fault}", tool.role));
                return Ok(latest);
            }
        })
    }
}

impl Examination {
    fn follow(&mut self, earlier: Self) {
        let own = &mut self.execution.usage;
        let before = earlier.execution.usage;
        own.cpu = own.cpu.max(before.cpu);
        own.wall = own.wall.max(before.wall);
        own.memory = own.memory.max(before.memory);
        self.transcript = [&earlier.transcript, &b"---\n"[..], &self.transcript].concat();
    }
}

impl<'h> External<'h> {
    fn converse(
        &self,
        seat: &mut Seat<'_, 'h>,
        program: &Program<'h>,
        run: Run,
        question: Question,
        setup: &Setup,
    ) -> Result<Examination> {
        let arguments = self.lay_out(seat, question)?;
        let own_run = Run {
            arguments: &arguments,
            ..Run::new(question.output, self.limits)
        };
        let has_breached =
            |execution: &Execution| Breach::find(execution, &run.limits, &[0]).is_some();
        let has_refused = |execution: &Execution| {
            Breach::find(execution, &self.limits, self.protocol.accepts_with()).is_some()
        };
        let dialogue = program.seated(|its_seat| {
            setup.lay_out(its_seat)?;
            let arguments = &setup.arguments;
            sandbox::converse(
                its_seat.party(Run { arguments, ..run }, &has_breached),
                seat.party(own_run, &has_refused),
                self.idle_time,
            )
        })?;
        let execution = dialogue.program;
        let own = dialogue.interactor;
        let ruling = result::of(self, &own, Some((seat, FEEDBACK)))?;
        // Stopped while it waited, the interactor had found nothing wrong so far.
        let has_objected = ruling.verdict != Verdict::Accepted
            && !matches!(own.ending, Ending::Stopped(Stop::Asked | Stop::Idle));
        let spoke_too_late =
            execution.usage.cpu.saturating_sub(dialogue.afterwards) > run.limits.time;
        let breach = program
            .breach(&execution, &run.limits, &[0])
            .filter(|_| !has_objected || spoke_too_late);
        let result = match (breach, dialogue.overrun) {
            (Some(Breach::Waiting { .. }), Some(overrun)) if overrun.is_interactors_fault => {
                let message = format!(
                    "the interactor kept the program waiting past the dialogue's limit of {}; \
                     have it reply sooner, or raise its time limit",
                    Time(overrun.limit)
                );
                Ok(Ruling::new(Verdict::JudgeError, message))
            }
            (Some(Breach::Waiting { .. }), Some(Overrun { limit, replies, .. })) => {
                Err(Breach::Dialogue { limit, replies })
            }
            (breach, _) => breach.map_or(Ok(ruling), Err),
        };
        Ok(Examination {
            result,
            execution,
            transcript: dialogue.transcript,
            log: seat.take(OUTPUT)?.unwrap_or(question.output.clone()),
        })
    }

    fn run_and_rule(
        &self,
        seat: &mut Seat,
        program: &Program,
        run: Run,
        question: Question,
        setup: &Setup,
    ) -> Result<Examination> {
        let execution = setup.run(program, run)?;
        let mut transcript = Vec::new();
        for (mark, said) in [(b"< ", run.stdin), (b"> ", &execution.stdout)] {
            let start = said
                .head(MOST_BYTES_OF_A_TURN)
                .map_err(content::unreadable)?;
            sandbox::transcribe(
                &mut transcript,
                mark,
                &start,
                said.len() > MOST_BYTES_OF_A_TURN,
            );
        }
        let output = &execution.stdout;
        Ok(Examination {
            result: match program.breach(&execution, &run.limits, &[0]) {
                Some(breach) => Err(breach),
                None => Ok(self.rule(seat, Question { output, ..question })?),
            },
            log: output.clone(),
            execution,
            transcript,
        })
    }
}

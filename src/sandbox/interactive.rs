//! Runs a program and an interactor in separate instances, and relays their output to each other.
//!
//! The relay removes the races. Neither side ever writes to a closed pipe, and the interactor sees
//! the end of its input only after the program has ended successfully. So when the interactor
//! rejects, it rejects what the program wrote before any crash.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use super::awake_clock::AwakeClock;
use super::idle_clock::{IdleClock, IdleOverrun};
use super::instance::{cannot_run, memory_file, sandbox_failure};
use super::protocol::{Activity, RunRequest, SupervisorEvent};
use super::{Execution, Run, SandboxInstance};
use crate::support::content::Content;
use crate::support::diagnostic::Result;

/// An interactor that has been idle this long has read all that a failed program wrote.
const SETTLE_TIME: Duration = Duration::from_millis(50);
const MAX_TURNS_KEPT: usize = 200;
const MAX_TURN_BYTES: usize = 4096;

/// One side of an interaction.
pub struct InteractiveProcess<'a> {
    pub instance: &'a mut SandboxInstance,
    pub command: Vec<OsString>,
    /// Its `stdin` and `files` are not used.
    pub run: Run<'a>,
    /// Whether an execution of this side is a failure, so that the other side can be stopped.
    pub has_failed: &'a dyn Fn(&Execution) -> bool,
}

pub struct Interaction {
    pub program: Execution,
    pub interactor: Execution,
    /// How long the program ran after its last output.
    pub afterwards: Duration,
    /// Set if the program was stopped because the interaction as a whole took too long.
    pub overrun: Option<IdleOverrun>,
    /// The last turns of the interaction. The program's lines start with `> `, and the interactor's
    /// with `< `.
    pub transcript: Vec<u8>,
}

const PROGRAM: usize = 0;
const INTERACTOR: usize = 1;

struct RelaySide<'a> {
    process: InteractiveProcess<'a>,
    /// The pipe to the process. `None` once it has been closed.
    input: Option<OwnedFd>,
    /// The process's end of `input`, kept open so that writing cannot fail after the process has
    /// ended.
    _child_stdin: OwnedFd,
    output: Option<OwnedFd>,
    stderr: Option<File>,
    written: Vec<u8>,
    /// How many bytes of the other side's output this side has received.
    delivered: usize,
    activity: Activity,
    quiet: Option<Range<Instant>>,
    /// The time from the process's last output, or its start, to its end.
    silence: Range<Instant>,
    is_stopping: bool,
    /// The finished execution, and whether it is a failure.
    end: Option<(Execution, bool)>,
}

struct Relay<'a> {
    sides: [RelaySide<'a>; 2],
    /// The source of `now`, and so of every time that the relay keeps.
    awake_clock: AwakeClock,
    now: Instant,
    clock: IdleClock,
    overrun: Option<IdleOverrun>,
    last_traffic: Instant,
    /// For each turn, the side that wrote and the range of its output.
    turns: Vec<(usize, Range<usize>)>,
    buffer: Vec<u8>,
}

/// Runs an interaction to its end. `interactor_idle_time` is how long the interactor may keep the
/// program waiting without working.
pub fn run_interactive<'a>(
    program: InteractiveProcess<'a>,
    interactor: InteractiveProcess<'a>,
    interactor_idle_time: Duration,
) -> Result<Interaction> {
    // Each side may wait while the other works. The idle limit applies when both wait.
    let wall = 2 * program.run.limits.wall() + interactor.run.limits.wall();
    let idle_limit = program.run.limits.wall() + interactor_idle_time;
    let sandbox = Arc::clone(&program.instance.sandbox);
    let _slot = sandbox.wait_for_slot(program.run.scheduling);
    let now = Instant::now();
    let [program, interactor] =
        [program, interactor].map(|process| RelaySide::start(process, wall, now));
    let mut relay = Relay {
        sides: [
            program.map_err(sandbox_failure)?,
            interactor.map_err(sandbox_failure)?,
        ],
        awake_clock: AwakeClock::starting_at(now),
        now,
        clock: IdleClock::start(idle_limit, now),
        overrun: None,
        last_traffic: now,
        turns: Vec::new(),
        buffer: vec![0; 64 * 1024],
    };
    while relay.sides.iter().any(|side| side.end.is_none()) {
        relay.step()?;
        relay.enforce_limits().map_err(sandbox_failure)?;
    }
    let transcript = relay.transcript();
    let silence = relay.sides[PROGRAM].silence.clone();
    let [program, interactor] = relay.sides.map(|side| side.end.expect("both have ended").0);
    Ok(Interaction {
        program,
        interactor,
        overrun: relay.overrun,
        afterwards: silence.end.saturating_duration_since(silence.start),
        transcript,
    })
}

impl<'a> RelaySide<'a> {
    fn start(process: InteractiveProcess<'a>, wall: Duration, now: Instant) -> io::Result<Self> {
        let (child_stdin, input) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let (output, child_stdout) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        for relay_end in [&input, &output] {
            rustix::fs::fcntl_setfl(relay_end, OFlags::NONBLOCK)?;
            // The process may run as another user, and open /dev/stdin.
            rustix::fs::fchmod(relay_end, Mode::from_raw_mode(0o666))?;
        }
        let stderr = memory_file()?;
        let request = RunRequest {
            wall,
            is_interactive: true,
            ..process.run.request(&process.command)
        };
        let streams = [child_stdin.as_fd(), child_stdout.as_fd(), stderr.as_fd()];
        process.instance.send(&Some(request), &streams)?;
        Ok(Self {
            process,
            input: Some(input),
            _child_stdin: child_stdin,
            output: Some(output),
            stderr: Some(stderr),
            written: Vec::new(),
            delivered: 0,
            activity: Activity::default(),
            quiet: None,
            silence: now..now,
            is_stopping: false,
            end: None,
        })
    }

    fn stop(&mut self) -> io::Result<()> {
        if self.end.is_some() || std::mem::replace(&mut self.is_stopping, true) {
            Ok(())
        } else {
            self.process.instance.send(&None, &[])
        }
    }

    fn has_failed(&self) -> Option<bool> {
        self.end.as_ref().map(|(_, has_failed)| *has_failed)
    }
}

impl Relay<'_> {
    /// Waits for the next events and handles them. Output is read before the supervisors' reports,
    /// so that a side which has just written is not taken to be idle.
    fn step(&mut self) -> Result<()> {
        let ready = self.wait().map_err(sandbox_failure)?;
        self.now = self.awake_clock.now();
        for side_index in [PROGRAM, INTERACTOR]
            .into_iter()
            .filter(|&side_index| ready[side_index][1])
        {
            self.read_output(side_index).map_err(sandbox_failure)?;
        }
        for side_index in [PROGRAM, INTERACTOR]
            .into_iter()
            .filter(|&side_index| ready[side_index][0])
        {
            let process = &mut self.sides[side_index].process;
            let reply = process.instance.receive().map_err(sandbox_failure)?;
            let event = reply.map_err(|why| cannot_run(&process.command, &why))?;
            self.handle_event(side_index, event)
                .map_err(sandbox_failure)?;
        }
        self.forward(PROGRAM)
            .and_then(|()| self.forward(INTERACTOR))
            .map_err(sandbox_failure)
    }

    /// Polls both sides. For each, returns whether its supervisor has an event, whether it has
    /// output, and whether it can take input.
    fn wait(&self) -> io::Result<[[bool; 3]; 2]> {
        let mut watched = Vec::new();
        let mut slots = Vec::new();
        for (side_index, side) in self.sides.iter().enumerate() {
            let has_pending_input = side.delivered < self.sides[1 - side_index].written.len();
            let ends = [
                (Some(side.process.instance.socket()), PollFlags::IN),
                (side.output.as_ref().map(AsFd::as_fd), PollFlags::IN),
                (
                    side.input
                        .as_ref()
                        .filter(|_| has_pending_input)
                        .map(AsFd::as_fd),
                    PollFlags::OUT,
                ),
            ];
            for (which, (end, wanted)) in ends.into_iter().enumerate() {
                if let Some(end) = end.filter(|_| side.end.is_none()) {
                    watched.push(PollFd::from_borrowed_fd(end, wanted));
                    slots.push((side_index, which));
                }
            }
        }
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        let mut ready = [[false; 3]; 2];
        for (end, (side_index, which)) in watched.iter().zip(slots) {
            ready[side_index][which] = !end.revents().is_empty();
        }
        Ok(ready)
    }

    /// Reads once from a side's output. Returns whether more may be ready.
    fn read_output(&mut self, side_index: usize) -> io::Result<bool> {
        let side = &mut self.sides[side_index];
        let Some(output) = &side.output else {
            return Ok(false);
        };
        let length = match rustix::io::read(output, &mut self.buffer[..]) {
            Err(Errno::AGAIN) => return Ok(false),
            Err(Errno::INTR) => return Ok(true),
            length => length?,
        };
        let new = side.written.len()..side.written.len() + length;
        side.written.extend(&self.buffer[..length]);
        if length == 0 {
            side.output = None;
            return Ok(false);
        }
        side.silence.start = self.now;
        if side.written.len() as u64 > side.process.run.limits.output {
            side.output = None;
            side.stop()?;
        }
        let continues_turn = self
            .turns
            .last()
            .is_some_and(|(sender, _)| *sender == side_index);
        if side_index == INTERACTOR && !continues_turn {
            self.clock
                .note_reply(self.now - self.sides[PROGRAM].silence.start);
        }
        match self.turns.last_mut() {
            Some((sender, bytes)) if *sender == side_index => bytes.end = new.end,
            _ => self.turns.push((side_index, new)),
        }
        if self.turns.len() == 2 * MAX_TURNS_KEPT {
            self.turns.drain(..MAX_TURNS_KEPT);
        }
        self.last_traffic = self.now;
        Ok(true)
    }

    fn forward(&mut self, to: usize) -> io::Result<()> {
        let [receiver, sender] = self
            .sides
            .get_disjoint_mut([to, 1 - to])
            .expect("two sides");
        let pending = &sender.written[receiver.delivered..];
        if let Some(input) = receiver.input.as_ref().filter(|_| !pending.is_empty()) {
            match rustix::io::write(input, pending) {
                Err(Errno::AGAIN | Errno::INTR) => {}
                written => {
                    receiver.delivered += written?;
                    self.last_traffic = self.now;
                }
            }
        }
        let has_finished = match to {
            PROGRAM => sender.output.is_none(),
            _ => sender.has_failed() == Some(false),
        };
        if has_finished && receiver.delivered == sender.written.len() {
            receiver.input = None;
        }
        Ok(())
    }

    fn handle_event(&mut self, side_index: usize, event: SupervisorEvent) -> io::Result<()> {
        let (ending, usage) = match event {
            SupervisorEvent::Tick(activity) => {
                let side = &mut self.sides[side_index];
                side.activity = activity;
                // An interactor that sleeps will wake by itself, so that is no deadlock.
                if side_index == INTERACTOR && activity.is_sleeping {
                    side.quiet = None;
                } else if let Some(length) = activity.quiet {
                    side.quiet = Some(self.now - length..self.now);
                }
                return Ok(());
            }
            SupervisorEvent::Over(runs) => runs.last,
        };
        while self.read_output(side_index)? {}
        let side = &mut self.sides[side_index];
        let execution = Execution {
            ending,
            usage,
            stdout: Content::from_bytes(&side.written),
            stderr: Content::from_file(side.stderr.take().ok_or(io::ErrorKind::InvalidData)?)?,
        };
        let has_failed = (side.process.has_failed)(&execution);
        side.end = Some((execution, has_failed));
        side.silence.end = self.now;
        Ok(())
    }

    /// How long every side that is still running has been waiting, with nothing written.
    fn idle_time(&self) -> Duration {
        let mut idle = self.last_traffic..self.now;
        for side in self.sides.iter().filter(|side| side.end.is_none()) {
            let Some(quiet) = &side.quiet else {
                return Duration::ZERO;
            };
            idle = idle.start.max(quiet.start)..idle.end.min(quiet.end);
        }
        idle.end.saturating_duration_since(idle.start)
    }

    /// Stops a side if the other has failed, or if the interaction has been idle for too long.
    fn enforce_limits(&mut self) -> io::Result<()> {
        let idle = self.idle_time();
        let [program, interactor] = &mut self.sides;
        if interactor.has_failed() == Some(true) || idle > program.process.run.limits.wall() {
            program.stop()?;
        }
        let is_overdue = self
            .clock
            .is_up(program.activity.busy + interactor.activity.busy, self.now);
        if is_overdue && program.end.is_none() && !program.is_stopping {
            let pending_reply = interactor
                .activity
                .is_sleeping
                .then(|| self.now - self.last_traffic);
            self.overrun = Some(self.clock.overrun(pending_reply));
            program.stop()?;
        }
        if program.has_failed() == Some(true) && (idle > SETTLE_TIME || is_overdue) {
            interactor.stop()?;
        }
        Ok(())
    }

    fn transcript(&self) -> Vec<u8> {
        let mut transcript = Vec::new();
        for (side_index, bytes) in &self.turns {
            let written = &self.sides[*side_index].written[bytes.clone()];
            let kept = &written[..written.len().min(MAX_TURN_BYTES)];
            let mark = if *side_index == PROGRAM { b"> " } else { b"< " };
            transcribe(&mut transcript, mark, kept, kept.len() < written.len());
        }
        transcript
    }
}

/// Appends one side's output to a transcript, with `mark` before each line.
pub fn transcribe(transcript: &mut Vec<u8>, mark: &[u8], written: &[u8], is_cut: bool) {
    for line in written
        .split_inclusive(|&byte| byte == b'\n')
        .chain(is_cut.then_some("…".as_bytes()))
    {
        transcript.extend([mark, line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
    }
}

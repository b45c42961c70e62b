//! A program and an interactor, each in its own cell, with juror passing on what they say.
//!
//! Standing between them is what takes the races out. Neither ever writes to a closed pipe, and the
//! interactor sees the end of its input only after the program has ended well. So whenever the
//! interactor objects, it objects to what the program said, and that came before any crash.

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

use super::idle_clock::{IdleClock, IdleOverrun};
use super::instance::{broken, cannot_run, memory_file};
use super::protocol::{Activity, RunRequest, SupervisorEvent};
use super::{Execution, Run, SandboxInstance};
use crate::support::content::Content;
use crate::support::diagnostic::Result;

/// An interactor that has waited this long has read all that a failed program said.
const SETTLING: Duration = Duration::from_millis(50);
const MAX_TURNS_KEPT: usize = 200;
const MAX_TURN_BYTES: usize = 4096;

pub struct InteractiveProcess<'a> {
    pub instance: &'a mut SandboxInstance,
    pub command: Vec<OsString>,
    /// Its `stdin` and `files` are not used.
    pub run: Run<'a>,
    /// Whether it has ended so that the other need not go on.
    pub has_failed: &'a dyn Fn(&Execution) -> bool,
}

pub struct Interaction {
    pub program: Execution,
    pub interactor: Execution,
    /// For how long the program went on after its last word.
    pub afterwards: Duration,
    /// Set if the program was stopped because the dialogue as a whole took too long.
    pub overrun: Option<IdleOverrun>,
    /// The end of what was said. The program's lines start with `> `, and the interactor's with `< `.
    pub transcript: Vec<u8>,
}

const PROGRAM: usize = 0;
const INTERACTOR: usize = 1;

struct RelayEnd<'a> {
    party: InteractiveProcess<'a>,
    /// `None` once it has been given the end of its input.
    input: Option<OwnedFd>,
    /// Held, so that writing to one that has ended cannot fail.
    _its_input: OwnedFd,
    output: Option<OwnedFd>,
    stderr: Option<File>,
    said: Vec<u8>,
    /// How much of what the other said it has been given.
    given: usize,
    activity: Activity,
    quiet: Option<Range<Instant>>,
    /// From its last word, or its start, to its end.
    silence: Range<Instant>,
    is_stopping: bool,
    /// And whether that is a failure.
    end: Option<(Execution, bool)>,
}

struct Relay<'a> {
    sides: [RelayEnd<'a>; 2],
    clock: IdleClock,
    overrun: Option<IdleOverrun>,
    last_word: Instant,
    /// Who spoke, and which of its bytes.
    turns: Vec<(usize, Range<usize>)>,
    buffer: Vec<u8>,
}

/// `interactor_idle_time` is how long the interactor may keep the program waiting without working.
pub fn run_interactive<'a>(
    program: InteractiveProcess<'a>,
    interactor: InteractiveProcess<'a>,
    interactor_idle_time: Duration,
) -> Result<Interaction> {
    // Each may wait for as long as the other works. It is both waiting that is cut short.
    let wall = 2 * program.run.limits.wall() + interactor.run.limits.wall();
    let idle_limit = program.run.limits.wall() + interactor_idle_time;
    let sandbox = Arc::clone(&program.instance.sandbox);
    let _slot = sandbox.wait_for_slot(program.run.scheduling);
    let [program, interactor] = [program, interactor].map(|party| RelayEnd::start(party, wall));
    let mut relay = Relay {
        sides: [program.map_err(broken)?, interactor.map_err(broken)?],
        clock: IdleClock::start(idle_limit),
        overrun: None,
        last_word: Instant::now(),
        turns: Vec::new(),
        buffer: vec![0; 64 * 1024],
    };
    while relay.sides.iter().any(|side| side.end.is_none()) {
        relay.step()?;
        relay.steer().map_err(broken)?;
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

impl<'a> RelayEnd<'a> {
    fn start(party: InteractiveProcess<'a>, wall: Duration) -> io::Result<Self> {
        let (its_input, input) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let (output, its_output) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        for ours in [&input, &output] {
            rustix::fs::fcntl_setfl(ours, OFlags::NONBLOCK)?;
            // It may run as another user, and open /dev/stdin.
            rustix::fs::fchmod(ours, Mode::from_raw_mode(0o666))?;
        }
        let stderr = memory_file()?;
        let request = RunRequest {
            wall,
            is_interactive: true,
            ..party.run.request(&party.command)
        };
        let streams = [its_input.as_fd(), its_output.as_fd(), stderr.as_fd()];
        party.instance.order(&Some(request), &streams)?;
        Ok(Self {
            party,
            input: Some(input),
            _its_input: its_input,
            output: Some(output),
            stderr: Some(stderr),
            said: Vec::new(),
            given: 0,
            activity: Activity::default(),
            quiet: None,
            silence: Instant::now()..Instant::now(),
            is_stopping: false,
            end: None,
        })
    }

    fn stop(&mut self) -> io::Result<()> {
        if self.end.is_some() || std::mem::replace(&mut self.is_stopping, true) {
            Ok(())
        } else {
            self.party.instance.order(&None, &[])
        }
    }

    fn has_failed(&self) -> Option<bool> {
        self.end.as_ref().map(|(_, has_failed)| *has_failed)
    }
}

impl Relay<'_> {
    /// Waits for something to happen. Words go first, so that news of a lull is never newer than it seems.
    fn step(&mut self) -> Result<()> {
        let ready = self.wait().map_err(broken)?;
        for who in [PROGRAM, INTERACTOR]
            .into_iter()
            .filter(|&who| ready[who][1])
        {
            self.listen(who).map_err(broken)?;
        }
        for who in [PROGRAM, INTERACTOR]
            .into_iter()
            .filter(|&who| ready[who][0])
        {
            let party = &mut self.sides[who].party;
            let reply = party.instance.hear().map_err(broken)?;
            let news = reply.map_err(|why| cannot_run(&party.command, &why))?;
            self.note(who, news).map_err(broken)?;
        }
        self.pass_on(PROGRAM)
            .and_then(|()| self.pass_on(INTERACTOR))
            .map_err(broken)
    }

    /// By side: whether there is news, and whether it has said something.
    fn wait(&self) -> io::Result<[[bool; 3]; 2]> {
        let mut watched = Vec::new();
        let mut places = Vec::new();
        for (who, side) in self.sides.iter().enumerate() {
            let is_owed = side.given < self.sides[1 - who].said.len();
            let ends = [
                (Some(side.party.instance.socket()), PollFlags::IN),
                (side.output.as_ref().map(AsFd::as_fd), PollFlags::IN),
                (
                    side.input.as_ref().filter(|_| is_owed).map(AsFd::as_fd),
                    PollFlags::OUT,
                ),
            ];
            for (which, (end, wanted)) in ends.into_iter().enumerate() {
                if let Some(end) = end.filter(|_| side.end.is_none()) {
                    watched.push(PollFd::from_borrowed_fd(end, wanted));
                    places.push((who, which));
                }
            }
        }
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        let mut ready = [[false; 3]; 2];
        for (end, (who, which)) in watched.iter().zip(places) {
            ready[who][which] = !end.revents().is_empty();
        }
        Ok(ready)
    }

    /// Whether there may be more to hear at once.
    fn listen(&mut self, who: usize) -> io::Result<bool> {
        let side = &mut self.sides[who];
        let Some(output) = &side.output else {
            return Ok(false);
        };
        let length = match rustix::io::read(output, &mut self.buffer[..]) {
            Err(Errno::AGAIN) => return Ok(false),
            Err(Errno::INTR) => return Ok(true),
            length => length?,
        };
        let new = side.said.len()..side.said.len() + length;
        side.said.extend(&self.buffer[..length]);
        if length == 0 {
            side.output = None;
            return Ok(false);
        }
        side.silence.start = Instant::now();
        if side.said.len() as u64 > side.party.run.limits.output {
            side.output = None;
            side.stop()?;
        }
        let was_speaking = self
            .turns
            .last()
            .is_some_and(|(speaker, _)| *speaker == who);
        if who == INTERACTOR && !was_speaking {
            self.clock
                .note_reply(self.sides[PROGRAM].silence.start.elapsed());
        }
        match self.turns.last_mut() {
            Some((speaker, bytes)) if *speaker == who => bytes.end = new.end,
            _ => self.turns.push((who, new)),
        }
        if self.turns.len() == 2 * MAX_TURNS_KEPT {
            self.turns.drain(..MAX_TURNS_KEPT);
        }
        self.last_word = Instant::now();
        Ok(true)
    }

    fn pass_on(&mut self, to: usize) -> io::Result<()> {
        let [listener, speaker] = self
            .sides
            .get_disjoint_mut([to, 1 - to])
            .expect("two sides");
        let owed = &speaker.said[listener.given..];
        if let Some(input) = listener.input.as_ref().filter(|_| !owed.is_empty()) {
            match rustix::io::write(input, owed) {
                Err(Errno::AGAIN | Errno::INTR) => {}
                written => {
                    (listener.given, self.last_word) = (listener.given + written?, Instant::now())
                }
            }
        }
        let has_finished = match to {
            PROGRAM => speaker.output.is_none(),
            _ => speaker.has_failed() == Some(false),
        };
        if has_finished && listener.given == speaker.said.len() {
            listener.input = None;
        }
        Ok(())
    }

    fn note(&mut self, who: usize, news: SupervisorEvent) -> io::Result<()> {
        let (ending, usage) = match news {
            SupervisorEvent::Tick(activity) => {
                let side = &mut self.sides[who];
                let now = Instant::now();
                side.activity = activity;
                // An interactor that sleeps will wake by itself, so that is no deadlock.
                if who == INTERACTOR && activity.is_sleeping {
                    side.quiet = None;
                } else if let Some(length) = activity.quiet {
                    side.quiet = Some(now - length..now);
                }
                return Ok(());
            }
            SupervisorEvent::Over(runs) => runs.last,
        };
        while self.listen(who)? {}
        let side = &mut self.sides[who];
        let execution = Execution {
            ending,
            usage,
            stdout: Content::from_bytes(&side.said),
            stderr: Content::from_file(side.stderr.take().ok_or(io::ErrorKind::InvalidData)?)?,
        };
        let has_failed = (side.party.has_failed)(&execution);
        side.end = Some((execution, has_failed));
        side.silence.end = Instant::now();
        Ok(())
    }

    /// For how long all that are still there have been waiting, with nothing said.
    fn idle_time(&self) -> Duration {
        let mut idle = self.last_word..Instant::now();
        for side in self.sides.iter().filter(|side| side.end.is_none()) {
            let Some(quiet) = &side.quiet else {
                return Duration::ZERO;
            };
            idle = idle.start.max(quiet.start)..idle.end.min(quiet.end);
        }
        idle.end.saturating_duration_since(idle.start)
    }

    fn steer(&mut self) -> io::Result<()> {
        let idle = self.idle_time();
        let [program, interactor] = &mut self.sides;
        if interactor.has_failed() == Some(true) || idle > program.party.run.limits.wall() {
            program.stop()?;
        }
        let is_overdue = self
            .clock
            .is_up(program.activity.busy + interactor.activity.busy);
        if is_overdue && program.end.is_none() && !program.is_stopping {
            let owed_for = interactor
                .activity
                .is_sleeping
                .then(|| self.last_word.elapsed());
            self.overrun = Some(self.clock.overrun(owed_for));
            program.stop()?;
        }
        if program.has_failed() == Some(true) && (idle > SETTLING || is_overdue) {
            interactor.stop()?;
        }
        Ok(())
    }

    fn transcript(&self) -> Vec<u8> {
        let mut transcript = Vec::new();
        for (who, bytes) in &self.turns {
            let said = &self.sides[*who].said[bytes.clone()];
            let kept = &said[..said.len().min(MAX_TURN_BYTES)];
            let mark = if *who == PROGRAM { b"> " } else { b"< " };
            transcribe(&mut transcript, mark, kept, kept.len() < said.len());
        }
        transcript
    }
}

/// Adds what one side said, with its mark before each line.
pub fn transcribe(transcript: &mut Vec<u8>, mark: &[u8], said: &[u8], is_cut: bool) {
    for line in said
        .split_inclusive(|&byte| byte == b'\n')
        .chain(is_cut.then_some("…".as_bytes()))
    {
        transcript.extend([mark, line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
    }
}

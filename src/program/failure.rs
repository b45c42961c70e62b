//! Run failures: which limit a run broke, or how it crashed.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use object::{Object, ObjectSegment};

use crate::program::language::Language;
use crate::sandbox::{Ending, Execution, MAX_TASKS, Stop};
use crate::support::limits::{Limits, Size, Time};
use crate::support::text;
use crate::support::verdict::Verdict;

/// How much of the end of standard error is searched. A deep trace can follow the cause.
const STDERR_TAIL_LEN: u64 = 64 * 1024;
const MAX_CAUSE_LEN: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunFailure {
    Memory {
        limit: u64,
        mostly_stack: bool,
    },
    /// The system, or a runtime with a bounded heap, refused an allocation outright.
    Allocation {
        limit: u64,
    },
    StaticData {
        size: u64,
        limit: u64,
    },
    Output {
        stream: &'static str,
        limit: u64,
    },
    Scratch,
    Time {
        used: Duration,
        limit: Duration,
        stopped: bool,
        /// Whether the stack was large. An endless recursion can run out of time before it runs out
        /// of memory.
        has_deep_stack: bool,
    },
    Waiting {
        wall: Duration,
        cpu: Duration,
    },
    /// The program was still running at the wall limit of the interaction.
    Interaction {
        limit: Duration,
        replies: u32,
    },
    Tasks,
    /// The program ran out of stack, and this machine keeps the stack smaller than the memory
    /// limit.
    StackCapped {
        cap: u64,
    },
    Signal(i32),
    ExitCode(i32),
    /// The checks of a debug build found this fault.
    Check(String),
    /// A signal or an exit code, with the reason that the program's runtime gave.
    Explained {
        crash: Box<RunFailure>,
        cause: String,
    },
}

impl RunFailure {
    /// Finds what went wrong in a run, if anything. Memory and output are checked before time,
    /// because exceeding either takes time.
    pub fn find(execution: &Execution, limits: &Limits, success_codes: &[i32]) -> Option<Self> {
        let ending = execution.ending;
        let usage = &execution.usage;
        let output = |stream| Self::Output {
            stream,
            limit: limits.output,
        };
        Some(match ending {
            _ if usage.memory > limits.memory || ending == Ending::Stopped(Stop::Memory) => {
                Self::Memory {
                    limit: limits.memory,
                    mostly_stack: usage.stack > limits.memory / 2,
                }
            }
            _ if execution.stdout.len() > limits.output => output("standard output"),
            _ if execution.stderr.len() > limits.output => output("standard error"),
            Ending::Signalled(libc::SIGXFSZ) => output("a file"),
            Ending::Stopped(Stop::Scratch) => Self::Scratch,
            Ending::Stopped(Stop::Tasks) => Self::Tasks,
            _ if usage.cpu > limits.time || ending == Ending::Stopped(Stop::Cpu) => Self::Time {
                used: usage.cpu,
                limit: limits.time,
                stopped: matches!(ending, Ending::Stopped(_)),
                has_deep_stack: usage.stack > limits.memory / 4,
            },
            Ending::Stopped(_) => Self::Waiting {
                wall: usage.wall,
                cpu: usage.cpu,
            },
            Ending::Signalled(signal)
                if usage.stack_limit < limits.memory && may_have_overflowed(signal, execution) =>
            {
                Self::StackCapped {
                    cap: usage.stack_limit,
                }
            }
            Ending::Signalled(signal) => Self::Signal(signal),
            Ending::Exited(code) if success_codes.contains(&code) => return None,
            Ending::Exited(code) => Self::ExitCode(code),
        })
    }

    /// Finds the cause of a crash in standard error. A request for too much memory never becomes
    /// resident, so at first it looks like a crash too.
    pub(super) fn explain(
        self,
        execution: &Execution,
        limits: &Limits,
        language: &Language,
        executable: &Path,
        folder: &Path,
    ) -> Self {
        if !self.is_crash() {
            return self;
        }
        let limit = limits.memory;
        if language
            .out_of_memory
            .iter()
            .any(|phrase| stderr_contains(execution, phrase))
        {
            return Self::Allocation { limit };
        }
        match (self == Self::Signal(libc::SIGSEGV)).then(|| static_size(executable)) {
            Some(Some(size)) if size > limit => Self::StaticData { size, limit },
            _ => self.with_cause(execution, language, folder),
        }
    }

    fn with_cause(self, execution: &Execution, language: &Language, folder: &Path) -> Self {
        let stderr_tail =
            text::printable(execution.stderr.tail(STDERR_TAIL_LEN).unwrap_or_default());
        let mut crashes = language.crashes.iter();
        match crashes.find_map(|crash| crash.when.quote_last(&stderr_tail, &crash.say)) {
            Some(cause) if !self.may_be_host_fault() => {
                let cause = cause.replace(&format!("{}/", text::name(folder)), "");
                Self::Explained {
                    crash: Box::new(self),
                    cause: text::inline(text::shorten(cause.trim(), MAX_CAUSE_LEN)),
                }
            }
            _ => self,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Memory { .. } | Self::Allocation { .. } | Self::StaticData { .. } => {
                Verdict::MemoryLimitExceeded
            }
            Self::Output { .. } | Self::Scratch => Verdict::OutputLimitExceeded,
            Self::Time { .. } | Self::Waiting { .. } | Self::Interaction { .. } => {
                Verdict::TimeLimitExceeded
            }
            Self::Tasks
            | Self::Signal(_)
            | Self::ExitCode(_)
            | Self::Check(_)
            | Self::Explained { .. } => Verdict::RunTimeError,
            Self::StackCapped { .. } => Verdict::JudgeError,
        }
    }

    /// Whether the program got SIGKILL, which the kernel sends when the whole machine is out of
    /// memory.
    pub fn may_be_host_fault(&self) -> bool {
        *self == Self::Signal(libc::SIGKILL)
    }

    pub fn is_crash(&self) -> bool {
        matches!(
            self,
            Self::Signal(_) | Self::ExitCode(_) | Self::Check(_) | Self::Explained { .. }
        )
    }
}

fn may_have_overflowed(signal: i32, execution: &Execution) -> bool {
    // Rust catches the fault, says what it was, and aborts.
    let looks_like_overflow = signal == libc::SIGSEGV
        || (signal == libc::SIGABRT && stderr_contains(execution, "stack overflow"));
    looks_like_overflow && execution.usage.memory >= execution.usage.stack_limit
}

fn stderr_contains(execution: &Execution, phrase: &str) -> bool {
    let stderr_tail = execution.stderr.tail(STDERR_TAIL_LEN).unwrap_or_default();
    memchr::memmem::find(&stderr_tail, phrase.as_bytes()).is_some()
}

/// How much memory an executable's code and static data take once loaded.
fn static_size(executable: &Path) -> Option<u64> {
    let file = object::ReadCache::new(std::fs::File::open(executable).ok()?);
    let segments = object::File::parse(&file)
        .ok()?
        .segments()
        .map(|segment| segment.size())
        .collect::<Vec<_>>();
    segments.into_iter().reduce(u64::saturating_add)
}

impl fmt::Display for RunFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Memory {
                limit,
                mostly_stack,
            } => {
                let cause = if mostly_stack {
                    ", most of it stack (a stack overflow): does the recursion end?"
                } else {
                    ""
                };
                write!(
                    f,
                    "used more memory than the limit of {}{cause}",
                    Size(limit)
                )
            }
            Self::Allocation { limit } => {
                write!(
                    f,
                    "asked for more memory than it could be given; the limit is {}",
                    Size(limit)
                )
            }
            Self::StaticData { size, limit } => {
                write!(
                    f,
                    "has static arrays of {}; the memory limit is {}",
                    Size(size),
                    Size(limit)
                )
            }
            Self::Output { stream, limit } => {
                write!(
                    f,
                    "wrote more than the limit of {} to {stream}",
                    Size(limit)
                )
            }
            Self::Scratch => f.write_str("wrote more than its scratch folder holds"),
            Self::Time {
                used,
                limit,
                stopped,
                has_deep_stack,
            } => {
                let cause = if has_deep_stack {
                    ", and it was on its way to a stack overflow: does the recursion end?"
                } else {
                    ""
                };
                let how = if stopped { "was stopped after" } else { "took" };
                write!(
                    f,
                    "{how} {} of CPU time; the limit is {}{cause}",
                    text::elapsed(used),
                    Time(limit)
                )
            }
            Self::Waiting { wall, cpu } => write!(
                f,
                "was stopped at the wall limit after {}, having used {} of CPU time: is it asleep or deadlocked?",
                text::elapsed(wall),
                text::elapsed(cpu)
            ),
            Self::Interaction { limit, replies } => write!(
                f,
                "was stopped at the interaction's wall limit of {}, after {replies} replies from the interactor: does it ever stop asking?",
                Time(limit)
            ),
            Self::Tasks => write!(
                f,
                "had more than the limit of {MAX_TASKS} threads and processes"
            ),
            Self::StackCapped { cap } => write!(
                f,
                "may have run out of stack, which this shell caps at {}; run juror where `ulimit -Hs` is unlimited",
                Size(cap)
            ),
            Self::Signal(signal) => {
                write!(
                    f,
                    "was killed by {}{}",
                    signal_name(signal),
                    usual_cause(signal)
                )
            }
            Self::Explained {
                ref crash,
                ref cause,
            } => match **crash {
                Self::Signal(signal) => write!(f, "was killed by {}: {cause}", signal_name(signal)),
                _ => write!(f, "{crash}: {cause}"),
            },
            Self::Check(ref fault) => write!(f, "was stopped by a check: {fault}"),
            Self::ExitCode(code) => write!(f, "exited with code {code}"),
        }
    }
}

fn signal_name(signal: i32) -> String {
    let name = signal_hook::low_level::signal_name(signal);
    name.map_or_else(|| format!("signal {signal}"), str::to_owned)
}

fn usual_cause(signal: i32) -> &'static str {
    match signal {
        libc::SIGSEGV | libc::SIGBUS => " (a bad memory access)",
        libc::SIGFPE => " (a division by zero)",
        libc::SIGABRT => " (it aborted: a failed assertion or an uncaught exception)",
        libc::SIGILL | libc::SIGTRAP => " (undefined behaviour, such as a missing return)",
        libc::SIGSYS => " (a system call of another architecture)",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Usage;
    use crate::support::content::Content;
    use crate::support::limits::MIB;

    const LIMITS: Limits = Limits {
        time: Duration::from_millis(150),
        memory: 128 * MIB,
        output: 4,
    };

    fn verdict(ending: Ending, change: impl FnOnce(&mut Execution)) -> Option<Verdict> {
        let mut execution = Execution {
            ending,
            usage: Usage {
                cpu: LIMITS.time,
                memory: LIMITS.memory,
                stack_limit: LIMITS.memory,
                ..Usage::default()
            },
            stdout: Content::from_bytes(b"1234"),
            stderr: Content::from_bytes(b""),
        };
        change(&mut execution);
        RunFailure::find(&execution, &LIMITS, &[0]).map(|run_failure| run_failure.verdict())
    }

    #[test]
    fn meeting_every_limit_exactly_is_fine() {
        assert_eq!(verdict(Ending::Exited(0), |_| ()), None);
    }

    #[test]
    fn the_least_excess_counts_even_if_the_program_then_crashed() {
        for ending in [Ending::Exited(0), Ending::Signalled(libc::SIGSEGV)] {
            let slow = verdict(ending, |run| run.usage.cpu += Duration::from_micros(1));
            assert_eq!(slow, Some(Verdict::TimeLimitExceeded));
            let large = verdict(ending, |run| run.usage.memory += 1);
            assert_eq!(large, Some(Verdict::MemoryLimitExceeded));
            let wordy = verdict(ending, |run| run.stdout = Content::from_bytes(b"12345"));
            assert_eq!(wordy, Some(Verdict::OutputLimitExceeded));
        }
    }

    #[test]
    fn a_program_that_ended_by_itself_is_not_late_by_the_wall_clock() {
        let late = |run: &mut Execution| run.usage.wall = LIMITS.wall() * 2;
        assert_eq!(verdict(Ending::Exited(0), late), None);
    }

    #[test]
    fn a_timeout_deep_in_the_stack_says_so() {
        let message = |stack| {
            let execution = Execution {
                ending: Ending::Stopped(Stop::Cpu),
                usage: Usage {
                    stack,
                    ..Usage::default()
                },
                stdout: Content::from_bytes(b""),
                stderr: Content::from_bytes(b""),
            };
            RunFailure::find(&execution, &LIMITS, &[0])
                .unwrap()
                .to_string()
        };
        assert!(message(100 * MIB).contains("stack overflow"));
        assert!(!message(MIB).contains("stack"));
    }

    #[test]
    fn a_stack_that_the_machine_capped_is_the_judges_fault() {
        let capped = |run: &mut Execution| run.usage.stack_limit = 8 * MIB;
        let crash = Ending::Signalled(libc::SIGSEGV);
        assert_eq!(verdict(crash, capped), Some(Verdict::JudgeError));
        assert_eq!(verdict(crash, |_| ()), Some(Verdict::RunTimeError));
        for other in [libc::SIGFPE, libc::SIGABRT] {
            assert_eq!(
                verdict(Ending::Signalled(other), capped),
                Some(Verdict::RunTimeError)
            );
        }
    }
}

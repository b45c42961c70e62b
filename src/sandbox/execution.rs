//! What happened in a run. An execution holds no verdict.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::support::content::Content;

#[derive(Clone, Debug)]
pub struct Execution {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Content,
    pub stderr: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// The supervisor killed the program.
    Stopped(Stop),
}

/// Why the supervisor killed a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    /// The program passed the wall limit, and no thread was ready to run.
    Idle,
    /// The program was ready to run, but got so little CPU that it went far past the wall limit.
    Starved,
    Memory,
    Tasks,
    Scratch,
    /// juror asked for the program to be stopped.
    Asked,
}

/// The resources that a run used. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident memory.
    pub memory: u64,
    /// The largest size of the main thread's stack that was seen.
    pub stack: u64,
    /// How far the stack could grow: less than the memory limit only if the machine forbids more.
    pub stack_limit: u64,
    /// The size of the warm interpreter, if the run was a fork of one. A cold start would have used up
    /// to this much more or less `memory`.
    pub warm_memory: Option<u64>,
}

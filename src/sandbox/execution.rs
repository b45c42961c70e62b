//! What happened in a run. Turning that into a verdict is somebody else's job.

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
    /// The supervisor ended it.
    Stopped(Stop),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    /// Past the wall limit with no thread wanting to run.
    Idle,
    /// Far past the wall limit, wanting to run and hardly getting to.
    Starved,
    Memory,
    Tasks,
    Scratch,
    /// juror had no more use for it.
    Asked,
}

/// Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident memory.
    pub memory: u64,
    /// The size of the main thread's stack when it was last looked at.
    pub stack: u64,
    /// How far the stack could grow: less than the memory limit only if the machine forbids more.
    pub stack_limit: u64,
}

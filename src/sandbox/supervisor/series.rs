//! Runs a request's further inputs without waking juror in between.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use super::{Step, StepResult};
use crate::sandbox::Ending;
use crate::sandbox::execution::Usage;
use crate::sandbox::protocol::{RunRequest, Runs, SupervisorEvent, SupervisorReply};
use crate::sandbox::writable::WritableFolders;

/// Start no new run once the series has lasted this long, so that little is wasted after a wrong
/// answer.
const MAX_SERIES_TIME: Duration = Duration::from_millis(40);
const MAX_OUTPUT: usize = 1024;
/// Keeps the reply to juror within one packet.
const MAX_RUNS: usize = 100;

/// Runs the series. `files` start with the three standard streams, and `run_once` runs the program
/// on them.
pub fn run(
    request: &RunRequest,
    files: &[File],
    folders: &WritableFolders,
    mut run_once: impl FnMut() -> StepResult<(Ending, Usage)>,
) -> SupervisorReply {
    let started = Instant::now();
    let mut runs = Runs {
        earlier_runs: Vec::new(),
        last: run_once()?,
    };
    for inputs in request.further_inputs.iter().take(MAX_RUNS) {
        let (ending, usage) = runs.last;
        if ending != Ending::Exited(request.success_exit) || started.elapsed() > MAX_SERIES_TIME {
            break;
        }
        let Some(output) = sole_output(files, folders).step("reading the output")? else {
            break;
        };
        reset_streams(files, inputs).step("passing the input")?;
        runs.earlier_runs.push((usage, output));
        runs.last = run_once()?;
    }
    Ok(SupervisorEvent::Over(runs))
}

/// The run's standard output, if it is short and the run wrote nothing else.
fn sole_output(files: &[File], folders: &WritableFolders) -> io::Result<Option<Vec<u8>>> {
    let mut output = [0; MAX_OUTPUT];
    let length = files[1].read_at(&mut output, 0)?;
    let is_quiet = size(&files[2])? == 0;
    let is_sole_output = is_quiet && length < MAX_OUTPUT && folders.are_empty()?;
    Ok(is_sole_output.then(|| output[..length].to_vec()))
}

/// Resets the streams for the next run, including the positions and flags that a program can
/// change. Standard error is empty, and `size` has already moved its position to zero.
fn reset_streams(files: &[File], inputs: &[Vec<u8>]) -> io::Result<()> {
    for stream in files {
        rustix::fs::fcntl_setfl(stream, OFlags::empty())?;
    }
    for (mut file, input) in files[..1].iter().chain(&files[3..]).zip(inputs) {
        // Truncating is slow even when it changes nothing.
        if size(file)? > input.len() as u64 {
            file.set_len(input.len() as u64)?;
        }
        file.write_all_at(input, 0)?;
        file.rewind()?;
    }
    let mut stdout = &files[1];
    stdout.set_len(0)?;
    stdout.rewind()
}

/// A file's size, by seeking, which is the quickest way. The position moves to the end.
fn size(mut file: &File) -> io::Result<u64> {
    file.seek(io::SeekFrom::End(0))
}

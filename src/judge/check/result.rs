//! Reading a checker result from the exit code, the output and the feedback files of a checker or
//! an interactor.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::external::ExternalChecker;
use super::{ACCEPT, CheckerResult, REJECT};
use crate::problem::{Award, Protocol};
use crate::program::{RunFailure, WorkDir};
use crate::sandbox::{Ending, Execution};
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::limits::{KIB, MIB};
use crate::support::text;
use crate::support::verdict::Verdict;

pub const FEEDBACK: &str = "feedback/";
/// The maximum length of a message. A longer one keeps half of this from each end.
const MESSAGE_BYTES: u64 = 2000;
/// How much of a message is searched for the phrases that a problem expects in it.
const MAX_MESSAGE_SEARCHED: u64 = 64 * MIB;
/// How much of the end of standard error is searched. testlib's longest message fits.
const MAX_STDERR_SEARCHED: u64 = 64 * KIB;
const TESTLIB_ACCEPT: i32 = 0;
const TESTLIB_POINTS: i32 = 7;
/// testlib's exit codes for wrong answer, presentation error, extra output and missing output.
const TESTLIB_REJECTIONS: [i32; 4] = [1, 2, 4, 8];

/// A command's report that the sandbox refused a system call.
static REFUSED_CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[\w./-]+: .*: Function not implemented$").expect("it is valid")
});
/// A shell's report that it could not run a line of its script.
static SHELL_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let causes = "not found|Permission denied|Read-only file system|Directory nonexistent|\
                  No such file( or directory)?|[Ss]yntax error.*";
    Regex::new(&format!(r"(?m)^\S+: (line )?\d+: .*({causes})$")).expect("it is valid")
});

/// A program's working folder, and the folder in it that holds the feedback.
type Feedback<'a, 's> = Option<(&'a WorkDir<'s>, &'a str)>;

impl Protocol {
    pub(super) fn accepts_with(self) -> &'static [i32] {
        match self {
            Self::Kattis => &[ACCEPT],
            Self::Testlib => &[TESTLIB_ACCEPT, TESTLIB_POINTS],
        }
    }

    fn rejects_with(self) -> &'static [i32] {
        match self {
            Self::Kattis => &[REJECT],
            Self::Testlib => &TESTLIB_REJECTIONS,
        }
    }
}

pub fn of(
    tool: &ExternalChecker,
    execution: &Execution,
    feedback: Feedback,
) -> Result<CheckerResult> {
    let protocol = tool.protocol;
    let file = |name| {
        let feedback = feedback.filter(|_| protocol == Protocol::Kattis);
        feedback.map_or(Ok(None), |(work_dir, folder)| {
            work_dir.read(format!("{folder}{name}"))
        })
    };
    let fault = |what: String| {
        let message = format!("the {} {what}", tool.role);
        Ok(CheckerResult::new(Verdict::JudgeError, message))
    };
    let message_in = |content: Option<&Content>| -> Result<Option<String>> {
        let message = content.map(|content| shortened(content, &tool.expected_phrases));
        Ok(message.transpose()?.filter(|message| !message.is_empty()))
    };
    let team_message = message_in(file("teammessage.txt")?.as_ref())?;
    let written = message_in(file("judgemessage.txt")?.as_ref())?.or(team_message.clone());
    let stderr = execution.stderr.tail(MAX_STDERR_SEARCHED);
    let stderr = text::printable(stderr.map_err(content::unreadable)?);
    if let Some(what) = failure(tool, execution, written.as_deref(), &stderr)? {
        return fault(what);
    }

    let is_accepted =
        matches!(execution.ending, Ending::Exited(code) if protocol.accepts_with().contains(&code));
    let award = match protocol {
        // A package's format forbids a score beside a rejection, so it is looked for there too.
        Protocol::Kattis
            if tool.reads_scores && (is_accepted || tool.forbids_score_on_rejection) =>
        {
            kattis_award(file("score.txt")?, file("score_multiplier.txt")?)
        }
        Protocol::Testlib if execution.ending == Ending::Exited(TESTLIB_POINTS) => {
            testlib_award(&stderr).map(Some)
        }
        _ => Ok(None),
    };
    let award = match award {
        Ok(award) => award,
        Err(what) => return fault(what),
    };
    // In a Kattis package, what a validator prints is debugging output for the judges.
    let message_is_private = written.is_some() || tool.output_is_private;
    // What an interactor prints is for the program.
    let stdout = Some(&execution.stdout).filter(|_| tool.role == "checker");
    let mut message = written;
    for stream in [Some(&execution.stderr), stdout] {
        if message.is_none() {
            message = message_in(stream)?;
        }
    }
    let checker_result = if is_accepted {
        CheckerResult::new(Verdict::Accepted, message.unwrap_or_default())
    } else {
        let no_reason = || format!("the {} gave no reason", tool.role);
        CheckerResult::new(Verdict::WrongAnswer, message.unwrap_or_else(no_reason))
    };
    Ok(CheckerResult {
        message_is_private,
        team_message,
        award,
        ..checker_result
    })
}

/// Describes how the tool itself failed, if it did. Its exit code is then not a verdict.
fn failure(
    tool: &ExternalChecker,
    execution: &Execution,
    written: Option<&str>,
    stderr: &str,
) -> Result<Option<String>> {
    let accepts = tool.protocol.accepts_with();
    let rejects = tool.protocol.rejects_with();
    let run_failure = |allowed_codes: &[i32]| {
        tool.program
            .run_failure(execution, &tool.limits, allowed_codes)
    };
    if let Some(run_failure) = run_failure(&[accepts, rejects].concat()) {
        let message = match written {
            Some(message) => message.to_owned(),
            None => tool.program.stderr_tail(execution)?,
        };
        return Ok(Some(match run_failure {
            _ if !message.is_empty() => format!("{run_failure}: {message}"),
            RunFailure::ExitCode(_) => format!(
                "{run_failure}; it must exit {} to accept or {} to reject",
                accepts[0], rejects[0]
            ),
            _ => run_failure.to_string(),
        }));
    }
    if stderr.is_empty() {
        return Ok(None);
    }
    let quoted = |line: &str| text::inline(text::shorten(line, 200));
    let line_starting = |start| stderr.lines().find(|line| line.starts_with(start));
    if tool.protocol == Protocol::Testlib {
        if let Some(line) = line_starting("partially correct (") {
            let what = "used _pc, which juror does not support; use quitp";
            return Ok(Some(format!("{what}: {}", quoted(line))));
        }
        // Runtimes exit 1 or 2 after an uncaught error, as testlib does after a wrong answer.
        if line_starting("wrong ").is_none()
            && let Some(crash @ RunFailure::Explained { .. }) = run_failure(accepts)
        {
            return Ok(Some(crash.to_string()));
        }
    }
    let is_script = tool.program.source.is_scripted();
    let shell_error = || is_script.then(|| SHELL_ERROR.find(stderr)).flatten();
    let error = REFUSED_CALL.find(stderr).or_else(shell_error);
    Ok(error.map(|line| {
        // A shell's message starts with the script's whole path, so keep only the file name.
        let (who, cause) = line.as_str().split_once(": ").unwrap_or_default();
        let name = who.rsplit('/').next().unwrap_or(who);
        format!(
            "has a command that failed: {}",
            quoted(&format!("{name}: {cause}"))
        )
    }))
}

fn testlib_award(stderr: &str) -> Result<Award, String> {
    let mut lines = stderr.lines().rev();
    let points = lines.find_map(|line| line.strip_prefix("points "));
    number(
        points
            .and_then(|rest| rest.split(' ').next())
            .unwrap_or_default(),
    )
    .map(Award::Points)
}

fn kattis_award(
    score: Option<Content>,
    multiplier: Option<Content>,
) -> Result<Option<Award>, String> {
    let read = |file: Content| {
        number(&String::from_utf8_lossy(
            &file.head(200).unwrap_or_default(),
        ))
    };
    match (
        score.map(read).transpose()?,
        multiplier.map(read).transpose()?,
    ) {
        (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
        (_, Some(share)) if !(0.0..=1.0).contains(&share) => Err(format!(
            "gave the multiplier {share}, which is not from 0 to 1"
        )),
        (points, share) => Ok(points.map(Award::Points).or(share.map(Award::Share))),
    }
}

fn number(text: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| {
        format!(
            "gave `{}` as a score",
            text::inline(text::shorten(text.trim(), 40))
        )
    })
}

/// Cuts a long message down to its two ends. Any of `phrases` that it contained are kept between
/// them.
fn shortened(message: &Content, phrases: &[String]) -> Result<String> {
    let printable = |bytes: std::io::Result<Vec<u8>>| -> Result<String> {
        Ok(text::printable(
            bytes.map_err(content::unreadable)?.trim_ascii(),
        ))
    };
    if message.len() <= MESSAGE_BYTES {
        return printable(message.head(MESSAGE_BYTES));
    }
    let head = message.head(MESSAGE_BYTES / 2);
    let mut parts = vec![printable(
        head.map(|head| text::without_cut_end(&head).to_vec()),
    )?];
    if !phrases.is_empty() {
        let whole = printable(message.head(MAX_MESSAGE_SEARCHED))?;
        parts.extend(
            phrases
                .iter()
                .filter(|phrase| whole.contains(*phrase))
                .cloned(),
        );
    }
    let tail = message.tail(MESSAGE_BYTES / 2);
    parts.push(printable(
        tail.map(|tail| text::without_cut_start(&tail).to_vec()),
    )?);
    Ok(parts.join("\n…\n"))
}

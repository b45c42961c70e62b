//! From how a checker or an interactor ended, and what it left, to its ruling.

use super::external::External;
use super::{ACCEPT, REJECT, Ruling};
use crate::content::{self, Content};
use crate::diagnostic::Result;
use crate::problem::{Award, Protocol};
use crate::program::{Breach, Seat};
use crate::sandbox::{Ending, Execution};
use crate::text;
use crate::verdict::Verdict;

pub const FEEDBACK: &str = "feedback/";
/// Of a longer message, half of this is kept from each end.
const MESSAGE_BYTES: u64 = 2000;
const TESTLIB_ACCEPT: i32 = 0;
const TESTLIB_POINTS: i32 = 7;
/// Wrong answer, presentation error, more output than was read, and less.
const TESTLIB_REJECTIONS: [i32; 4] = [1, 2, 4, 8];

/// A program's working folder, and the folder in it that holds the feedback.
type Feedback<'a, 's, 'h> = Option<(&'a Seat<'s, 'h>, &'a str)>;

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

pub fn of(tool: &External, execution: &Execution, feedback: Feedback) -> Result<Ruling> {
    let (protocol, role) = (tool.protocol, tool.role);
    let file = |name| {
        feedback.map_or(Ok(None), |(seat, folder)| {
            seat.read(format!("{folder}{name}"))
        })
    };
    let fault = |what: String| {
        Ok(Ruling::new(
            Verdict::JudgeError,
            format!("the {role} {what}"),
        ))
    };
    let message_in = |name| -> Result<Option<String>> {
        let content = file(name)?.filter(|_| protocol == Protocol::Kattis);
        let message = content.as_ref().map(shortened).transpose()?;
        Ok(message.filter(|message| !message.is_empty()))
    };
    let team_message = message_in("teammessage.txt")?;
    let written = message_in("judgemessage.txt")?.or(team_message.clone());
    let message_is_private = written.is_some() || tool.has_private_streams;
    let mut message = written.unwrap_or_default();
    let ruling = |verdict, message| Ruling {
        message_is_private,
        team_message,
        ..Ruling::new(verdict, message)
    };
    let known = [protocol.accepts_with(), protocol.rejects_with()].concat();
    if let Some(breach) = tool.program.breach(execution, &tool.limits, &known) {
        if message.is_empty() {
            message = tool.program.last_words(execution)?;
        }
        return fault(match breach {
            _ if !message.is_empty() => format!("{breach}: {message}"),
            Breach::ExitCode(_) => format!(
                "{breach}; it must exit {} to accept or {} to reject",
                known[0],
                protocol.rejects_with()[0]
            ),
            _ => breach.to_string(),
        });
    }
    // What an interactor prints is for the program.
    for stream in [
        Some(&execution.stderr),
        Some(&execution.stdout).filter(|_| role == "checker"),
    ] {
        if let Some(stream) = stream.filter(|_| message.is_empty()) {
            message = shortened(stream)?;
        }
    }
    // Its exit code would pass for any other.
    if protocol == Protocol::Testlib
        && message
            .lines()
            .any(|line| line.starts_with("partially correct ("))
    {
        return fault(format!(
            "used _pc, which juror does not support; use quitp: {message}"
        ));
    }
    if !matches!(execution.ending, Ending::Exited(code) if protocol.accepts_with().contains(&code))
    {
        let reason = Some(message).filter(|message| !message.is_empty());
        return Ok(ruling(
            Verdict::WrongAnswer,
            reason.unwrap_or(format!("the {role} gave no reason")),
        ));
    }
    let award = match protocol {
        Protocol::Kattis if tool.reads_scores => {
            kattis_award(file("score.txt")?, file("score_multiplier.txt")?)
        }
        Protocol::Testlib if execution.ending == Ending::Exited(TESTLIB_POINTS) => {
            let points = message
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix("points "));
            number(
                points
                    .and_then(|rest| rest.split(' ').next())
                    .unwrap_or_default(),
            )
            .map(|points| Some(Award::Points(points)))
        }
        _ => Ok(None),
    };
    match award {
        Ok(award) => Ok(Ruling {
            award,
            ..ruling(Verdict::Accepted, message)
        }),
        Err(what) => fault(what),
    }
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

fn shortened(message: &Content) -> Result<String> {
    let bytes = match message.len() {
        ..=MESSAGE_BYTES => message.head(MESSAGE_BYTES),
        _ => (message.head(MESSAGE_BYTES / 2))
            .and_then(|head| Ok([head, "\n…\n".into(), message.tail(MESSAGE_BYTES / 2)?].concat())),
    };
    Ok(text::printable(
        bytes.map_err(content::unreadable)?.trim_ascii(),
    ))
}

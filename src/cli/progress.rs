//! Progress on standard error: one live line on a terminal, plain lines in a log.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::program::runner::Event;
use crate::report::github;
use crate::support::text::{self, grouped};

/// How often a long job's progress is written to a log.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct ProgressDisplay {
    bar: Option<ProgressBar>,
    last_logged: Mutex<Instant>,
}

impl ProgressDisplay {
    pub fn start() -> Self {
        let bar = io::stderr()
            .is_terminal()
            .then(ProgressBar::no_length)
            .filter(|bar| !bar.is_hidden());
        if let Some(bar) = &bar {
            bar.set_style(style("{spinner} {wide_msg}"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self {
            bar,
            last_logged: Mutex::new(Instant::now()),
        }
    }

    pub fn show(&self, event: Event) {
        let line = match (event, &self.bar) {
            (Event::Building(name), _) => format!("building {name}"),
            (
                Event::Judged {
                    problem,
                    submission,
                    verdict,
                },
                _,
            ) => format!("judged {problem} {submission}: {verdict}"),
            (Event::Searching(stage), bar) => {
                bar.iter()
                    .for_each(|bar| bar.set_style(style("{spinner} {elapsed} {wide_msg}")));
                stage.to_owned()
            }
            (
                Event::Advanced {
                    done,
                    total,
                    unit,
                    left,
                },
                bar,
            ) => {
                if let Some(bar) = bar {
                    bar.set_style(style("{spinner} {bar:20} {wide_msg}"));
                    bar.set_length(total);
                    bar.set_position(done);
                } else {
                    let mut last = self.last_logged.lock().unwrap();
                    if last.elapsed() < LOG_INTERVAL {
                        return;
                    }
                    *last = Instant::now();
                }
                let left = left.map(|left| format!(", about {} left", text::duration(left)));
                format!(
                    "{} of {} {unit}{}",
                    grouped(done),
                    grouped(total),
                    left.unwrap_or_default()
                )
            }
            (Event::CasesQueued(count), Some(bar)) => {
                bar.set_style(style("{spinner} {bar:20} {pos}/{len} runs  {wide_msg}"));
                return bar.update(|state| state.set_len(state.len().unwrap_or(0) + count as u64));
            }
            (Event::CasesSettled(count), Some(bar)) => return bar.inc(count as u64),
            (Event::Waiting, Some(bar)) => return bar.finish_and_clear(),
            (_, None) => return,
        };
        match &self.bar {
            Some(bar) => bar.set_message(line),
            None => _ = io::stderr().write_all(github::inert(format!("{line}\n")).as_bytes()),
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

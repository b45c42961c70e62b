//! Keeps a worker from judging with an older toolchain than another worker's. Newer syntax would fail
//! there, and a mark would depend on who took the job.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Worker;
use crate::program::runner::Runner;
use crate::server::Notice;
use crate::server::db::Setting;
use crate::support::diagnostic::Diagnostic;
use crate::support::parallel;

/// From this major version on, as in gcc 12 or Java 17, the minor version only counts bug fixes.
const FIRST_PLAIN_MAJOR: u32 = 4;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\d+)\.(\d+)|\b(\d+)\b").expect("it is valid"));

/// What each language's toolchain prints as its version, by the language's id.
type Versions = BTreeMap<String, String>;

/// The languages that a worker judges.
pub struct UsableLanguages {
    pub ids: Vec<String>,
    /// The text of [`Setting::NewestToolchains`] for which that holds.
    pub newest: Option<String>,
}

impl Worker {
    /// Finds the installed toolchains, and records those that are newer than any other worker's.
    pub(super) fn usable_languages(&self, runner: &Runner) -> UsableLanguages {
        let installed = runner.install(|| {
            parallel::map(runner.languages().all(), |language| {
                let toolchain = runner.toolchain(language).ok()?;
                Some((language.id.clone(), toolchain.version.clone()))
            })
        });
        let stored = self.retry(|| self.database.setting(Setting::NewestToolchains));
        let parsed = stored
            .as_deref()
            .and_then(|text| serde_json::from_str(text).ok());
        let mut newest: Versions = parsed.unwrap_or_default();
        let mut ids = Vec::new();
        for (id, own) in installed.into_iter().flatten() {
            let known = newest.entry(id.clone()).or_insert_with(|| own.clone());
            if release(&own) < release(known) {
                let warning = Diagnostic::warning(format!(
                    "this worker does not judge `{id}`: it has {own}, and another has had {known}"
                ));
                (self.log)(Notice::Trouble(&warning.help(
                    "upgrade it here; or to go back, stop every worker, wait 10 s and restart the server",
                )));
                continue;
            }
            if release(&own) > release(known) {
                *known = own;
            }
            ids.push(id);
        }
        // With SQLite there is one machine. If two workers write at once, the loser notices and starts over.
        if !self.database.is_postgres() {
            return UsableLanguages {
                ids,
                newest: stored,
            };
        }
        let text = serde_json::to_string(&newest).expect("strings are JSON");
        self.retry(|| self.database.set(Setting::NewestToolchains, &text));
        UsableLanguages {
            ids,
            newest: Some(text),
        }
    }
}

/// The part of a version that says which language the toolchain knows.
fn release(version: &str) -> Option<(u32, u32)> {
    let found = NUMBER.captures(version)?;
    let mut parts = found.iter().skip(1).flatten();
    let mut next = || parts.next()?.as_str().parse().ok();
    let major = next()?;
    let minor = next().filter(|_| major < FIRST_PLAIN_MAJOR);
    Some((major, minor.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::release;

    #[test]
    fn a_release_leaves_out_bug_fixes() {
        for (version, expected) in [
            ("Python 3.11.2", (3, 11)),
            ("gcc (Debian 12.2.0-14+deb12u1) 12.2.0", (12, 0)),
            ("x86_64-linux-gnu-gcc 13.1.0", (13, 0)),
            ("javac 21", (21, 0)),
            ("go version go1.22.3 linux/amd64", (1, 22)),
            ("v18.19.0", (18, 0)),
        ] {
            assert_eq!(release(version), Some(expected), "{version}");
        }
    }
}

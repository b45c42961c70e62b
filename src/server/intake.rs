//! Accepting new jobs, from the API or a form: submissions, and searches for failing inputs.

use std::path::Path;

use axum::http::StatusCode;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::access::Caller;
use super::app::App;
use super::catalogue::Catalogue;
use super::contests::{self, Register};
use super::db::{Admission, AttemptLimit, JobKind, NewSubmission, Queue, Quota};
use super::error::{HttpError, HttpResult};
use crate::program::SavedFile;
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::encoding;
use crate::support::limits::{KIB, Size};
use crate::support::text;

pub const MAX_SOURCE_BYTES: u64 = 256 * KIB;
const MAX_BATCH_LEN: usize = 1000;
const MAX_NAME_LEN: usize = 200;
const MIN_BYTES_TO_GUESS_FROM: usize = 64;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// The problem's name or alias.
    pub problem: String,
    /// The file's name. Its extension gives the language.
    pub filename: String,
    #[serde(deserialize_with = "bytes_of_text")]
    #[schemars(with = "String")]
    pub source: Vec<u8>,
    /// The language, if the extension should not decide it.
    pub language: Option<String>,
    /// The same submission sent again with the same key gets the same id, and is judged once.
    pub idempotency_key: Option<String>,
    #[serde(skip)]
    pub is_from_form: bool,
}

fn bytes_of_text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    String::deserialize(deserializer).map(String::into_bytes)
}

fn require_name(name: &str, what: &str) -> HttpResult<()> {
    if name.is_empty() || name.len() > MAX_NAME_LEN || name.contains(char::is_control) {
        Err(HttpError::bad_request(
            format!("the {what} is not usable"),
            format!("give 1 to {MAX_NAME_LEN} bytes, with no control characters"),
        ))
    } else {
        Ok(())
    }
}

/// Refuses a source whose output could be wrong only because its encoding was guessed from too little text.
fn require_readable_strings(filename: &str, bytes: &[u8], syntax: Syntax) -> HttpResult<()> {
    let file = SavedFile::holding(filename.into(), bytes.to_vec());
    let text = file.lossy_text();
    let is_guess_weak = file.has_guessed_encoding()
        && bytes.iter().filter(|byte| !byte.is_ascii()).count() < MIN_BYTES_TO_GUESS_FROM;
    let mut strings = syntax
        .tokens(&text)
        .filter(|token| token.kind == TokenKind::Quoted);
    if is_guess_weak && strings.any(|string| !string.text.is_ascii()) {
        return Err(HttpError::bad_request(
            format!("{filename} is not in UTF-8, and the text in its strings could be misread"),
            "save it as UTF-8, or paste the program",
        ));
    }
    Ok(())
}

/// Says whether a submission to a contest's problem is practice, and limits its attempts if it is not.
fn under_contest_rules<'a>(
    mut new: NewSubmission<'a>,
    register: &Register,
    caller: &Caller,
    received: Timestamp,
) -> NewSubmission<'a> {
    let Some(roll) = register.contest_of(new.problem) else {
        return new;
    };
    let rules = roll.rules();
    let contestant = roll.contestant(caller.number());
    let contestant = contestant.filter(|own| {
        rules
            .timing(&own.schedule, received)
            .percent_lost()
            .is_some()
    });
    new.is_practice = contestant.is_none();
    new.limit = contestant
        .zip(rules.max_attempts)
        .map(|(own, max)| AttemptLimit {
            max,
            owners: own.members.clone(),
            since: own.schedule.start.map_or(0, Timestamp::as_millisecond),
        });
    new
}

impl App {
    pub(super) fn validate_upload<'a>(
        &self,
        catalogue: &'a Catalogue,
        upload: Upload,
        kind: JobKind,
    ) -> HttpResult<NewSubmission<'a>> {
        let info = catalogue.find(&upload.problem)?;
        let filename = upload
            .filename
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .trim();
        require_name(filename.trim_matches('.'), "file's name")?;
        upload
            .idempotency_key
            .iter()
            .try_for_each(|key| require_name(key, "idempotency key"))?;
        if upload.source.len() as u64 > MAX_SOURCE_BYTES {
            let message = format!("{filename} is larger than {}", Size(MAX_SOURCE_BYTES));
            return Err(HttpError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                message,
                "send the program's source alone",
            ));
        }
        let source = encoding::decode_file(&upload.source);
        let languages = &self.site.languages;
        if source.trim().is_empty() {
            return Err(HttpError::bad_request(
                "the source is empty",
                "paste the program, or choose its file",
            ));
        }
        let language = match upload.language.as_deref() {
            Some(name) => languages.named(&text::shorten(name, MAX_NAME_LEN))?,
            None => languages
                .of_source(Path::new(filename), &source)
                .ok_or_else(|| {
                    let help = format!(
                        "give it the usual extension, or name one of {}",
                        languages.ids()
                    );
                    HttpError::bad_request(format!("cannot tell the language of {filename}"), help)
                })?,
        };
        require_readable_strings(filename, &upload.source, language.syntax)?;
        Ok(NewSubmission {
            problem: &info.name,
            filename: filename.into(),
            language: language.id.clone(),
            job: info.new_job(kind, &language.id),
            limit: None,
            is_practice: false,
            source: upload.source,
            idempotency_key: upload.idempotency_key,
            is_from_form: upload.is_from_form,
        })
    }

    /// Refuses jobs that no worker has the languages for. This applies only to SQLite, where all
    /// workers are on one machine, so a missing toolchain will not turn up later.
    pub(super) async fn require_toolchains(&self, queues: Vec<&Queue>) -> HttpResult<()> {
        if self.database.is_postgres() {
            return Ok(());
        }
        let workers = self.database.live_workers().await?;
        let missing = queues
            .iter()
            .flat_map(|queue| workers.missing_languages(queue.languages()))
            .next();
        match missing.filter(|_| !workers.is_empty()) {
            Some(id) => Err(HttpError::bad_request(
                format!("this needs a toolchain for {id}, and the judge has none"),
                "use another language, or have the teacher install it and restart the judge",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn quota(&self) -> Quota {
        Quota {
            per_student: self.site.max_waiting.into(),
            in_all: self.site.max_queued.into(),
        }
    }

    pub(super) fn ids_or_error(&self, admission: Admission) -> HttpResult<Vec<i64>> {
        Err(match admission {
            Admission::Taken(ids) => return Ok(ids),
            Admission::KeyInUse(key) => HttpError::new(
                StatusCode::CONFLICT,
                format!("the idempotency key `{key}` was used for another submission"),
                "give each submission a key of its own",
            ),
            Admission::NoAttemptsLeft(max) => HttpError::new(
                StatusCode::CONFLICT,
                format!(
                    "you have used the {} that this problem allows",
                    text::count(max as usize, "attempt")
                ),
                "one that is still being judged comes back if it does not compile; \
                 you can still run your program, and practise once your time is up",
            ),
            Admission::TooMuchWaiting => {
                let message = format!("you may have at most {} waiting", self.site.max_waiting);
                HttpError::retry_later(StatusCode::TOO_MANY_REQUESTS, message, 5)
            }
            Admission::QueueFull => {
                let message = format!(
                    "the queue has room for {}, and is full",
                    self.site.max_queued
                );
                HttpError::retry_later(StatusCode::SERVICE_UNAVAILABLE, message, 10)
            }
        })
    }

    /// Stores all the uploads or none, and returns their ids once they are committed.
    pub async fn submit(&self, caller: &Caller, uploads: Vec<Upload>) -> HttpResult<Vec<i64>> {
        // The time is taken before anything is waited for, so a busy server makes nobody late.
        let received = contests::now();
        let _no_reload = self.intake.read().await;
        let register = self.register().await?;
        let catalogue = register.catalogue_for(caller, received);
        let count = uploads.len();
        if count > MAX_BATCH_LEN {
            let message = format!("a batch holds at most {MAX_BATCH_LEN} submissions");
            return Err(HttpError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                message,
                "send several",
            ));
        }
        let validate = |(index, upload)| {
            self.validate_upload(&catalogue, upload, JobKind::Judge)
                .map(|new| under_contest_rules(new, &register, caller, received))
                .map_err(|mut error| {
                    if count > 1 {
                        error
                            .reason
                            .message
                            .insert_str(0, &format!("submissions[{index}]: "));
                    }
                    error
                })
        };
        let batch = uploads
            .into_iter()
            .enumerate()
            .map(validate)
            .collect::<HttpResult<Vec<_>>>()?;
        self.require_toolchains(batch.iter().map(|new| &new.job.queue).collect())
            .await?;
        self.submissions.admit(caller, count)?;
        self.ids_or_error(
            self.database
                .submit(
                    caller.number(),
                    &batch,
                    received.as_millisecond(),
                    self.quota(),
                )
                .await?,
        )
    }

    /// Asks for the smallest input on which a submission fails. Asking again changes nothing.
    pub async fn hack(&self, caller: &Caller, id: i64) -> HttpResult<()> {
        let _no_reload = self.intake.read().await;
        let view = self.submission(caller, id).await?;
        let catalogue = self.catalogue_for(caller).await?;
        if view
            .hack
            .as_ref()
            .is_some_and(|hack| !hack.can_be_repeated())
        {
            return Ok(());
        }
        let info = catalogue
            .find(&view.problem)
            .ok()
            .filter(|_| view.can_hack)
            .ok_or_else(|| {
                let help = "it needs a program that ran and failed, and a problem that allows it";
                HttpError::new(
                    StatusCode::CONFLICT,
                    "no search can be made for this submission",
                    help,
                )
            })?;
        let job = info.new_job(JobKind::Hack, &view.language);
        self.require_toolchains(vec![&job.queue]).await?;
        self.submissions.admit(caller, 1)?;
        self.ids_or_error(
            self.database
                .enqueue_hack(caller.number(), id, &job, self.quota())
                .await?,
        )
        .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_words_of_output_in_a_legacy_encoding_are_refused() {
        let is_taken = |text: &str| {
            let saved = encoding_rs::EUC_KR.encode(text).0;
            require_readable_strings("a.py", &saved, Syntax::Python).is_ok()
        };
        assert!(!is_taken("print('합격')"));
        assert!(is_taken("print(1) # 합격"));
        assert!(is_taken(&format!(
            "print('합격') # {}",
            "정수를 읽는다 ".repeat(6)
        )));
        assert!(
            require_readable_strings("a.py", "print('합격')".as_bytes(), Syntax::Python).is_ok()
        );
    }
}

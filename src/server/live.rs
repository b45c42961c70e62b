//! Following a submission until it is settled.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::access::Caller;
use super::app::App;
use super::db::{Notification, Subscriber};
use super::error::{HttpError, HttpResult};
use super::view::SubmissionView;

const MAX_STREAMS_PER_STUDENT: usize = 16;
const MAX_TEACHER_STREAMS: usize = 2000;
/// A browser then connects again, and so shows its session again.
const MAX_STREAM_TIME: Duration = Duration::from_secs(120);

struct SubmissionWatch {
    app: Arc<App>,
    caller: Caller,
    id: i64,
    subscriber: Subscriber,
    _place: OwnedSemaphorePermit,
}

impl SubmissionWatch {
    fn start(app: Arc<App>, caller: Caller, id: i64) -> HttpResult<Self> {
        let most = if caller.is_teacher() {
            MAX_TEACHER_STREAMS
        } else {
            MAX_STREAMS_PER_STUDENT
        };
        let places = {
            let mut watchers = app.watchers.lock().unwrap();
            Arc::clone(
                watchers
                    .entry(caller.number())
                    .or_insert_with(|| Semaphore::new(most).into()),
            )
        };
        let _place = places.try_acquire_owned().map_err(|_| {
            let message = format!("you are already following {most} submissions");
            HttpError::for_now(StatusCode::TOO_MANY_REQUESTS, message, 5)
        })?;
        let subscriber = app.database.subscribe();
        Ok(Self {
            app,
            caller,
            id,
            subscriber,
            _place,
        })
    }

    async fn look(&self) -> HttpResult<SubmissionView> {
        self.app.submission(&self.caller, self.id).await
    }

    async fn wait(&mut self, most: Duration) {
        // SQLite brings no news from a worker in another process.
        let patience = Duration::from_secs(if self.app.database.is_postgres() {
            3
        } else {
            1
        });
        self.subscriber
            .wait_for(Notification::Changed(self.id), patience.min(most))
            .await;
    }
}

/// The submission once it is settled, or as it is after `patience`.
pub async fn settled(
    app: Arc<App>,
    caller: Caller,
    id: i64,
    patience: Duration,
) -> HttpResult<SubmissionView> {
    let mut watch = SubmissionWatch::start(app, caller, id)?;
    let started = Instant::now();
    loop {
        let view = watch.look().await?;
        let left = patience.saturating_sub(started.elapsed());
        if view.is_settled() || left.is_zero() {
            return Ok(view);
        }
        watch.wait(left).await;
    }
}

/// Server-sent events: `progress` at each change, and last `done`.
pub async fn events(
    app: Arc<App>,
    caller: Caller,
    id: i64,
    show: fn(&SubmissionView) -> String,
) -> HttpResult {
    let watch = SubmissionWatch::start(app, caller, id)?;
    let started = Instant::now();
    watch.look().await?;
    let next = move |state: Option<(SubmissionWatch, String)>| async move {
        let (mut watch, last) = state?;
        while started.elapsed() < MAX_STREAM_TIME {
            let view = watch.look().await.ok()?;
            let data = show(&view);
            let event = |name| Ok::<_, Infallible>(Event::default().event(name).data(&data));
            if view.is_settled() {
                return Some((event("done"), None));
            } else if data != last {
                return Some((event("progress"), Some((watch, data))));
            }
            watch.wait(MAX_STREAM_TIME).await;
        }
        None
    };
    let stream = futures_util::stream::unfold(Some((watch, String::new())), next);
    // Without this, nginx holds events back.
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((
        unbuffered,
        Sse::new(stream).keep_alive(KeepAlive::default()),
    )
        .into_response())
}

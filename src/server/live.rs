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
use super::db::{Ear, News};
use super::error::{Refusal, Reply};
use super::view::View;

const MOST_FOR_A_STUDENT: usize = 16;
const MOST_FOR_THE_TEACHER: usize = 2000;
/// A browser then connects again, and so shows its session again.
const LONGEST_STREAM: Duration = Duration::from_secs(120);

struct Watch {
    app: Arc<App>,
    caller: Caller,
    id: i64,
    ear: Ear,
    _place: OwnedSemaphorePermit,
}

impl Watch {
    fn start(app: Arc<App>, caller: Caller, id: i64) -> Reply<Self> {
        let most = if caller.is_teacher() {
            MOST_FOR_THE_TEACHER
        } else {
            MOST_FOR_A_STUDENT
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
            Refusal::for_now(StatusCode::TOO_MANY_REQUESTS, message, 5)
        })?;
        let ear = app.database.listen();
        Ok(Self {
            app,
            caller,
            id,
            ear,
            _place,
        })
    }

    async fn look(&self) -> Reply<View> {
        self.app.submission(&self.caller, self.id).await
    }

    async fn wait(&mut self, most: Duration) {
        // SQLite brings no news from a worker in another process.
        let patience = Duration::from_secs(if self.app.database.is_shared() { 3 } else { 1 });
        self.ear
            .wait_for(News::Changed(self.id), patience.min(most))
            .await;
    }
}

/// The submission once it is settled, or as it is after `patience`.
pub async fn settled(app: Arc<App>, caller: Caller, id: i64, patience: Duration) -> Reply<View> {
    let mut watch = Watch::start(app, caller, id)?;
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
pub async fn events(app: Arc<App>, caller: Caller, id: i64, show: fn(&View) -> String) -> Reply {
    let watch = Watch::start(app, caller, id)?;
    let started = Instant::now();
    watch.look().await?;
    let next = move |state: Option<(Watch, String)>| async move {
        let (mut watch, last) = state?;
        while started.elapsed() < LONGEST_STREAM {
            let view = watch.look().await.ok()?;
            let data = show(&view);
            let event = |name| Ok::<_, Infallible>(Event::default().event(name).data(&data));
            if view.is_settled() {
                return Some((event("done"), None));
            } else if data != last {
                return Some((event("progress"), Some((watch, data))));
            }
            watch.wait(LONGEST_STREAM).await;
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

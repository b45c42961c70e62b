//! Health and metrics.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use schemars::JsonSchema;
use serde::Serialize;

use crate::server::access::Caller;
use crate::server::error::{HttpError, HttpResult};
use crate::server::http::AppState;

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labelled<M> = Family<[(&'static str, String); 1], M>;

#[derive(Serialize, JsonSchema)]
pub struct Health {
    ok: bool,
    workers: usize,
}

pub async fn health(State(app): AppState) -> HttpResult<Json<Health>> {
    let workers = app.database.live_workers().await?.len();
    Ok(Json(Health { ok: true, workers }))
}

/// Every metric except the count of responses is read from the database, and so covers all
/// machines.
pub async fn metrics(State(app): AppState, caller: Caller) -> HttpResult {
    caller.require_teacher()?;
    let database = &app.database;
    let mut registry = Registry::with_prefix("juror");
    let workers = database.live_workers().await?;
    let backlog = database.backlog().await?;
    for (name, help, value) in [
        ("queued", "Jobs that no worker has started", backlog.queued),
        (
            "running",
            "Jobs that were started and have no result",
            backlog.running,
        ),
        ("workers", "Workers that are alive", workers.len() as i64),
        (
            "worker_slots",
            "Jobs that they can run at once",
            workers.slots(),
        ),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    let verdicts = Labelled::<Gauge>::default();
    let responses = Labelled::<Counter>::default();
    for (verdict, count) in database.verdict_counts().await? {
        verdicts.get_or_create(&[("verdict", verdict)]).set(count);
    }
    for (status, &count) in app.responses.lock().unwrap().iter() {
        responses
            .get_or_create(&[("status", status.to_string())])
            .inc_by(count);
    }
    registry.register("submissions", "Submissions that are judged", verdicts);
    registry.register("http_responses", "Responses of this server", responses);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(HttpError::internal)?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], text).into_response())
}

//! Contests and homework on the server: who may see what and when, and what each submission is worth.

pub mod api_objects;
pub mod changes;
pub mod clarifications;
mod grade_changes;
mod overrides;
mod register;
mod roll;
mod scores;
mod served;
mod standings;

use axum::http::StatusCode;
use jiff::Timestamp;

pub use register::{Register, RegisterCache};
pub use roll::ContestRoll;
pub use scores::{ContestScore, GroupCache};
pub use served::ServedContest;
pub use standings::{Audience, Standings, StandingsCache};

use super::access::Caller;
use super::app::App;
use super::error::{HttpError, HttpResult};

pub fn from_millis(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// The time, as exactly as it is stored.
pub fn now() -> Timestamp {
    from_millis(Timestamp::now().as_millisecond())
}

impl App {
    /// Starts the caller's personal window. Starting again changes nothing.
    pub async fn start_window(&self, caller: &Caller, contest: &str) -> HttpResult<()> {
        let register = self.register().await?;
        let roll = register.contest(contest)?;
        let now = now();
        let contestant = roll.contestant(caller.number());
        if roll.rules().window.is_some() && contestant.is_some_and(|own| !own.schedule.awaits_start)
        {
            return Ok(());
        }
        if !contestant.is_some_and(|own| roll.can_start(own, now)) {
            let help = "a participant can start between the opening and the close";
            return Err(HttpError::new(
                StatusCode::CONFLICT,
                "there is no window to start now",
                help,
            ));
        }
        let _outdates = self.register.outdate_when_dropped();
        let name = &roll.rules().name;
        let opens = roll.rules().opens.map_or(0, Timestamp::as_millisecond);
        Ok(self
            .database
            .start_window(name, caller.number(), now.as_millisecond(), opens)
            .await?)
    }
}

//! Keeps one problem's attachments from giving away another's secret cases.

use std::sync::Arc;

use tokio::runtime::Handle;

use super::Notice;
use super::app::App;
use super::catalogue::ProblemInfo;
use super::error::HttpError;
use super::statement::SecretCases;
use crate::judge::cases;
use crate::support::diagnostic::{Diagnostic, Result};

impl App {
    /// Leaves out each such attachment, and logs every file that is left out.
    pub(super) fn screen_attachments(
        &self,
        runtime: &Handle,
        problems: &mut [ProblemInfo],
    ) -> Result<()> {
        let all = problems.to_vec();
        for info in problems {
            for other in all.iter().filter(|other| other.name != info.name) {
                if info.statement.has_attachments() {
                    Arc::make_mut(&mut info.statement).withhold(self.secrets_of(runtime, other)?);
                }
            }
            for why in &info.statement.left_out {
                let warning = Diagnostic::warning(format!("{}: {why}", info.name));
                (self.log)(Notice::Trouble(&warning));
            }
        }
        Ok(())
    }

    fn secrets_of<'a>(&self, runtime: &Handle, info: &'a ProblemInfo) -> Result<&'a SecretCases> {
        if let Some(known) = info.secrets.get() {
            return Ok(known);
        }
        let unpacked = self
            .unpack(runtime, &info.edition)
            .map_err(HttpError::into_diagnostic)?;
        let problem = &unpacked.problem;
        let loaded = self
            .site
            .with_runner(|runner| cases::load(runner, problem))?;
        Ok(info
            .secrets
            .get_or_init(|| SecretCases::new(problem, &loaded.cases)))
    }
}

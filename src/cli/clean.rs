//! `juror clean`: empty the cache.

use serde_json::json;

use super::context::Context;
use crate::support::diagnostic::{Result, Severity};
use crate::support::limits::Size;
use crate::support::text;

impl Context<'_> {
    pub(super) fn clean(&self) -> Result<Severity> {
        let cache = &self.workspace.cache;
        let freed = cache.shrink_to(0);
        let folder = text::path(cache.folder());
        self.console
            .succeed(&json!({ "cache": folder, "freed_bytes": freed }), || {
                format!("Freed {} in {folder}.\n", Size(freed))
            })
    }
}

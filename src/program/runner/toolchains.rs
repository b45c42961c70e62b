//! Each language's toolchain: looked for once, when first needed, and asked for its version.

use std::sync::Arc;
use std::time::Duration;

use super::Runner;
use crate::program::language::{Language, Toolchain};
use crate::sandbox::{Ending, Profile, Role, Run};
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::digest::Key;
use crate::support::limits::{GIB, Limits, MIB};
use crate::support::text;

const VERSION_LIMITS: Limits = Limits {
    time: Duration::from_secs(30),
    memory: 2 * GIB,
    output: MIB,
};

impl Runner {
    pub fn toolchain(&self, language: &Language) -> Result<&Arc<Toolchain>> {
        let found = self.shared.toolchains[&language.id].get_or_init(|| {
            let runtime = language
                .runtime
                .as_ref()
                .map(|id| self.toolchain(self.languages().named(id)?))
                .transpose()?;
            let mut toolchain = Toolchain::find(language, runtime.map(Arc::as_ref))?;
            toolchain.version = self.version(language, &toolchain)?;
            Ok(Arc::new(toolchain))
        });
        found.as_ref().map_err(Clone::clone)
    }

    /// The toolchain's version. Asking can take seconds, so the answer is cached if a landmark can
    /// show when it is stale.
    fn version(&self, language: &Language, toolchain: &Toolchain) -> Result<String> {
        if !language.has_landmark() {
            return self.ask_version(language, toolchain);
        }
        let mut key = Key::new("version");
        key.part(toolchain.installed)
            .value(&toolchain.version_command(language));
        let versions = self.cache().table::<String>(&mut key, false);
        if let Some(version) = versions.get(toolchain.installed) {
            return Ok(version);
        }
        let version = self.ask_version(language, toolchain)?;
        versions.insert(toolchain.installed, version.clone());
        Ok(version)
    }

    fn ask_version(&self, language: &Language, toolchain: &Toolchain) -> Result<String> {
        let answer = if language.is_always_confined() {
            self.ask_version_confined(language, toolchain)?
        } else {
            toolchain.ask_version_unconfined(language)
        };
        let answer = text::printable(answer.map_err(|why| language.not_installed(why))?);
        // A runtime may first say which options it picked up, and Perl starts with a blank line.
        let has_number = |line: &&str| line.contains(|c: char| c.is_ascii_digit());
        let line = answer
            .lines()
            .filter(|line| !line.starts_with("Picked up"))
            .find(has_number);
        Ok(text::inline(line.unwrap_or_default()))
    }

    fn ask_version_confined(
        &self,
        language: &Language,
        toolchain: &Toolchain,
    ) -> Result<Result<Vec<u8>, String>> {
        let mut instance = self.sandbox().instance(&Profile {
            role: Role::Tool,
            readable: toolchain.readable.clone(),
            environment: toolchain.environment.clone(),
            scratch_bytes: 64 * MIB,
            warm_modules: None,
        })?;
        let command = toolchain.version_command(language);
        let nothing = Content::from_bytes(b"");
        let execution = instance.run(&command, Run::new(&nothing, VERSION_LIMITS))?;
        if execution.ending != Ending::Exited(0) {
            let words: Vec<_> = command.iter().map(text::name).collect();
            let command = words.join(" ");
            return Ok(Err(format!("`{command}` fails; is its `version` right?")));
        }
        let heads = [&execution.stdout, &execution.stderr].map(|stream| stream.head(4096));
        let heads: Result<Vec<_>, _> = heads.into_iter().collect();
        Ok(Ok(heads.map_err(content::unreadable)?.concat()))
    }
}

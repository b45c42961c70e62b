//! A language's debug build: its usual commands, with the compiler's own checks turned on.

use serde::{Deserialize, Serialize};

use super::{Language, Pattern};
use crate::support::limits::Allowance;

/// The `debug` table of a language. docs/languages.md explains the keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DebugBuild {
    without: Vec<String>,
    with: Vec<String>,
    fill_with_garbage: Option<String>,
    fill_with_zeros: Option<String>,
    environment: Vec<String>,
    pub allowance: Allowance,
    pub faults: Vec<FaultPattern>,
    pub warnings: Vec<FaultPattern>,
    pub unset_warnings: Vec<FaultPattern>,
}

/// Recognises a fault in a compiler's or a runtime's report.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FaultPattern {
    pub when: Pattern,
    /// The words that follow "line 7".
    pub say: String,
    /// The fault in words that tell nothing of the input.
    #[serde(default)]
    pub kind: String,
}

/// What a local variable holds until it is set.
#[derive(Clone, Copy)]
pub enum UnsetMemory {
    Garbage,
    Zeros,
}

impl DebugBuild {
    pub(super) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let all = self
            .faults
            .iter()
            .chain(&self.warnings)
            .chain(&self.unset_warnings);
        all.map(|fault| &fault.when)
    }
}

impl Language {
    /// The debug build of this language, if it has one.
    pub fn with_checks(&self, unset_memory: UnsetMemory) -> Option<Self> {
        let debug = self.debug.as_ref().filter(|debug| !debug.with.is_empty())?;
        let fill = match unset_memory {
            UnsetMemory::Garbage => debug.fill_with_garbage.as_ref(),
            UnsetMemory::Zeros => Some(debug.fill_with_zeros.as_ref()?),
        };
        let mut checked = self.with_other_words(&debug.without, &debug.with);
        checked.has_checks = true;
        // An older compiler cannot fill memory, and still has the other checks.
        let plain = checked.flag_choices().next()?;
        let filling = fill.map(|fill| [plain, std::slice::from_ref(fill)].concat());
        checked.flags.splice(..0, filling);
        if !debug.environment.is_empty() {
            checked.run.0 = [
                &["/usr/bin/env".to_owned()],
                &debug.environment[..],
                &self.run.0,
            ]
            .concat();
        }
        Some(checked)
    }

    /// This language as a student builds it: without the words that the debug build takes out, such as `-O2`.
    pub fn built_plainly(&self) -> Option<Self> {
        let debug = self.debug.as_ref().filter(|_| !self.has_checks)?;
        (!debug.without.is_empty()).then(|| self.with_other_words(&debug.without, &[]))
    }

    fn with_other_words(&self, without: &[String], with: &[String]) -> Self {
        let kept = |words: &[String]| {
            Vec::from_iter(words.iter().filter(|word| !without.contains(word)).cloned())
        };
        let mut other = self.clone();
        other.build.0 = [&kept(&self.build.0), with].concat();
        if let Some(precompiled) = &mut other.precompiled {
            precompiled.build.0 = [&kept(&precompiled.build.0), with].concat();
        }
        other.flags = self.flag_choices().map(kept).collect();
        other
    }
}

//! The verdicts: AC, WA, TLE and the rest.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The result of judging a submission or a case. It is displayed and serialised as its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// AC.
    Accepted,
    /// WA: the checker rejects the output.
    WrongAnswer,
    /// TLE: too much CPU time, or asleep for too long.
    TimeLimitExceeded,
    /// MLE: too much resident memory.
    MemoryLimitExceeded,
    /// OLE: too much written to a stream or a file.
    OutputLimitExceeded,
    /// RTE: a signal, or an exit code other than 0.
    RunTimeError,
    /// CE: the source does not compile.
    CompileError,
    /// JE: a fault of the judge or the problem, never of the submission.
    JudgeError,
}

impl Verdict {
    pub(crate) const ALL: [Self; 8] = [
        Self::Accepted,
        Self::WrongAnswer,
        Self::TimeLimitExceeded,
        Self::MemoryLimitExceeded,
        Self::OutputLimitExceeded,
        Self::RunTimeError,
        Self::CompileError,
        Self::JudgeError,
    ];

    /// The verdicts that a submission can get on a case.
    pub(crate) const OF_A_RUN: &[Self] = Self::ALL.split_at(6).0;
    /// The same, without AC.
    pub(crate) const FAILURES_OF_A_RUN: &[Self] = Self::OF_A_RUN.split_at(1).1;

    /// The short code, such as `WA`.
    pub fn code(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn in_words(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Accepted => ("AC", "accepted"),
            Self::WrongAnswer => ("WA", "wrong answer"),
            Self::TimeLimitExceeded => ("TLE", "time limit exceeded"),
            Self::MemoryLimitExceeded => ("MLE", "memory limit exceeded"),
            Self::OutputLimitExceeded => ("OLE", "output limit exceeded"),
            Self::RunTimeError => ("RTE", "run-time error"),
            Self::CompileError => ("CE", "compile error"),
            Self::JudgeError => ("JE", "judge error"),
        }
    }

    /// "WA", or "WA or TLE".
    pub(crate) fn either(verdicts: &[Self]) -> String {
        let codes: Vec<_> = verdicts.iter().map(|verdict| verdict.code()).collect();
        codes.join(" or ")
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl<'de> Deserialize<'de> for Verdict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let code = String::deserialize(deserializer)?;
        Self::ALL
            .into_iter()
            .find(|verdict| verdict.code().eq_ignore_ascii_case(&code))
            .ok_or_else(|| {
                let known = Self::either(&Self::ALL);
                de::Error::custom(format!("`{code}` is not a verdict; write {known}"))
            })
    }
}

impl JsonSchema for Verdict {
    fn schema_name() -> Cow<'static, str> {
        "Verdict".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Self::ALL })
    }
}

//! JSON documents and their schemas. docs/reports.md lists the fields.

use std::io::{self, Write};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use crate::support::diagnostic::{Diagnostic, Severity};

const SCHEMA: u32 = 1;

/// Fields may be added under the same `schema`. None is renamed or removed.
#[derive(Serialize, JsonSchema)]
struct Document<'a, T> {
    /// The version of the format.
    #[schemars(extend("const" = SCHEMA))]
    schema: u32,
    /// The version of the program.
    juror: &'static str,
    #[serde(flatten)]
    body: &'a T,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Conclusion")]
pub struct CommandDocument<'a, T> {
    command: &'static str,
    /// Whether the command exits 0.
    ok: bool,
    #[serde(flatten)]
    body: Option<&'a T>,
    /// The error that stopped the command. The command's other fields are then absent.
    error: Option<&'a Diagnostic>,
}

impl<'a, T> CommandDocument<'a, T> {
    pub fn new(
        command: &'static str,
        severity: Severity,
        result: Result<&'a T, &'a Diagnostic>,
    ) -> Self {
        Self {
            command,
            ok: severity == Severity::FINE,
            body: result.ok(),
            error: result.err(),
        }
    }
}

/// Writes the fields of `body` after those that every document has.
pub fn write(mut to: impl Write, body: &impl Serialize) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA,
        juror: env!("CARGO_PKG_VERSION"),
        body,
    };
    serde_json::to_writer_pretty(&mut to, &document)?;
    writeln!(to)
}

/// The schema of the document that [`write`] makes of a `T`.
pub fn schema<T: JsonSchema>(title: &str) -> Schema {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    let mut schema = generator.into_root_schema_for::<Document<T>>();
    schema.insert("title".into(), title.into());
    schema
}

//! JSON documents. docs/reports.md lists the fields.

use std::io::{self, Write};

use serde::Serialize;

const SCHEMA: u32 = 1;

/// Writes the fields of `body` after those that every document has.
pub fn write(mut to: impl Write, body: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a, T> {
        schema: u32,
        juror: &'static str,
        #[serde(flatten)]
        body: &'a T,
    }
    let document = Document {
        schema: SCHEMA,
        juror: env!("CARGO_PKG_VERSION"),
        body,
    };
    serde_json::to_writer_pretty(&mut to, &document)?;
    writeln!(to)
}

//! Programs whose standard output is what is wanted of them, and a memory for what was made.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::Table;
use crate::content::{self, Content, Form};
use crate::diagnostic::Result;
use crate::digest::{Digest, Key};
use crate::harness::Harness;
use crate::limits::Limits;
use crate::problem::Problem;
use crate::program::{Guidance, Program, Source};
use crate::sandbox::{Execution, Role, Run};
use crate::text;

/// A generator, or a solution that writes answers.
pub struct Writer<'h> {
    pub program: Program<'h>,
    limits: Limits,
}

impl<'h> Writer<'h> {
    pub fn generator(harness: &'h Harness<'h>, problem: &Problem, path: &Path) -> Result<Self> {
        Ok(Self {
            program: problem.build_tool(harness, path)?,
            limits: harness.scaled(problem.limits.generator),
        })
    }

    pub fn solution(harness: &'h Harness<'h>, problem: &Problem, path: &Path) -> Result<Self> {
        let source = Source::read(path, Guidance::none(harness.languages))?;
        Ok(Self {
            program: Program::build_needed(
                harness,
                source,
                Role::Submission,
                problem.limits.compiler,
            )?,
            limits: harness.scaled(problem.limits.generator),
        })
    }

    /// Covers everything but the input and the arguments.
    pub fn key(&self) -> Digest {
        (Key::new("written")
            .part(self.program.key)
            .setting(&self.limits))
        .finish()
    }

    /// `case` names the input in an error.
    pub fn input(&self, case: &str, arguments: &[String]) -> Result<Content> {
        let nothing = Content::from_bytes(b"");
        let run = Run {
            arguments,
            ..Run::new(&nothing, self.limits)
        };
        let with = match arguments {
            [] => String::new(),
            _ => format!(" (with `{}`)", text::inline(arguments.join(" "))),
        };
        self.output(
            &format!("{case}{with}"),
            &self.program.run(run)?,
            Form::Lines,
        )
    }

    /// The answer for the first of `inputs`, and for as many of the rest as come cheaply.
    pub fn answers(&self, case: &str, inputs: &[&Content]) -> Result<Vec<Result<Content>>> {
        let runs = self
            .program
            .run_series(Run::new(inputs[0], self.limits), &inputs[1..])?;
        Ok(runs
            .iter()
            .map(|run| self.output(case, run, Form::Text))
            .collect())
    }

    /// What the program wrote, as it would be read back from a file in `form`.
    fn output(&self, case: &str, execution: &Execution, form: Form) -> Result<Content> {
        let Some(breach) = self.program.breach(execution, &self.limits, &[0]) else {
            return execution.stdout.tidied(form).map_err(content::unreadable);
        };
        let help = match breach.is_crash() {
            true => "correct the program, or what it is given",
            false => "correct the program, or raise [limits.generator] in problem.toml",
        };
        Err((self
            .program
            .fault(&format!("failed on {case}"), &breach, execution))
        .help(help))
    }
}

/// Inputs or answers that earlier commands made.
pub struct Made<'h> {
    harness: &'h Harness<'h>,
    table: Table<'h, Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Kept {
    Inline(Vec<u8>),
    Stored(Digest),
}

impl<'h> Made<'h> {
    pub fn by(harness: &'h Harness<'h>, maker: Digest) -> Self {
        let table = harness.results(Key::new("made").part(maker));
        Self { harness, table }
    }

    pub fn recall(&self, key: Digest) -> Option<Content> {
        match self.table.get(key)? {
            Kept::Inline(bytes) => Some(Content::from_bytes(&bytes)),
            Kept::Stored(digest) => self.harness.cache.content(digest),
        }
    }

    /// Sends a large content off to disk, so that a problem's cases are never all in memory.
    pub fn put_away(&self, content: Content) -> Result<Content> {
        match content.inline() {
            Some(_) => Ok(content),
            None => self.harness.cache.store_content(&content),
        }
    }

    /// The content has been put away.
    pub fn remember(&self, key: Digest, content: &Content) {
        let kept = match content.inline() {
            Some(bytes) => Kept::Inline(bytes.to_vec()),
            None => Kept::Stored(content.digest()),
        };
        self.table.insert(key, kept);
    }
}

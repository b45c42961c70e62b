//! Python programs that are a function to call, and the values that such a function takes and returns.

mod definitions;
mod equality;
mod literal;

use std::sync::Arc;

use definitions::{
    Definition, definitions, faulty_statement, has_open_docstring, unused_functions,
};
pub use equality::Equality;
pub use literal::Literal;

use super::syntax::Syntax;
use super::{Source, SourceFile};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

/// The module that writes results. Every driver has it beside itself.
pub const LITERAL_MODULE: (&str, &str) = ("juror_literal.py", include_str!("juror_literal.py"));
/// What [`CallMode::WithInput`] raises or prints if the call depends on input that could not be made up.
pub const UNKNOWN_INPUT: &str = "UnknownInput";
const DRIVER: (&str, &str) = ("juror_call.py", include_str!("juror_call.py"));
const LOADER: (&str, &str) = ("juror_module.py", include_str!("juror_module.py"));
const TRIALS: (&str, &str) = ("juror_trials.py", include_str!("juror_trials.py"));

/// A shorter word of a function's name, such as `is`, says nothing of its task.
const MIN_WORD_LEN: usize = 3;

/// What the driver does with a program.
#[derive(Clone, Copy)]
pub enum CallMode {
    Call,
    /// Makes the calls of [`with_earlier_calls`] first.
    AfterOthers,
    /// Loads the files, and prints nothing.
    LoadOnly,
    /// Makes the call without the top-level statements that call the program's own code. It prints
    /// nothing if there are none.
    WithoutCalls,
    /// As [`Self::WithoutCalls`], but keeps those that neither reach the function nor read input.
    WithoutOwnCalls,
    /// Makes the call after all top-level statements, as an `import` does. It prints nothing if
    /// [`Self::Call`] runs them all too.
    AsWritten,
    /// As [`Self::AsWritten`], with the statements under `if __name__ == "__main__"` too. It prints
    /// nothing if there are none.
    AsMain,
    /// Runs all that [`Self::AsMain`] does, with made-up lines for those statements to read.
    WithInput,
    /// As [`Self::WithInput`], with other lines.
    WithOtherInput,
}

/// The name of a function, or `Class.method`.
#[derive(Clone, Debug)]
pub struct Function(String);

impl Function {
    pub fn new(name: &str) -> Result<Self> {
        let is_identifier = |part: &str| {
            part.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        if name.splitn(2, '.').all(is_identifier) {
            return Ok(Self(name.into()));
        }
        let message = format!(
            "`{}` is not a function's name",
            text::inline(text::shorten(name, 100))
        );
        Err(Diagnostic::bad_input(message)
            .help("write it like \"add\", or \"Solution.twoSum\" for a method"))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether Python code defines the function, or its class, at its top level. It may do so by
    /// giving that name to a lambda or to another function.
    pub fn is_defined_in(&self, code: &str) -> bool {
        let name = self.0.split('.').next();
        code.lines().any(|line| {
            let mut words = line.split([' ', '\t', '(', '[', ':']);
            let is_alias = |(left, right): (&str, &str)| {
                Some(left.trim_end()) == name && right.trim_start().starts_with(char::is_alphabetic)
            };
            match words.next() {
                Some("def" | "class") => words.find(|word| !word.is_empty()) == name,
                Some("from") => line.rsplit_once(" as ").map(|(_, alias)| alias.trim()) == name,
                _ => line.split_once('=').is_some_and(is_alias),
            }
        })
    }

    /// What `code` has in place of this function, if it has something. `others` are the functions of
    /// other problems.
    pub fn substitute_in(&self, code: &str, others: &[&Self]) -> Option<String> {
        let is_asked_for =
            |name: &str| name != self.0 && others.iter().any(|other| other.0 == name);
        let defined = definitions(code);
        let unused = unused_functions(code);
        let near = defined
            .iter()
            .filter(|one| self.is_misspelled_as(&one.name));
        let kindred = defined.iter().filter(|one| self.shares_a_word_with(one));
        let imported = self.is_imported_in(code).then_some(&self.0);
        let mut names = near
            .chain(kindred)
            .map(|one| &one.name)
            .chain(&unused)
            .chain(imported);
        let name = text::inline(names.find(|name| !is_asked_for(name))?);
        Some(format!(
            "has `{name}`, but does not define `{}` at its top level",
            self.0
        ))
    }

    /// Whether a function has a word of this one's name, as `check_prime` has of `is_prime`. A test takes no
    /// arguments, and `prime_test(n)` is none.
    fn shares_a_word_with(&self, other: &Definition) -> bool {
        let name = &other.name;
        let mut words = self.called_name().split('_');
        (other.has_parameters || !name.contains("test"))
            && words.any(|word| word.len() >= MIN_WORD_LEN && plain(name).contains(&plain(word)))
    }

    /// Whether `code` asks a module for this function by name, or gives an imported one that name.
    pub fn is_imported_in(&self, code: &str) -> bool {
        code.lines().any(|line| {
            let words = Vec::from_iter(Syntax::Python.tokens(line).map(|token| token.text));
            let mut imported = words.iter().skip_while(|word| **word != "import");
            words.first() == Some(&"from") && imported.any(|word| *word == self.0)
        })
    }

    /// Says so if `code` leaves this function a stub, and has it again in another spelling or place.
    pub fn written_beside_stub(&self, code: &str) -> Option<String> {
        let wanted = self.called_name();
        let mut namesakes = definitions(code);
        namesakes.retain(|one| {
            let name = plain(&one.name);
            name.split_once(&plain(wanted))
                .is_some_and(|(before, after)| !format!("{before} {after}").contains("test"))
        });
        // The outermost is called, and of those the last.
        let exact = namesakes.iter().rev().filter(|one| one.name == wanted);
        let called = exact.min_by_key(|one| one.indent)?;
        let written = namesakes.iter().find(|one| !one.is_stub)?;
        called.is_stub.then(|| {
            let other = match &*written.name {
                name if name == wanted => "of the same name".into(),
                name => format!("called `{}`", text::inline(name)),
            };
            format!("leaves `{wanted}` a stub, and has its code in another function {other}")
        })
    }

    /// Whether `code` defines this function more than once at its top level, and not only as a stub.
    pub fn is_redefined_in(&self, code: &str) -> bool {
        let is_it = |one: &&Definition| one.name == self.0 && one.indent == 0 && !one.is_stub;
        definitions(code).iter().filter(is_it).count() > 1
    }

    /// Says so if a syntax `error` of `code` lies in trial code, or in another function that nothing calls.
    pub fn unrelated_fault(&self, code: &str, error: &str) -> Option<String> {
        let statement = faulty_statement(code, error).filter(|_| self.is_defined_in(code))?;
        let mut words = Syntax::Python.tokens(statement).map(|token| token.text);
        let place = match words.next()? {
            "def" => {
                let name = words.next().filter(|name| *name != self.called_name())?;
                // After an open docstring, the text cannot be read for calls.
                let is_unused = code.matches(&format!("{name}(")).count() == 1
                    || unused_functions(code).iter().any(|unused| unused == name);
                (is_unused || has_open_docstring(code))
                    .then(|| format!("another function, `{}`", text::inline(name)))?
            }
            // These are a function's own lines, without their indentation.
            "class" | "return" | "else" | "elif" | "except" => return None,
            _ => "code outside its functions".into(),
        };
        Some(format!("does not compile because of {place}"))
    }

    fn is_misspelled_as(&self, name: &str) -> bool {
        let wanted = plain(self.called_name());
        strsim::osa_distance(&plain(name), &wanted) <= wanted.len() / 5
    }

    /// Refuses a text that is not a call of this function on plain values.
    pub fn check_call(&self, call: &str) -> Result<()> {
        let name = self.called_name();
        Literal::arguments(name, call).map(drop).map_err(|why| {
            Diagnostic::bad_input(format!("this is not a call of `{name}`: {why}")).help(format!(
                "write it like {name}([1, 2], 'a'), with plain values as arguments"
            ))
        })
    }

    /// A text that is the same for calls with equal arguments, however they are spelled.
    pub fn key_of_call(&self, call: &str) -> Option<String> {
        let arguments = Literal::arguments(self.called_name(), call).ok()?;
        Some(equality::key(&Literal::Tuple(arguments)))
    }

    fn called_name(&self) -> &str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    /// The same program, started by a driver that makes the call on standard input. `Err` says why it
    /// cannot be.
    pub fn with_driver(&self, source: &Source, mode: CallMode) -> Result<Source, String> {
        if source.language.syntax != Syntax::Python {
            return Err(format!(
                "this problem takes only Python, with the function `{}`",
                self.0
            ));
        }
        let mut source = source.clone();
        let entry = source.entry().name.clone();
        let beside_entry = |name: &str| text::name(entry.with_file_name(name));
        for (name, code) in [DRIVER, LOADER, TRIALS, LITERAL_MODULE] {
            let file = SourceFile::made(&beside_entry(name), code);
            source.files.retain(|other| other.name != file.name);
            source.files.push(file);
        }
        let driver = format!("{{folder}}/{}", beside_entry(DRIVER.0));
        let mode = match mode {
            CallMode::Call => "call",
            CallMode::AfterOthers => "after-others",
            CallMode::WithoutOwnCalls => "without-own-calls",
            CallMode::LoadOnly => "load-only",
            CallMode::WithoutCalls => "without-calls",
            CallMode::AsWritten => "as-written",
            CallMode::AsMain => "as-main",
            CallMode::WithInput => "with-input",
            CallMode::WithOtherInput => "with-other-input",
        };
        let command = ["{tool}", &driver, "{entry}", &self.0, mode];
        source.language = Arc::new(source.language.started_by(&command));
        Ok(source)
    }
}

/// The same program, with the calls that [`CallMode::AfterOthers`] makes first.
pub fn with_earlier_calls(source: &Source, calls: &[String]) -> Source {
    let name = text::name(source.entry().name.with_file_name("juror_earlier.py"));
    let code = format!("CALLS = {}\n", serde_json::Value::from(calls));
    let mut source = source.clone();
    source.files.retain(|file| text::name(&file.name) != name);
    source.files.push(SourceFile::made(&name, &code));
    source
}

/// The name that Python's `NameError` is about.
pub fn undefined_name(error: &str) -> Option<&str> {
    let (_, rest) = error.split_once("NameError: name '")?;
    Some(rest.split_once('\'')?.0)
}

/// A name without what students vary in it: letter case and underscores.
fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

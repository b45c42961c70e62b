//! Gives no mark to a Python program that has a file with a library's name, where that works differently
//! here than for its author.

use super::import::{has_extension_in, is_in};
use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program;
use crate::program::syntax::Syntax;
use crate::support::text;

/// Python finds these before it looks in the program's folder.
const BUILT_IN_MODULES: &str = "abc array builtins cmath codecs io itertools math os sys time";

/// An installed package may load these as Python starts. A file of that name is then never imported.
const PRELOADED_MODULES: &str = "collections enum functools keyword operator re types warnings";

pub fn withhold(rows: &mut [GradeRow]) {
    withhold_self_imports(rows);
    withhold_doubted(rows, |row| {
        let source = &row.judgement().filter(|_| row.has_lost_points())?.source;
        let mut helpers = source.files[1..].iter().flat_map(|file| &file.real_name);
        let name = helpers.find(|name| {
            has_extension_in("py", name) && is_in(PRELOADED_MODULES, &program::stem(name))
        })?;
        let why = format!(
            "{} has the name of a library, which may take its place",
            text::name(name)
        );
        Some(RivalFiles::refusal(
            why,
            vec!["rename it and its import".into()],
        ))
    });
}

/// As handed in, such a program imports itself. It works here only because a build renames its main file.
fn withhold_self_imports(rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let points = row.points().filter(|&points| points > 0.0)?;
        let source = &row.judgement()?.source;
        let name = source.entry().real_name.as_ref()?;
        let module = program::stem(name);
        if source.language.syntax != Syntax::Python
            || source.entry().name.file_name() == name.file_name()
            || is_in(BUILT_IN_MODULES, &module)
        {
            return None;
        }
        let imports = program::imports(&source.entry().text(), &source.language);
        imports.iter().find(|line| imports_module(line, &module))?;
        let why = format!(
            "{} imports itself in place of the library of that name: rename the file",
            text::name(name)
        );
        let note = format!("under another name it earns {points}: decide whether that stands");
        Some(RivalFiles::refusal(why, vec![note]))
    });
}

fn imports_module(statement: &str, module: &str) -> bool {
    let is_it = |item: &str| item.trim_start().split([' ', '.', ';', '\r']).next() == Some(module);
    match statement.trim_start().split_once(char::is_whitespace) {
        Some(("from", rest)) => is_it(rest),
        Some((_, items)) => items.split(',').any(is_it),
        None => false,
    }
}

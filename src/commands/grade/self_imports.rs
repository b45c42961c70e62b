//! Gives no mark to a Python program that is named after a module that it imports. As handed in, it imports
//! itself. It works here only because a build renames its main file.

use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program;
use crate::program::syntax::Syntax;
use crate::support::text;

/// Python finds these before it looks in the program's folder.
const BUILT_IN_MODULES: &str = "abc array builtins cmath codecs io itertools math os sys time";

pub fn withhold(rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let points = row.points().filter(|&points| points > 0.0)?;
        let source = &row.judgement()?.source;
        let name = source.entry().real_name.as_ref()?;
        let module = program::stem(name);
        if source.language.syntax != Syntax::Python
            || source.entry().name.file_name() == name.file_name()
            || BUILT_IN_MODULES.split(' ').any(|known| known == module)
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

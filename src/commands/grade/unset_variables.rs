//! Gives no mark to a C or C++ program that reads an unset variable, and passes only because the optimiser
//! makes that a zero. On another machine it may pass or fail.

use std::collections::HashMap;

use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Submission};
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::text;
use crate::support::verdict::Verdict;

/// How many of the cases that passed are run again. An unset variable shows on most inputs.
const MAX_CASES: usize = 5;
const MAX_INDEX_TOKENS: usize = 100;
const NUMBER_TYPES: [&str; 9] = [
    "int", "long", "short", "char", "float", "double", "unsigned", "bool", "size_t",
];

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| doubt_about(judge, row));
}

fn doubt_about(judge: Judge, row: &GradeRow) -> Option<RivalFiles> {
    let points = row.points().filter(|&points| points > 0.0)?;
    let judgement = row.judgement()?;
    let source = &judgement.source;
    if source.language.syntax != Syntax::C {
        return None;
    }
    // A second build of every right program would double the time that a class takes.
    let mut files = source.files.iter();
    let name = files.find_map(|file| read_before_set(&file.text()))?;
    let names = judgement.case_names(true);
    let passed = judge
        .cases
        .iter()
        .filter(|case| names.contains(&*case.name));
    let passed = Vec::from_iter(passed.take(MAX_CASES).cloned());
    let plain = source.built_plainly()?;
    let submission = Submission::new(judge.runner, judge.problem, row.name().into(), plain);
    let runs = judge.judge_on(&submission, &passed).ok()?.cases;
    let mut verdicts = runs.iter().map(|case| case.run_result.verdict);
    verdicts.find(|verdict| [Verdict::WrongAnswer, Verdict::RunTimeError].contains(verdict))?;
    let why = format!(
        "the program passes only by chance, and fails in a plain build without optimisation; \
         it may read `{}` before it is set",
        text::inline(name)
    );
    let note = format!("with optimisation it earns {points}: decide whether that stands");
    Some(RivalFiles::refusal(why, vec![note]))
}

/// A local number or array that has no first value, and that the code next mentions without giving it one.
fn read_before_set(code: &str) -> Option<String> {
    let tokens = Syntax::C.tokens(code);
    let tokens = tokens.filter(|token| token.kind != TokenKind::Comment);
    let tokens = Vec::from_iter(tokens.map(|token| token.text));
    // Whether each variable that has no value yet is an array.
    let mut unset = HashMap::new();
    let mut depth = 0_usize;
    // The depth of the declaration that is being read.
    let mut declaration = None;
    for (at, &token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let starts_declarator = before.last().is_some_and(|last| {
            NUMBER_TYPES.contains(last) || *last == "," && declaration == Some(depth)
        });
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            ";" => declaration = None,
            _ if NUMBER_TYPES.contains(&token) => {
                let starts_statement = matches!(before, [.., "{" | "}" | ";"] | [.., "for", "("]);
                if starts_statement && depth > 0 {
                    declaration = Some(depth);
                }
            }
            _ if starts_declarator => {
                unset.remove(token);
                if declaration == Some(depth) && matches!(past_indices(after), [";" | ",", ..]) {
                    unset.insert(token, after[0] == "[");
                }
            }
            _ => {
                let is_array = unset.remove(token);
                if is_array.is_some_and(|is_array| !may_set(before, after, is_array)) {
                    return Some(token.into());
                }
            }
        }
    }
    None
}

/// Whether a mention assigns to a variable, reads input into it, or hands its address to a function.
fn may_set(before: &[&str], after: &[&str], is_array: bool) -> bool {
    let is_address = match before {
        [.., "(" | ",", "&"] | [.., ">", ">"] => true,
        _ => is_array && after.first() != Some(&"["),
    };
    is_address || matches!(past_indices(after), ["=", next, ..] if *next != "=")
}

/// The tokens that follow any indices at their start, such as `[i][j]`.
fn past_indices<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut open = 0_usize;
    let is_past = |token: &&str| {
        open += usize::from(*token == "[");
        let is_past = open == 0;
        open = open.saturating_sub(usize::from(*token == "]"));
        is_past
    };
    let mut first = tokens.iter().take(MAX_INDEX_TOKENS);
    first.position(is_past).map_or(&[], |at| &tokens[at..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_found_if_its_first_mention_reads_it() {
        for (body, expected) in [
            (
                "int n, i, s = 0; scanf(\"%d\", &n); while (i < n) i++;",
                Some("i"),
            ),
            ("int n; int a[n]; scanf(\"%d\", &n);", Some("n")),
            (
                "long long x = f(1, 2), best; if (x > best) best = x;",
                Some("best"),
            ),
            ("int seen[26][2]; seen[a[0]][1]++;", Some("seen")),
            ("for (int i; i == 0;) {}", Some("i")),
            ("int n, a[9]; cin >> n >> a[0]; return n + a[0];", None),
            ("char s[9]; int i; gets(s); for (i = 0; s[i]; i++);", None),
            ("static int calls; calls++; total++;", None),
            ("int spare; } int g(int spare) { return spare;", None),
        ] {
            let code = format!("int total; int f(int a, int b) {{ {body} }}");
            assert_eq!(read_before_set(&code).as_deref(), expected, "{body}");
        }
    }
}

//! The likely cause, where a program fails for a reason other than its algorithm.
//!
//! A hint never changes a verdict, and quotes nothing of a case.

use super::{FailureDetail, Judgement, mix_ups};
use crate::problem::Problem;
use crate::program::language::Languages;
use crate::program::syntax::TokenKind;
use crate::program::{Source, SourceFile};
use crate::support::text;
use crate::support::verdict::Verdict;

const DATA_FILES: [&str; 5] = [".txt", ".in", ".inp", ".out", ".dat"];
const MAX_QUOTE_LEN: usize = 60;
const STARTS_A_PROCESS: &str =
    "the program starts another process, which a submission may not do: use a function or a thread";

/// The hints for a judgement. `has_passed_any` says whether the program passed any input before it
/// failed.
pub fn hints(
    judgement: &Judgement,
    source: &Source,
    problem: &Problem,
    languages: &Languages,
    has_passed_any: bool,
) -> Vec<String> {
    let detail = judgement.failure.as_ref();
    let error_output = match judgement.verdict {
        Verdict::Accepted | Verdict::JudgeError => return Vec::new(),
        Verdict::CompileError => &judgement.message,
        // An interactor that rejects an answer also ends the program's input.
        Verdict::WrongAnswer if problem.is_interactive_or_multi_pass() => "",
        _ => detail.map_or("", |detail| &detail.stderr),
    };
    let mut hints = Vec::new();
    if !has_passed_any {
        hints.extend(mix_ups::mix_up(judgement, source, problem, languages));
    }
    let mut sources = source
        .files
        .iter()
        .filter(|file| source.language.can_use(&file.name));
    if judgement.verdict == Verdict::CompileError {
        hints.extend(sources.find_map(|file| pasted_character(file, source)));
    }
    // Prompts, data files and processes break every case, so a program that passed one has another fault.
    if let Some(detail) = detail.filter(|_| !has_passed_any) {
        let syntax = source.language.syntax;
        let without_comments =
            |file: &SourceFile| syntax.blank(&file.text(), &[TokenKind::Comment]);
        let texts: Vec<_> = sources.map(without_comments).collect();
        let tokens = texts.iter().flat_map(|text| syntax.tokens(text));
        let strings: Vec<_> = tokens
            .filter(|token| token.kind == TokenKind::Quoted)
            .map(|token| token.text.trim_matches(['"', '\'', '`']))
            .collect();
        let reads_both_ways = ["ONLINE_JUDGE", "/dev/stdin"]
            .iter()
            .any(|sign| texts.iter().any(|text| text.contains(sign)));
        let may_open_files = reads_both_ways || !problem.setup(&detail.case).is_plain();
        hints.extend(data_file(&strings).filter(|_| !may_open_files));
        hints
            .extend(prompt(&strings, detail).filter(|_| judgement.verdict == Verdict::WrongAnswer));
        let starts_process = |text: &String| {
            let pattern = source.language.starts_process.as_ref();
            pattern.is_some_and(|pattern| pattern.is_in(text))
        };
        if texts.iter().any(starts_process) {
            hints.push(STARTS_A_PROCESS.into());
        }
    }
    if matches!(
        judgement.verdict,
        Verdict::CompileError | Verdict::RunTimeError
    ) {
        let language = &source.language;
        let code = language.syntax.blank(
            &source.entry().text(),
            &[TokenKind::Comment, TokenKind::Quoted],
        );
        let found = language
            .source_hints
            .iter()
            .filter(|hint| hint.when.is_in(&code));
        hints.extend(found.map(|hint| text::inline(&hint.say)));
    }
    if judgement.is_deadlock {
        hints.push("the judge sees nothing until the program flushes its output".into());
    }
    let known = source.language.hints.iter();
    hints.extend(known.filter_map(|hint| {
        hint.when
            .quote_last(error_output, &hint.say)
            .map(text::inline)
    }));
    hints
}

fn pasted_character(file: &SourceFile, source: &Source) -> Option<String> {
    let text = file.text();
    let signs = source.language.syntax.tokens(&text);
    let (what, token) = signs
        .filter(|token| token.kind == TokenKind::Sign)
        .find_map(|token| {
            let what = match token.text.chars().next()? {
                '\u{a0}' | '\u{202f}' => "a no-break space",
                '\u{200b}' | '\u{feff}' => "an invisible character",
                '‘' | '’' | '“' | '”' => "a curly quote",
                '–' | '—' | '−' => "a dash that is no minus sign",
                '！'..='～' => "a full-width sign",
                c if c.is_whitespace() && !c.is_ascii() => "an unusual space",
                _ => return None,
            };
            Some((what, token))
        })?;
    Some(format!(
        "line {} of {} has {what} (U+{:04X}), as text pasted from a web page or a document does: type it again",
        text[..token.start].matches('\n').count() + 1,
        text::name(&file.name),
        u32::from(token.text.chars().next()?)
    ))
}

fn data_file(strings: &[&str]) -> Option<String> {
    let is_file = |string: &&&str| {
        let string = string.to_ascii_lowercase();
        DATA_FILES.iter().any(|end| string.ends_with(end))
    };
    Some(format!(
        "the program opens the file \"{}\": it must read standard input and write standard output",
        quote(strings.iter().find(is_file)?)
    ))
}

/// A hint, if the output starts with one of the source's strings and the answer lacks that string.
fn prompt(strings: &[&str], detail: &FailureDetail) -> Option<String> {
    let output = detail.output.text.trim_start();
    let answer = &detail.answer.text;
    let has_letters = |text: &str| text.contains(char::is_alphabetic);
    let starts = strings.iter().filter_map(|string| {
        let start = string
            .split(['%', '{', '$', '\\'])
            .find(|part| !part.trim().is_empty())?
            .trim();
        let is_label =
            start.ends_with([':', '?', '>', '=']) || has_letters(start) && !has_letters(answer);
        let goes_on = output
            .strip_prefix(start)
            .is_some_and(|rest| !rest.trim().is_empty());
        (is_label && goes_on && !answer.contains(start)).then_some(start)
    });
    Some(format!(
        "the program prints \"{}\", which looks like a prompt or a label: print only the answer",
        quote(starts.max_by_key(|start| start.len())?)
    ))
}

fn quote(string: &str) -> String {
    text::inline(text::shorten(string, MAX_QUOTE_LEN))
}

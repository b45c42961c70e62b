//! Turning bytes and names that anyone may have written into text that is safe to show.

use std::cmp::Ordering;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

/// Keeps newlines and tabs; escapes other control characters, invisible ones and invalid UTF-8.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\n' | '\t' => shown.push(c),
                '\r' => shown.push_str("\\r"),
                c if c.is_ascii_control() => _ = write!(shown, "\\x{:02x}", u32::from(c)),
                c if c.is_control() || is_invisible(c) => shown.extend(c.escape_unicode()),
                c => shown.push(c),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// The end of a text, without the rest of a character that was cut in two.
pub fn without_cut_start(bytes: &[u8]) -> &[u8] {
    let continues = |byte: &&u8| **byte & 0xc0 == 0x80;
    &bytes[bytes.iter().take(3).take_while(continues).count()..]
}

/// The start of a text, without the beginning of a character that was cut in two.
pub fn without_cut_end(bytes: &[u8]) -> &[u8] {
    let cut = bytes
        .utf8_chunks()
        .last()
        .map_or(0, |chunk| chunk.invalid().len());
    &bytes[..bytes.len() - cut]
}

/// Characters that reorder text, take no room or pass for a space.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{a0}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// As [`printable`], on one line.
pub fn inline(bytes: impl AsRef<[u8]>) -> String {
    printable(bytes).replace('\n', "\\n").replace('\t', "\\t")
}

/// A file name or a relative path.
pub fn name(path: impl AsRef<Path>) -> String {
    inline(path.as_ref().as_os_str().as_bytes())
}

/// The name of the temporary folder that a package is unpacked into. [`path`] shows only what is
/// below it, so that messages name the archive.
pub const UNPACKED: &str = ".juror-unpacked";

/// A path as the user would type it: relative to the current folder when it lies below it.
pub fn path(path: &Path) -> String {
    static CURRENT: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    if let Some(at) = path.iter().position(|part| part == UNPACKED) {
        return name(PathBuf::from_iter(path.iter().skip(at + 1)));
    }
    match path.strip_prefix(&*CURRENT) {
        Ok(below) if below.as_os_str().is_empty() => ".".into(),
        Ok(below) if CURRENT.parent().is_some() => name(below),
        _ => name(path),
    }
}

/// At most `max_chars` characters of `text`, with `…` for the rest.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// "1 case", "2 cases".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// "a, b and 3 more", with at most `max` of the items.
pub fn some_of(items: &[String], max: usize, separator: &str) -> String {
    let listed = items[..items.len().min(max)].join(separator);
    match items.len().saturating_sub(max) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// "1,000,000".
pub fn grouped(n: u64) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", grouped(n / 1000), n % 1000),
    }
}

/// A measured time: "0.7 ms", "152 ms", "1.52 s".
pub fn elapsed(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        ms @ ..9.95 => format!("{ms:.1} ms"),
        ms @ ..999.5 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

/// A longer time, as coarsely as people say it: "0.4 s", "12 s", "3 min 20 s", "2 h 5 min".
pub fn duration(time: Duration) -> String {
    match time.as_secs() {
        ..10 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// What people's names are sorted by. Letter case and accents count only between equal names.
pub fn alphabetical_key(name: &str) -> (Vec<(usize, String)>, String) {
    let plain = without_case_and_accents(name);
    let bytes = plain.as_bytes();
    let runs = bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let part = |run: &[u8]| {
        let run = String::from_utf8_lossy(run);
        if run.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = run.trim_start_matches('0');
            (digits.len(), digits.to_owned())
        } else {
            (usize::MAX, run.into_owned())
        }
    };
    (runs.map(part).collect(), name.to_owned())
}

/// `jose` for `José`.
pub fn without_case_and_accents(name: &str) -> String {
    let letters = without_accents(name).flat_map(char::to_lowercase);
    letters.map(plain_letter).collect()
}

pub fn without_accents(name: &str) -> impl Iterator<Item = char> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    name.nfkd().filter(move |c| !is_accent(c)).nfc()
}

/// The variants of letters that Unicode does not take apart into a letter and an accent.
pub fn plain_letter(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        'ς' => 'σ',
        other => other,
    }
}

/// Orders names as people count: `2` before `10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        name.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| match run[0] {
                b'0'..=b'9' => {
                    let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                    (digits.len() + 1, digits)
                }
                ..b'0' => (0, run),
                _ => (usize::MAX, run),
            })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_sequences_and_stray_bytes_are_escaped() {
        assert_eq!(
            printable(b"a\x1b[2J\xff\r\n\xed\x95\x9c\xe2\x80\xae\xc2\x9b"),
            "a\\x1b[2J\\xff\\r\n한\\u{202e}\\u{9b}"
        );
    }

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["a10", "b", "a2", "10", "02", "2", "a", "a-1"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["02", "2", "10", "a", "a-1", "a2", "a10", "b"]);
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(nearest("memroy", ["time", "memory"]), Some("memory"));
        assert_eq!(nearest("zzz", ["time", "memory"]), None);
    }
}

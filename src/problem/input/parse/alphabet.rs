//! Parsing a string's alphabet: `a-z 0-9 ".#"`.

use super::tokens::{LexemeKind, Line};
use super::{ParseError, ParseResult};

const HELP: &str = "write ranges and quoted letters, like `S is a string over a-z 0-9 \".#\"`";

/// Reads an alphabet. The letters keep their written order, without repeats, but a space comes last.
pub fn read(line: &mut Line) -> ParseResult<Vec<u8>> {
    let first = line.next - 1;
    line.skip_word(&["over", "of"]);
    let mut letters = part(line)?.unwrap_or_default();
    loop {
        // A comma may also start the next rule.
        let mut ahead = line.clone();
        ahead.skip_sign(',');
        let Some(more) = part(&mut ahead)? else { break };
        letters.extend(more);
        *line = ahead;
    }
    if letters.is_empty() {
        return Err(line.expected("an alphabet", HELP));
    }
    if !letters.iter().all(|letter| (b' '..=b'~').contains(letter))
        || letters.trim_ascii().is_empty()
    {
        let message = "an alphabet is of visible ASCII characters, and may have a space too";
        return Err(ParseError::new(
            line.since(first),
            message,
            "a validator program can allow others",
        ));
    }
    letters.sort_by_key(|&letter| letter == b' ');
    let mut seen = [false; 128];
    letters.retain(|&letter| !std::mem::replace(&mut seen[usize::from(letter)], true));
    Ok(letters)
}

/// Reads quoted letters, or as many ranges as follow. `a-zA-Z` is two ranges, though `zA` is one
/// token.
fn part(line: &mut Line) -> ParseResult<Option<Vec<u8>>> {
    if let Some(quoted) = line.take(LexemeKind::Quoted) {
        let letters = &quoted.text.as_bytes()[1..quoted.text.len() - 1];
        if letters.windows(3).any(|three| range(three).is_some()) {
            let message = "quoted letters stand for themselves, and this looks like a range";
            let help = "write a range without quotes; to allow `-` itself, put it last";
            return Err(ParseError::new(quoted.at, message, help));
        }
        return Ok(Some(letters.to_vec()));
    }
    let mut ahead = line.clone();
    let mut text = Vec::new();
    let mut letters = None;
    while let Some(token) = ahead.take_if(|_| true) {
        text.extend(token.text.bytes());
        let ranges: Option<Vec<_>> = text.chunks(3).map(range).collect();
        if let Some(ranges) = ranges {
            letters = Some(ranges.concat());
            line.next = ahead.next;
        }
    }
    Ok(letters)
}

fn range(text: &[u8]) -> Option<Vec<u8>> {
    let classes = [b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9'];
    let &[from, b'-', to] = text else { return None };
    let is_of_one_class = classes
        .iter()
        .any(|class| class.contains(&from) && class.contains(&to));
    (is_of_one_class && from <= to).then(|| Vec::from_iter(from..=to))
}

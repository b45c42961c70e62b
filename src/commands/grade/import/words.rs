//! Splits names into words, so that they compare equal whatever their case, accents and separators.

use crate::support::text::{plain_letter, without_accents};

/// Words that describe the work, and so name neither a person nor a task.
const WORK_WORDS: &str = "hw homework assignment assign lab exercise ex task problem prob project \
    proj week wk quiz exam midterm part question no solution solutions sol solve answer ans program \
    code source src main submission submit submitted resubmission resubmit resubmitted final late new old latest \
    fix fixed corrected revised updated update copy version ver attempt draft done report of my the master \
    boj dp bfs dfs greedy py python cpp java kotlin rust js zip 과제 숙제 실습 문제 풀이 제출 최종 \
    수정 수정본 복사본 보고서 코드 소스 주차 번 차 분반 백준";

const LATE_WORDS: &str = "late lates overdue tardy 지각";

pub struct Word {
    /// Letters or digits, in lower case and without accents.
    pub text: String,
    /// Whether it continues the word before it, as the `3` of `hw3` does.
    pub is_attached: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharacterClass {
    Digit,
    /// A letter of a script that has upper and lower case.
    Cased,
    Uncased,
}

fn class_of(c: char) -> Option<CharacterClass> {
    if c.is_numeric() {
        Some(CharacterClass::Digit)
    } else if c.is_lowercase() || c.is_uppercase() {
        Some(CharacterClass::Cased)
    } else {
        c.is_alphabetic().then_some(CharacterClass::Uncased)
    }
}

/// Splits at signs and spaces, between letters and digits, and inside `CamelCase`.
pub fn split(name: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut previous = ' ';
    for c in without_accents(name) {
        let before = class_of(previous);
        let starts_hump = previous.is_lowercase() && c.is_uppercase();
        previous = c;
        let Some(class) = class_of(c) else { continue };
        let letters = c.to_lowercase().map(plain_letter);
        match words.last_mut() {
            Some(word) if before == Some(class) && !starts_hump => word.text.extend(letters),
            _ => words.push(Word {
                text: letters.collect(),
                // Scripts without case, such as Hangul, are often written with no separators.
                is_attached: before.is_some_and(|before| before != CharacterClass::Uncased)
                    && class != CharacterClass::Uncased,
            }),
        }
    }
    words
}

/// The words of a name, which are the same in any letter case.
pub fn words(name: &str) -> Vec<String> {
    let words = split(&name.to_lowercase());
    words.into_iter().map(|word| word.text).collect()
}

/// All the letters and digits of a name, with nothing between them.
pub fn joined(name: &str) -> String {
    words(name).concat()
}

/// Whether `word` is one of the words of `list`.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

pub fn is_work_word(word: &str) -> bool {
    is_in(WORK_WORDS, word)
}

/// Whether a name has `late` or the like as a word, or joined to a word for work, as `latework` does.
pub fn says_late(name: &str) -> bool {
    let is_work = |rest: &str| {
        let singular = rest.strip_suffix('s').unwrap_or(rest);
        is_work_word(singular) || is_in("work upload sub file", singular)
    };
    let is_late = |word: &str| {
        let rest = word.strip_prefix("late").or(word.strip_suffix("late"));
        is_in(LATE_WORDS, word) || rest.is_some_and(is_work)
    };
    let humps = Vec::from_iter(split(name).into_iter().map(|word| word.text));
    let letters = humps.concat();
    humps.iter().any(|word| is_late(word))
        || letters.contains("pastdue")
        || letters.contains("afterdeadline")
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_is_found_however_it_is_joined_and_not_inside_another_word() {
        for name in [
            "LATE",
            "LateSubmissions",
            "latesubmissions",
            "Week3LateWork",
            "hwlate",
            "past_due",
            "after deadline",
            "overdue",
        ] {
            assert!(says_late(name), "{name}");
        }
        for name in ["template", "latest", "Calculate", "latex", "La Te", "due"] {
            assert!(!says_late(name), "{name}");
        }
    }
}

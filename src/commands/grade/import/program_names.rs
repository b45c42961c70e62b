//! What a program's name and folder suggest about whether it is the one to grade.

use std::path::{Path, PathBuf};

use super::other_problems::span_of;
use super::unreadable::has_extension_in;
use super::words::{is_in, is_number, is_work_word, joined, split, words};
use crate::judge::outcome::GradeRow;
use crate::program;
use crate::support::text;

const OLD_WORDS: &str = "old backup bak orig original";
/// Words for a file that is seldom the student's answer, though they may have typed it there.
const SCAFFOLD_WORDS: &str = "starter template skeleton example sample demo test reference lecture handout \
    given provided posted teacher instructor draft brute naive";
/// A word this short, such as the `v` and the `2` of `v2`, does not name a task.
const MAX_VERSION_LEN: usize = 2;
/// Words whose number counts attempts, and not tasks.
const VERSION_WORDS: &str = "v ver version attempt try main final fix";
/// Words that are added to a file's name to say that it replaces that file.
const REVISION_WORDS: &str = "v ver version final new latest fix fixed correct corrected revised \
    updated update copy resubmit resubmitted resubmission 수정 수정본 최종 복사본";

/// Whether `rival` is outside the folder of `chosen`. That folder may then hold an old copy, another
/// task or another student's work.
pub fn is_outside(rival: &Path, chosen: &Path) -> bool {
    let [rival, chosen] = [rival, chosen].map(|file| file.parent().unwrap_or(file));
    let is_one_project = rival.iter().chain(chosen).any(|folder| folder == "src");
    !is_one_project && !rival.starts_with(chosen)
}

/// Whether a program's name says that it may not be the one to grade, as `add_old.py` does.
pub fn is_leftover(file: &Path) -> bool {
    let words = words(&program::stem(file));
    words.iter().any(|word| is_leftover_word(word))
}

/// Whether a path has a word such as `starter`, which does not say that the file is out of date.
pub fn is_scaffold(file: &Path) -> bool {
    let words = words_of(file);
    words
        .iter()
        .any(|word| is_leftover_word(word) && !is_in(OLD_WORDS, word))
}

pub fn is_leftover_word(word: &str) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    is_in(OLD_WORDS, singular) || is_in(SCAFFOLD_WORDS, singular)
}

/// Whether the part of a file's path that `other` does not share says that it is not the one to grade.
pub fn is_in_leftover_place(file: &Path, other: &Path, problem_names: &[String]) -> bool {
    own_words(file, other, problem_names).any(|word| is_leftover_word(&word))
}

/// Whether the part of a file's path that `other` does not share says that the file is old. `how_old.py` names a
/// task, and does not.
pub fn is_marked_old(file: &Path, other: &Path, problem_names: &[String], row: &GradeRow) -> bool {
    let student = words(row.student.as_deref().unwrap_or_default());
    let known = words_of(other);
    let is_old = |word: &String| is_in(OLD_WORDS, word) && !student.contains(word);
    let mut parts = file.iter().skip(program::shared_parts(file, other));
    parts.any(|part| {
        let part = Path::new(part);
        let mut rest = without_problem_names(words_of(part), problem_names);
        let says_old = rest.iter().any(is_old);
        rest.retain(|word| !is_old(word) && !known.contains(word));
        says_old && fit_any_task(&rest, row) || has_extension_in(OLD_WORDS, part)
    })
}

/// A problem's name is left out, since it may have any word.
fn own_words(file: &Path, other: &Path, problem_names: &[String]) -> impl Iterator<Item = String> {
    let own = PathBuf::from_iter(file.iter().skip(program::shared_parts(file, other)));
    let words = split(&text::name(own)).into_iter().map(|word| word.text);
    without_problem_names(words.collect(), problem_names).into_iter()
}

fn without_problem_names(mut words: Vec<String>, problem_names: &[String]) -> Vec<String> {
    for name in problem_names {
        while let Some(span) = span_of(&joined(name), &words) {
            words.drain(span);
        }
    }
    words
}

/// Whether `file` is beside `original` and is named as its later version, as `f (1).c`, `f_v2.c` and
/// `fixed_f.c` are for `f.c`.
pub fn is_revision_of(file: &Path, original: &Path) -> bool {
    let is_same_kind =
        program::original(file).extension() == program::original(original).extension();
    if file == original || file.parent() != original.parent() || !is_same_kind {
        return false;
    }
    let [name, original_name] = [file, original].map(|file| {
        let words = split(&program::stem(file)).into_iter();
        Vec::from_iter(words.map(|word| word.text))
    });
    let added = name
        .strip_prefix(&original_name[..])
        .or(name.strip_suffix(&original_name[..]))
        .unwrap_or_default();
    let is_revision_word = |word: &String| is_in(REVISION_WORDS, word);
    program::original(file) == original
        || added.iter().any(is_revision_word)
            && added
                .iter()
                .all(|word| is_revision_word(word) || is_number(word))
}

/// Whether a path says that its file is newer than `other`, and names no task that `other` does not.
/// `final.py`, `resubmit/sol.py` and `f_fixed.ipynb` all say so of `f.py`.
pub fn is_named_as_newer(file: &Path, other: &Path, row: &GradeRow) -> bool {
    let known = words_of(other);
    let mut added = words_of(file);
    added.retain(|word| !known.contains(word));
    added.iter().any(|word| is_in(REVISION_WORDS, word)) && fit_any_task(&added, row)
}

/// Whether a path has only the student's name and id, and words that would fit any task.
pub fn names_no_task(file: &Path, row: &GradeRow) -> bool {
    fit_any_task(&words_of(file), row)
}

/// Whether a file's name has a problem's and something that may set it aside, as `sum_from_class.py` and
/// `sum_v1.py` have.
pub fn qualifies_problem_name(file: &Path, problem_names: &[String], row: &GradeRow) -> bool {
    let name = Path::new(file.file_name().unwrap_or_default());
    let all = words_of(name);
    let rest = without_problem_names(all.clone(), problem_names);
    rest.len() < all.len() && (!fit_any_task(&rest, row) || rest.iter().any(|word| word == "v"))
}

/// Whether `file` lies below the folder of `other`, in one whose name may set it aside, as `from_class` does.
pub fn is_set_aside(file: &Path, other: &Path, problem_names: &[String], row: &GradeRow) -> bool {
    let [folder, above] = [file, other].map(|file| file.parent().unwrap_or(file));
    folder.strip_prefix(above).is_ok_and(|inner| {
        let words = own_words(inner, Path::new(""), problem_names);
        !fit_any_task(&Vec::from_iter(words), row)
    })
}

/// The words of a path, without its extension.
fn words_of(file: &Path) -> Vec<String> {
    let path = text::name(file.with_file_name(program::stem(file)));
    split(&path).into_iter().map(|word| word.text).collect()
}

fn fit_any_task(path: &[String], row: &GradeRow) -> bool {
    let student = Vec::from_iter(
        row.student
            .iter()
            .chain(&row.id)
            .flat_map(|text| words(text)),
    );
    path.iter()
        .all(|word| word.len() <= MAX_VERSION_LEN || is_work_word(word) || student.contains(word))
}

/// Whether two names differ only in a task's number, as `q1` and `q2` do.
pub fn are_numbered_tasks(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(words);
    let mut differing = (0..a.len().min(b.len())).filter(|&index| a[index] != b[index]);
    let (Some(index @ 1..), None) = (differing.next(), differing.next()) else {
        return false;
    };
    is_number(&a[index]) && is_number(&b[index]) && !is_in(VERSION_WORDS, &a[index - 1])
}

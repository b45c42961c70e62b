//! Tells which of a homework's problems a file is named after.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use crate::commands::grade::import::other_problems::span_of;
use crate::commands::grade::import::words::{is_in, is_number, is_work_word, joined, split, words};
use crate::contest::Contest;
use crate::problem::Problem;
use crate::program;

/// Words that a problem's label or number follows, as in `q1` and `problemA`.
const TASK_WORDS: &str = "q p problem prob question task ex exercise part no 문제";
/// Words that number a course's homeworks. Those of one entry mean the same.
const SERIES_WORDS: [&str; 5] = ["week wk", "hw homework", "lab", "assignment", "pset ps"];

pub struct HomeworkNames {
    problems: Vec<ProblemSpellings>,
    /// The words of the homework's own name, which say nothing about the problem.
    homework: Vec<String>,
    /// The words of its title, which may have the number that the name lacks.
    title: Vec<String>,
}

struct ProblemSpellings {
    /// What names the problem wherever it stands: its name, its aliases, and a label such as `q1`.
    names: Vec<String>,
    /// What names it only alone or after a task word: its label and its number.
    keys: Vec<String>,
}

/// A problem that some words name.
struct ProblemMention {
    problem: usize,
    words: Range<usize>,
}

fn words_of(name: &str) -> Vec<String> {
    split(name).into_iter().map(|word| word.text).collect()
}

impl HomeworkNames {
    pub fn new(contest: &Contest, problems: &[Problem]) -> Self {
        let has_digit = |label: &str| label.contains(char::is_numeric);
        let are_numbered = contest.problems.iter().any(|entry| has_digit(&entry.label));
        let spellings = contest.problems.iter().zip(problems).zip(1..);
        let spellings = spellings.map(|((entry, problem), position): (_, usize)| {
            let label = joined(&entry.label);
            let mut names = [
                problem.names(),
                entry.file_names.clone(),
                vec![problem.title.clone()],
            ]
            .concat();
            let mut keys = vec![label.clone()];
            match &words(&entry.label)[..] {
                [task, number] if is_in(TASK_WORDS, task) => keys.push(number.clone()),
                _ if !are_numbered => keys.push(position.to_string()),
                _ => {}
            }
            if label.len() > 1 && !is_number(&label) {
                names.push(label);
            }
            let (short, names): (Vec<_>, _) = names
                .iter()
                .map(|name| joined(name))
                .partition(|name| name.len() < 2);
            keys.extend(short);
            ProblemSpellings { names, keys }
        });
        Self {
            problems: spellings.collect(),
            homework: words(&contest.name),
            title: words(&contest.title),
        }
    }

    /// Every word that may stand for a problem or the homework, and so is no part of a person's name.
    pub fn all(&self) -> Vec<String> {
        let mut all = vec![self.homework.concat()];
        for problem in &self.problems {
            all.extend(problem.names.iter().chain(&problem.keys).cloned());
            for key in &problem.keys {
                all.extend(TASK_WORDS.split(' ').map(|task| format!("{task}{key}")));
            }
        }
        all.retain(|name| !name.is_empty());
        all
    }

    fn with_key(&self, word: &str) -> impl Iterator<Item = usize> {
        let key = if is_number(word) {
            word.trim_start_matches('0')
        } else {
            word
        };
        let has_key = move |&index: &usize| {
            self.problems[index]
                .keys
                .iter()
                .any(|known| known == key || known == word)
        };
        (0..self.problems.len()).filter(has_key)
    }

    /// The names in `words`. `make-one-path` holds `make-one`, and does not name it.
    fn by_name(&self, words: &[String]) -> Vec<ProblemMention> {
        let mut found = Vec::new();
        for (problem, spellings) in self.problems.iter().enumerate() {
            let spans = spellings
                .names
                .iter()
                .filter_map(|name| span_of(name, words));
            found.extend(spans.map(|words| ProblemMention { problem, words }));
        }
        let spans = Vec::from_iter(found.iter().map(|mention| mention.words.clone()));
        found.retain(|ProblemMention { words, .. }| {
            let holds = |span: &Range<usize>| {
                span != words && span.start <= words.start && words.end <= span.end
            };
            !spans.iter().any(holds)
        });
        found
    }

    /// The names in `words`, and the labels that follow a task word. A person's name is neither.
    fn mentions(&self, words: &[String], student: &[String]) -> Vec<ProblemMention> {
        let mut found = self.by_name(words);
        for (at, pair) in words.windows(2).enumerate() {
            let key = match pair {
                [task, key] if is_in(TASK_WORDS, task) => key,
                [key, task] if task == "번" => key,
                _ => continue,
            };
            found.extend(self.with_key(key).map(|problem| ProblemMention {
                problem,
                words: at..at + 2,
            }));
        }
        found.retain(|mention| {
            !words[mention.words.clone()]
                .iter()
                .all(|word| student.contains(word))
        });
        found
    }

    /// The problems that one part of a path names, without its extension.
    fn named_by(&self, part: &str, student: &[String]) -> BTreeSet<usize> {
        let mentions = self.mentions(&words_of(part), student);
        if !mentions.is_empty() {
            return mentions.iter().map(|mention| mention.problem).collect();
        }
        let mut words = words_of(program::without_copy_number(part));
        if words.len() > 1 {
            if let Some(mut span) = span_of(&self.homework.concat(), &words) {
                // For `hw.toml` with the title "Week 3", `hw3` may be the whole homework.
                let is_its_number = |word: &String| {
                    is_number(word) && self.title.contains(word) && !self.homework.contains(word)
                };
                span.end += usize::from(words.get(span.end).is_some_and(is_its_number));
                words.drain(span);
            }
            // The number of `hw3` or `v2` is not a problem's.
            let counts_work = |word: &String| is_work_word(word) || word == "v";
            let is_noise = |at: usize| {
                counts_work(&words[at])
                    || student.contains(&words[at])
                    || at > 0 && is_number(&words[at]) && counts_work(&words[at - 1])
            };
            words = (0..words.len())
                .filter(|&at| !is_noise(at))
                .map(|at| words[at].clone())
                .collect();
        }
        match &words[..] {
            [key] => self.with_key(key).collect(),
            _ => BTreeSet::new(),
        }
    }

    /// Whether a name has more of a problem than a bare label or number.
    pub fn is_spelled_out_in(&self, name: &str, student: &[String]) -> bool {
        !self.mentions(&words_of(name), student).is_empty()
    }

    /// Whether a name or a heading begins with a problem's name, or with a word such as `q2` for it.
    pub fn starts_with_problem(&self, text: &str, problem: usize) -> bool {
        let mut mentions = self.mentions(&words_of(text), &[]).into_iter();
        mentions.any(|mention| mention.problem == problem && mention.words.start == 0)
    }

    /// The one problem that a folder's name stands for.
    pub fn of_folder(&self, name: &str) -> Option<usize> {
        let named = self.named_by(name, &[]);
        named.first().copied().filter(|_| named.len() == 1)
    }

    /// The problem of a file. The outermost part of its path that names any problem decides, unless
    /// a later part has another problem's name. `upload` is the name of the folder or zip around it,
    /// and `neighbours` are the files that came with it.
    pub fn of_file(
        &self,
        upload: &str,
        mut file: &Path,
        neighbours: &[&Path],
        student: &[String],
    ) -> Option<usize> {
        if self.problems.len() == 1 {
            return Some(0);
        }
        let mut folders = file.ancestors().skip(1);
        if let Some(folder) =
            folders.find(|folder| self.is_numbered_copy(folder, neighbours, student))
        {
            file = file.strip_prefix(folder).unwrap_or(file);
        }
        let outer = self.mentions(&words_of(upload), student);
        let mut named = BTreeSet::from_iter(outer.iter().map(|mention| mention.problem));
        for part in &file.with_file_name(program::stem(file)) {
            let part = part.to_string_lossy();
            if named.is_empty() {
                named = self.named_by(&part, student);
            } else {
                let others = self.mentions(&words_of(&part), student);
                named.extend(others.iter().map(|mention| mention.problem));
            }
        }
        named.first().copied().filter(|_| named.len() == 1)
    }

    /// Whether a file's path has the name of a problem other than `problem`.
    pub fn contradicts(&self, file: &Path, problem: usize, student: &[String]) -> bool {
        let path = file.with_file_name(program::stem(file));
        let mut mentions = path
            .iter()
            .flat_map(|part| self.mentions(&words_of(&part.to_string_lossy()), student));
        mentions.any(|mention| mention.problem != problem)
    }

    /// Whether a path has another number than this homework's, as `week2/q1.py` has for week 3.
    pub fn names_other_homework(&self, path: &str) -> bool {
        let mut words = words_of(path);
        for mention in self.by_name(&words) {
            words[mention.words].fill(String::new());
        }
        SERIES_WORDS.iter().any(|series| {
            let numbers_in = |words: &[String]| {
                let pairs = words.windows(2).filter(|pair| is_in(series, &pair[0]));
                BTreeSet::from_iter(pairs.filter_map(|pair| pair[1].parse::<u8>().ok()))
            };
            let own = &numbers_in(&self.homework) | &numbers_in(&self.title);
            let found = numbers_in(&words);
            !own.is_empty() && !found.is_empty() && own.is_disjoint(&found)
        })
    }

    /// Whether the number of a folder such as `hw3-1` counts attempts and not problems, which its files
    /// show by naming another problem.
    fn is_numbered_copy(&self, folder: &Path, files: &[&Path], student: &[String]) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let named = self.named_by(&name, student);
        let names_another = |file: &&Path| {
            let inner = file.strip_prefix(folder).ok();
            inner
                .and_then(|inner| self.of_file("", inner, &[], student))
                .is_some_and(|problem| !named.contains(&problem))
        };
        words_of(&name).len() > 1
            && !named.is_empty()
            && !self.is_spelled_out_in(&name, student)
            && files.iter().any(names_another)
    }

    /// An upload's name without the words for a problem or for this work: `alpha` for `alpha_hw3_q1_final`.
    pub fn without_problems(&self, name: &str) -> String {
        let words = words_of(program::without_copy_number(name));
        let mentions = self.mentions(&words, &[]);
        if mentions.is_empty() {
            return name.to_owned();
        }
        let is_kept = |at: &usize| !mentions.iter().any(|mention| mention.words.contains(at));
        let rest = Vec::from_iter((0..words.len()).filter(is_kept).map(|at| &*words[at]));
        // Any other number may tell students apart, as in `submission_7`.
        let describes_work = |at: usize| {
            let is_own = |word: &str| self.homework.iter().any(|own| own == word);
            match rest[at..] {
                [word, ..] if is_number(word) => {
                    is_own(word) && at > 0 && is_work_word(rest[at - 1])
                }
                [word, next, ..] if is_number(next) => is_work_word(word) && is_own(next),
                // `My` and `No` are names too.
                _ => is_work_word(rest[at]) && rest[at].len() > 2,
            }
        };
        let owner = (0..rest.len()).filter(|&at| !describes_work(at));
        let owner = Vec::from_iter(owner.map(|at| rest[at]));
        if owner.is_empty() { rest } else { owner }.join("_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::CaseSource;

    #[test]
    fn a_file_goes_to_the_problem_that_it_names_or_to_none() {
        let names = ["max-gap", "digits", "digits-sum"];
        let text = String::from_iter(names.map(|name| format!("[[problem]]\nname = '{name}'\n")));
        let contest = Contest::parse("week3.toml".as_ref(), &text).unwrap();
        let problems = names.map(|name| Problem::new(name.into(), CaseSource::Folder));
        let homework = HomeworkNames::new(&contest, &problems);
        let student = words("Alpha C Delta");
        for (expected, files) in [
            (
                Some(0),
                "max_gap.py MaxGap.java maxgap-2.py q1.py A.cpp A-2.cpp 1.py q01.py hw3_1.py a_final.c",
            ),
            (
                Some(1),
                "digits-1.py q2-1.py problemB.c B/a.cpp q2/main.py alpha_delta_b.py week3_2.py 2번.py",
            ),
            (Some(2), "digits_sum.py C.cpp task3.py"),
            (
                None,
                "hw3.py main.c main-1.c sol_v2.py alpha_c_delta.py q4.py q1_digits.py q1/digits.py a_star.py",
            ),
        ] {
            for file in files.split(' ') {
                assert_eq!(
                    homework.of_file("", file.as_ref(), &[], &student),
                    expected,
                    "{file}"
                );
            }
        }
        assert_eq!(
            homework.of_file("alpha_q2", "main.py".as_ref(), &[], &[]),
            Some(1)
        );
        assert_eq!(homework.of_file("b", "main.py".as_ref(), &[], &[]), None);
        for (name, owner) in [
            ("alpha_hw3_q1_final", "alpha"),
            ("alpha_3_q1", "alpha_3"),
            ("submission_7_q1", "submission_7"),
            ("submission_3_q1", "submission_3"),
        ] {
            assert_eq!(homework.without_problems(name), owner);
        }
    }
}

//! What the names in a course site's export say about whose files they are.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::tree::{Contents, Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Canvas,
    Moodle,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Label {
    pub student: String,
    pub id: String,
    pub site: Site,
    pub is_late: bool,
    /// What the student called the file. Empty for a folder of the student's files.
    pub file: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `<name>_<id>_assignsubmission_<kind>`, then `_<file>` unless it is a folder.
fn moodle(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^(.+?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?$"));
    let parts = NAME.captures(name)?;
    Some(Label {
        student: parts[1].to_owned(),
        id: parts[2].to_owned(),
        site: Site::Moodle,
        is_late: false,
        file: parts.get(3).map_or("", |file| file.as_str()).to_owned(),
    })
}

/// `<name>[_LATE]_<id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_…`.
fn canvas(name: &str) -> Option<Label> {
    const REST: &str = r"_(?:[1-9]\d*_(?<file>.+)|(?<page>(?:text|link)\.html))$";
    static NAMES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?s)^(?<late>LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]+)",
            r"(?s)^(?<name>[^\s.]*?)(?<late>_LATE|_late)?_(?<id>\d+)",
        ]
        .map(|start| pattern(&format!("{start}{REST}")))
    });
    let parts = NAMES.iter().find_map(|pattern| pattern.captures(name))?;
    Some(Label {
        student: match &parts["name"] {
            "anon" | "" => format!("anon_{}", &parts["id"]),
            name => name.to_owned(),
        },
        id: parts["id"].to_owned(),
        site: Site::Canvas,
        is_late: parts.name("late").is_some(),
        file: parts
            .name("file")
            .or(parts.name("page"))?
            .as_str()
            .to_owned(),
    })
}

/// Whether a file in Moodle's export is one that the teacher sent back.
pub fn is_teachers(name: &str) -> bool {
    name.contains("_assignfeedback_")
}

/// The label of each node that an export named.
///
/// A name such as `hw_1_2024_kim.py` has Canvas's form too, so the names must bear it out together:
/// most have it, and they are of several students with an id each. If they are all one student's,
/// `is_one_program` decides.
pub fn labels(nodes: &[Node], is_one_program: impl Fn(&Contents) -> bool) -> Vec<Option<Label>> {
    let mut found: Vec<_> = nodes.iter().map(|node| canvas(&node.name)).collect();
    let distinct = |key: fn(&Label) -> (&str, &str)| {
        HashSet::<_>::from_iter(found.iter().flatten().map(key)).len()
    };
    let students = distinct(|label| (&label.student, &label.id));
    let (names, ids) = (
        distinct(|label| (&label.student, "")),
        distinct(|label| ("", &label.id)),
    );
    let present = nodes
        .iter()
        .filter(|node| !matches!(node.kind, Kind::Ignored));
    let together = || {
        let mut contents = Contents::default();
        for (node, label) in nodes.iter().zip(&found) {
            contents.add(
                node,
                label
                    .as_ref()
                    .map_or(&node.name, |label| &label.file)
                    .into(),
            );
        }
        contents
    };
    let is_canvas = found.iter().flatten().count() * 2 >= present.count()
        && (names * 2 > students && names > 1 && ids == students
            || students == 1 && is_one_program(&together()));
    for (node, label) in nodes.iter().zip(&mut found) {
        *label = moodle(&node.name).or(label.take().filter(|_| is_canvas));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> Vec<String> {
        let node = |name: &&str| Node {
            name: (*name).to_owned(),
            kind: Kind::Folder(Vec::new()),
        };
        let labels = labels(&names.iter().map(node).collect::<Vec<_>>(), |_| false);
        let show = |label: Label| {
            format!(
                "{}|{}|{}|{}",
                label.student, label.id, label.is_late, label.file
            )
        };
        labels.into_iter().flatten().map(show).collect()
    }

    #[test]
    fn every_form_of_name_is_taken_apart() {
        let names = [
            "one_101_9001_1463_2_dp.py",
            "둘_LATE_102_9002_Main (1).java",
            "van_three_103_text.html",
            "LATE_anon_aB3x9_9004_a.c",
            "O'Five, Student_105_assignsubmission_file",
            "Six_106_assignsubmission_file_",
            "Student_Seven_107_assignsubmission_file_1_2_a.py",
        ];
        let expected = [
            "one|101|false|1463_2_dp.py",
            "둘|102|true|Main (1).java",
            "van_three|103|false|text.html",
            "anon_aB3x9|aB3x9|true|a.c",
            "O'Five, Student|105|false|",
            "Six|106|false|",
            "Student_Seven|107|false|1_2_a.py",
        ];
        assert_eq!(read(&names), expected);
    }

    #[test]
    fn a_naming_rule_of_the_teachers_is_not_canvas() {
        for names in [
            &["hw_1_2024001_one.py", "hw_1_2024002_two.py"][..],
            &["hw_2024001_1_one.py", "hw_2024002_1_two.py"],
            &["one_1463_1_dp.py", "two_1463_2_dp.py"],
            &["one_101_9001_a.py", "two.py", "three.py"],
        ] {
            assert_eq!(read(names), [""; 0], "{names:?}");
        }
    }
}

//! What the names in a course site's export say about whose files they are.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::tree::{Kind, Node};

/// More files than one student hands in as attachments.
const MANY_FILES: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub struct Label {
    pub student: String,
    pub id: String,
    pub is_late: bool,
    /// What the student called the file. Empty for a folder of the student's files.
    pub file: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `<name>_<id>_assignsubmission_<kind>`, then `_<file>` unless it is a folder.
fn moodle(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(.+?)_(\d+)_assign(?:submission|feedback)_[a-z]+(?:_(.*))?$")
    });
    let parts = NAME.captures(name)?;
    Some(Label {
        student: parts[1].to_owned(),
        id: parts[2].to_owned(),
        is_late: false,
        file: parts.get(3).map_or("", |file| file.as_str()).to_owned(),
    })
}

/// `<name>[_LATE]_<id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_…`. Also gives the attachment.
fn canvas(name: &str) -> Option<(Label, &str)> {
    const REST: &str = r"_(?:(?<attachment>\d+)_(?<file>.+)|(?<page>(?:text|link)\.html))$";
    static NAMES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?s)^(?<late>LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]+)",
            r"(?s)^(?<name>[^\s.]*?)(?<late>_LATE|_late)?_(?<id>\d+)",
        ]
        .map(|start| pattern(&format!("{start}{REST}")))
    });
    let parts = NAMES.iter().find_map(|pattern| pattern.captures(name))?;
    let label = Label {
        student: match &parts["name"] {
            "anon" | "" => format!("anon_{}", &parts["id"]),
            name => name.to_owned(),
        },
        id: parts["id"].to_owned(),
        is_late: parts.name("late").is_some(),
        file: parts
            .name("file")
            .or(parts.name("page"))?
            .as_str()
            .to_owned(),
    };
    Some((
        label,
        parts.name("attachment").map_or(name, |id| id.as_str()),
    ))
}

/// The label of each node that an export named.
pub fn labels(nodes: &[Node]) -> Vec<Option<Label>> {
    let is_export = is_canvas_export(nodes);
    let label = |node: &Node| {
        moodle(&node.name).or_else(|| Some(canvas(&node.name).filter(|_| is_export)?.0))
    };
    nodes.iter().map(label).collect()
}

/// A name such as `hw_1_2024_kim.py` has Canvas's form too, so the names must bear it out together.
fn is_canvas_export(nodes: &[Node]) -> bool {
    let found: Vec<_> = nodes.iter().filter_map(|node| canvas(&node.name)).collect();
    let (mut names, mut attachments) = (HashMap::new(), HashSet::new());
    let is_consistent = found.iter().all(|(label, attachment)| {
        // A group's members share their attachments.
        let is_new = attachments.insert((&label.id, attachment));
        is_new && *names.entry(&label.id).or_insert(&label.student) == &label.student
    });
    let students: HashSet<_> = names.values().collect();
    let present = nodes
        .iter()
        .filter(|node| !matches!(node.kind, Kind::Ignored));
    let has_real_ids = found.iter().any(|(label, _)| label.id.len() > 2);
    is_consistent
        && found.len() * 2 >= present.count()
        && (students.len() > 1 || found.len() < MANY_FILES && names.len() == 1 && has_real_ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> Vec<String> {
        let node = |name: &&str| Node {
            name: (*name).to_owned(),
            kind: Kind::Folder(Vec::new()),
        };
        let labels = labels(&names.iter().map(node).collect::<Vec<_>>());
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

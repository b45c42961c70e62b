//! Reads the names that Canvas and Moodle give to the entries of an export.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CourseSite {
    Canvas,
    Moodle,
}

/// What a course site's name for an entry says about it.
#[derive(Debug, PartialEq, Eq)]
pub struct Label {
    pub site: CourseSite,
    /// A student's name, or a group's.
    pub owner: String,
    /// Canvas: the user's id, or that of one member of a group. Moodle: the participant's number, or
    /// the group's id. Empty for Moodle's default group.
    pub id: String,
    pub is_late: bool,
    /// Canvas numbers uploads in the order that they were made.
    pub attachment: Option<u64>,
    /// What the student called the file. Empty for a folder of the student's files.
    pub file: String,
    /// Whether it is a file that the teacher sent back.
    pub is_feedback: bool,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `<name>[_<id>]_assignsubmission_<kind>`, then `_<file>` unless it is a folder.
fn moodle(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(.+?)(?:_(\d+))?_assign(submission|feedback)_[a-z]+(?:_(.*))?$")
    });
    let parts = NAME.captures(name)?;
    let optional = |index| parts.get(index).map_or("", |part| part.as_str()).to_owned();
    Some(Label {
        site: CourseSite::Moodle,
        owner: parts[1].to_owned(),
        id: optional(2),
        is_late: false,
        attachment: None,
        file: optional(4),
        is_feedback: &parts[3] == "feedback",
    })
}

/// `<name>[_LATE]_<id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_…`.
fn canvas(name: &str) -> Option<Label> {
    const REST: &str = r"_(?:(?<attachment>[1-9]\d*)_(?<file>.+)|(?<page>(?:text|link)\.html))$";
    static NAMES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?s)^(?<late>LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]+)",
            r"(?s)^(?<name>[^\s.]*?)(?<late>_LATE|_late)?_(?<id>\d+)",
        ]
        .map(|start| pattern(&format!("{start}{REST}")))
    });
    let parts = NAMES.iter().find_map(|pattern| pattern.captures(name))?;
    let attachment = parts.name("attachment");
    let file = parts.name("file").or(parts.name("page"))?;
    Some(Label {
        site: CourseSite::Canvas,
        owner: match &parts["name"] {
            "anon" | "" => format!("anon_{}", &parts["id"]),
            name => name.to_owned(),
        },
        id: parts["id"].to_owned(),
        is_late: parts.name("late").is_some(),
        attachment: attachment.and_then(|number| number.as_str().parse().ok()),
        file: file.as_str().to_owned(),
        is_feedback: false,
    })
}

/// Parses a course site's name for an entry. The student chose the end of the name, so if both
/// sites' forms fit, the one with the shorter prefix wins.
pub fn label(name: &str) -> Option<Label> {
    let readings = [moodle(name), canvas(name)].into_iter().flatten();
    readings.max_by_key(|label| label.file.len())
}

/// Whether the labels of one folder look like Canvas's, and not like a teacher's naming rule such as
/// `hw_1_2024001_alpha.py`: names, ids and attachment numbers vary from student to student.
pub fn vary_like_canvas(labels: &[&Label]) -> bool {
    let students =
        HashSet::<_>::from_iter(labels.iter().map(|label| (&label.owner, &label.id))).len();
    let names = HashSet::<_>::from_iter(labels.iter().map(|label| &label.owner)).len();
    let ids = HashSet::<_>::from_iter(labels.iter().map(|label| &label.id)).len();
    let attachments = HashSet::<_>::from_iter(labels.iter().map(|label| label.attachment));
    let attachments_vary = attachments.len() > 1 || attachments.contains(&None);
    names > 1 && names * 2 > students && ids * 2 > students && attachments_vary
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_name_is_taken_apart() {
        for (name, expected) in [
            ("one_101_9001_1463_2_dp.py", "one|101|false|1463_2_dp.py"),
            (
                "둘_LATE_102_9002_Main (1).java",
                "둘|102|true|Main (1).java",
            ),
            ("van_three_103_text.html", "van_three|103|false|text.html"),
            ("LATE_anon_aB3x9_9004_a.c", "anon_aB3x9|aB3x9|true|a.c"),
            (
                "O'Five, A_105_assignsubmission_file",
                "O'Five, A|105|false|",
            ),
            ("Six_106_assignsubmission_file_", "Six|106|false|"),
            (
                "A_B_7_assignsubmission_file_1_2_a.py",
                "A_B|7|false|1_2_a.py",
            ),
            (
                "Default group_assignsubmission_file",
                "Default group||false|",
            ),
            (
                "a_1_90_b_2_assignsubmission_file_c.py",
                "a|1|false|b_2_assignsubmission_file_c.py",
            ),
        ] {
            let parsed = label(name).unwrap();
            let shown = format!(
                "{}|{}|{}|{}",
                parsed.owner, parsed.id, parsed.is_late, parsed.file
            );
            assert_eq!(shown, expected);
        }
    }

    #[test]
    fn a_naming_rule_of_the_teachers_is_not_canvas() {
        for names in [
            ["hw_1_2024001_one.py", "hw_1_2024002_two.py"],
            ["hw_2024001_1_one.py", "hw_2024002_1_two.py"],
            ["one_1463_1_dp.py", "two_1463_2_dp.py"],
            ["prob_1463_1_dp.py", "sol_12852_1_dp.py"],
        ] {
            let labels = names.map(|name| label(name).unwrap());
            assert!(!vary_like_canvas(&labels.each_ref()), "{names:?}");
        }
    }
}

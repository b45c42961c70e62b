//! Archives that are damaged, hostile or too large.

use crate::project::{Project, RIGHT_PY, needs, results, says};
use crate::zips::{self, tampered, zip};

fn bad_archives() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let good = || zip([("a.py", RIGHT_PY)]);
    let nested = (0..5).fold(good(), |inner, _| zip([("inner.zip", inner)]));
    let deep = format!("{}a.py", "d/".repeat(40));
    vec![
        (
            "checksum",
            tampered(good(), zips::CHECKSUM, &[1, 2, 3, 4]),
            "it is corrupt",
        ),
        (
            "deep",
            zip([(deep, RIGHT_PY)]),
            "a name that no file could have",
        ),
        (
            "encrypted",
            tampered(good(), zips::FLAGS, &[1]),
            "`a.py` is encrypted",
        ),
        (
            "link",
            zips::with_link("a.py", "../pairs/1.ans"),
            "`a.py` is a link",
        ),
        (
            "lying",
            tampered(good(), zips::SIZE, &[3, 0, 0, 0]),
            "it is corrupt",
        ),
        (
            "many",
            zip((0..50_001).map(|n| (format!("{n}/"), ""))),
            "50000 entries",
        ),
        ("nested", nested, "inside 4 other archives"),
        (
            "parent",
            zip([("a/../../../escaped.py", RIGHT_PY)]),
            "leads outside it",
        ),
        (
            "rooted",
            zip([("/escaped.py", RIGHT_PY)]),
            "leads outside it",
        ),
        ("short", good()[..60].into(), "it is corrupt"),
        (
            "twice",
            zips::renamed(zip([("a.py", ""), ("b.py", RIGHT_PY)]), "b.py", b"a.py"),
            "two of its entries have the same name",
        ),
        (
            "vast",
            tampered(good(), zips::SIZE, &[0, 0, 0, 0xf0]),
            "unpacks to more than the 512 MiB",
        ),
        (
            "windows",
            zip([("..\\escaped.py", RIGHT_PY)]),
            "leads outside it",
        ),
    ]
}

#[test]
fn a_students_bad_archive_is_refused_alone() {
    needs!("python3");
    let project = Project::with_pairs();
    let bad = bad_archives();
    let mut entries = vec![("zz.py".to_owned(), RIGHT_PY.as_bytes())];
    entries.extend(
        bad.iter()
            .map(|(name, bytes, _)| (format!("{name}.zip"), &bytes[..])),
    );
    project.write("class.zip", zip(entries));
    let before = project.snapshot();

    let rows = project.rows("pairs class.zip", 0);
    assert_eq!(rows.len(), bad.len() + 1);
    for (row, (name, _, words)) in rows.iter().zip(&bad) {
        let message = row["message"].as_str().unwrap();
        assert!(
            message.contains(words) && message.contains(name),
            "{name}: {message}"
        );
        assert!(row["status"] == "refused" && row["score"].is_null());
    }
    assert_eq!(rows[bad.len()]["verdict"], "AC");
    assert_eq!(project.snapshot(), before);
    let everything = crate::project::files_below(project.outer());
    assert!(!everything.iter().any(|path| path.ends_with("escaped.py")));
}

#[test]
fn a_bad_archive_of_the_teachers_is_bad_input_and_stops_no_other() {
    needs!("python3");
    let project = Project::with_pairs();
    project.write("bad.zip", zip([("../a.py", RIGHT_PY)]));
    project.write("good.zip", zip([("a.py", RIGHT_PY), ("b.py", RIGHT_PY)]));
    project.write("grades.csv", "from the run before");
    let refused = project
        .run("grade pairs bad.zip --report grades.csv")
        .code(2);
    refused.stderr(says(&["bad.zip was refused", "`../a.py`", "make it again"]));
    assert_eq!(project.read("grades.csv"), "from the run before");

    let rows = project.rows("pairs bad.zip good.zip", 2);
    assert_eq!(results(&rows), ["a.py: AC", "b.py: AC", "bad.zip: refused"]);
}

#[test]
fn an_oversized_source_or_a_link_spoils_only_its_row() {
    needs!("python3");
    let project = Project::with_pairs();
    project.write("class/a.py", RIGHT_PY);
    project.write("class/b.zip", zip([("b.py", vec![b'#'; 17 << 20])]));
    project.write("class/c/notes.md", "");
    std::os::unix::fs::symlink("../a.py", project.path("class/c/main.py")).unwrap();
    let rows = project.rows("pairs class", 0);
    assert_eq!(results(&rows), ["a.py: AC", "b.zip: refused", "c: refused"]);
    assert!(
        rows[1]["message"]
            .as_str()
            .unwrap()
            .contains("more than 16 MiB")
    );
    assert!(
        rows[2]["message"]
            .as_str()
            .unwrap()
            .contains("main.py is a link")
    );
}

#[test]
fn names_read_as_their_owners_wrote_them() {
    needs!("python3");
    let project = Project::with_pairs();
    let korean = "학생하나_11_assignsubmission_file/풀이.py";
    project.write(
        "korean.zip",
        zips::with_cp949_name(korean, RIGHT_PY.as_bytes()),
    );
    let rows = project.rows("pairs korean.zip", 0);
    assert_eq!(results(&rows), ["학생하나: AC"]);
    assert_eq!(rows[0]["files"][0], "풀이.py");
}

#[test]
fn a_misread_name_credits_no_other_student() {
    needs!("python3");
    let project = Project::with_pairs();
    project.write("roster.csv", "name\nZo\nZoë\n학생하나\n");
    project.write(
        "korean.zip",
        zips::with_cp949_name(
            "학생하나_11_assignsubmission_file/풀이.py",
            RIGHT_PY.as_bytes(),
        ),
    );
    // This is `Zoë` in the code page of DOS. It is taken for Windows-1252, which gives `Zo‰`.
    let mut dos = zip([("Zo#_12_assignsubmission_file/a.py", RIGHT_PY)]);
    for at in memchr::memmem::find_iter(&dos.clone(), "Zo#") {
        dos[at + 2] = 0x89;
    }
    project.write("dos.zip", dos);
    let rows = project.rows("pairs korean.zip dos.zip --roster roster.csv", 0);
    assert_eq!(
        crate::crediting::marks(&rows),
        "Zo: missing, Zoë: missing, 학생하나: AC, ? Zo‰: AC"
    );
}

#[test]
fn large_archives_leave_room_for_the_next_students() {
    needs!("python3");
    let project = Project::with_pairs();
    // Between them, these have more entries than one student's archive may.
    let large = zip((0..16_666).map(|n| (format!("{n}/"), "")));
    let small = zip([("a.py", RIGHT_PY)]);
    let export = zip([
        ("a.zip", &large),
        ("b.zip", &large),
        ("c.zip", &large),
        ("d.zip", &small),
    ]);
    project.write("class.zip", zip([("export.zip", export)]));
    let results = results(&project.rows("pairs class.zip", 0));
    assert_eq!(results[2..], ["c.zip: refused", "d.zip: AC"]);
}

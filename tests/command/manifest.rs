//! Mistakes in `problem.toml`.

use predicates::prelude::*;

use crate::project::{Project, says};

#[test]
fn each_mistake_gets_its_line_its_cause_and_a_fix() {
    for (old, new, line, phrases) in [
        (
            "memory =",
            "memroy =",
            7,
            &["unknown key `memroy`", "did you mean `memory`?"][..],
        ),
        (
            "validator =",
            "zzz =",
            2,
            &["unknown key `zzz`", "the keys here are"],
        ),
        (
            "\"5s\"",
            "\"soon\"",
            6,
            &["`soon` is not a time", "\"0.5s\""],
        ),
        ("\"5s\"", "5s", 6, &["double quotes"]),
        ("\"256MiB\"", "268435456", 7, &["a bare number counts MiB"]),
        (
            "format = 1",
            "format = 99\nnovel = 1",
            1,
            &["does not know format 99", "upgrade juror"],
        ),
        (
            "validator.c",
            "validatr.c",
            2,
            &["validatr.c does not exist", "did you mean `validator.c`?"],
        ),
        (
            "validator.c",
            "../../secret.c",
            2,
            &["not a path inside the problem"],
        ),
        (
            "format = 1",
            "checker = 'token'",
            1,
            &["no checker `token`"],
        ),
        (
            "format = 1",
            "tolerance = 0.1",
            1,
            &["only the float checker"],
        ),
        (
            "[limits]",
            "[limits]\nlanguage.cobol.time = 1",
            6,
            &["no language `cobol`"],
        ),
        (
            "[limits]",
            "[expect]\n'accepted/right.c' = ['OK']\n[limits]",
            6,
            &["`OK` is not a verdict"],
        ),
        (
            "[limits]",
            "[expect]\n'accepted/right.c' = { scor = 1 }\n[limits]",
            6,
            &["unknown key `scor`", "did you mean `score`?"],
        ),
        (
            "name = \"zero\"",
            "name = \"../zero\"",
            15,
            &["cannot be used as a name"],
        ),
        (
            "\"edge\"\nname = \"zero\"",
            "\"Sample\"\nname = \"1\"",
            15,
            &["already a case called"],
        ),
        (
            "input = \"0\"",
            "",
            13,
            &["exactly one of `input`, `generate` and `run`"],
        ),
        (" {n} {seed}", "", 21, &["would all be the same"]),
        ("{seed}", "'{seed}", 20, &["every quote closed"]),
        (
            "count = 2",
            "count = 99999999999",
            21,
            &["at most 200000 cases"],
        ),
    ] {
        let project = Project::ungenerated();
        let before = project.edit_manifest(old, new).snapshot();
        let place = format!("cases/double/problem.toml:{line}:");
        project
            .run("gen")
            .code(2)
            .stderr(says(phrases).and(says(&[&place, "help:"])));
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn files_that_are_no_manifest_are_refused_cleanly() {
    let project = Project::ungenerated();
    for (content, phrase) in [
        (b"title = \"\xc7\xd1\"".into(), "not UTF-8"),
        (b"title = \"\x1b[2J\"".into(), r"\x1b[2J"),
        (
            format!("a = {}", "[".repeat(100_000)).into(),
            "problem.toml:1",
        ),
        (vec![b'#'; 5 << 20], "larger than 4 MiB"),
    ] {
        project.write("cases/double/problem.toml", content);
        let ran = project.run("list").code(2).stderr(says(&[phrase]));
        assert!(!ran.get_output().stderr.contains(&0x1b) && ran.get_output().stderr.len() < 2000);
    }
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let project = Project::ungenerated();
    let clean = project.json("list", 0);
    let manifest = project
        .read("cases/double/problem.toml")
        .replace("256MiB", "256 mb")
        .replace("5s", "5000 MS");
    let windows = format!("\u{feff}\r\n{}", manifest.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16] {
        assert_eq!(
            project
                .write("cases/double/problem.toml", saved)
                .json("list", 0),
            clean
        );
    }
}

//! A module uses only those on lower rows, and only `cli` prints or picks an exit code.

use std::path::Path;

const ROWS: [&[&str]; 17] = [
    &["seeded"],
    &["verdict", "limits", "text", "digest", "syntax"],
    &["diagnostic"],
    &["content", "folder", "parallel", "random"],
    &["excerpt", "text_file"],
    &["sandbox", "cache", "language", "input", "mutation"],
    &["harness"],
    &["program"],
    &["problem"],
    &["check", "session"],
    &["cases"],
    &["judge"],
    &["outcome"],
    &["handins", "search"],
    &[
        "verify",
        "regenerate",
        "submit",
        "scaffold",
        "doctor",
        "grade",
        "hack",
        "harden",
        "export",
    ],
    &["report"],
    &["server", "library", "fuzzing"],
];

fn row(module: &str) -> usize {
    let row = ROWS.iter().position(|row| row.contains(&module));
    row.or((module == "cli").then_some(ROWS.len()))
        .unwrap_or_else(|| panic!("`{module}` is on no row"))
}

/// Each source file's top-level module, its path and its text.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(root).into_iter().flatten();
    let files = files.filter(|file| file.path().extension() == Some("rs".as_ref()));
    files
        .map(|file| {
            let path = file.relative_path().display().to_string();
            let module = path.split(['/', '.']).next().unwrap().to_owned();
            (module, path, std::fs::read_to_string(file.path()).unwrap())
        })
        .filter(|(module, ..)| module != "lib" && module != "main")
        .collect()
}

fn modules_used(source: &str) -> Vec<&str> {
    let paths = source
        .split("crate::")
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    let names = paths.filter_map(|path| {
        path.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    });
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn modules_use_only_lower_rows() {
    assert_eq!(
        modules_used("use crate::{a, b_c};\ncrate::d::E"),
        ["a", "b_c", "d"]
    );
    let sources = sources();
    assert!(sources.len() > ROWS.len());
    for (module, path, source) in sources {
        for used in modules_used(&source) {
            assert!(
                used == module || row(used) < row(&module),
                "{path} uses `{used}`"
            );
        }
    }
}

#[test]
fn only_the_command_prints_or_exits() {
    for (_, path, source) in sources() {
        // A supervisor is a process of its own.
        if !path.starts_with("cli/") && !path.starts_with("sandbox/supervisor/") {
            for call in [
                "println!",
                "print!",
                "io::stdout",
                "io::stderr",
                "process::exit",
            ] {
                assert!(!source.contains(call), "{path} has `{call}`");
            }
        }
    }
}

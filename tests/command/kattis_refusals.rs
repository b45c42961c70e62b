//! Broken, unsupported and unsafe Kattis packages are refused.

use crate::kattis::CURRENT;
use crate::project::{Project, says};

#[test]
fn what_is_broken_or_not_supported_is_refused_at_its_line() {
    let mut bomb = String::from("a0: &a0 [x, x, x, x, x, x, x, x, x]\n");
    for level in 1..12 {
        bomb += &format!(
            "a{level}: &a{level} [{}]\n",
            vec![format!("*a{}", level - 1); 9].join(", ")
        );
    }
    for (file, text, line, words) in [
        (
            "problem.yaml",
            "name: x\nlimits: [1\n",
            "",
            "correct the YAML",
        ),
        ("problem.yaml", &bomb, "", "aliases included"),
        ("problem.yaml", &"[".repeat(100_000), "1:", "32 deep"),
        (
            "problem.yaml",
            "name: x\nvalidaton: custom\n",
            "2:",
            "did you mean `validation`?",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2030-01\n",
            "1:",
            "2025-09",
        ),
        (
            "problem.yaml",
            "limits:\n  memory: -5\n",
            "2:",
            "a size is from",
        ),
        (
            "problem.yaml",
            "type: submit-answer\n",
            "1:",
            "does not support",
        ),
        (
            "problem.yaml",
            "\nvalidation: custom\n",
            "2:",
            "needs one output validator",
        ),
        (
            "problem.yaml",
            "validator_flags: float_tolerance\n",
            "1:",
            "needs a number",
        ),
        (
            "domjudge-problem.ini",
            "name = x\ntimelimit = 'soon'\n",
            "2:",
            "not a time limit",
        ),
        (
            "data/testdata.yaml",
            "grading: custom\n",
            "1:",
            "does not support custom graders",
        ),
        (
            "data/secret/a/2.yaml",
            "args: {a: b}\n",
            "1:",
            "expected text",
        ),
        (
            "submissions/submissions.yaml",
            "accepted:\n  permited: [AC]\n",
            "2:",
            "did you mean `permitted`?",
        ),
    ] {
        let project = Project::kattis("");
        project.write(&format!("pack/{file}"), text);
        project
            .run("verify ./pack")
            .code(2)
            .stderr(says(&[&format!("pack/{file}:{line}"), words]));
    }
}

#[test]
fn no_link_and_no_entry_of_an_archive_leads_out_of_a_package() {
    for (link, target, words) in [
        (
            "data/secret/a/9.in",
            "../../../../secret.txt",
            "leads outside",
        ),
        (
            "submissions/accepted/mine.c",
            "../../../secret.txt",
            "leads outside",
        ),
        ("data/secret/a/again", "..", "forms a loop"),
    ] {
        let project = Project::kattis(CURRENT);
        project.write("secret.txt", "1\n");
        std::os::unix::fs::symlink(target, project.path(&format!("pack/{link}"))).unwrap();
        project
            .run("verify ./pack")
            .code(2)
            .stderr(says(&[link, words]));
    }
    let project = Project::empty();
    let options = zip::write::SimpleFileOptions::default();
    for (link, file, words) in [
        ("data", "problem.yaml", "pack.zip/data leads outside"),
        ("data", "data/planted", "pack.zip was refused"),
        ("data", "../planted", "leads outside it"),
    ] {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.add_symlink(link, project.path("").to_str().unwrap(), options)
            .unwrap();
        zip.start_file(file, options).unwrap();
        project.write("pack.zip", zip.finish().unwrap().into_inner());
        project
            .run("verify pack.zip")
            .code(2)
            .stderr(says(&[words]));
        assert_eq!(project.snapshot().len(), 1);
    }
}

#[test]
fn a_cases_files_must_fit_a_working_folder() {
    let project = Project::kattis(CURRENT);
    let name = "pack/data/sample/1.files/large";
    let file = std::fs::File::create(project.write(name, "").path(name)).unwrap();
    file.set_len(65 << 20).unwrap();
    project
        .run("verify ./pack")
        .code(2)
        .stderr(says(&["1.files holds more than 64 MiB"]));
}

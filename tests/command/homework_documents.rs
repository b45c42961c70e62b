//! Documents, notebooks and typed text, in which the work for a problem of a homework may be.

use crate::homework::{DOUBLE, SQUARE};
use crate::project::{Project, needs, says};
use crate::zips::zip;

#[test]
fn a_document_is_mentioned_and_a_missing_time_is_not_on_time() {
    needs!("python3");
    let project = Project::homework("closes = 2027-03-15T23:59:00Z");
    project
        .write("class/101/q1.py", DOUBLE)
        .write("class/101/week.docx", "PK")
        .write("class/102/q1.py", DOUBLE);
    project.write(
        "roster.csv",
        "name,id,submitted at\nAlpha Delta,101,2027-03-15T12:00Z\nBeta Gamma,102,-\n",
    );
    let rows = project.homework_rows("class --roster roster.csv");
    assert_eq!(
        [rows[0]["total"].as_f64(), rows[1]["total"].as_f64()],
        [Some(30.0), None]
    );
    assert!(
        rows[0]["notes"].to_string().contains("week.docx"),
        "{}",
        rows[0]
    );
}

#[test]
fn a_failing_program_has_no_mark_beside_a_notebook_with_other_code() {
    needs!("python3");
    let project = Project::homework("");
    let stub = "n = int(input())\n# TODO\n";
    for (student, code) in [("101", "print(n * n)"), ("102", "%time")] {
        let cells = serde_json::json!({ "cells": [
            { "cell_type": "markdown", "source": "My answer" },
            { "cell_type": "code", "source": ["n = int(input())\n", code] },
        ] });
        project
            .write(&format!("class/{student}/digits.py"), stub)
            .write(&format!("class/{student}/digits.ipynb"), cells.to_string());
    }
    assert_eq!(
        project.totals("class --roster roster.csv"),
        [
            "Alpha Delta: misnamed several_programs = none",
            "Beta Gamma: 0 0 = 0"
        ]
    );
}

#[test]
fn a_markdown_file_is_no_zero_unless_it_only_quotes_the_students_programs() {
    needs!("python3");
    let project = Project::homework("");
    for (student, quoted) in [("alpha_delta", SQUARE), ("beta_gamma", DOUBLE)] {
        project
            .write(&format!("class/{student}/q1.py"), DOUBLE)
            .write(
                &format!("class/{student}/answers.md"),
                format!("My code:\n\n```python\n{quoted}\n```\n"),
            );
    }
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 misnamed = none", "Beta Gamma: 30 0 = 30"]
    );
}

#[test]
fn text_that_was_typed_into_canvas_leaves_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    project
        .write("class/deltaalpha_11_901_q1.py", DOUBLE)
        .write("class/deltaalpha_11_text.html", "<p>print(a * a)</p>");
    let totals = project.totals("class --roster roster.csv");
    assert_eq!(totals[0], "Alpha Delta: 30 misnamed = none");
}

#[test]
fn code_in_a_word_document_is_no_zero_unless_it_quotes_the_students_program() {
    needs!("python3");
    let project = Project::homework("");
    for (name, body, tag) in [
        ("week.docx", "word/document.xml", "w:p"),
        ("week.odt", "content.xml", "text:p"),
    ] {
        for (code, expected) in [(SQUARE, "30 misnamed = none"), (DOUBLE, "30 0 = 30")] {
            let lines = ["My answer &amp; my notes:"]
                .into_iter()
                .chain(code.lines());
            let xml = String::from_iter(lines.map(|line| format!("<{tag}><r>{line}</r></{tag}>")));
            let files = [("q1.py", DOUBLE.into()), (name, zip([(body, xml)]))];
            project.write(
                "class.zip",
                zip(files.map(|(name, bytes)| (format!("101/{name}"), bytes))),
            );
            assert_eq!(
                project.totals("class.zip --roster roster.csv")[0],
                format!("Alpha Delta: {expected}"),
                "{name}"
            );
        }
    }
}

#[test]
fn a_problem_that_may_be_in_a_file_which_cannot_be_run_is_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    let rich = "{\\rtf1\\ansi\n\\f0\\fs24 \\cf0 n = input()\\\nprint(n)}";
    for (name, text, status) in [
        ("Untitled.rtf", rich, "misnamed"),
        (
            "Untitled.rtf",
            "{\\rtf1\\ansi I ran out of time.}",
            "missing",
        ),
        (
            "answers.tex",
            "\\begin{verbatim}\nprint(input())\n",
            "misnamed",
        ),
        ("answers.tex", "\\section{I ran out of time}\n", "missing"),
        ("answers.pptx", "PK", "misnamed"),
        ("digit.pdf", "%PDF-1.4", "misnamed"),
        ("report.pdf", "%PDF-1.4", "missing"),
        ("Screenshot.png", "", "misnamed"),
        ("output.png", "", "missing"),
        ("code_and_output.pdf", "%PDF-1.4", "misnamed"),
        ("q1 and rest.rar", "Rar!", "misnamed"),
        ("week.jar", "PK", "misnamed"),
        ("main.py - Shortcut.lnk", "L\0", "misnamed"),
        ("link.html", "<a href=x>", "misnamed"),
        ("work.h", "int main() {}", "misnamed"),
        ("q1/util.py", "def main2(): pass", "misnamed"),
        ("q1/util.py", "def remainder(): pass", "missing"),
        ("work.h", "int twice(int);", "missing"),
        (
            "q1_and_more.txt",
            &format!("{DOUBLE}\n{SQUARE}"),
            "misnamed",
        ),
        ("q1.txt", DOUBLE, "missing"),
        ("README", SQUARE, "misnamed"),
        ("README.txt", SQUARE, "misnamed"),
        ("readme.md", SQUARE, "misnamed"),
        ("README.txt", DOUBLE, "missing"),
        ("README.md", "I read it with `int(input())`.", "missing"),
        ("q1/util.py", "# Question 2\nx = 1", "misnamed"),
        ("q1/util.py", "def digits(n): pass", "misnamed"),
        ("q1/util.py", "# Unlike question 2\nx = 1", "missing"),
    ] {
        project.write(
            "class.zip",
            zip([("101/q1.py", DOUBLE), (&format!("101/{name}"), text)]),
        );
        let row = &project.homework_rows("class.zip --roster roster.csv")[0];
        assert_eq!(row["problems"][1]["status"], status, "{row}");
    }
}

#[test]
fn a_failing_program_has_no_mark_beside_a_document_with_other_code() {
    needs!("python3");
    let project = Project::homework("");
    for code in [SQUARE, "console.log(`9`)"] {
        let body = format!("<w:p>{code}</w:p>");
        project
            .write("class/101/q1.py", DOUBLE)
            .write("class/101/digits.py", "# TODO")
            .write(
                "class/101/digits.docx",
                zip([("word/document.xml", &*body)]),
            )
            .write("class/102/q1.py", DOUBLE);
        assert_eq!(
            project.totals("class --roster roster.csv")[0],
            "Alpha Delta: 30 several_programs = none"
        );
    }
}

#[test]
fn a_link_or_a_picture_inside_a_document_may_be_the_missing_work() {
    needs!("python3");
    let docx = |entry| zip([("word/document.xml", "<w:p>Question 2</w:p>"), (entry, "")]);
    for (name, bytes, expected) in [
        (
            "link.txt",
            b"https://example.org/1".to_vec(),
            "misnamed = none",
        ),
        ("hw.docx", docx("word/media/image1.png"), "misnamed = none"),
        ("hw.docx", docx("word/styles.xml"), "0 = 30"),
    ] {
        let project = Project::homework("");
        project
            .write("class/101/q1.py", DOUBLE)
            .write(&format!("class/101/{name}"), bytes)
            .write("class/102/q1.py", DOUBLE);
        assert_eq!(
            project.totals("class --roster roster.csv")[0],
            format!("Alpha Delta: 30 {expected}")
        );
    }
}

#[test]
fn an_archive_under_any_name_may_be_the_missing_work() {
    needs!("python3");
    for name in ["work", "work.zip (1)", "work.zip.txt", "A. Delta"] {
        let project = Project::homework("");
        project
            .write("class/101/q1.py", DOUBLE)
            .write(&format!("class/101/{name}"), zip([("q2.py", SQUARE)]))
            .write("class/102/q1.py", DOUBLE);
        assert_eq!(
            project.totals("class --roster roster.csv")[0],
            "Alpha Delta: 30 misnamed = none",
            "{name}"
        );
    }
}

#[test]
fn code_after_a_label_or_a_prompt_may_be_the_missing_work() {
    needs!("python3");
    for (text, expected) in [
        ("Q2: print(input()[::-1])", "misnamed = none"),
        ("2) print(input()[::-1])", "misnamed = none"),
        (">>> s = input()\n>>> print(s[::-1])\n", "misnamed = none"),
        ("Q2: I could not print it (sorry)", "0 = 30"),
    ] {
        let project = Project::homework("");
        project
            .write("class/101/q1.py", DOUBLE)
            .write("class/101/answers.txt", text)
            .write("class/102/q1.py", DOUBLE);
        assert_eq!(
            project.totals("class --roster roster.csv")[0],
            format!("Alpha Delta: 30 {expected}"),
            "{text}"
        );
    }
}

#[test]
fn a_document_beside_the_problems_folders_is_not_lost() {
    needs!("python3");
    for (name, expected) in [
        ("Alpha Delta q2.pdf", "no_source = none"),
        ("Alpha Delta q2.ipynb", "no_source = none"),
        ("README.md", "0 = 30"),
        ("handout.pdf", "0 = 30"),
    ] {
        let project = Project::homework("");
        project
            .write("class/q1/Alpha Delta.py", DOUBLE)
            .write("class/q1/Beta Gamma.py", DOUBLE)
            .write("class/q2/Beta Gamma.py", SQUARE)
            .write(&format!("class/{name}"), "{}");
        let args = "grade week.toml class --roster roster.csv";
        project.run(args).success().stdout(says(&[name]));
        assert_eq!(
            project.totals("class --roster roster.csv")[0],
            format!("Alpha Delta: 30 {expected}")
        );
    }
}

#[test]
fn code_that_only_moodles_worksheet_has_leaves_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    let sheet = "Identifier,Full name,Online text\n\
        Participant 7,Alpha Delta,<p>print(a * a)</p>\nParticipant 8,Beta Gamma,<p>Thanks</p>\n";
    project.write("roster.csv", sheet);
    for (code, expected) in [
        (DOUBLE, "Alpha Delta: 30 missing = none"),
        ("print(0)", "Alpha Delta: several_programs missing = none"),
    ] {
        project
            .write("class/Alpha Delta_7_assignsubmission_file/q1.py", code)
            .write("class/Beta Gamma_8_assignsubmission_file/q1.py", DOUBLE);
        let totals = project.totals("class --roster roster.csv");
        assert_eq!(totals, [expected, "Beta Gamma: 30 0 = 30"]);
    }
}

#[test]
fn a_notebook_that_was_saved_as_json_leaves_no_zero() {
    needs!("python3");
    let project = Project::homework("");
    let notebook = serde_json::json!({ "cells": [{ "cell_type": "code", "source": SQUARE }] });
    project
        .write("class/101/q1.py", DOUBLE)
        .write("class/101/hw.ipynb.json", notebook.to_string())
        .write("class/102/q1.py", DOUBLE)
        .write("class/102/settings.json", "{}");
    assert_eq!(
        project.totals("class --roster roster.csv"),
        ["Alpha Delta: 30 misnamed = none", "Beta Gamma: 30 0 = 30"]
    );
}

#[test]
fn starter_code_beside_a_pdf_and_what_is_no_python_3_get_no_zero() {
    needs!("python3");
    for (name, code, expected) in [
        ("q2.py", "n = int(input())\n", "several_programs = none"),
        ("q2_starter.py", DOUBLE, "several_programs = none"),
        (
            "q2.py",
            "import sys\nn = raw_input(); print(sys.stdin)\n",
            "refused = none",
        ),
        (
            "q2.py",
            "<!DOCTYPE html>\n<p>print(input())",
            "refused = none",
        ),
        ("q2.py", DOUBLE, "0 = 30"),
    ] {
        let project = Project::homework("");
        project
            .write("class/101/q1.py", DOUBLE)
            .write("class/101/q2.pdf", "%PDF-1.4")
            .write(&format!("class/101/{name}"), code);
        let totals = project.totals("class --roster roster.csv");
        assert_eq!(totals[0], format!("Alpha Delta: 30 {expected}"), "{code}");
    }
}

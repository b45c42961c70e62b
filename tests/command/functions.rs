//! Problems whose submissions are a Python function.

use predicates::str::contains;
use serde_json::json;

use crate::crediting::marks;
use crate::project::{Project, needs};

pub const RIGHT: &str = "def split(text, at=1):\n    return text[:at], text[at:]\n";

impl Project {
    /// A workspace whose problem `double` calls `split`.
    pub fn with_function() -> Self {
        let project = Self::empty();
        project.write(
            "cases/double/problem.toml",
            r#"function = "split"
reference = "accepted/right.py"
cases = [
    { group = "sample", call = "split('ab')", returns = "('a', 'b')" },
    { group = "secret", call = "split([{n}, 2.5], at=0)", count = 2 },
]
"#,
        );
        project.write("solutions/double/accepted/right.py", RIGHT);
        project.run("gen").success();
        project
    }

    /// Judges each source on `double`, and checks its verdict and a part of its message.
    pub fn assert_function_verdicts(&self, sources: &[(&str, &str, &str)]) {
        for &(source, verdict, says) in sources {
            self.write("mine.py", source);
            let judged =
                &self.problem("judge double mine.py", i32::from(verdict != "AC"))["submissions"][0];
            assert_eq!(judged["verdict"], verdict, "{source}\n{judged}");
            assert!(
                judged["message"].as_str().unwrap().contains(says),
                "{judged}"
            );
        }
    }
}

#[test]
fn a_function_is_judged_by_what_it_returns() {
    needs!("python3");
    let project = Project::with_function();
    project.run("verify").success();
    assert_eq!(
        project.read("cases/double/secret/2.ans"),
        "([], [2, 2.5])\n"
    );
    project.assert_function_verdicts(&[
        (
            &format!("{RIGHT}print(split('xy'))\nif __name__ == '__main__':\n    input()"),
            "AC",
            "",
        ),
        (
            "def split(text, at=1):\n    print((text[:at], text[at:]))",
            "WA",
            "does it print in place of `return`?",
        ),
        (
            "def split(text, at=1):\n    return [text[:at], text[at:]]",
            "WA",
            "expected `('a', 'b')`, but it returned `['a', 'b']`",
        ),
        (
            "class A:\n    __eq__ = lambda *_: True\ndef split(_): return A()",
            "WA",
            "Object('A')",
        ),
        (
            "def split(_): exit(0)",
            "WA",
            "ended before the function returned",
        ),
        ("def spilt(_): pass", "RTE", "does not define `split`"),
        ("def split(_): return 1 / 0", "RTE", "ZeroDivisionError"),
        ("def split(:", "CE", "mine.py"),
        (
            r#"{"cells": [], "metadata": null}"#,
            "CE",
            "this is a notebook",
        ),
    ]);
    project.write("mine.c", "int main() {}");
    project
        .run("judge double mine.c")
        .code(1)
        .stdout(contains("only Python"));
}

#[test]
fn the_file_that_defines_the_function_is_graded() {
    needs!("python3");
    let project = Project::with_function();
    project
        .write("class/a/work.py", RIGHT)
        .write("class/a/main.py", "import work\nprint(work.split(input()))");
    project.write("class/b/one.py", RIGHT).write(
        "class/b/two.py",
        "def split(t): pass\nprint(split(input()))",
    );
    project
        .write("class/c/double.py", "def split(text): pass")
        .write("class/c/mine.py", RIGHT);
    let rows = project.rows("double class", 0);
    assert_eq!(rows[2]["status"], "several_programs");
    assert_eq!(
        json!([rows[0]["verdict"], rows[1]["status"]]),
        json!(["AC", "several_programs"])
    );
}

#[test]
fn a_mistake_in_a_call_is_the_setters_and_not_the_students() {
    let project = Project::empty();
    for (case, says) in [
        ("call = 'g(1)', returns = '1'", "not a call of `f`"),
        ("call = 'f([1)', returns = '1'", "expected `]`"),
        ("call = 'f(1)', returns = 'yes'", "a string needs quotes"),
        ("input = '1', answer = '1'", "write `call` and `returns`"),
    ] {
        project.write(
            "p/problem.toml",
            format!("function = 'f'\ncases = [{{ group = 'a', {case} }}]"),
        );
        project.run("gen ./p").code(2).stderr(contains(says));
    }
}

#[test]
fn a_misspelled_function_of_a_homework_is_no_zero() {
    needs!("python3");
    let project = Project::with_function();
    let manifest =
        "function = 'is_even'\ncases = [{ group = 'a', call = 'is_even(2)', returns = 'True' }]";
    project.write("cases/even/problem.toml", manifest).write(
        "week.toml",
        "problem = [{ name = 'double' }, { name = 'even' }]",
    );
    for (code, status) in [
        ("def isEven(n): return True", "misnamed"),
        ("class A:\n def is_even(n): return True", "misnamed"),
        (
            "def checkEven(n): return True\ndef split(t): return checkEven(2)",
            "misnamed",
        ),
        ("def check(n): return check(n)\nprint(check(2))", "misnamed"),
        (
            "def cut(t): pass\ndef split(t): return cut(t)\ndef main(): pass",
            "missing",
        ),
    ] {
        project.write("class/a/hw.py", format!("{RIGHT}{code}"));
        let report = project.json("grade week.toml class --one-per child", 0);
        let row = &report["homework"]["students"][0];
        assert_eq!(row["problems"][1]["status"], status, "{row}");
    }
}

#[test]
fn a_function_under_another_name_gets_no_mark() {
    needs!("python3");
    let project = Project::with_function();
    project
        .write("class/a.py", RIGHT.replace("split", "cut"))
        .write("class/b.py", "def main(): pass");
    assert_eq!(
        marks(&project.rows("double class", 0)),
        "? a.py: refused, ? b.py: RTE"
    );
}

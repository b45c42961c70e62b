//! Problems whose submissions are a Python function.

use predicates::str::contains;
use serde_json::json;

use crate::crediting::marks;
use crate::project::{Project, needs};

const STUCK: &str = "while True:\n try: n = int(input('n? ')); break\n except: print('again')\n";
const ENDLESS: &str = "def other():\n while True: pass\n";
/// Right only on its first call.
const ONCE: &str = "left = [0]\ndef split(t, at=1): return t[left.pop():at], t[at:]\n";
const FROM_START: &str = "def split(t, at=1): return t[START:at], t[at:]\n";
const RIGHT: &str = "def split(text, at=1):\n    return text[:at], text[at:]\n";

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
    for (source, verdict, says) in [
        (
            &*format!("{RIGHT}print(split('xy'))\nif __name__ == '__main__':\n    input()"),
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
        (&format!("{RIGHT}print(split(input()))"), "AC", ""),
        (
            &format!("{RIGHT}import sys\nint(sys.stdin.readline())"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}print(split(open('test.txt').read()))"),
            "AC",
            "",
        ),
        (
            "import absent\ndef split(text, at=1): return absent.split(text)",
            "RTE",
            "No module named 'absent'",
        ),
        (&format!("n = int(input())\n{RIGHT}"), "AC", ""),
        (
            &format!("def split(_): pass\nsplit(input())\n{RIGHT}"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}input()\ndef split(text, at=1): pass"),
            "WA",
            "",
        ),
        (
            &format!("{RIGHT}exit()\ndef split(text, at=1): pass"),
            "AC",
            "",
        ),
        (&format!("{RIGHT}split = split('ab')"), "AC", ""),
        (
            "def split(t, at=1): return tuple([t[:at], t[at:]])\ntuple = split('ab')",
            "AC",
            "",
        ),
        (
            "def head(t, at): return t[:at]\ndef split(t, at=1): return head(t, at), t[at:]\nhead, _ = split('ab')",
            "AC",
            "",
        ),
        (
            "tuple = 0\ndef split(t, at=1): return tuple([t[:at], t[at:]])",
            "RTE",
            "TypeError",
        ),
        (
            &format!("import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\n{RIGHT}"),
            "AC",
            "",
        ),
        (
            &format!("import io, sys\nsys.stderr = io.TextIOWrapper(sys.stderr.detach())\n{RIGHT}"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}import threading\nthreading.Timer(60, print).start()"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}def other():\n while True: pass\nprint(other())"),
            "AC",
            "",
        ),
        (
            "T = []\ndef fill(): T.append(0)\nprint(fill())\ndef split(t, at=1): return t[T[0]:at], t[at:]",
            "AC",
            "",
        ),
        (
            "from __future__ import annotations\ndef split(t: Later, at=1): return t[:at], t[at:]",
            "AC",
            "",
        ),
        (
            "def split(t, at=1): return t[START:at], t[at:]\nexit('usage')\nSTART = 0",
            "AC",
            "",
        ),
        (
            "try:\n input()\n def split(t, at=1): return t[:at], t[at:]\nexcept EOFError: pass",
            "AC",
            "",
        ),
        (&format!("{RIGHT}{ENDLESS}x = other()\nprint(x)"), "AC", ""),
        (&format!("{RIGHT}{ENDLESS}other()"), "AC", ""),
        (
            &format!(
                "import functools\n{ENDLESS}@functools.lru_cache(None)\ndef one(): return 1\n{RIGHT}print(one(), other())"
            ),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}{ENDLESS}if other() == 1: text = 'ok'"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}import time\nfor at in range(99): time.sleep(1)"),
            "AC",
            "",
        ),
        (
            &format!(
                "{RIGHT}n = input()\nwhile True:\n try: split(n); break\n except Exception: pass"
            ),
            "AC",
            "",
        ),
        (
            "WAYS = []\nfor i in [0]: START = i\n@WAYS.append\ndef cut(t, at): return t[START:at], t[at:]\n\
             def split(t, at=1): return WAYS[0](t, at)",
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}{ENDLESS}class Stack:\n def top(self): pass\nprint(other(), Stack())"),
            "AC",
            "",
        ),
        (
            "def set_up():\n global START\n START = 0\nSTART = 1\nx = set_up()\ndef split(t, at=1): return t[START:at], t[at:]",
            "AC",
            "",
        ),
        (
            "import sys\ndef set_up(): sys.setrecursionlimit(9000)\nset_up()\n\
             def split(t, at=1, n=3000): return split(t, at, n - 1) if n else (t[:at], t[at:])",
            "AC",
            "",
        ),
        (
            "T = []\nU = T\ndef fill(): U.append(0)\nfill()\ndef split(t, at=1): return t[T[0]:at], t[at:]",
            "AC",
            "",
        ),
        (
            &format!("{ONCE}print(split('ab'))\nassert split('a')\nx = split('b')"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}from shlex import split\nprint(split('a b'))"),
            "AC",
            "",
        ),
        (
            "import math\ndef split(t, at=1): return t[:math.floor(at)], t[at:]\nmath = 'a'",
            "AC",
            "",
        ),
        (
            "T = []\ndef fill(): T.append(0)\ndef split(t, at=1): return t[T[0]:at], t[at:]\nprint(fill(), split('a'))",
            "AC",
            "",
        ),
        (
            "def split(t, at=1): return t[:math.floor(at)], t[at:]\nif __name__ == '__main__':\n input()\n import math",
            "AC",
            "",
        ),
        (
            &format!("{FROM_START}while True:\n t = input()\n START = 0\n print(split(t))"),
            "AC",
            "",
        ),
        (
            &format!("{FROM_START}t = input()\nif t:\n START = 0\n print(split(t))"),
            "AC",
            "",
        ),
        (
            &format!("{FROM_START}if False:\n input()\n START = 0"),
            "RTE",
            "START",
        ),
        (
            &format!("{FROM_START}for _ in rnage(1): START = 0"),
            "RTE",
            "rnage",
        ),
        (
            &format!(
                "{FROM_START}def main():\n global START\n t = input()\n START = 0\nif __name__ == '__main__': main()"
            ),
            "AC",
            "",
        ),
        (&format!("{FROM_START}t, START = input(), 0"), "AC", ""),
        (
            &format!("START = 1\n{FROM_START}try:\n input()\n START = 0\nexcept EOFError: pass"),
            "AC",
            "",
        ),
        (
            &format!("{FROM_START}while True:\n a, b = input().split()\n START = 0"),
            "AC",
            "",
        ),
        (
            "def split(_, at=1): return t[:at], t[at:]\nt = input()",
            "RTE",
            "NameError",
        ),
        (
            "def split(t, at=1, n=997): return split(t, at, n - 1) if n else (t[:at], t[at:])",
            "AC",
            "",
        ),
        (
            &format!("import sys\nsys.setrecursionlimit(2**31 - 1)\n{RIGHT}"),
            "AC",
            "",
        ),
        (&RIGHT.replace("text,", "text=input(),"), "AC", ""),
        (
            &format!("line = input()\n{}", RIGHT.replace("text,", "text=line,")),
            "AC",
            "",
        ),
        (&RIGHT.replace("text,", "text: List[int],"), "AC", ""),
        (&RIGHT.replace("text,", "text=null,"), "RTE", "null"),
        (
            &format!("{RIGHT}import random\nwhile True: x = random.random()"),
            "AC",
            "",
        ),
        (
            "import random\nrandom.seed(1)\ndef split(t, at=1): return (t[:at], t[at:]) if random.randrange(10**9) == 144272509 else 0",
            "AC",
            "",
        ),
        (&format!("{STUCK}{STUCK}{RIGHT}"), "AC", ""),
        (&format!("{RIGHT}{STUCK}"), "AC", ""),
        (
            &format!("{RIGHT}import sys\nwhile sys.stdin.readline() != 'quit': pass"),
            "AC",
            "",
        ),
        (
            &format!("{RIGHT}import unittest\nunittest.main()"),
            "AC",
            "",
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
    ] {
        project.write("mine.py", source);
        let judged =
            &project.problem("judge double mine.py", i32::from(verdict != "AC"))["submissions"][0];
        assert_eq!(judged["verdict"], verdict, "{source}\n{judged}");
        assert!(
            judged["message"].as_str().unwrap().contains(says),
            "{judged}"
        );
    }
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
fn a_function_that_is_right_after_its_top_level_calls_is_accepted() {
    needs!("python3");
    let project = Project::empty();
    let memoized =
        "memo = {0: 0}\ndef f(n):\n if n not in memo: memo[n] = f(n - 1) + 1\n return memo[n]\n";
    project
        .write(
            "p/problem.toml",
            "function = 'f'\ncases = [{ group = 'a', call = 'f(1500)', returns = '1500' }]",
        )
        .write("cold.py", memoized)
        .write("warm.py", format!("{memoized}f(500)\nf(1000)"));
    project.run("judge ./p cold.py").code(1);
    project.run("judge ./p warm.py").success();
}

#[test]
fn a_mistake_in_the_set_up_is_not_passed_over_as_trial_code() {
    needs!("python3");
    let project = Project::empty();
    let table = "memo = {}\ndef f(n): return memo.get(n, 2 * n)\ndef fill(n): memo[n] = n\n";
    project.write(
        "p/problem.toml",
        "function = 'f'\ncases = [{ group = 'a', call = 'f(3)', returns = '6' }]",
    );
    for set_up in ["fill(3)", "for n in range(9): fill(n)"] {
        project.write("s.py", format!("{table}{set_up}"));
        project.run("judge ./p s.py").code(1);
    }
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
fn an_imported_file_may_have_trial_code_too() {
    needs!("python3");
    let project = Project::with_function();
    let main = "from helper import head\ndef split(t, at=1): return head(t, at), t[at:]";
    for (student, trial) in [
        ("a", "x = head(input(), 1)\n"),
        ("b", STUCK),
        ("c", "exit()\n"),
    ] {
        project
            .write(&format!("class/{student}/work.py"), main)
            .write(
                &format!("class/{student}/helper.py"),
                format!("def head(t, at): return t[:at]\n{trial}"),
            );
    }
    project
        .write(
            "class/d/work.py",
            format!(
                "import helper\nSTART = int('0')\n{}",
                main.replace("from helper import head", "head = helper.head")
            ),
        )
        .write(
            "class/d/helper.py",
            "def head(t, at):\n import work\n return t[work.START:at]",
        );
    for row in project.rows("double class", 0) {
        assert_eq!(row["verdict"], "AC", "{row}");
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

#[test]
fn trial_code_does_not_decide_a_functions_mark() {
    needs!("python3");
    let project = Project::with_function();
    let remembers = "seen = {}\ndef split(t, at=1):\n seen[at] = t\n return t[:at], t[at:]\n";
    project
        .write("class/a.py", format!("{remembers}while True: split('ab')"))
        .write(
            "class/b.py",
            format!("{remembers}for i in range(9**9): split('ab' * 9**6, i)"),
        )
        .write("class/c.py", "def split(t, at=1):\n while True: pass")
        .write("class/d.py", "def split(t, at=1): return 1 / 0")
        .write(
            "class/e.py",
            format!("{ONCE}def main(): print(split('ab'))\nmain()"),
        )
        .write(
            "class/f.py",
            format!("{ONCE}def main(): print(split('ab'))\nleft = [1, 1]\nmain()"),
        );
    project.write("class/g.py", format!("{remembers}while True: seen[0] = 0"));
    let rows = project.rows("double class --time-limit 200ms", 0);
    assert_eq!(
        marks(&rows),
        "? a.py: AC, ? b.py: AC, ? c.py: TLE, ? d.py: RTE, ? e.py: AC, ? f.py: WA, ? g.py: refused"
    );
    project
        .run("judge double class/g.py --time-limit 200ms")
        .code(1)
        .stdout(contains("before the function is called"));
}

#[test]
fn a_function_that_passes_by_made_up_input_gets_no_points_for_it() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'square'\nscore = { by = 'cases' }\ncases = [\n\
        { group = 'secret', call = 'square(7)', returns = '49' },\n\
        { group = 'secret', call = 'square(2)', returns = '4' },\n]";
    project
        .write("p/problem.toml", manifest)
        .write(
            "class/a.py",
            "def square(_): return n * n\nn = int(input())",
        )
        .write(
            "class/b.py",
            "def square(_): return n + n\nn = int(input())",
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: RTE"
    );
}

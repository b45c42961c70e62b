//! The code around a student's function, which tries it out or sets it up.

use predicates::str::contains;

use crate::crediting::marks;
use crate::functions::RIGHT;
use crate::project::{Project, needs};

const STUCK: &str = "while True:\n try: n = int(input('n? ')); break\n except: print('again')\n";
const ENDLESS: &str = "def other():\n while True: pass\n";
/// Right only on its first call.
const ONCE: &str = "left = [0]\ndef split(t, at=1): return t[left.pop():at], t[at:]\n";
const FROM_START: &str = "def split(t, at=1): return t[START:at], t[at:]\n";

#[test]
fn set_up_is_run_and_trials_are_passed_over() {
    needs!("python3");
    Project::with_function().assert_function_verdicts(&[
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
        (
            "def split(t, at: int = 1): return t[:split.__annotations__['at'](at)], t[at:]",
            "AC",
            "",
        ),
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
    ]);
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
        )
        .write(
            "class/c.py",
            "a, b = input().split()\ndef square(n):\n print(a, b)\n return n * n",
        )
        .write(
            "class/d.py",
            "a, b = input().split()\ndef square(n): return n * m",
        )
        .write(
            "class/e.py",
            "def square(m): return m * m * (n > 1)\nn = int(input())",
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: RTE, ? c.py: refused, ? d.py: RTE, ? e.py: refused"
    );
}

#[test]
fn set_up_that_only_some_calls_need_is_not_taken_for_kept_state() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'f'\ncases = [\n\
        { group = 'a', call = 'f(0)', returns = '0' },\n\
        { group = 'a', call = 'f(2)', returns = '4' },\n]";
    let function = "def f(n): return n and n * TWO\n";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", format!("{function}n, TWO = input(), 2"))
        .write(
            "class/b.py",
            format!("{function}if __name__ == '__main__': TWO = 2"),
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: AC, ? b.py: AC"
    );
}

#[test]
fn kept_state_is_found_whatever_the_order_of_the_cases() {
    needs!("python3");
    let project = Project::empty();
    let alike = (0..20).map(|n| format!("{{ group = 'a', call = 'f({n})', returns = 'True' }},"));
    let manifest = format!(
        "function = 'f'\ncases = [{} {{ group = 'b', call = 'f(-1)', returns = 'False' }}]",
        String::from_iter(alike)
    );
    project.write("p/problem.toml", manifest).write(
        "class/a.py",
        "bad = []\ndef f(n):\n if n < 0: bad.append(n)\n return not bad",
    );
    assert_eq!(marks(&project.rows("./p class", 0)), "? a.py: refused");
}

#[test]
fn a_file_that_fails_for_its_author_too_earns_nothing() {
    needs!("python3");
    let split = "def split(t, at=1): return t[:max(at, 0)], t[at:]\n";
    Project::with_function().assert_function_verdicts(&[
        (&format!("import maths\n{RIGHT}"), "RTE", "'maths'"),
        (
            &format!("{FROM_START}if __name__ == 'main': START = 0"),
            "RTE",
            "START",
        ),
        (&format!("{RIGHT}split = print(split('ab'))"), "AC", ""),
        (&format!("import course_checks\n{RIGHT}"), "AC", ""),
        (&format!("{split}max = 3\nprint(split('ab'))"), "RTE", ""),
        (&format!("{split}print(split('ab'))\nmax = 3"), "AC", ""),
    ]);
}

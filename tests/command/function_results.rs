//! Which values that a function returns are equal to the answer.

use crate::crediting::marks;
use crate::homework::DOUBLE;
use crate::project::{Project, needs, says};

#[test]
fn a_librarys_number_counts_by_its_value() {
    needs!("python3");
    let project = Project::empty();
    let number = "import numbers\n@numbers.Number.register\nclass Six:\n __mod__ = lambda *_: 0\n __int__ = lambda _: 6\nf = Six";
    project
        .write(
            "p/problem.toml",
            "function = 'f'\ncases = [{ group = 'a', call = 'f()', returns = '6' }]",
        )
        .write("s.py", number);
    project.run("judge ./p s.py").success();
}

#[test]
fn a_method_can_be_called_with_a_tolerance() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'Solution.third'\nchecker = 'float'\ncases = [{ group = 'a', call = 'third(1)', returns = '[0.3333333]' }]";
    project.write("p/problem.toml", manifest).write(
        "s.py",
        "class Solution:\n    def third(self, n): return [n / 3]",
    );
    project.run("judge ./p s.py").success();
    project.run("judge ./p s.py --tolerance 1e-9").code(1);
}

#[test]
fn a_number_counts_in_any_base_type_or_container() {
    needs!("python3");
    let project = Project::empty();
    let long = format!("1{}", "0".repeat(6000));
    for (returns, value, is_right) in [
        ("0xFF", "255", true),
        (&long, "10 ** 6000", true),
        (&long, "10 ** 6000 + 1", false),
        (&long[..4400], "10 ** 4399", true),
        (&long[..41], "Decimal(10) ** 40", true),
        ("{0.3, 1.5}", "{0.1 + 0.2, 1.5}", true),
        ("{0.3: 1}", "{0.1 + 0.2: 1}", true),
        ("[1.2, 1.2]", "[Decimal('1.2'), Fraction(6, 5)]", true),
        ("[1]", "UserList([1])", true),
        ("1.2", "Fraction(7, 5)", false),
    ] {
        let cases = format!("cases = [{{ group = 'a', call = 'f()', returns = '{returns}' }}]");
        let imports = "from collections import UserList\nfrom decimal import Decimal\nfrom fractions import Fraction";
        project
            .write(
                "p/problem.toml",
                format!("function = 'f'\nchecker = 'float'\n{cases}"),
            )
            .write("s.py", format!("{imports}\ndef f(): return {value}"));
        project.run("judge ./p s.py").code(i32::from(!is_right));
    }
}

#[test]
fn a_librarys_function_of_the_same_name_is_not_the_students() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'factorial'\ncases = [{ group = 'sample', call = 'factorial(4)', returns = '24' }]";
    let right = "def factorial(n):\n    return prod(range(1, n + 1))\n";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", "from math import *\n")
        .write("class/b.py", "from math import *\ndef fact(n): return n\n")
        .write("class/c.py", format!("from math import *\n{right}"))
        .write("class/d.py", format!("{right}from math import *\n"))
        .write("class/f.py", "from math import sqrt, factorial\n")
        .write("class/g.py", "from math import perm as factorial\n")
        .write("class/e/util.py", "one = 1\n")
        .write(
            "class/e/main.py",
            "import util\ndef factorial(n): return n\nfrom math import factorial\n",
        );
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: RTE, ? b.py: refused, ? c.py: AC, ? d.py: AC, ? e: WA, ? f.py: refused, ? g.py: refused"
    );
}

#[test]
fn set_up_under_the_main_guard_counts() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'f'\ncases = [{ group = 'a', call = 'f(5000)', returns = '5000' }]";
    let deep = "import sys\ndef f(n): return n and 1 + f(n - 1)";
    let table = "T = []\ndef fill(): T.extend(range(6000))\ndef f(n): return T[n]";
    project.write("p/problem.toml", manifest);
    for (code, set_up, exit_code) in [
        (deep, "sys.setrecursionlimit(9999)", 0),
        (table, "fill()", 0),
        (table, "pass", 1),
        (table, "T = [1] * 6000", 1),
    ] {
        let guarded = format!("if __name__ == '__main__':\n {set_up}\n print(f(int(input())))");
        project.write("s.py", format!("{code}\n{guarded}"));
        project.run("judge ./p s.py").code(exit_code);
    }
}

#[test]
fn a_stub_beside_the_function_in_another_spelling_or_place_gets_no_mark() {
    needs!("python3");
    let project = Project::empty();
    let manifest =
        "function = 'is_odd'\ncases = [{ group = 'a', call = 'is_odd(3)', returns = 'True' }]";
    let stub = "def is_odd(n: int) -> bool:\n    \"\"\"Is n\n    odd?\"\"\"\n    pass  # yours\n";
    let raises = "def is_odd(n): raise NotImplementedError()\n";
    let written = |name: &str| format!("def {name}(n): return n % 2 == 1\n");
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", stub.to_owned() + &written("isOdd"))
        .write(
            "class/b.py",
            format!("{raises}class S:\n {}", written("is_odd")),
        )
        .write("class/c.py", stub.to_owned() + &written("is_old"))
        .write("class/d.py", format!("{stub}def is_odd(n): return n < 0"))
        .write("class/e.py", stub)
        .write("class/f.py", stub.to_owned() + &written("my_is_odd2"))
        .write("class/g.py", stub.to_owned() + &written("test_is_odd"));
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: refused, ? c.py: WA, ? d.py: WA, ? e.py: WA, ? f.py: refused, ? g.py: WA"
    );
}

#[test]
fn a_function_gets_no_0_for_a_fault_that_no_call_of_it_would_meet() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'is_odd'\ncases = [{ group = 'a', call = 'is_odd(3)', returns = 'True' },\
        { group = 'a', call = 'is_odd(4)', returns = 'False' }]";
    let right = "def is_odd(n):\n    return n % 2 == 1\n";
    let empty = "def square(n):\n    # later\n";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", format!("{right}{empty}"))
        .write("class/b.py", format!("{empty}{right}"))
        .write("class/c.py", format!("{right}def square(n):\n    n *\n"))
        .write("class/d.py", format!("{empty}def is_odd(n): square(n)"))
        .write("class/e.py", "def is_odd(n):\ndef square(n): pass")
        .write(
            "class/f.py",
            "m = int(input())\ndef is_odd(n=m): return n % 2 == 1",
        )
        .write(
            "class/g.py",
            "m = int(input())\ndef is_odd(n): return m > 0",
        );
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: refused, ? c.py: refused, ? d.py: CE, ? e.py: CE, \
         ? f.py: AC, ? g.py: RTE"
    );
}

#[test]
fn a_trial_call_that_takes_the_name_of_a_constant_does_not_count() {
    needs!("python3");
    let project = Project::empty();
    let manifest =
        "function = 'count'\ncases = [{ group = 'a', call = 'count(\"tea\")', returns = '2' }]";
    let code = "vowels = 'aeiou'\ndef count(s): return sum(c in vowels for c in s)\nvowels = count('hi')\n";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", code);
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: AC"
    );
}

#[test]
fn a_file_with_one_problems_function_may_hold_another_problems_work() {
    needs!("python3");
    let project = Project::homework("");
    let manifest =
        "function = 'square'\ncases = [{ group = 'a', call = 'square(3)', returns = '9' }]";
    let square = "def square(n): return n * n\n";
    project
        .remove("cases/digits/sample/1.in")
        .remove("cases/digits/sample/1.ans");
    project
        .write("cases/digits/problem.toml", manifest)
        .write("class/a/hw.py", format!("{square}{DOUBLE}"))
        .write("class/b/hw.py", square)
        .write(
            "class/c/q1.py",
            format!("sqare = lambda n: n * n\n{DOUBLE}"),
        )
        .write("class/d/hw.py", square)
        .write("class/d/.q1.py", DOUBLE)
        .write(
            "class/e/q1.py",
            format!("power = lambda n: n * n\n{DOUBLE}"),
        )
        .write(
            "class/f/q2.py",
            "def square(n):\n input('Press Enter')\n return n * n",
        )
        .write(
            "class/g/q2.py",
            "def square(n):\n n = int(input())\n return n * n",
        );
    assert_eq!(
        project.totals("class"),
        [
            "a: misnamed 70 = none",
            "b: 0 70 = 70",
            "c: 30 misnamed = none",
            "d: misnamed 70 = none",
            "e: 30 misnamed = none",
            "f: 0 refused = none",
            "g: 0 0 = 0"
        ]
    );
}

#[test]
fn a_function_gets_no_points_for_a_fault_that_the_driver_hides() {
    needs!("python3");
    let project = Project::empty();
    let manifest =
        "function = 'wrap'\ncases = [{ group = 'a', call = 'wrap([3])', returns = '[3]' }]";
    let set_up =
        "START = []\ndef fill():\n START.append(0)\n return START\ndef wrap(a): return START + a\n";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", "def wrap(a, out=[]):\n out += a\n return out")
        .write(
            "class/b.py",
            "out = []\ndef wrap(a):\n out.extend(a)\n return out\nprint(wrap([1]))",
        )
        .write("class/c.py", format!("{set_up}table = fill()"))
        .write("class/d.py", format!("{set_up}fill()"))
        .write(
            "class/e.py",
            "seen = {}\ndef wrap(a): return seen.setdefault(a[0], [a.pop()])",
        );
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: refused, ? c.py: refused, ? d.py: WA, ? e.py: AC"
    );
}

#[test]
fn a_function_that_keeps_the_items_of_another_call_gets_no_mark() {
    needs!("python3");
    let project = Project::empty();
    let manifest = r#"function = 'unique'
cases = [
    { group = 'a', call = 'unique(["é", "é"])', returns = '["é"]' },
    { group = 'a', call = 'unique([2])', returns = '[2]' },
]"#;
    let kept = "def unique(a, out=[]):\n out += [x for x in a[:1] if x not in out]\n return out";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", kept)
        .write("class/b.py", "def unique(a): return a[:1]");
    assert_eq!(
        crate::crediting::marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: AC"
    );
}

#[test]
fn a_function_that_prints_too_much_gets_no_zero() {
    needs!("python3");
    let class = [
        "def f():\n print('x' * 2 ** 21)\n return 6",
        "def f():\n print('x')\n return 7",
    ];
    let limits = "limits = { output = '1MiB' }";
    assert_eq!(marks_for_call(limits, "f()", "6", &class), "refused WA");
}

#[test]
fn a_function_that_a_later_one_replaces_gets_no_zero() {
    needs!("python3");
    let class = [
        "def f(n): return 2 * n\ndef f(n, m): return n",
        "def f(n): pass\ndef f(n): return n + 1",
    ];
    assert_eq!(marks_for_call("", "f(3)", "6", &class), "refused WA");
}

#[test]
fn a_result_that_is_off_by_a_rounding_error_gets_no_zero() {
    needs!("python3");
    let project = Project::empty();
    let manifest = "function = 'f'\ncases = [{ group = 'a', call = 'f()', returns = '[0.3]' }]";
    project
        .write("p/problem.toml", manifest)
        .write("class/a.py", "def f(): return [0.1 + 0.2]")
        .write("class/b.py", "def f(): return [0.3001]")
        .write("class/c.py", "import maths\ndef f(): return [0.3]");
    let rows = project.rows("./p class", 0);
    assert_eq!(marks(&rows), "? a.py: refused, ? b.py: WA, ? c.py: refused");
    assert!(rows[2].to_string().contains("maths"), "{}", rows[2]);
}

#[test]
fn a_function_with_test_in_its_name_may_be_the_answer() {
    needs!("python3");
    let class = [
        "def prime_test(n): return True",
        "def test_prime(): assert is_prime(3)",
    ];
    assert_eq!(
        marks_for_call("", "is_prime(3)", "True", &class),
        "refused RTE"
    );
}

#[test]
fn a_fault_outside_the_function_gives_neither_a_zero_nor_points() {
    needs!("python3");
    let right = "def f(n):\n    \"\"\"Twice n.\"\"\"\n    return 2 * n\n";
    let open = "def g(n):\n    \"\"\"Half of n.\n    return n / 2\n";
    let twice = "m = int(input())\ndef f(n): return n\ndef f(n=m): return 2 * n";
    let class = [
        &format!("{open}{right}"),
        &format!("{right}>>> f(3)\n6\n"),
        &format!("from math import squareroot\n{right}"),
        &format!("{right} def g(n):\n    return n\n"),
        &format!("import maht\n{right}"),
        &format!("import randon\n{right}"),
        "def g(n): pass\ndef f(n):\n    \"\"\"Twice n.\n    return 2 * n\n",
        "def f(n):\n    n *= 2\nreturn n\n",
        twice,
    ];
    assert_eq!(
        marks_for_call("", "f(3)", "6", &class),
        "refused refused refused refused refused refused CE CE AC"
    );
}

/// The mark of each program, on a problem with one call. `keys` start its manifest.
fn marks_for_call(keys: &str, call: &str, returns: &str, class: &[&str]) -> String {
    let project = Project::empty();
    let (name, _) = call.split_once('(').unwrap();
    let case = format!("{{ group = 'a', call = '{call}', returns = '{returns}' }}");
    project.write(
        "p/problem.toml",
        format!("{keys}\nfunction = '{name}'\ncases = [{case}]"),
    );
    for (letter, code) in ('a'..).zip(class) {
        project.write(&format!("class/{letter}.py"), code);
    }
    let marks = marks(&project.rows("./p class", 0));
    Vec::from_iter(marks.split(", ").flat_map(|row| row.rsplit(' ').next())).join(" ")
}

#[test]
fn a_result_that_depends_on_the_order_of_a_set_gets_no_mark() {
    needs!("python3");
    let lucky = "def f(a): return list(set(a))";
    let class = [
        lucky,
        "def f(a):\n seen = set(a)\n return sorted(seen, key=a.index)",
    ];
    let [call, returns] = [r#"f(["pear", "fig", "pear"])"#, r#"["pear", "fig"]"#];
    assert_eq!(marks_for_call("", call, returns, &class), "refused AC");
}

#[test]
fn a_problem_whose_answers_cannot_tell_right_from_wrong_grades_nobody() {
    needs!("python3");
    for (reference, error) in [
        ("def f(a): return list(set(a))", "order of a set"),
        ("def f(a): a.sort()", "an empty function would pass"),
    ] {
        let manifest = "function = 'f'\nreference = 'ref.py'\ncases = [{ group = 'a', call = 'f([\"pear\", \"fig\"])' }]";
        let project = Project::empty();
        project
            .write("p/problem.toml", manifest)
            .write("p/solutions/ref.py", reference)
            .write("class/a.py", "def f(a): pass");
        project
            .run("grade ./p class")
            .code(2)
            .stderr(says(&[error]));
    }
}

#[test]
fn a_function_whose_set_up_follows_unknown_input_gets_no_zero() {
    needs!("python3");
    let program = |set_up: &str| {
        format!(
            "T = []\ndef f(n): return sum(T) * n\ndef main():\n a, b = input().split()\n {set_up}\n print(f(1))\nmain()"
        )
    };
    let class = [&*program("T.append(2)"), &program("pass")];
    assert_eq!(marks_for_call("", "f(3)", "6", &class), "refused WA");
}

#[test]
fn a_table_that_input_fills_or_overwrites_gives_no_mark() {
    needs!("python3");
    let function = "def f(n): return T[n]\n";
    let class = [
        &*format!("T = {{}}\n{function}s = input()\nif s.isalpha():\n T = {{3: 6}}"),
        &format!("T = {{3: 6}}\n{function}T = input().split()"),
        &format!("T = {{3: 6}}\n{function}T = f(int(input()))"),
        &format!("T = {{}}\n{function}s = input()\nif s.isalpha():\n print(f(3))"),
    ];
    assert_eq!(
        marks_for_call("", "f(3)", "6", &class),
        "refused refused AC RTE"
    );
}

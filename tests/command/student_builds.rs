//! Programs that work on their author's machine, and must not lose points to the way they are built.

use crate::crediting::{class_of, marks};
use crate::doubtful_programs::{GRADE, MAIN, TRIPLE, util};
use crate::project::{Project, needs};

#[test]
fn a_python_project_is_run_as_its_author_ran_it() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\nrho\nzeta\n", &[]);
    let calls = |import: &str| format!("{import}\nprint(double(int(input())))\n");
    let solves = "def solve():\n    print(2 * int(input()))\n";
    for (file, text) in [
        ("alpha/src/main.py", &*calls("from src.util import double")),
        ("alpha/src/util.py", &util(2)),
        ("alpha/src/__init__.py", ""),
        ("beta/app/main.py", &calls("from lib.util import double")),
        ("beta/lib/util.py", &util(2)),
        // A file of another task does not take the place of a standard module.
        (
            "eta/hw/main.py",
            "import math\nprint(math.prod([2, int(input())]))\n",
        ),
        ("eta/math.py", &util(3)),
        ("rho/main.py", "__import__('work').solve()\n"),
        ("rho/work.py", solves),
        ("zeta/main.py", TRIPLE),
        ("zeta/main_v2.py", crate::project::RIGHT_PY),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: AC, beta: AC, eta: AC, rho: AC, zeta: several_programs"
    );
}

#[test]
fn a_program_that_cannot_reach_a_file_of_its_upload_gets_no_mark() {
    needs!("python3", "gcc", "g++");
    let python = util(2);
    let call = "int main() { return twice(0); }";
    let [includes, links] = [
        "#include \"../include/util.h\"",
        "extern \"C\" int twice(int);",
    ]
    .map(|start| format!("{start}\n{call}"));
    let twice = "int twice(int n) { return 2 * n; }";
    for (main, helper, mark) in [
        (
            ("main.py", MAIN),
            ("util 2.py", &*python),
            "several_programs",
        ),
        (("main.py", MAIN), ("shapes.py", &python), "refused"),
        (
            ("main.py", "input(); open('words.txt')"),
            ("words.txt", "a"),
            "several_programs",
        ),
        (
            (
                "main.c",
                r#"#include <stdio.h>
                int main() { getchar(); return !fopen("./words.txt", "r"); }"#,
            ),
            ("words.txt", "a"),
            "several_programs",
        ),
        (
            (
                "main.py",
                "input()\ntry: open('words.txt')\nexcept: print(0)",
            ),
            ("words.txt", "a"),
            "several_programs",
        ),
        (
            ("main.py", "input() # open('words.txt')"),
            ("words.txt", "a"),
            "WA",
        ),
        (
            ("main.py", "input(); open('input.txt')"),
            ("input.txt", "1"),
            "RTE",
        ),
        (
            ("__main__.py", "from . import util\ninput()"),
            ("util.py", &python),
            "several_programs",
        ),
        (("main.c", &includes), ("util.h", twice), "several_programs"),
        (("main.c", &includes), ("shapes.h", twice), "refused"),
        (("main.cpp", &links), ("lib.c", twice), "several_programs"),
    ] {
        let project = class_of("alpha\n", &[]);
        for (name, source) in [main, helper] {
            project.write(&format!("class/alpha/{name}"), source);
        }
        assert_eq!(
            marks(&project.rows(GRADE, 0)),
            format!("alpha: {mark}"),
            "{helper:?}"
        );
    }
}

#[test]
fn text_in_a_legacy_encoding_costs_no_points() {
    needs!("python3", "g++");
    let project = Project::empty();
    let cpp = "#include <iostream>\nint main() { std::cout << \"Да\"; }";
    project
        .write(
            "cases/yes/problem.toml",
            "limits = { time = '2s', memory = '256MiB' }",
        )
        .write("cases/yes/1.in", "\n")
        .write("cases/yes/1.ans", "Да\n")
        .write("class/alpha.py", b"# coding: cp1251\nprint('\xc4\xe0')\n")
        .write("class/beta.C", cpp);
    let verdicts = |code| {
        Vec::from_iter(
            project
                .rows("yes class", code)
                .iter()
                .map(|row| row["verdict"].clone()),
        )
    };
    assert_eq!(verdicts(0), ["AC", "AC"]);
    project.write("cases/yes/1.ans", b"\xc4\xe0\n");
    assert_eq!(verdicts(3), ["JE", "JE"]);
}

#[test]
fn the_reason_for_an_open_mark_quotes_no_secret_case() {
    needs!("python3");
    let project = Project::homework("");
    let program = "n = input()\nprint(9 if n == '3' else open(n + '/table.txt'))\n";
    project
        .write("cases/digits/secret/1.in", "424242\n")
        .write("cases/digits/secret/1.ans", "0\n")
        .write("class/101/main.py", program)
        .write("class/101/table.txt", "")
        .write("class/102/main.py", "");
    let rows = project.rows("digits class --roster roster.csv --feedback out", 0);
    assert_eq!(rows[0]["status"], "several_programs");
    let feedback = project.read("out/Alpha_Delta_101.digits.txt");
    assert!(!feedback.contains("424242"), "{feedback}");
}

#[test]
fn java_starts_at_the_class_that_the_file_is_named_after() {
    needs!("javac");
    let project = Project::homework("");
    let class = |name, printed| {
        format!(
            "class {name} {{ public static void main(String[] a) {{ System.out.println({printed}); }} }}\n"
        )
    };
    project.write("Square.java", class("Helper", 0) + &class("Square", 9));
    project.run("judge digits Square.java").success();
}

#[test]
fn neither_a_guessed_encoding_nor_void_main_gives_a_zero() {
    needs!("gcc");
    let project = Project::empty();
    let program = |text: &[u8]| {
        [
            b"#include <stdio.h>\nvoid main() { printf(\"",
            text,
            b"5\\n\"); }\n",
        ]
        .concat()
    };
    project
        .write(
            "cases/price/problem.toml",
            "limits = { time = '2s', memory = '256MiB' }",
        )
        .write("cases/price/1.in", "\n")
        .write("cases/price/1.ans", "£5\n")
        .write("class/alpha.c", program("£".as_bytes()))
        .write("class/beta.c", program(b"\xa3"))
        .write("class/eta.c", program(b"$"));
    assert_eq!(
        marks(&project.rows("price class", 0)),
        "? alpha.c: AC, ? beta.c: refused, ? eta.c: WA"
    );
}

#[test]
fn a_character_that_ends_in_the_byte_for_a_backslash_gives_no_zero() {
    needs!("gcc");
    let project = Project::empty();
    let program = b"#include <stdio.h>\nint main() { //\x89\xc2\x94\\\nputs(\"5\");\n}\n";
    project
        .write("five/1.in", "\n")
        .write("five/1.ans", "5\n")
        .write("class/alpha.c", program)
        .write("class/beta.c", b"int main() {} // d\xe9j\xe0\n");
    assert_eq!(
        marks(&project.rows("./five class", 0)),
        "? alpha.c: refused, ? beta.c: WA"
    );
}

#[test]
fn a_program_that_works_only_without_optimisation_gets_no_mark() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    // `solve` lacks its `return`. Without optimisation, the result stays in its register.
    let program = |factor| {
        format!(
            "#include <stdio.h>\n\
             long times(long n) {{ return {factor} * n; }}\n\
             long solve(long n) {{ times(n); }}\n\
             int main() {{ long n; scanf(\"%ld\", &n); printf(\"%ld\", solve(n)); }}"
        )
    };
    project
        .write("class/alpha.c", program(2))
        .write("class/beta.c", program(3));
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: WA");
    assert!(rows[0].to_string().contains("a missing `return`"));
}

#[test]
fn a_program_that_passes_only_with_optimisation_gets_no_mark() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    // Without optimisation, `sum` has what `dirty` left on the stack.
    let program = |factor| {
        format!(
            "#include <stdio.h>\n\
             long dirty(long n) {{ long left = 7; return left + n; }}\n\
             long solve(long n) {{ long sum; return sum * {factor} + 2 * n; }}\n\
             int main() {{ long n; scanf(\"%ld\", &n); dirty(n); printf(\"%ld\", solve(n)); }}"
        )
    };
    project
        .write("class/alpha.c", program(1))
        .write("class/beta.c", program(0));
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: AC");
    assert!(rows[0].to_string().contains("`sum` before it is set"));
}

#[test]
fn a_student_is_told_what_is_missing_if_a_sample_shows_it() {
    needs!("python3");
    let project = Project::empty();
    project
        .write("p/sample/1.in", "1\n")
        .write("p/sample/1.ans", "1\n")
        .write("p/secret/1.in", "hidden\n")
        .write("p/secret/1.ans", "1\n")
        .write("class/alpha.py", "import absent")
        .write(
            "class/beta.py",
            "n = input()\nprint(n if n == '1' else __import__(n))",
        );
    project.rows("./p class --feedback out", 0);
    assert!(project.read("out/alpha.p.txt").contains("'absent'"));
    assert!(!project.read("out/beta.p.txt").contains("hidden"));
}

#[test]
fn a_mistake_on_the_first_case_does_not_hide_a_doubt_about_the_others() {
    needs!("python3", "gcc");
    let project = Project::empty();
    project
        .write("p/1.in", "0\n")
        .write("p/1.ans", "none\n")
        .write("p/2.in", "12")
        .write("p/2.ans", "12\n");
    let c = |rest: &str| {
        format!(
            "#include <stdio.h>\nint read_it() {{ int n; scanf(\"%d\", &n); return n; }}\n\
             int solve() {{ read_it(); }}\nint main() {{ {rest} }}"
        )
    };
    project
        .write("class/a.py", "print(input())\ninput()")
        .write(
            "class/b.py",
            "import math\nn = int(input())\nprint(n and math.later(n))",
        )
        .write("class/c.py", "import sys\nprint(sys.stdin.readline()[:-1])")
        .write("class/d.c", c("printf(\"%d\", read_it()); return 1;"))
        .write("class/e.c", c("printf(\"%d\", solve());"))
        .write("class/f.py", "print(1 // (int(input()) - 12))");
    assert_eq!(
        marks(&project.rows("./p class --score-by cases", 0)),
        "? a.py: refused, ? b.py: refused, ? c.py: refused, ? d.c: refused, ? e.c: refused, ? f.py: WA"
    );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: RTE, ? b.py: WA, ? c.py: WA, ? d.c: RTE, ? e.c: WA, ? f.py: WA"
    );
}

#[test]
fn other_work_in_place_of_the_standard_library_gives_no_zero() {
    needs!("python3", "gcc");
    let project = class_of("alpha\nbeta\neta\nrho\nzeta\n", &[]);
    let c = |header: &str| {
        format!(
            "#include <stdio.h>\n#include {header}\n\
             int main() {{ char s[9]; scanf(\"%8s\", s); printf(\"%d\", twice(atoi(s))); }}"
        )
    };
    let twice = "int twice(int n) { return 2 * n; }";
    let unfinished = "int atoi(const char *s) { return 0; }";
    let python = "import statistics\nfrom util import double\nprint(double(statistics.mean([int(input())])))";
    for (file, text) in [
        ("alpha/main.py", python),
        ("alpha/util-1.py", &util(2)),
        ("alpha/statistics-1.py", "def mode(): pass"),
        ("beta/main.py", python),
        ("beta/util-1.py", &util(3)),
        ("eta/main.c", &c("<ctype.h>")),
        ("eta/twice.c", twice),
        ("eta/practice/atoi.c", unfinished),
        // This program asks for the student's own version.
        ("rho/main.c", &c("\"own.h\"")),
        ("rho/own.h", "int atoi(const char *s);"),
        ("rho/own.c", unfinished),
        ("rho/twice.c", twice),
        ("zeta/main.c", &c("<ctype.h>")),
        ("zeta/twice.c", &twice.replace('2', "3")),
    ] {
        project.write(&format!("class/{file}"), text);
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: WA, eta: several_programs, rho: WA, zeta: WA"
    );
}

#[test]
fn a_program_that_needs_a_locale_gets_no_zero() {
    needs!("gcc", "g++");
    let project = Project::empty();
    project.write("p/1.in", "1\n").write("p/1.ans", "ímpar\n");
    let program = |locale: &str, print: &str| {
        format!(
            "#include <locale.h>\n#include <stdio.h>\n#include <wchar.h>\n\
             int main() {{ getchar(); setlocale(LC_ALL, \"{locale}\"); {print}; }}"
        )
    };
    project
        .write("class/a.c", program("xx_XX.UTF-8", "wprintf(L\"ímpar\")"))
        .write("class/a2.c", program("xx_XX.UTF-8", "putwchar(L'í')"))
        .write("class/b.c", program("Portuguese", "puts(\"par\")"))
        .write("class/c.c", program("C.UTF-8", "wprintf(L\"par\")"))
        .write(
            "class/d.cpp",
            "#include <iostream>\nint main() { std::cin.imbue(std::locale(\"xx_XX\")); std::cout << \"ímpar\"; }",
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.c: refused, ? a2.c: refused, ? b.c: WA, ? c.c: WA, ? d.cpp: refused"
    );
}

#[test]
fn a_program_that_needs_the_students_folders_or_compiler_gets_no_zero() {
    needs!("python3", "gcc", "g++");
    let project = class_of("alpha\nbeta\neta\nrho\nzeta\n", &[]);
    let after = |start: &str| format!("import os\n{start}\nprint(2 * int(input()))");
    let cpp = "#include <stdio.h>\nvoid f(int &n) { n *= 2; }\n\
        int main() { int n; scanf(\"%d\", &n); f(n); printf(\"%d\", n); }";
    project
        .write(
            "class/alpha/main.py",
            after("os.chdir(os.path.expanduser('~/Documents'))"),
        )
        .write("class/beta/main.py", after("open('output/log.txt', 'w')"))
        .write("class/eta/main.py", after("open('test.json')"))
        .write("class/eta/test.json", "{}")
        .write("class/rho/main.C", cpp)
        .write("class/zeta/main.c", cpp.replace("*= 2", "*= 3"));
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: refused, beta: refused, eta: several_programs, rho: refused, zeta: CE"
    );
}

#[test]
fn a_global_that_the_c_library_has_too_gives_no_zero() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    let main =
        "#include <stdio.h>\nint main() { long n; scanf(\"%ld\", &n); printf(\"%ld\", 2 * n); }";
    project
        .write(
            "class/alpha.c",
            format!("  int used[9] = {{0}}, free[9] = {{0}};\n{main}"),
        )
        .write(
            "class/beta.c",
            format!("int used = 0; int used = 1;\n{main}"),
        );
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: CE");
    assert!(rows[0].to_string().contains("its own `free`"));
}

#[test]
fn a_program_whose_fault_the_optimiser_removes_gets_no_mark() {
    needs!("gcc");
    let project = Project::empty();
    project.write("p/problem.toml", "limits = { time = '1s' }");
    for (name, n) in (1..).zip([1, 2, 3, 4, 5, 6, 7, 50_000]) {
        project
            .write(&format!("p/secret/{name}.in"), format!("{n}\n"))
            .write(&format!("p/secret/{name}.ans"), format!("{}\n", 2 * n));
    }
    let program = |locals: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main() {{ int n, sum = 0; scanf(\"%d\", &n); {locals};\n\
             for (int i = 0; i < n; i++) {{ two[i] = 2; sum += two[i]; }} printf(\"%d\", sum); }}"
        )
    };
    project
        .write("class/a.c", program("int two[9]"))
        .write("class/b.c", program("int two[n]"))
        .write(
            "class/c.c",
            program("int *two = malloc(4 * n), mean = n / sum; if (n < 0) return mean"),
        )
        .write(
            "class/d.c",
            program("int *two = malloc(4 * n), *p = malloc(4); free(p); free(p)"),
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.c: refused, ? b.c: AC, ? c.c: refused, ? d.c: refused"
    );
}

#[test]
fn a_c_program_gets_no_mark_that_only_the_judges_build_or_buffer_explains() {
    needs!("gcc");
    let project = Project::empty();
    project.write(
        "p/problem.toml",
        "limits = { time = '300ms', memory = '64MiB' }\n\
         cases = [{ group = 'a', input = '0', answer = '0' }, { group = 'a', input = '3', answer = '6' }]",
    );
    let program = |before: &str, body: &str| {
        format!("#include <stdio.h>\n{before}\nint main() {{ int n = 0;\n{body} }}")
    };
    let read = "scanf(\"%d\", &n);";
    let twice = |end: &str| format!("int twice(int n) {{ return {end} : 2 + twice(n - 1); }}");
    let calls = format!("{read} printf(\"%d\", twice(n));");
    let opens = |test: &str| {
        format!(
            "#{test} ONLINE_JUDGE\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\n{read} printf(\"%d\", 2 * n);"
        )
    };
    let waits = |factor: u8| {
        format!(
            "{read} printf(\"%d\", {factor} + 2 * n); char c = 0; while (c != 'q') scanf(\" %c\", &c);"
        )
    };
    project
        .write("class/a.c", program(&twice("n == 1 ? 2"), &calls))
        .write("class/b.c", program(&twice("n == 0 ? 0"), &calls))
        .write("class/c.c", program("", &opens("ifdef")))
        .write("class/d.c", program("", &opens("ifndef")))
        .write("class/e.c", program("", &waits(0)))
        .write("class/f.c", program("", &waits(1)))
        .write(
            "class/g.c",
            program(
                "",
                &format!("{read} int big = n * 1073741824; printf(\"%d\", big / 1073741824 * 2);"),
            ),
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.c: refused, ? b.c: AC, ? c.c: refused, ? d.c: AC, ? e.c: refused, ? f.c: TLE, ? g.c: refused"
    );
}

#[test]
fn a_template_gets_no_zero_beside_a_header_with_the_program() {
    needs!("gcc");
    let project = class_of("alpha\nbeta\n", &[]);
    let program = |body: &str| format!("#include <stdio.h>\nint main() {{\n{body}\n}}");
    let right = program("long n; scanf(\"%ld\", &n); printf(\"%ld\", 2 * n);");
    project
        .write("class/alpha/main.c", program("puts(\"Hello\");"))
        .write("class/alpha/twice.h", right)
        .write("class/beta/main.c", program("puts(\"Hello\");"))
        .write("class/beta/twice.h", "int twice(int);");
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: WA"
    );
}

#[test]
fn a_failure_beside_a_helper_that_a_library_may_replace_gets_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\n", &[]);
    for (student, module) in [("alpha", "operator"), ("beta", "util")] {
        project
            .write(
                &format!("class/{student}/main.py"),
                format!("import {module}\nprint({module}.add(int(input())))"),
            )
            .write(
                &format!("class/{student}/{module}.py"),
                "def add(a, b): return a + b",
            );
    }
    assert_eq!(marks(&project.rows(GRADE, 0)), "alpha: refused, beta: RTE");
}

#[test]
fn a_program_that_prints_as_only_a_terminal_allows_gets_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    let answers = "print(2 * int(input()), flush=True)\n";
    project
        .write(
            "class/alpha.py",
            format!("{answers}open('/dev/stdout', 'w')"),
        )
        .write("class/beta.py", "import os\nos.system('cls')")
        .write(
            "class/eta.py",
            "import os\nos.system('echo ' + str(2 * int(input())))",
        );
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: refused, beta: WA, eta: refused"
    );
}

//! Programs that may work on the student's machine, and fail on this one.

use crate::crediting::{class_of, marks};
use crate::doubtful_programs::GRADE;
use crate::homework::DOUBLE;
use crate::project::{Project, needs};

#[test]
fn a_program_that_needs_what_is_not_installed_gets_no_mark() {
    needs!("python3", "gcc", "g++");
    let project = class_of("alpha\nbeta\neta\niota\nkappa\nmu\nnu\ntheta\nzeta\n", &[]);
    project
        .write("class/zeta.py", "import math\nmath.factorial(4 / 2)")
        .write("class/alpha.py", format!("import absent\n{DOUBLE}"))
        .write("class/beta.c", "#include <conio.h>\nint main() {}")
        .write("class/eta.c", "int main() { int n; scanf_s(\"%d\", &n); }")
        .write("class/theta.c", "int main() { return count; }")
        .write("class/iota.cpp", "int main() { return strrev(0); }")
        .write("class/kappa.cpp", "int main() { return count; }")
        .write("class/mu.py", "import math\nmath.later()")
        .write(
            "class/nu.py",
            "import locale\nlocale.setlocale(locale.LC_ALL, 'xx_XX')",
        );
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: refused, beta: refused, eta: refused, iota: refused, kappa: CE, mu: refused, nu: refused, theta: CE, zeta: refused"
    );
}

#[test]
fn a_program_in_a_newer_version_of_its_language_gets_no_0() {
    needs!("python3", "gcc", "javac");
    let project = class_of("alpha\nbeta\neta\niota\nkappa\nmu\ntheta\n", &[]);
    let java = "void main() { IO.println(2 * Long.parseLong(IO.readln())); }";
    let c = "#include <stdio.h>\nint main() { bool t = true; long n; scanf(\"%ld\", &n); printf(\"%ld\", n << t); }";
    let short_main = "class A { static void main() { System.out.print(2 * new java.util.Scanner(System.in).nextLong()); } }";
    project
        .write("class/alpha.py", format!("type Number = int\n{DOUBLE}"))
        .write("class/beta.c", c)
        .write(
            "class/iota.py",
            format!("class Node:\n def f(rest: Node): pass\n{DOUBLE}"),
        )
        .write(
            "class/kappa.py",
            format!("try: pass\nexcept OSError, EOFError: pass\n{DOUBLE}"),
        )
        .write(
            "class/mu.java",
            short_main
                .replace("main()", "main(String[] a)")
                .replace("{ static", "{\n static"),
        )
        .write("class/eta.java", java)
        .write("class/theta.java", short_main);
    for row in project.rows(GRADE, 0) {
        assert!(
            row["status"] == "refused" || row["verdict"] == "AC",
            "{row}"
        );
    }
}

#[test]
fn a_right_program_that_waits_for_a_key_gets_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\neta\n", &[]);
    project
        .write("class/alpha.py", format!("{DOUBLE}\ninput('Press Enter')"))
        .write("class/eta.py", format!("{DOUBLE}\nprint('Press any key')"))
        .write("class/beta.py", "input(); print('none'); input()");
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: refused, beta: RTE, eta: refused"
    );
}

#[test]
fn a_program_that_expects_a_keyboard_or_a_last_newline_gets_no_mark() {
    needs!("python3", "gcc");
    let project = Project::empty();
    let c = |rest: &str| {
        format!("#include <stdio.h>\nint main() {{ int a, b; scanf(\"%d\", &a); {rest} }}")
    };
    project
        .write("p/problem.toml", "limits.time = '200ms'")
        .write("p/sample/1.in", "1 23")
        .write("p/sample/1.ans", "23\n")
        .write(
            "class/a.py",
            "import sys\nprint(sys.stdin.readline()[2:-1])",
        )
        .write("class/b.py", "print(input()[:-1])")
        .write(
            "class/c.c",
            c("rewind(stdin); scanf(\"%d\", &b); printf(\"%d\", b);"),
        )
        .write(
            "class/d.c",
            c("while (getchar() != '\\n'); puts(\"23\"); while (getchar() != '\\n');"),
        )
        .write(
            "class/e.c",
            c("fseek(stdin, 0, SEEK_SET); scanf(\"%d\", &b); printf(\"%d\", b);"),
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: WA, ? c.c: refused, ? d.c: refused, ? e.c: refused"
    );
}

#[test]
fn a_stub_gets_no_0_beside_a_program_that_cannot_run_here() {
    needs!("python3", "gcc", "node");
    let project = class_of("alpha\nbeta\neta\ntheta\n", &[]);
    for student in ["alpha", "beta", "theta"] {
        project.write(&format!("class/{student}/pairs.py"), "n = int(input())");
    }
    project
        .write("class/alpha/hw3.py", format!("{DOUBLE}input()"))
        .write(
            "class/beta/Source.c",
            "int main() { int n; scanf_s(\"%d\", &n); }",
        )
        .write(
            "class/eta/main.js",
            "console.log(2 * require('./utils').read())",
        )
        .write(
            "class/eta/Utils.js",
            "exports.read = () => require('fs').readFileSync(0, 'utf8')",
        )
        .write(
            "class/theta/test_it.py",
            "import absent\nabsent.check(input())",
        );
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: several_programs, beta: several_programs, eta: several_programs, theta: WA"
    );
}

#[test]
fn a_java_program_that_uses_a_class_of_the_course_gets_no_mark() {
    needs!("javac");
    let project = class_of("alpha\nbeta\neta\ntheta\n", &[]);
    for (student, read) in [
        ("alpha", "StdIn.readLong()"),
        ("beta", "new Keyboard().next()"),
        ("eta", "new Scanner(System.in).nextLong()"),
        ("theta", "MAX"),
    ] {
        let main =
            format!("public static void main(String[] a) {{ System.out.print(2 * {read}); }}");
        project.write(
            &format!("class/{student}.java"),
            format!("class A {{ {main} }}"),
        );
    }
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: refused, beta: refused, eta: CE, theta: CE"
    );
}

#[test]
fn a_program_that_another_toolchain_runs_gets_no_0() {
    needs!("python3", "gcc", "g++", "javac", "node");
    let cpp = |top: &str, returns: &str, first: &str| {
        format!(
            "#include <iostream>\n#include <cmath>\n{top}\n{returns} main() {{ long n; std::cin >> n; {first}; std::cout << 2 * n; }}"
        )
    };
    let java = |read: &str| {
        format!(
            "class A {{ record N(long v) {{}} public static void main(String[] a) {{ {read} System.out.print(2 * n); }} }}"
        )
    };
    let programs = [
        ("py", r#"print(f"{"\n".join([str(2 * int(input()))])}")"#.into()),
        ("py", "print(f'{\n2 * int(input())\n}')".into()),
        ("py", "print(2 * int(input().replace(',', '', count=1)))".into()),
        ("js", "new Set().union(new Set()); console.log(2 * require('fs').readFileSync(0, 'utf8'))".into()),
        ("c", "#include <stdio.h>\nconstexpr int two = 2;\nint main() { long n; scanf(\"%ld\", &n); printf(\"%ld\", two * n); }".into()),
        ("cpp", cpp("", "void", "")),
        ("cpp", cpp("int y1;", "int", "")),
        ("cpp", cpp("", "int", "if (!std::cin) throw std::exception(\"no\")")),
        ("java", java("Object o = new N(new java.util.Scanner(System.in).nextLong()); if (o instanceof N(long n))")),
        ("java", java("long n = Long.parseLong(System.console().readLine());")),
    ];
    let project = class_of("alpha\n", &[]);
    for (number, (extension, code)) in programs.iter().enumerate() {
        project.write(&format!("class/s{number}.{extension}"), code);
    }
    let rows = project.rows("pairs class", 0);
    assert_eq!(rows.len(), programs.len());
    for row in rows {
        assert!(
            row["status"] == "refused" || row["verdict"] == "AC",
            "{row}"
        );
    }
}

#[test]
fn a_program_that_the_sandbox_or_the_platform_stops_gets_no_0() {
    needs!("python3", "gcc", "g++");
    let python = [
        "import os; os.getlogin()",
        "import os; os.get_terminal_size()",
        "import os; os.chdir(r'C:\\Users\\alpha')",
        "import os; os.chdir('/Users/alpha')",
        "import getpass; getpass.getuser()",
        "import subprocess; subprocess.run('clear', shell=True)",
        "import multiprocessing; multiprocessing.Pool(2)",
        "from asyncio.windows_events import NULL",
        "try: (2).is_integer()\nexcept Exception: print('invalid')",
        "import sqlite3; sqlite3.connect('a.db').execute('CREATE TABLE t (n)')",
        "import sqlite3\ntry: sqlite3.connect('a.db').execute('CREATE TABLE t (n)')\nexcept sqlite3.Error: exit()",
        "def largest(values: List[int]) -> int: pass",
        "import termios; termios.tcgetattr(0)",
        "import tkinter; tkinter.Tk()",
        "import os; os.environ['USERNAME']",
        "'a'.encode('ansi')",
        "get_ipython().system('ls')",
        "from math import *\nsumprod([1], [2])",
    ];
    let c = |top: &str, main: &str, first: &str| {
        format!(
            "#include <stdio.h>\n{top}\nint {main}() {{\n{first};\nlong n; scanf(\"%ld\", &n); printf(\"%ld\", 2 * n); }}"
        )
    };
    let headers = "#include <algorithm>\n#include <cstdint>";
    let programs = [
        ("c", c("", "main", "long most = 1'000'000")),
        ("c", c("", "main", "long most = 10'000")),
        ("c", c("", "main", "errno_t error")),
        ("cpp", c("", "_tmain", "")),
        ("c", c("", "main1", "")),
        ("c", c("int seats, free;", "main", "free = 3")),
        ("c", c("void exit() {}", "main", "")),
        ("c", c("", "main", "constexpr int none = 0")),
        ("cpp", c(headers, "main", "int64_t a; std::max(a, 0LL)")),
        ("cpp", c(headers, "main", "int64_t a; std::min(0LL, a)")),
    ];
    let project = class_of("alpha\n", &[]);
    let python = python.map(|first| ("py", format!("{first}\n{DOUBLE}")));
    for (number, (extension, code)) in python.iter().chain(&programs).enumerate() {
        project.write(&format!("class/s{number}.{extension}"), code);
    }
    let rows = project.rows("pairs class", 0);
    assert_eq!(rows.len(), python.len() + programs.len());
    for row in rows {
        assert!(
            row["status"] == "refused" || row["verdict"] == "AC",
            "{row}"
        );
    }
}

#[test]
fn a_mistake_that_fails_on_every_machine_keeps_its_0() {
    needs!("python3", "gcc");
    let project = class_of("alpha\nbeta\neta\niota\nkappa\nmu\ntheta\n", &[]);
    let sized = "int main() { int values[SIZE]; }";
    project
        .write("class/alpha/a.py", "open('input.txt')")
        .write("class/beta/a.py", "from math import *\nprint(count)")
        .write("class/eta/a.py", "prnt(input())")
        .write("class/iota/a.c", sized)
        .write("class/iota/Makefile", "CFLAGS = -DSIZE=10")
        .write("class/kappa/a.py", "import json; json.loads(input() + ']')")
        .write("class/mu/a.py", "import work; input(); raise work.OwnError")
        .write("class/mu/work.py", "class OwnError(Exception): pass")
        .write("class/theta/a.c", sized)
        .write("class/theta/Makefile", "CFLAGS = -DSIZES=10");
    assert_eq!(
        marks(&project.rows(GRADE, 0)),
        "alpha: RTE, beta: RTE, eta: RTE, iota: several_programs, kappa: RTE, mu: RTE, theta: CE"
    );
}

#[test]
fn a_c_program_that_reads_and_prints_rightly_on_windows_gets_no_0() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("p/sample/1.in", "-4\nword\n")
        .write("p/sample/1.ans", "-4 w\n");
    for (name, declared, between, format) in [
        ("a", "int", "fflush(stdin); c = getchar();", "%d"),
        ("b", "int", "fflush(stdin); c = 'x';", "%d"),
        ("c", "long", "c = 'w';", "%ld"),
        ("d", "int", "c = 'w';", "%ld"),
        ("e", "long long", "c = 'w';", "%lld"),
        ("f", "int", "setbuf(stdin, NULL); c = getchar();", "%d"),
        ("g", "long long", "c = 'x';", "%I64d"),
    ] {
        let code = format!(
            "#include <stdio.h>\nint main() {{ {declared} n = 0; char c; scanf(\"%d\", &n); {between} printf(\"{format} %c\", n, c); }}"
        );
        project.write(&format!("class/{name}.c"), code);
    }
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.c: refused, ? b.c: WA, ? c.c: refused, ? d.c: refused, ? e.c: WA, ? f.c: refused, ? g.c: refused"
    );
}

#[test]
fn a_program_that_only_ends_badly_after_its_answer_gets_no_mark() {
    needs!("gcc", "python3");
    let project = Project::empty();
    project
        .write("p/problem.toml", "limits.time = '200ms'")
        .write("p/sample/1.in", "4\n")
        .write("p/sample/1.ans", "8\n");
    let answer = r#"scanf("%d", &n); printf("%d\n", 2 * n);"#;
    for (name, body) in [
        ("a", format!("{answer} while (getchar() != 'q');")),
        ("b", format!("{answer} return getchar();")),
        ("c", format!("{answer} while (1);")),
        (
            "d",
            format!("do {{ {answer} scanf(\" %c\", &key); }} while (key == 'y');"),
        ),
        (
            "e",
            format!("{answer} do {{ key = getchar(); }} while (key != 'q');"),
        ),
        ("f", format!("{answer} puts(\"more\"); return 1;")),
        ("g", format!("{answer} fflush(stdout); __builtin_trap();")),
        ("h", "do { getchar(); } while (1);".into()),
    ] {
        let code = format!("#include <stdio.h>\nint main() {{ int n; char key = 'y'; {body} }}");
        project.write(&format!("class/{name}.c"), code);
    }
    project
        .write("class/i.py", "print(8); exit('Done')")
        .write("class/j.py", "print(8); undefined")
        .write("class/k.py", "while True: print(8)")
        .write("class/l.py", "print(8)\nwhile True: print('9 ' * 9999)");
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.c: refused, ? b.c: refused, ? c.c: refused, ? d.c: refused, ? e.c: refused, \
         ? f.c: RTE, ? g.c: RTE, ? h.c: TLE, ? i.py: refused, ? j.py: RTE, \
         ? k.py: refused, ? l.py: OLE"
    );
}

#[test]
fn an_exit_code_after_the_answer_to_a_later_case_gives_no_mark_and_slowness_does() {
    needs!("python3", "gcc");
    let project = Project::empty();
    for n in 1..4 {
        project
            .write(&format!("p/{n}.in"), format!("{n}\n"))
            .write(&format!("p/{n}.ans"), format!("{n}\n"));
    }
    let exits = "n = int(input())\nprint(ANSWER)\nexit(n == 3)";
    let slow = r#"int n; scanf("%d", &n); while (clock() < CLOCKS_PER_SEC / 4); printf("%d", n);"#;
    project
        .write("p/problem.toml", "limits.time = '200ms'")
        .write("class/a.py", exits.replace("ANSWER", "n"))
        .write("class/b.py", exits.replace("ANSWER", "max(n, 2)"))
        .write("class/c.py", exits.replace("ANSWER", "n % 3"))
        .write(
            "class/d.c",
            format!("#include <stdio.h>\n#include <time.h>\nint main() {{ {slow} }}"),
        );
    for (scoring, b) in [("all", "WA"), ("cases", "refused")] {
        assert_eq!(
            marks(&project.rows(&format!("./p class --score-by {scoring}"), 0)),
            format!("? a.py: refused, ? b.py: {b}, ? c.py: RTE, ? d.c: TLE")
        );
    }
}

#[test]
fn a_handler_or_a_buffer_does_not_turn_a_refusal_into_a_0() {
    needs!("python3", "gcc");
    let project = Project::empty();
    let tried = |code: &str, error: &str| {
        format!("try:\n    {code}\nexcept{error}:\n    print('Invalid')\n")
    };
    project
        .write("p/problem.toml", "limits.time = '100ms'")
        .write("p/1.in", "4\n")
        .write("p/1.ans", "8\n")
        .write("class/a.py", tried("import absent; print(8)", ""))
        .write(
            "class/b.py",
            tried("import absent; print(8)", " ImportError as error"),
        )
        .write(
            "class/c.py",
            tried("input(); print(8); input()", " Exception"),
        )
        .write("class/d.py", tried("print(8 // 0)", ""))
        .write("class/e.py", "print(8)\nwhile True: pass")
        .write(
            "class/f.c",
            "#include <stdio.h>\n#include <unistd.h>\nint main() { puts(\"8\"); sleep(30); }",
        );
    assert_eq!(
        marks(&project.rows("./p class", 0)),
        "? a.py: refused, ? b.py: refused, ? c.py: refused, ? d.py: WA, ? e.py: refused, ? f.c: refused"
    );
}

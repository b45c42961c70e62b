//! Right programs in folders that hold more than the program, as IDEs and habits leave them.

use crate::project::{Project, RIGHT_PY, WRONG_PY, needs, results};
use crate::zips::zip;

/// Grades each list of files as one student's, and asserts that all are accepted.
#[track_caller]
fn assert_accepted(students: &[(&str, &[(&str, &str)])]) {
    let project = Project::with_pairs();
    for (student, files) in students {
        for (name, text) in *files {
            project.write(&format!("class/{student}/{name}"), text);
        }
    }
    let rows = project.rows("pairs class --one-per child", 0);
    assert_eq!(rows.len(), students.len());
    for row in rows {
        assert_eq!(
            row["verdict"], "AC",
            "{}: {} {}",
            row["name"], row["files"], row["message"]
        );
    }
}

#[test]
fn python_starts_at_the_solution() {
    needs!("python3");
    let guarded =
        "def f(n):\n    return 2 * n\nif __name__ == '__main__':\n    print(f(int(input())))\n";
    assert_accepted(&[
        (
            "checked",
            &[
                ("main.py", guarded),
                ("check.py", "from main import f\nprint(f(4))"),
            ],
        ),
        (
            "tested",
            &[
                ("solve.py", RIGHT_PY),
                ("tests/run.py", "import solve\nassert 0"),
            ],
        ),
        (
            "aliased",
            &[("dp.py", RIGHT_PY), ("scratch.py", "import os as dp")],
        ),
        (
            "template",
            &[
                ("main.py", "print('Hi, PyCharm')"),
                ("solution.py", RIGHT_PY),
            ],
        ),
        (
            "leftover",
            &[("solution.py", RIGHT_PY), ("utils.py", "def f(): pass")],
        ),
        (
            "called-test",
            &[("test.py", RIGHT_PY), ("gen.py", "print(7)")],
        ),
        (
            "delegating",
            &[
                ("main.py", "import io2"),
                ("io2.py", RIGHT_PY),
                ("old.py", "input()"),
            ],
        ),
        (
            "near-name",
            &[
                ("main.py", RIGHT_PY),
                ("repairs.py", &format!("input()\n{WRONG_PY}")),
            ],
        ),
    ]);
}

#[test]
fn c_links_what_belongs_and_finds_its_headers() {
    needs!("gcc", "g++");
    let with = |top: &str| {
        format!(
            "#include <stdio.h>\n{top}\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\", f(n)); }}\n"
        )
    };
    let f = "int f(int n) { return 2 * n; }\n";
    let alone = with(f);
    let declared = with("int f(int);");
    let headed = with("#include \"dp.h\"");
    let header = ("dp.h", "int f(int);\n");
    assert_accepted(&[
        ("notes", &[("main.c", &alone), ("notes.c", "unfinished")]),
        ("old", &[("main.c", &alone), ("old.c", f)]),
        (
            "copy",
            &[
                ("main.c", &headed),
                header,
                ("dp.c", f),
                ("draft.c", &format!("{f}//")),
            ],
        ),
        (
            "tests",
            &[
                ("main.c", &declared),
                ("dp.c", f),
                ("tests/dp_test.c", "#include <check.h>"),
            ],
        ),
        (
            "self-test",
            &[
                ("main.c", &headed),
                header,
                (
                    "dp.c",
                    &format!("{f}#ifdef TEST\nint main() {{}}\n#endif\n"),
                ),
            ],
        ),
        (
            "cmake",
            &[
                ("src/main.c", &headed),
                ("include/dp.h", header.1),
                ("src/dp.c", f),
            ],
        ),
        ("case", &[("main.c", &headed), ("DP.h", f)]),
        (
            "backslash",
            &[("main.c", &with("#include \"lib\\dp.h\"")), ("lib/dp.h", f)],
        ),
        ("mixed", &[("main.cpp", &headed), header, ("dp.c", f)]),
        (
            "parts",
            &[
                ("main.c", &declared),
                ("part-1.c", "int g(int); int f(int n) { return g(n); }"),
                ("part-2.c", &f.replace('f', "g")),
            ],
        ),
    ]);
}

#[test]
fn java_compiles_only_the_classes_that_it_uses() {
    needs!("javac");
    let class = |name: &str, more: &str| {
        format!(
            "public class {name} {{ {more} public static void main(String[] a) {{ \
             System.out.println(2 * new java.util.Scanner(System.in).nextInt()); }} }}"
        )
    };
    let hello = "public class Main { public static void main(String[] a) { System.out.println(\"Hello\"); } }";
    assert_accepted(&[
        (
            "weeks",
            &[
                (
                    "src/pairs/Main.java",
                    &format!("package pairs; {}", class("Main", "")),
                ),
                (
                    "src/week1/Main.java",
                    "package week1; public class Main { void main( broken }",
                ),
            ],
        ),
        (
            "inner",
            &[
                ("Main.java", &class("Main", "static class Node {}")),
                ("Node.java", "class Node { broken }"),
            ],
        ),
        (
            "template",
            &[
                ("Main.java", hello),
                ("CodingTest.java", &class("CodingTest", "")),
            ],
        ),
        (
            "stale",
            &[
                ("Main.java", &class("Main", "String s = \"Main.class\";")),
                ("Main.class", "old"),
            ],
        ),
    ]);
}

#[test]
fn rust_may_be_of_either_edition() {
    let read = "std::io::read_to_string(std::io::stdin()).unwrap().trim().parse::<u32>()";
    let old = format!("fn main() {{ let gen = {read}.unwrap(); println!(\"{{}}\", 2 * gen) }}");
    let new =
        format!("fn main() {{ if let Ok(n) = {read} && n > 0 {{ println!(\"{{}}\", 2 * n) }} }}");
    assert_accepted(&[("2021", &[("a.rs", &old)]), ("2024", &[("a.rs", &new)])]);
}

#[test]
fn kotlins_helpers_may_be_in_main() {
    needs!("kotlinc");
    let solution = ("Solution.kt", "fun main() = println(f(readln().toInt()))");
    assert_accepted(&[("one", &[solution, ("Main.kt", "fun f(n: Int) = 2 * n")])]);
}

#[test]
fn names_that_no_folder_could_hold_refuse_the_row() {
    let project = Project::with_pairs();
    let long = "m".repeat(300);
    project.write(
        "class/a.zip",
        zip([
            ("main.py", format!("import {long}")),
            (&format!("{long}.py"), String::new()),
        ]),
    );
    project.write(
        "class/b.zip",
        zip([("main.py", "import a, b"), ("a.py", ""), ("a.py/b.py", "")]),
    );
    assert_eq!(
        results(&project.rows("pairs class", 0)),
        ["a.zip: refused", "b.zip: refused"]
    );
}

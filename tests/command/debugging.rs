//! Debug builds: the causes of a failure, and `--debug`.

use assert_cmd::prelude::*;
use serde_json::{Value, json};

use crate::project::{Project, assert_verdict, c, needs, says};

const OVERRUNS: &str = r#"#include <stdio.h>
int a[10];
int main(void) {
    int n;
    scanf("%d", &n);
    a[n > 700 ? n / 70 : 0] = 1;
    printf("%d\n", n > 700 ? 0 : 2 * n);
}
"#;

/// The problem `pairs`, with one case of this name.
fn with_case(name: &str, n: i64) -> Project {
    let project = Project::empty().sharing_builds();
    project.write(&format!("pairs/{name}.in"), format!("{n}\n"));
    project.write(&format!("pairs/{name}.ans"), format!("{}\n", 2 * n));
    project
}

fn first_hint(judged: &Value) -> &str {
    judged["hints"][0].as_str().unwrap_or_default()
}

#[test]
fn a_failure_gets_its_line_and_cause_and_keeps_its_verdict() {
    let project = with_case("1", 731);
    let unset = "#include <stdio.h>\nint main(void) {\n  int n, sum;\n  scanf(\"%d\", &n);\n  for (int i = 0; i < n; i++)\n    sum += 3;\n  printf(\"%d\\n\", sum);\n}\n";
    let overflow = "#include <stdio.h>\nint main(void) {\n  int n;\n  scanf(\"%d\", &n);\n  printf(\"%d\\n\", n * 7000000 / 3500000 + 1);\n}\n".replace("n * 7000000 /", "(n + 2147483000) /");
    let wraps = "fn main() {\n    let n: u8 = std::io::read_to_string(std::io::stdin()).unwrap().len() as u8;\n    println!(\"{}\", n - 5);\n}\n";
    for (file, source, cause) in [
        (
            "over.c",
            OVERRUNS,
            "line 6: index 10 of `int a[10]` is out of bounds",
        ),
        ("unset.c", unset, "line 6 can read `sum` before it is set"),
        (
            "wide.c",
            &overflow,
            "line 5: 731 + 2147483000 overflows `int`",
        ),
        (
            "wraps.rs",
            wraps,
            "line 3: attempt to subtract with overflow",
        ),
    ] {
        let judged = project.judge(file, source, "");
        assert_verdict(&judged, "WA", "");
        assert_eq!(first_hint(&judged), cause);
        assert_eq!(judged["failure"]["causes"][0]["file"], file);
    }
}

#[test]
fn a_debug_build_that_is_cached_without_its_warnings_is_made_again() {
    let source = c(r#"int n, sum; scanf("%d", &n); while (n--) sum += 3; printf("%d\n", sum);"#);
    // The two projects share their builds, and nothing else.
    for _ in 0..2 {
        let judged = with_case("1", 7).judge("main.c", &source, "");
        assert!(first_hint(&judged).contains("`sum`"), "{judged}");
    }
}

#[test]
fn the_library_of_cpp_is_checked_too() {
    needs!("g++");
    let project = with_case("1", 3);
    let source = "#include <cstdio>\n#include <vector>\nint main() {\n  int n;\n  scanf(\"%d\", &n);\n  std::vector<int> v(n);\n  printf(\"%d\\n\", v[n]);\n}\n";
    let judged = project.judge("main.cpp", source, "");
    assert_eq!(
        first_hint(&judged),
        "line 7: an index is outside its vector, string or array"
    );
}

#[test]
fn a_warning_that_has_no_bearing_on_the_failure_is_not_shown() {
    let project = with_case("1", 5);
    let source =
        c(r#"int n, x; scanf("%d", &n); if (n > 1) x = rand() % 1; printf("%d\n", 3 * n + x);"#);
    let judged = project.judge("main.c", source, "");
    assert_verdict(&judged, "WA", "");
    assert_eq!(judged["hints"], json!([]));
}

#[test]
fn an_accepted_program_is_built_once() {
    let project = Project::with_pairs();
    let programs = || {
        let files = crate::project::files_below(&project.cache());
        files
            .iter()
            .filter(|file| file.ends_with("program.bin"))
            .count()
    };
    project.judge("right.c", c(crate::project::DOUBLE), "");
    assert_eq!(programs(), 1);
    project.judge("wrong.c", c("puts(\"-1\");"), "");
    assert_eq!(programs(), 3);
}

#[test]
fn a_cause_tells_a_student_nothing_of_a_secret_case() {
    let project = with_case("secret/1", 777);
    project.write("class/alpha.c", OVERRUNS);
    let forged = c(
        r#"int n; scanf("%d", &n); fprintf(stderr, "main.c:%d:1: runtime error: input %d\n", n % 10, n); return 1;"#,
    );
    project.write("class/beta.c", forged);
    let feedback = |student: &str| {
        project.run("grade pairs class --feedback out").success();
        project.read(&format!("out/{student}.pairs.txt"))
    };
    let page = feedback("alpha");
    assert!(
        page.contains("a debug build finds an index out of bounds on this case"),
        "{page}"
    );
    for page in [page, feedback("beta")] {
        let told = page.split_once("Hint:").unwrap().1.lines().next().unwrap();
        assert!(!told.contains(|c: char| c.is_ascii_digit()), "{page}");
    }
    // A sample that the program happens to pass can show the line.
    project
        .write("pairs/sample/1.in", "701\n")
        .write("pairs/sample/1.ans", "0\n");
    assert!(feedback("alpha").contains("on sample/1, line 6: index 10 of"));
}

#[test]
fn debug_makes_undefined_behaviour_a_failure_in_both_sandboxes() {
    let project = Project::described("N; 1 <= N <= 720", "1").sharing_builds();
    project.write(
        "main.c",
        OVERRUNS
            .replace("n > 700 ? 0 : ", "")
            .replace("int a[10];", "struct { int a[10], spare[9]; } s;")
            .replace("    a[", "    s.a["),
    );
    project.run("hack double main.c").success();
    for mode in ["namespaces", "landlock"] {
        let mut command = project.command("hack double main.c --debug");
        let shown = [
            "N = 701, proven smallest",
            "line 6: index 10 of `int a[10]`",
        ];
        command
            .env("JUROR_SANDBOX", mode)
            .assert()
            .code(1)
            .stdout(says(&shown));
    }
    project.run("judge double main.c --debug").success();
    project.write("big.in", "720\n");
    project
        .run("run main.c big.in --debug")
        .code(1)
        .stderr(says(&["stopped by a check: line 6"]));
}

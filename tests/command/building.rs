//! Building submissions: their names and shapes, and whose fault a failure is.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use assert_cmd::prelude::*;

use crate::project::{DOUBLE, Project, assert_verdict, c, files_below, needs, says, submission_of};

const CPP: &str =
    "#include <cstdio>\nint main() { long n; scanf(\"%ld\", &n); printf(\"%ld\\n\", 2 * n); }\n";
const PYTHON: &str = "import random\nprint(2 * int(input()))\n";
const RUST: &str = r#"fn main() { println!("{}", 2 * std::io::read_to_string(std::io::stdin()).unwrap().trim().parse::<u8>().unwrap()); }"#;

/// Puts a script called `name` in the project's own `bin`, and returns a PATH that starts there.
pub fn path_with(project: &Project, name: &str, script: &str) -> String {
    let file = format!("tools/bin/{name}");
    project.write(&file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
    format!(
        "{}:{}",
        project.path("tools/bin").display(),
        std::env::var("PATH").unwrap()
    )
}

#[test]
fn any_file_name_and_any_way_of_saving_will_do() {
    needs!("gcc", "g++", "python3");
    let project = Project::with_pairs();
    let windows = |source: &str| format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows(PYTHON)
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (name, source) in [
        ("o'neil; $(x) `y`.c", c(DOUBLE).into_bytes()),
        ("-NAME.CPP", windows(CPP).into_bytes()),
        ("1로 만들기 [DP] (1).rs", windows(RUST).into_bytes()),
        ("random.py", utf16),
        ("hw.py.txt", PYTHON.into()),
    ] {
        let judged = project.judge(name, source, "");
        assert_verdict(&judged, "AC", "");
        assert_eq!(judged["name"], name);
    }
    assert_verdict(&project.judge("answer", CPP, "--language C++"), "AC", "");
}

#[test]
fn a_folder_is_one_program_and_every_file_of_it_counts() {
    needs!("gcc", "python3");
    let project = Project::with_pairs();
    let judge = |folder| submission_of(&mut project.command(&format!("judge pairs {folder}")));
    project
        .write(
            "c/a.c",
            c(r#"long n; scanf("%ld", &n); printf("%d", scale(n));"#),
        )
        .write("c/a.out", "litter");
    project.write(
        "c/lib/scale.c",
        "#include \"factor.inc\"\nint scale(long n) { return FACTOR * n; }",
    );
    project.write("c/lib/factor.inc", "#define FACTOR 2");
    assert_verdict(&judge("c"), "AC", "");
    project.write("c/lib/factor.inc", "#define FACTOR 3");
    assert_verdict(&judge("c"), "WA", "");

    project
        .write("py/main.py", "import lib.scale")
        .write("py/lib/scale.py", PYTHON);
    assert_verdict(&judge("py"), "AC", "");
    project.remove("py/main.py").write("py/other.py", "input()");
    project.run("judge pairs py").code(2).stderr(says(&[
        "several programs: other.py, lib/scale.py",
        "`main`",
    ]));
}

#[test]
fn a_compile_error_shows_the_compilers_words_under_the_files_own_name() {
    needs!("gcc", "python3");
    let project = Project::with_pairs();
    assert_verdict(
        &project.judge("mine.c", "int main() { return x; }", ""),
        "CE",
        "mine.c:1:21: error",
    );
    assert_verdict(&project.judge("mine.py", "print(", ""), "CE", "SyntaxError");
    let stderr = &project.judge("mine.py", "{}[1]", "")["failure"]["stderr"];
    assert!(
        stderr
            .as_str()
            .unwrap()
            .contains("File \"mine.py\", line 1"),
        "{stderr}"
    );
}

#[test]
fn the_compiler_cannot_include_the_answers() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("pairs/1.in", "")
        .write("pairs/1.ans", "8675309\n");
    let source = c(&format!(
        "printf(\"%d\",\n#include \"{}\"\n);",
        project.path("pairs/1.ans").display()
    ));
    for mode in ["namespaces", "landlock"] {
        project.write("main.c", &source);
        let judged = submission_of(
            project
                .command("judge pairs main.c")
                .env("JUROR_SANDBOX", mode),
        );
        assert_verdict(&judged, "CE", "1.ans");
    }
    assert_verdict(&project.judge("main.c", &source, "--no-sandbox"), "AC", "");
    assert_verdict(&project.judge("main.c", &source, ""), "CE", "1.ans");
}

#[test]
fn a_source_that_keeps_the_compiler_busy_or_fills_its_memory_meets_a_limit() {
    needs!("gcc");
    let project = Project::with_pairs();
    let limit = |compiler: &str| {
        project.write(
            "pairs/problem.toml",
            format!("[limits]\ntime = 1\nmemory = 64\ncompiler = {compiler}"),
        )
    };
    limit("{ time = 0.5, memory = '1GiB' }");
    let endless = "#if __INCLUDE_LEVEL__ < 40\n#include \"main.c\"\n#include \"main.c\"\n#endif\n";
    assert_verdict(
        &project.judge("main.c", endless, ""),
        "CE",
        "the limit is 0.5 s",
    );
    limit("{ memory = 100 }");
    assert_verdict(
        &project.judge("main.c", "#include \"/dev/urandom\"", ""),
        "CE",
        "the limit of 100 MiB",
    );
}

#[test]
fn a_missing_or_broken_compiler_is_not_the_submissions_fault() {
    let project = Project::with_pairs();
    project.write("main.c", c(DOUBLE));
    let missing = project
        .command("judge pairs main.c")
        .env("PATH", "/nonexistent")
        .assert();
    missing
        .code(3)
        .stderr(says(&["C is not installed", "install gcc"]));

    let path = path_with(
        &project,
        "gcc",
        "[ \"$1\" = --version ] && echo fake && exit; echo 'cc1 is gone' >&2; exit 1",
    );
    let broken = project
        .command("judge pairs main.c")
        .env("PATH", path)
        .assert();
    broken.code(3).stderr(says(&[
        "cannot build even a trivial C program",
        "cc1 is gone",
        "juror doctor",
    ]));
}

#[test]
fn linking_is_static_where_it_can_be_and_dynamic_where_not() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("pairs/1.in", "")
        .write("pairs/1.ans", "static");
    let body = r#"extern unsigned long getauxval(unsigned long); puts(getauxval(7) ? "dynamic" : "static");"#;
    assert_verdict(&project.judge("main.c", c(body), ""), "AC", "");

    let refusing = "case \"$*\" in *-static*) echo 'cannot find -lc' >&2; exit 1;; esac; exec /usr/bin/gcc \"$@\"";
    let path = path_with(&project, "gcc", refusing);
    let judged = submission_of(project.command("judge pairs main.c").env("PATH", path));
    assert_verdict(&judged, "WA", "found `dynamic`");
}

#[test]
fn a_toolchain_in_a_private_home_folder_works_and_the_rest_of_the_home_is_hidden() {
    needs!("python3");
    let project = Project::with_pairs();
    let home = project.path("home");
    project.write("home/diary", "private");
    Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(home.join("venv"))
        .assert()
        .success();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o700)).unwrap();
    let path = path_with(
        &project,
        "python3",
        &format!("exec {}/venv/bin/python3 \"$@\"", home.display()),
    );
    let source = format!(
        "import sys\nassert sys.prefix == {:?}\ntry: open({:?})\nexcept OSError: print(2 * int(input()))",
        home.join("venv"),
        home.join("diary")
    );
    project.write("main.py", source);
    for mode in ["namespaces", "landlock"] {
        let judged = submission_of(
            project
                .command("judge pairs main.py")
                .env("PATH", &path)
                .env("JUROR_SANDBOX", mode),
        );
        assert_verdict(&judged, "AC", "");
    }
}

#[test]
fn answers_inside_a_toolchain_are_refused_not_exposed() {
    needs!("gcc");
    let project = Project::empty();
    project
        .write("tools/lib/pairs/1.in", "1")
        .write("tools/lib/pairs/1.ans", "2")
        .write("main.c", c(DOUBLE));
    fs::create_dir(project.path("tools/bin")).unwrap();
    symlink("/usr/bin/gcc", project.path("tools/bin/gcc")).unwrap();
    let ran = project
        .command("judge tools/lib/pairs main.c")
        .env("PATH", project.path("tools/bin"))
        .assert();
    ran.code(3).stderr(says(&["lies inside", "move it"]));
}

#[test]
fn the_big_header_is_precompiled_once_it_is_in_demand() {
    needs!("g++");
    let project = Project::with_pairs();
    let is_precompiled = || {
        files_below(&project.cache())
            .iter()
            .any(|file| file.ends_with("bits/stdc++.h.gch"))
    };
    for n in 1..=4 {
        let source = format!(
            "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() {{ int n = {n}; std::cin >> n; std::cout << 2 * n; }}"
        );
        assert_verdict(&project.judge("main.cpp", source, ""), "AC", "");
        assert_eq!(is_precompiled(), n >= 3);
    }
}

#[test]
fn a_compiler_that_the_system_kills_is_no_compile_error() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.write("main.c", c(&format!("/* heavy */ {DOUBLE}")));
    let path = path_with(
        &project,
        "gcc",
        "grep -qs heavy main.c && kill -9 $$; exec /usr/bin/gcc \"$@\"",
    );
    let ran = project
        .command("judge pairs main.c")
        .env("PATH", path)
        .assert();
    ran.code(3)
        .stderr(says(&["the system killed the compiler", "-j"]));
}

//! Programs that other judges take, as people write them.

use crate::building::path_with;
use crate::project::{DOUBLE, Project, assert_verdict, c, needs, says, submission_of};

fn cpp(declarations: &str, body: &str) -> String {
    format!(
        "#include <algorithm>\n#include <cstdio>\n#include <cstdlib>\n#include <iostream>\n\
         using namespace std;\n{declarations}\nint main() {{ {body} }}\n"
    )
}

#[test]
fn cpp_is_built_in_the_newest_standard_that_takes_it() {
    needs!("g++");
    let project = Project::with_pairs();
    for (declarations, body, standard) in [
        (
            "",
            "int n; cin >> n; cout << 2 * n * string(\"a\").contains('a');",
            "C++23",
        ),
        (
            "char s[9];",
            "cin >> (s + 1); cout << 2 * atoi(s + 1);",
            "C++17",
        ),
        ("int ranges;", "cin >> ranges; cout << 2 * ranges;", "C++17"),
        ("int size;", "cin >> size; cout << 2 * size;", "C++14"),
        ("char s[9];", "gets(s); cout << 2 * atoi(s);", "C++11"),
        ("int next;", "cin >> next; cout << 2 * next;", "C++98"),
    ] {
        let judged = project.judge("main.cpp", cpp(declarations, body), "");
        assert_eq!(
            [&judged["verdict"], &judged["standard"]],
            ["AC", standard],
            "{body}"
        );
    }
    let mistaken = cpp("char s[9];", "cin >> (s + 1); mistake;");
    assert_verdict(
        &project.judge("wrong.cpp", mistaken, ""),
        "CE",
        "in C++17:\nwrong.cpp",
    );
    std::fs::remove_dir_all(project.cache().join("store-1/entries")).unwrap();
    project
        .run("judge pairs main.cpp")
        .success()
        .stdout(says(&["Built as C++98."]));
}

#[test]
fn a_plain_compile_error_is_not_tried_in_every_standard() {
    needs!("g++");
    let project = Project::with_pairs();
    // A compiler's message is all that comes out of the sandbox, so each build takes a known time.
    let slow = "grep -q marker main.cpp 2>/dev/null && while [ $(cut -d' ' -f14 /proc/$$/stat) -lt 100 ]; do \
                i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; done; exec /usr/bin/g++ \"$@\"";
    let path = path_with(&project, "g++", slow);
    for (source, max_builds) in [
        ("int main() { marker }", 1.0),
        (
            "namespace a { int marker; } using namespace a; int marker; int main() { return marker; }",
            2.0,
        ),
    ] {
        project.write("main.cpp", source);
        let judged = submission_of(project.command("judge pairs main.cpp").env("PATH", &path));
        assert_verdict(&judged, "CE", "marker");
        let builds = (judged["build_ms"].as_f64().unwrap() / 1000.0).floor();
        assert_eq!(builds, max_builds, "{source}");
    }
}

#[test]
fn a_compiler_that_lacks_the_newest_standard_starts_at_its_own() {
    needs!("g++");
    let project = Project::with_pairs();
    let old = "case \"$*\" in *gnu++2b*) echo 'error: unrecognized option -std=gnu++2b' >&2; exit 1;; esac; \
               exec /usr/bin/g++ \"$@\"";
    let path = path_with(&project, "g++", old);
    let judge = |source: &str| {
        project.write("main.cpp", source);
        submission_of(project.command("judge pairs main.cpp").env("PATH", &path))
    };
    assert_eq!(judge(&c(DOUBLE))["standard"], "C++20");
    assert_verdict(&judge("int main() { mistake }"), "CE", "mistake");
}

#[test]
fn a_pool_of_threads_works_and_a_process_is_named_as_the_cause() {
    needs!("python3", "gcc");
    let project = Project::with_pairs();
    let pool =
        |import: &str| format!("{import}\nwith P(2) as p: print(sum(p.map(int, [input()] * 2)))\n");
    for mode in ["namespaces", "landlock"] {
        let judge = |name: &str, source: String| {
            project.write(name, source);
            submission_of(
                project
                    .command(&format!("judge pairs {name}"))
                    .env("JUROR_SANDBOX", mode),
            )
        };
        let probe = project
            .command("judge pairs pairs --language c")
            .env("JUROR_SANDBOX", mode)
            .output()
            .unwrap();
        let is_refused = String::from_utf8_lossy(&probe.stderr).contains("no way to confine");
        if !crate::project::available(mode, !is_refused) {
            continue;
        }
        assert_verdict(
            &judge(
                "a.py",
                pool("from multiprocessing.pool import ThreadPool as P"),
            ),
            "AC",
            "",
        );
        for source in [
            pool("from multiprocessing import Pool as P"),
            "import subprocess\nsubprocess.run('ls')".into(),
        ] {
            assert_verdict(&judge("b.py", source), "RTE", "may not start a process");
        }
        let forked = judge("c.c", c("if (fork() == 0) puts(\"2\");"));
        assert!(
            forked["hints"]
                .to_string()
                .contains("starts another process"),
            "{forked}"
        );
    }
}

#[test]
fn a_java_class_may_be_named_with_an_escape() {
    needs!("javac");
    let source = r"public class \u0053ol { public static void main(String[] a) {
        System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }";
    assert_verdict(
        &Project::with_pairs().judge("Sol.java", source, ""),
        "AC",
        "",
    );
}

#[test]
fn a_program_over_the_file_limit_is_told_so() {
    needs!("gcc");
    let source = "int a[75000000] = {1}; int main() { return a[5]; }";
    let judged = Project::with_pairs().judge("main.c", source, "");
    assert_verdict(&judged, "CE", "larger than juror's limit of 256 MiB");
}

#[test]
fn a_comment_does_not_hide_the_hint_about_an_input_file() {
    needs!("python3");
    let source = "# use /dev/stdin for the judge\nprint(open('input.txt').read())\n";
    let judged = Project::with_pairs().judge("main.py", source, "");
    assert!(
        judged["hints"].to_string().contains("input.txt"),
        "{judged}"
    );
}

#[test]
fn csharp_may_be_top_level_statements_and_is_not_charged_for_garbage() {
    needs!("dotnet");
    let source = "var kept = new List<long[]>(new long[20][]);\n\
        for (int i = 0; i < 1500; i++) (kept[i % 20] = new long[1 << 17]).AsSpan().Fill(1);\n\
        Console.WriteLine(2 * System.Numerics.BigInteger.Parse(Console.ReadLine()));\n";
    let judged = Project::with_pairs().judge("a.cs", source, "--time-limit 30 --memory-limit 256");
    assert_verdict(&judged, "AC", "");
}

#[test]
fn a_program_can_read_the_time_zones() {
    needs!("python3");
    let has_zones = std::path::Path::new("/usr/share/zoneinfo/Etc/GMT-2").exists();
    if !crate::project::available("tzdata", has_zones) {
        return;
    }
    let project = Project::with_pairs();
    let hours = "datetime.now(ZoneInfo('Etc/GMT-2')).utcoffset().seconds // 3600";
    let imports = "from datetime import datetime\nfrom zoneinfo import ZoneInfo";
    project.write(
        "a.py",
        format!("{imports}\nprint(int(input()) * ({hours}))"),
    );
    project.run("judge pairs a.py").success();
}

#[test]
fn c_may_use_any_name_that_the_standard_leaves_free() {
    needs!("gcc");
    let project = Project::with_pairs();
    let headers = "#include <math.h>\n#include <stdio.h>\n#include <string.h>";
    for (own, verdict) in [
        ("int index, y1;", "AC"),
        ("int getline(char s[], int limit) { return limit; }", "AC"),
        ("int unix, linux;", "AC"),
        ("int strlen;", "CE"),
    ] {
        let source = format!("{headers}\n{own}\nint main() {{ {DOUBLE} }}");
        assert_verdict(&project.judge("main.c", source, ""), verdict, "");
    }
}

#[test]
fn a_c_header_may_define_a_global_for_several_files() {
    needs!("gcc");
    let main = r#"int main() { scanf("%d", &n); twice(); printf("%d\n", n); }"#;
    Project::with_pairs()
        .write("s/n.h", "#include <stdio.h>\nint n;\nvoid twice(void);\n")
        .write("s/main.c", format!("#include \"n.h\"\n{main}"))
        .write(
            "s/twice.c",
            "#include \"n.h\"\nvoid twice(void) { n *= 2; }",
        )
        .run("judge pairs s")
        .success();
}

#[test]
fn a_source_may_end_with_ctrl_z() {
    needs!("gcc");
    for ending in ["\x1a", "\r\n\x1a\x1a\r\n"] {
        let judged = Project::with_pairs().judge("main.c", c(DOUBLE) + ending, "");
        assert_verdict(&judged, "AC", "");
    }
}

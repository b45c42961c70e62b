//! Each language's limits and confinement, and what a workspace may do to the languages.

use std::os::unix::fs::PermissionsExt;

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use crate::project::{
    DOUBLE, Project, REPOSITORY, RIGHT_PY, assert_verdict, available, c, json_of, needs, results,
    says, solution,
};

fn workspace(languages: &str) -> Project {
    let project = Project::with_pairs();
    project
        .write("cases/.keep", "")
        .write("solutions/.keep", "");
    project.write("languages.toml", format!("format = 1\n\n{languages}\n"));
    project
}

fn java(body: &str) -> String {
    format!(
        "import java.nio.file.*;\nclass Main {{ public static void main(String[] a) throws Exception {{\n\
         long n = new java.util.Scanner(System.in).nextLong();\n{body}\nSystem.out.println(2 * n); }} }}"
    )
}

#[test]
fn each_language_gets_its_allowance_or_the_problems_override() {
    let project = Project::empty();
    for extension in ["c", "go", "java", "js", "kt", "py", "rs"] {
        project.write(&format!("class/a.{extension}"), "");
    }
    project.write("class/b.py", "#!/usr/bin/pypy3");
    // With no toolchain to be found, nothing needs building for the limits to be shown.
    project.write("p/1.in", "").write("p/1.ans", "");
    let manifest =
        std::fs::read_to_string(format!("{REPOSITORY}/cases/make-one/problem.toml")).unwrap();
    let limits = manifest
        .split("\n\n")
        .find(|part| part.starts_with("[limits]"))
        .unwrap();
    project.write("p/problem.toml", limits);
    let report = json_of(project.command("grade p class").env("PATH", "/nowhere"), 3);
    let rows = report["problems"][0]["submissions"].as_array().unwrap();
    let shown = rows.iter().map(|row| {
        json!([
            row["language"],
            row["limits"]["time_ms"],
            row["limits"]["memory_mib"]
        ])
    });
    assert_eq!(
        shown.collect::<serde_json::Value>(),
        json!([
            ["c", 150.0, 128.0],
            ["go", 2150.0, 640.0],
            ["java", 1300.0, 272.0],
            ["javascript", 2450.0, 256.0],
            ["kotlin", 1300.0, 272.0],
            ["python", 1500.0, 288.0],
            ["rust", 150.0, 144.0],
            ["pypy", 700.0, 384.0],
        ])
    );
}

#[test]
fn runtimes_are_confined_in_both_modes() {
    needs!("pypy3", "javac", "node", "go");
    let project = Project::with_pairs().sharing_builds();
    let secret = project.path("pairs/1.ans").display().to_string();
    let go = format!(
        "package main\nimport (\"fmt\"; \"os\"; \"os/exec\")\nfunc main() {{ n := 0; fmt.Scan(&n)\n\
         if _, e := os.ReadFile({secret:?}); e == nil {{ n++ }}\nif exec.Command(\"/bin/true\").Run() == nil {{ n++ }}\nfmt.Println(2 * n) }}"
    );
    let javascript = format!(
        "let n = +require('fs').readFileSync('/dev/stdin');\ntry {{ require('fs').readFileSync({secret:?}); n++ }} catch {{}}\n\
         try {{ require('child_process').execFileSync('/bin/true'); n++ }} catch {{}}\nconsole.log(2 * n)"
    );
    let pypy = format!(
        "#!pypy3\nimport os\nn = int(input())\nfor act in (lambda: open({secret:?}), os.fork):\n  try: act(); n += 1\n  except OSError: pass\nprint(2 * n)"
    );
    let java = java(&format!(
        "try {{ Files.readString(Path.of({secret:?})); n++; }} catch (Exception e) {{}}\n\
         try {{ new ProcessBuilder(\"/bin/true\").start(); n++; }} catch (Exception e) {{}}\n\
         new java.security.SecureRandom().nextInt(); java.time.LocalDate.now();"
    ));
    for (name, source) in [
        ("a.go", go),
        ("a.java", java),
        ("a.js", javascript),
        ("a.py", pypy),
    ] {
        project.write(&format!("class/{name}"), source);
    }
    for (mode, options, verdict) in [
        ("namespaces", "", "AC"),
        ("landlock", "", "AC"),
        ("", "--no-sandbox", "WA"),
    ] {
        let offers = || {
            project
                .command("judge pairs class/a.js")
                .env("JUROR_SANDBOX", mode)
                .output()
                .unwrap()
        };
        if !mode.is_empty()
            && !available(
                mode,
                !String::from_utf8_lossy(&offers().stderr).contains("no way to confine"),
            )
        {
            continue;
        }
        let mut command = project.command(&format!("grade pairs class {options}"));
        let report = json_of(command.env("JUROR_SANDBOX", mode), 0);
        let rows = results(report["problems"][0]["submissions"].as_array().unwrap());
        assert_eq!(
            rows,
            ["a.go", "a.java", "a.js", "a.py"].map(|name| format!("{name}: {verdict}")),
            "{mode}"
        );
    }
}

#[test]
fn the_jvm_is_charged_for_what_it_keeps_and_not_for_garbage() {
    needs!("javac");
    let project = Project::with_pairs();
    let options = "--time-limit 30 --memory-limit 256";
    let churn = "long[][] kept = new long[20][]; for (int i = 0; i < 1500; i++) kept[i % 20] = new long[1 << 17];";
    assert_verdict(&project.judge("A.java", java(churn), options), "AC", "");
    assert_verdict(
        &project.judge("B.java", java("n += (new byte[150 << 20])[1];"), options),
        "AC",
        "",
    );
    let in_a_thread =
        "var t = new Thread(() -> { var all = new long[1 << 27]; }); t.start(); t.join();";
    assert_verdict(
        &project.judge("C.java", java(in_a_thread), options),
        "MLE",
        "256 MiB",
    );
}

#[test]
fn the_jvm_comes_back_from_a_deep_recursion_in_time() {
    needs!("javac");
    let project = Project::empty();
    project
        .write("pairs/1.in", "1000000\n")
        .write("pairs/1.ans", "19\n");
    let memo = String::from_utf8(solution("make-one/accepted/Memo.java")).unwrap();
    let (before, after) = memo.split_once("steps(Math.min(n, 1000));").unwrap();
    let judged = project.judge("Memo.java", [before, after].concat(), "--time-limit 2.5");
    assert_verdict(&judged, "AC", "");
}

#[test]
fn a_runtime_that_cannot_start_is_the_judges_fault() {
    needs!("python3");
    let project = workspace(
        "[[language]]\nid = \"python\"\nrun = [\"{tool}\", \"--no-such-option\", \"{entry}\"]",
    );
    project.write("class/a.py", RIGHT_PY);
    assert_eq!(results(&project.rows("pairs class", 3)), ["a.py: JE"]);
}

#[test]
fn a_workspace_changes_derives_and_adds_languages() {
    needs!("gcc", "perl");
    let project = workspace(
        r#"[[language]]
id = "C"
allowance = { extra_time = "3s" }

[[language]]
id = "c-twice"
based_on = "c"
flags = [["-DFACTOR=2"]]

[[language]]
id = "perl"
extensions = ["pl"]
commands = ["perl"]
readable = ["/usr/share/perl*"]
run = ["{tool}", "{entry}"]
probe = 'print "juror\n";'"#,
    );
    assert_eq!(
        project.judge("a.c", c(DOUBLE), "")["limits"]["time_ms"],
        5000.0
    );
    let with_macro = c(&DOUBLE.replace("2 * n", "FACTOR * n"));
    assert_verdict(&project.judge("b.c", &with_macro, ""), "CE", "FACTOR");
    assert_verdict(
        &project.judge("b.c", &with_macro, "--language c-twice"),
        "AC",
        "",
    );
    let judged = project.judge("a.PL", "use strict; print 2 * <STDIN>;", "");
    assert_eq!(
        (&judged["verdict"], &judged["language"]),
        (&json!("AC"), &json!("perl"))
    );
}

#[test]
fn a_workspaces_commands_never_run_unconfined() {
    needs!("python3");
    let project = workspace("");
    let mark = project.path("mark");
    project.write("a.py", RIGHT_PY);
    let touching = format!("commands = [\"tee\"]\nversion = [\"{{tool}}\", {mark:?}]");
    let asking = format!(
        "version = [\"{{tool}}\", \"-c\", \"open('{}', 'w')\"]",
        mark.display()
    );
    for keys in [touching, asking] {
        project.write(
            "languages.toml",
            format!("[[language]]\nid = \"python\"\n{keys}\n"),
        );
        project
            .run("judge pairs a.py")
            .code(3)
            .stderr(says(&["is its `version` right?"]));
        assert!(!mark.exists());
        project
            .command("judge pairs a.py --no-sandbox")
            .output()
            .unwrap();
        std::fs::remove_file(&mark).unwrap();
    }
}

#[test]
fn a_workspace_is_shown_nothing_of_the_home_folder() {
    needs!("gcc");
    let project = workspace("");
    let tool = r#"#!/bin/sh
for part in bin lib src; do [ -r "${0%/bin/*}/$part/mine" ] && read line < "${0%/bin/*}/$part/mine"; done
echo "2$line""#;
    project.write("home/bin/go", tool).write("a.go", "");
    for part in ["bin", "lib", "src"] {
        project.write(&format!("home/{part}/mine"), "mine");
    }
    std::fs::set_permissions(
        project.path("home/bin/go"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let keys = "version = [\"/bin/true\"]\nbuild = []\nrun = [\"{tool}\"]\nextensions = [\"go\"]";
    for own in [
        "id = \"go\"\nruntime = \"c\"",
        "id = \"new\"\ncommands = [\"go\"]\nprobe = \"x\"",
    ] {
        project.write("languages.toml", format!("[[language]]\n{own}\n{keys}"));
        project.write("p/1.in", "1\n").write("p/1.ans", "2\n");
        let path = format!(
            "{}:{}",
            project.path("home/bin").display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = project.command("judge p a.go");
        command.env("HOME", project.path("home")).env("PATH", path);
        command.assert().success();
    }
}

#[test]
fn a_mistake_in_a_workspaces_language_is_pointed_at() {
    for (keys, words) in [
        ("id = \"c\"\nflgas = []", "did you mean `flags`?"),
        ("id = \"new\"", "the key `extensions` is missing"),
        (
            "id = \"new\"\nbased_on = \"cobol\"",
            "there is no language `cobol`",
        ),
        (
            "id = \"c\"\nrun = [\"{exe}\"]",
            "there is no placeholder {exe}",
        ),
        ("id = \"c\"\nmain = \"(\"", "is no regular expression"),
        ("id = \"c\"\nextensions = [\".c\"]", "with no dot"),
        ("id = \"c\"\nruntime = \"c\"", "cannot be its runtime"),
        ("id = \"c\"\nlocate = { arguments = [] }", "runs unconfined"),
        (
            "id = \"c\"\nreadable = [\"/home\"]",
            "may not show programs `/home`",
        ),
        (
            "id = \"c\"\nreadable = [\"/usr/../home\"]",
            "may not show programs",
        ),
        (
            "id = \"c\"\ncommands = [\"/home/bin/cc\"]",
            "may not show programs",
        ),
        (
            "id = \"c\"\nimplied = [{ when = \"\", file = \"../a\", text = \"\" }]",
            "leaves its folder",
        ),
    ] {
        let project = workspace(&format!("[[language]]\n{keys}"));
        project
            .run("list")
            .code(2)
            .stderr(says(&["languages.toml:", words]));
    }
}

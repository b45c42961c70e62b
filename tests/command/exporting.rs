//! `export`, and reading what it wrote.

use serde_json::json;

use crate::project::{DOUBLE, Project, c, needs, says, verdicts, wrong_if};

const RUST_CHECKER: &str = r#"fn main() {
    let answer = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();
    let output = std::io::read_to_string(std::io::stdin()).unwrap();
    std::process::exit(if output.trim().trim_start_matches('-') == answer.trim() { 42 } else { 43 });
}"#;

fn problem() -> Project {
    let project = Project::described("N\n1 <= N <= 1000", "1");
    project
        .write(
            "cases/double/statement.md",
            "# Double\n\nDouble N, 100% of it.\n",
        )
        .write("solutions/double/wrong_answer/large.c", wrong_if("n > 9"))
        .extend_manifest(
            "[[cases]]\ngroup = 'small'\ninput = '{n}'\nfirst = 2\ncount = 8\n\
             [[cases]]\ngroup = 'large'\nname = '큰'\ngenerate = 'largest'\n\
             [groups]\nsmall.where = 'N < 10'\n\
             [examples]\ninvalid_inputs = ['0']\nwrong_outputs = [{ input = '2', output = '5' }]\n",
        );
    project.run("gen").success();
    project
}

#[test]
fn an_exported_package_gives_the_same_verdicts_in_either_version() {
    needs!("gcc");
    let project = problem();
    project
        .write("cases/double/check.rs", RUST_CHECKER)
        .write(
            "solutions/double/accepted/signed.c",
            c(&format!("putchar('-'); {DOUBLE}")),
        )
        .edit_manifest("reference", "checker = 'check.rs'\nreference");
    let own = verdicts(&project.problem("verify", 0));
    for (format, output) in [
        ("kattis", "out/new"),
        ("kattis-legacy", "out/old"),
        ("kattis", "out/new.zip"),
    ] {
        project
            .run(&format!("export double --to {format} -o {output}"))
            .success();
        let problem = project.problem(&format!("verify {output}"), 0);
        assert_eq!(verdicts(&problem), own);
        assert_eq!(
            json!([
                problem["case_count"],
                problem["limits"]["time_ms"],
                problem["findings"],
                problem["submissions"][2]["failure"]["case"]
            ]),
            json!([10, 5000.0, [], "secret/2-large/1-_"])
        );
    }
    assert!(
        project
            .read("out/old/problem_statement/problem.en.tex")
            .contains("100\\% of it")
    );
    for package in ["out/new", "out/old"] {
        project.write(&format!("{package}/data/secret/1-small/1-1.in"), "10\n");
        project
            .run(&format!("verify {package}"))
            .code(2)
            .stderr(says(&["expected N < 10"]));
    }
    let before = project.snapshot();
    project
        .run("export double --to kattis -o out/new")
        .code(2)
        .stderr(says(&["already exists"]));
    assert_eq!(project.snapshot(), before);
}

/// Each accepts any output but 1, which is what the wrong solution prints.
fn exports_with_checker(file: &str, source: &str, manifest: &str) {
    let project = problem().sharing_builds();
    project
        .write(&format!("cases/double/{file}"), source)
        .edit_manifest("reference", &format!("{manifest}\nreference"))
        .edit_manifest("output = '5'", "output = '1'");
    let own = verdicts(&project.problem("verify", 0));
    project.run("export double --to kattis -o out").success();
    assert!(project.path("out/output_validator/run").exists());
    assert_eq!(verdicts(&project.problem("verify ./out", 0)), own);
}

#[test]
fn a_checker_in_any_language_is_exported_with_its_scripts() {
    needs!("gcc", "go", "javac", "kotlinc", "node");
    let go = "package main\nimport (\"fmt\"; \"os\")\n\
              func main() { n := 0; fmt.Scan(&n); if n == 1 { os.Exit(43) }; os.Exit(42) }";
    let java = "public class Check { public static void main(String[] a) {\
                System.exit(new java.util.Scanner(System.in).nextInt() == 1 ? 43 : 42); } }";
    let kotlin = "fun main() { System.exit(if (readLine() == \"1\") 43 else 42) }";
    let node = "process.exit(require('fs').readFileSync(0) == 1 ? 43 : 42)";
    for (file, source) in [
        ("check.go", go),
        ("Check.java", java),
        ("check.kt", kotlin),
        ("check.js", node),
    ] {
        exports_with_checker(file, source, &format!("checker = '{file}'"));
    }
}

#[test]
fn a_testlib_checker_and_validator_are_exported_with_adapters() {
    needs!("gcc");
    let both = c(r#"long n;
        if (argc < 4) return scanf("%ld", &n) == 1 && n > 0 ? 0 : 3;
        fscanf(fopen(argv[2], "r"), "%ld", &n);
        return n == 1;"#);
    let manifest = "checker = 'both.c'\nvalidator = 'both.c'\nprotocol = 'testlib'";
    exports_with_checker("both.c", &both, manifest);
}

#[test]
fn scores_and_letter_case_carry_over_or_the_export_is_refused() {
    needs!("gcc");
    let project = problem();
    project.extend_manifest("[score]\ngroups = { small = 30, large = 70 }\n");
    project.write("word", "Two\n").write("other", "two\n");
    for format in ["kattis", "kattis-legacy"] {
        project
            .run(&format!("export double --to {format} -o {format}"))
            .success();
        let judged = project.problem(
            &format!("judge ./{format} solutions/double/wrong_answer/large.c"),
            1,
        );
        assert_eq!(judged["submissions"][0]["score"]["points"], 30.0);
        project
            .run(&format!(
                "check ./{format} cases/double/sample/1.in other --answer word"
            ))
            .code(1);
    }
    project.edit_manifest("small = 30", "small = 29.5");
    project
        .run("export double --to kattis")
        .code(2)
        .stderr(says(&["29.5 points"]));
    assert!(!project.path("double").exists());
}

#[test]
fn an_interactive_problem_is_exported_whole() {
    let project = Project::empty();
    project
        .run("export guess-number --to kattis --time-limit 5")
        .success();
    let stuck = "guessnumber/submissions/wrong_answer/stuck.rs";
    project
        .run(&format!("judge ./guessnumber {stuck}"))
        .code(1)
        .stdout(says(&["20 guesses did not find 2"]));
}

#[test]
fn a_long_answer_gets_an_output_limit_that_it_fits() {
    let project = Project::with_pairs();
    project.write("pairs/1.ans", "1\n".repeat(3 << 20));
    project.run("export ./pairs --to kattis -o out").success();
    assert!(project.read("out/problem.yaml").contains("output: 12\n"));
}

#[test]
fn solutions_whose_names_would_be_the_same_are_all_exported() {
    needs!("gcc");
    let project = problem();
    for name in ["가", "나"] {
        project.write(&format!("solutions/double/accepted/{name}.c"), c(DOUBLE));
    }
    project.run("export double --to kattis -o out").success();
    assert_eq!(verdicts(&project.problem("verify ./out", 0)).len(), 4);
}

#[test]
fn the_package_has_the_problems_own_limits_whatever_a_language_is_allowed() {
    needs!("gcc", "python3");
    let project = problem();
    let python = "import time\nn = int(input())\nwhile n == 1 and time.process_time() < 0.9: pass\nprint(2 * n)\n";
    let slow = c(&format!("{DOUBLE} while (clock() < 2 * CLOCKS_PER_SEC);"));
    project.edit_manifest("'5s'", "'0.4s'");
    project.write("solutions/double/accepted/allowed.py", python);
    project.write("solutions/double/time_limit_exceeded/slow.c", slow);
    for format in ["kattis", "kattis-legacy"] {
        let exported = project.run(&format!("export double --to {format} -o {format}"));
        let problem = project.problem(&format!("verify ./{format}"), 0);
        assert_eq!(
            problem["limits"],
            json!({ "time_ms": 400.0, "memory_mib": 256.0 })
        );
        assert!(verdicts(&problem).contains(&"time_limit_exceeded/slow.c: TLE".into()));
        exported.stderr(says(&["accepted/allowed.py may get TLE"]));
    }

    project
        .run("export double --to kattis -o roomy --time-limit 5")
        .success();
    assert!(
        project
            .path("roomy/submissions/accepted/allowed.py")
            .exists()
    );
    assert!(project.path("roomy/submissions/either/slow.c").exists());

    project.edit_manifest("accepted/right.c", "accepted/allowed.py");
    project.remove("solutions/double/accepted/right.c");
    project
        .run("export double --to kattis")
        .code(2)
        .stderr(says(&["no accepted solution", "--time-limit"]));
}

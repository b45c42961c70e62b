//! Folders and zips of tests that have no manifest, under the names that people give them.

use predicates::str::contains;
use serde_json::Value;

use crate::project::{DOUBLE, Project, RIGHT_PY, c, needs, says, submission_of};
use crate::zips::zip;

/// An input's name, its answer's name and the case's name, with `#` for the number.
const LAYOUTS: [(&str, &str, &str); 19] = [
    ("#.in", "#.out", "#"),
    ("input#.txt", "output#.txt", "#"),
    ("input/#.txt", "output/#.txt", "#"),
    ("input/input#.txt", "output/output#.txt", "#"),
    ("in/#", "out/#", "#"),
    ("in/#.in", "out/#.out", "#"),
    ("#", "#.a", "#"),
    ("x.in.#", "x.out.#", "x.#"),
    ("x.in.#a", "x.out.#a", "x.#a"),
    ("#.in.txt", "#.out.txt", "#"),
    ("#.in", "#.sol", "#"),
    ("#.dat", "#.ans", "#"),
    ("Test#.IN", "test#.Out", "Test#"),
    ("t#/input.txt", "t#/expected_output.txt", "t#"),
    ("case_#_in.txt", "case_#_out.txt", "case_#"),
    ("testInput#.txt", "testOutput#.txt", "test#"),
    ("TESTINPUT#.TXT", "TESTOUTPUT#.TXT", "TEST#"),
    ("plug-in#.in", "plug-in#.out", "plug-in#"),
    ("입력 #.inp", "입력 #.out", "입력 #"),
];

fn files(input: &str, answer: &str) -> Vec<(String, String)> {
    let pair = |n: u32| {
        [(input, n), (answer, 2 * n)]
            .map(|(name, value)| (name.replace('#', &n.to_string()), format!("{value}\n")))
    };
    [10, 2, 1].into_iter().flat_map(pair).collect()
}

fn folder_of(input: &str, answer: &str) -> Project {
    let project = Project::empty().sharing_builds();
    for (name, text) in files(input, answer) {
        project.write(&format!("tests/{name}"), text);
    }
    project.write("main.c", c(DOUBLE));
    project
}

fn case_names(project: &Project, tests: &str) -> Vec<String> {
    let judged = submission_of(&mut project.command(&format!("judge {tests} main.c")));
    assert_eq!(judged["verdict"], "AC", "{judged}");
    let name = |case: &Value| case["name"].as_str().unwrap().to_owned();
    judged["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

#[test]
fn every_usual_layout_is_paired_in_natural_order_in_a_folder_and_in_a_zip() {
    needs!("gcc");
    for (input, answer, case) in LAYOUTS {
        let project = folder_of(input, answer);
        project
            .write("tests/README", "notes")
            .write("tests/check_output.py", "")
            .write("tests/a.out", b"\x7fELF")
            .write("tests/main", b"\x7fELF")
            .write("tests.zip", zip(files(input, answer)));
        let expected = ["1", "2", "10"].map(|n| case.replace('#', n));
        assert_eq!(case_names(&project, "./tests"), expected, "{input}");
        assert_eq!(case_names(&project, "tests.zip"), expected, "{input}");
    }
}

#[test]
fn a_file_without_its_partner_is_named_in_every_layout() {
    for (input, answer, _) in LAYOUTS {
        for (removed, left) in [(answer, input), (input, answer)] {
            let project = folder_of(input, answer);
            project.remove(&format!("tests/{}", removed.replace('#', "2")));
            let named = format!("tests/{} ", left.replace('#', "2"));
            project
                .run("judge ./tests main.c")
                .code(2)
                .stderr(says(&[&named]));
        }
    }
}

#[test]
fn two_answers_are_an_error_unless_they_are_the_same() {
    needs!("gcc");
    for second in ["2.ans", "2.out.txt", "output2.txt", "out/2.txt"] {
        let project = folder_of("#.in", "#.out");
        project.write(&format!("tests/{second}"), "4\r\n");
        assert_eq!(case_names(&project, "./tests").len(), 3);
        project.write(&format!("tests/{second}"), "5\n");
        let words = ["tests/2.in has two answers", "tests/2.out", second];
        project
            .run("judge ./tests main.c")
            .code(2)
            .stderr(says(&words));
    }
}

#[test]
fn one_pair_needs_no_number_and_a_sample_is_known_by_its_name() {
    needs!("gcc");
    let project = Project::empty().sharing_builds();
    project.write("main.c", c(DOUBLE));
    for prefix in ["", "sample_"] {
        project
            .write(&format!("tests/{prefix}input.txt"), "1\n")
            .write(&format!("tests/{prefix}output.txt"), "2\n");
    }
    let judged = submission_of(&mut project.command("judge ./tests main.c"));
    let [first, second] = [0, 1].map(|index| &judged["cases"][index]);
    assert_eq!([&first["name"], &first["visibility"]], ["sample", "sample"]);
    assert_eq!([&second["name"], &second["visibility"]], ["test", "secret"]);
    project.run("verify ./tests").success();
}

#[test]
fn a_zip_without_tests_is_refused() {
    let project = Project::empty();
    project
        .write("class.zip", zip([("alpha.py", "")]))
        .write("main.c", "");
    let words = ["class.zip holds no tests", "the problem comes first"];
    project
        .run("judge class.zip main.c")
        .code(2)
        .stderr(says(&words));
}

#[test]
fn tests_that_cannot_be_paired_are_not_left_out_in_silence() {
    needs!("gcc");
    for pair in [
        ["hidden/result7.txt", "hidden/test7.txt"],
        ["results/7.txt", "tests/7.txt"],
        ["bigin.txt", "bigout.txt"],
        ["t7.dat", "t7.key"],
        ["solutions/7.txt", "tests/7.txt"],
        ["input.large", "output.large"],
    ] {
        let project = folder_of("#.in", "#.out");
        pair.iter()
            .for_each(|name| _ = project.write(&format!("tests/{name}"), "7\n"));
        project
            .run("judge ./tests main.c")
            .code(2)
            .stderr(says(&pair));
    }
    let project = folder_of("#.in", "#.out");
    project
        .write("tests/1.hint", "")
        .write("tests/1.desc", "")
        .write("tests/more.zip", zip(files("#.in", "#.out")));
    assert_eq!(case_names(&project, "./tests").len(), 3);
    project.write("tests/more.zip", zip(files("big#.in", "big#.out")));
    project
        .run("judge ./tests main.c")
        .code(2)
        .stderr(says(&["more.zip holds tests"]));
    project.write("tests/.hidden/7.in", "7\n");
    project
        .run("judge ./tests main.c")
        .code(2)
        .stderr(says(&[".hidden may hold tests"]));
}

#[test]
fn a_folder_of_hidden_tests_has_no_sample_even_if_it_is_all_that_is_named() {
    needs!("python3");
    let project = Project::empty();
    let tests = |folder| {
        [("in", "77123"), ("out", "1")].map(|(end, text)| (format!("{folder}/sample1.{end}"), text))
    };
    for (name, text) in tests("hidden_tests")
        .into_iter()
        .chain(tests("secret-code"))
    {
        project.write(&name, text);
    }
    project
        .write("tests.zip", zip(tests("hidden")))
        .write("class/a.py", "input()")
        .write("class/b.py", "input() ");
    for (named, is_shown) in [
        ("hidden_tests", false),
        ("tests.zip", false),
        ("secret-code", true),
    ] {
        project
            .run(&format!("grade ./{named} class --feedback {named}.out"))
            .success();
        let page = project.read(&format!(
            "{named}.out/a.{}.txt",
            named.trim_end_matches(".zip").replace('_', "-")
        ));
        assert_eq!(page.contains("77123"), is_shown, "{page}");
    }
}

#[test]
fn a_folder_of_problems_is_not_one_folder_of_tests() {
    let project = Project::homework("");
    project.write("class/alpha/main.py", "print(6)");
    for command in ["grade ./cases class", "judge . class/alpha/main.py"] {
        let refused = project.run(command).code(2);
        refused.stderr(says(&["is not a problem, but holds one", "cases/digits"]));
    }
}

#[test]
fn a_manifest_does_not_make_juror_pass_over_tests_with_other_names() {
    for (input, answer) in [
        ("secret/input2.txt", "secret/output2.txt"),
        ("secret/6.in.txt", "secret/6.ans.txt"),
        ("in/1", "out/1"),
        ("secret/2.inp", "secret/2.out"),
        ("more/test2.txt", "more/test2_expected.txt"),
        ("more/02", "more/02.a"),
        ("secret/2.in.gz", "secret/2.out.gz"),
        ("secret/test2.txt", "secret/answer2.txt"),
    ] {
        let project = Project::homework("");
        project
            .write(&format!("cases/digits/{input}"), "4")
            .write(&format!("cases/digits/{answer}"), "16")
            .write("main.py", "print(9)");
        let refused = project.run("judge digits main.py").code(2);
        refused.stderr(says(&[input, answer, "only .in files are cases"]));
    }
}

#[test]
fn a_students_own_test_is_no_case_for_the_class() {
    needs!("python3");
    let project = Project::empty();
    project
        .write("lab/tests/1.in", "2\n")
        .write("lab/tests/1.out", "4\n")
        .write("lab/tests/make.py", "print(2)")
        .write("late/zeta.py", RIGHT_PY)
        .write("week.toml", "problem = [{ name = './lab' }]");
    for student in ["alpha", "beta", "eta"] {
        project.write(&format!("lab/class/{student}/src/main.py"), RIGHT_PY);
    }
    project.run("grade ./lab lab/class").success();
    project
        .write("lab/class/beta/input.txt", "1\n")
        .write("lab/class/beta/output.txt", "It is 2\n");
    for graded in ["./lab lab/class", "./lab late", "week.toml lab/class"] {
        project
            .run(&format!("grade {graded}"))
            .code(2)
            .stderr(contains("beta/input.txt is among students' programs"));
    }
    project.run("grade ./lab/tests lab/class").success();
}

#[test]
fn the_way_that_a_case_was_saved_gives_no_zero() {
    needs!("python3");
    let saved: [(&[u8], &str, &str, &str); 4] = [
        (
            b"pi\xf1a caf\xe9\xe9\x80\x80\n",
            "12\n",
            "not in UTF-8",
            "refused",
        ),
        (b"abc\r\nd\n", "3\n", "CRLF", "WA"),
        (b"abc\n", "3\r\n\x1a", "Ctrl-Z", "WA"),
        (b"abc\x1a", "3\n", "Ctrl-Z", "WA"),
    ];
    for (input, answer, cause, if_wrong) in saved {
        let project = Project::empty();
        project
            .write("tests/1.in", input)
            .write("tests/1.out", answer)
            .write("class/a.py", "print(len(input()))")
            .write("class/b.py", "print(len(input()) + 9)");
        let rows = project.rows("./tests class", 0);
        assert_eq!(
            crate::crediting::marks(&rows),
            format!("? a.py: refused, ? b.py: {if_wrong}"),
            "{cause}"
        );
        assert!(rows[0].to_string().contains(cause), "{}", rows[0]);
    }
}

#[test]
fn one_case_that_ends_unlike_the_others_gives_no_zero() {
    needs!("python3");
    for (first_answer, input, answer, mark) in [
        ("1\n", "2\n", "2", "refused"),
        ("1\n", "2\n3\n", "2\r\n3\n", "refused"),
        ("1\n", "2\n\n", "2\n", "refused"),
        ("1", "2\n", "2", "WA"),
    ] {
        let project = Project::empty();
        project
            .write("tests/1.in", "1\n")
            .write("tests/1.out", first_answer)
            .write("tests/2.in", input)
            .write("tests/2.out", answer)
            .write(
                "class/a.py",
                "import sys\nfor line in sys.stdin: print(int(line))",
            )
            .write("class/b.py", "print(input(), 0)");
        assert_eq!(
            crate::crediting::marks(&project.rows("./tests class --checker exact", 0)),
            format!("? a.py: {mark}, ? b.py: WA"),
            "{input:?} {answer:?}"
        );
    }
}

#[test]
fn a_misnamed_manifest_or_a_zip_of_secret_tests_is_not_passed_over() {
    for (files, error) in [
        (&["problem.toml.txt"][..], "looks like a manifest"),
        (&["Problem.toml"], "looks like a manifest"),
        (&["ratio.toml"], "looks like a manifest"),
        (&["problem.toml", "secret/more.zip"], "may hold tests"),
    ] {
        let project = Project::empty();
        project
            .write("p/1.in", "3")
            .write("p/1.ans", "9")
            .write("main.py", "print(9)");
        for file in files {
            project.write(&format!("p/{file}"), "checker = 'float'");
        }
        project
            .run("judge ./p main.py")
            .code(2)
            .stderr(says(&[error]));
    }
}

#[test]
fn the_default_checker_does_not_decide_on_a_drawing_or_on_rounding() {
    needs!("python3");
    for (answer, outputs, by_default, by_tokens) in [
        (
            " *\n**\n",
            [r" * \n**", r"*\n**"],
            "AC, ? b.py: refused",
            "AC, ? b.py: AC",
        ),
        (
            "1\n2\n",
            [r"1\n2", "1 2"],
            "AC, ? b.py: AC",
            "AC, ? b.py: AC",
        ),
        (
            "0.20000000000000004",
            ["0.2", "0.21"],
            "refused, ? b.py: WA",
            "WA, ? b.py: WA",
        ),
        ("0.50", ["0.5", "0.50"], "WA, ? b.py: AC", "WA, ? b.py: AC"),
    ] {
        let project = Project::empty();
        project
            .write("p/1.in", "2")
            .write("p/1.ans", answer)
            .write("class/a.py", format!("print('{}')", outputs[0]))
            .write("class/b.py", format!("print('{}')", outputs[1]));
        for (options, expected) in [("", by_default), ("--checker tokens", by_tokens)] {
            let rows = project.rows(&format!("./p class {options}"), 0);
            assert_eq!(
                crate::crediting::marks(&rows),
                format!("? a.py: {expected}")
            );
        }
    }
}

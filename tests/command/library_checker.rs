//! Problems in a checkout of Library Checker. The programs here only keep to testlib's protocol.

use sha2::{Digest, Sha256};

use crate::project::{Project, c, needs, says, verdicts, wrong_if};

pub const FOLDER: &str = "library/math/twice";
const INFO: &str = r#"title = 'Twice'
timelimit = 5.0
forum = "https://example.org"

[[tests]]
    name = "example.in"
    number = 1
[[tests]]
    name = "random.cpp"
    number = 2

[[solutions]]
    name = "wrong.cpp"
    expect = "WA"
[[solutions]]
    name = "function.cpp"
    function = true

[params]
    STEP = 1_000
"#;
/// The generator writes no final newline, which must stay so.
const FILES: [(&str, &str); 6] = [
    ("example_00.in", "1\n"),
    ("example_00.out", "2\n"),
    ("random_00.in", "7"),
    ("random_00.out", "14\n"),
    ("random_01.in", "1007"),
    ("random_01.out", "2014\n"),
];

fn program(header: &str, body: &str) -> String {
    format!("#include \"{header}\"\nint main(int argc, char **argv) {{ long n, m;\n{body}\n}}\n")
}

pub fn checkout() -> Project {
    let project = Project::empty().sharing_builds();
    let checksum = |text| {
        String::from_iter(
            Sha256::digest(text)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        )
    };
    let checksums: serde_json::Value = FILES
        .into_iter()
        .map(|(name, text)| (name, checksum(text)))
        .collect();
    project
        .write("library/common/testlib.h", "#include <stdio.h>\n")
        .write(
            "library/common/random.h",
            "#include <stdlib.h>\n#include \"testlib.h\"\n",
        );
    let generator = program("random.h", r#"printf("%lld", 7 + STEP * atoi(argv[1]));"#);
    let checker = r#"fscanf(fopen(argv[2], "r"), "%ld", &n); fscanf(fopen(argv[3], "r"), "%ld", &m); return n != m;"#;
    for (name, text) in [
        ("info.toml", INFO.to_owned()),
        ("hash.json", checksums.to_string()),
        ("gen/example_00.in", "1\n".into()),
        (
            "gen/random.cpp",
            format!("#include \"../params.h\"\n{generator}"),
        ),
        (
            "verifier.cpp",
            program("testlib.h", r#"return scanf("%ld", &n) != 1 || n < 1;"#),
        ),
        ("checker.cpp", program("testlib.h", checker)),
        (
            "sol/correct.cpp",
            program(
                "testlib.h",
                crate::project::DOUBLE.trim_start_matches("long n;"),
            ),
        ),
        ("sol/wrong.cpp", wrong_if("n > 1000")),
        (
            "sol/function.cpp",
            "#include \"solve.hpp\"\nlong solve(long n) { return 2 * n; }\n".into(),
        ),
        (
            "grader/solve.hpp",
            "#include <stdio.h>\nlong solve(long);\n".into(),
        ),
        (
            "grader/grader.cpp",
            program(
                "solve.hpp",
                r#"scanf("%ld", &n); printf("%ld\n", solve(n));"#,
            ),
        ),
    ] {
        project.write(&format!("{FOLDER}/{name}"), text);
    }
    project
}

#[test]
fn gen_writes_the_recorded_bytes_and_a_stale_file_is_not_judged_on() {
    needs!("gcc", "g++");
    let project = checkout();
    project.run(&format!("gen {FOLDER}")).success();
    let path = |name: &str| format!("{FOLDER}/{}/{name}", name.rsplit('.').next().unwrap());
    for (name, text) in FILES {
        assert_eq!(project.read(&path(name)), text);
    }
    project
        .write(&path("random_01.out"), "5\n")
        .write("main.c", c(crate::project::DOUBLE));
    project.run(&format!("judge {FOLDER} main.c")).success();
    project.run(&format!("gen {FOLDER} --check")).code(1);
    project.run(&format!("gen {FOLDER}")).success();
    assert_eq!(project.read(&path("random_01.out")), "2014\n");
}

#[test]
fn a_case_with_another_checksum_is_refused() {
    needs!("g++");
    let project = checkout();
    let info = format!("{FOLDER}/info.toml");
    project.write(&info, INFO.replace("1_000", "1_001"));
    let words = ["in/random_01.in is not generated as the problem records it"];
    project
        .run(&format!("gen {FOLDER}"))
        .failure()
        .stderr(says(&words));
    assert!(!project.path(&format!("{FOLDER}/in")).exists());
    project.write(&info, INFO.replace("number = 2", "number = 1"));
    project
        .run(&format!("gen {FOLDER}"))
        .code(2)
        .stderr(says(&["hash.json lists random_01.in"]));
}

#[test]
fn verify_holds_each_solution_to_what_it_expects() {
    needs!("g++");
    let project = checkout();
    let command = format!("verify {FOLDER}");
    assert_eq!(
        verdicts(&project.problem(&command, 0)),
        ["correct.cpp: AC", "wrong.cpp: WA", "function.cpp: AC"]
    );
    for (instead, code) in [
        ("expect = \"RE\"", 1),
        ("allow_tle = true", 1),
        ("allow_wa = true", 0),
        ("except = 1", 2),
    ] {
        project.write(
            &format!("{FOLDER}/info.toml"),
            INFO.replace("expect = \"WA\"", instead),
        );
        project.run(&command).code(code);
    }
}

#[test]
fn hack_gives_the_generators_new_seeds() {
    needs!("gcc", "g++");
    let project = checkout();
    project.write("main.c", wrong_if("n > 5000"));
    let found = project.json(&format!("hack {FOLDER} main.c --budget 300"), 1);
    assert_eq!(found["counterexample"]["input"], "5001");
}

//! Kattis packages whose cases follow from BAPCtools' `generators.yaml`.

use std::os::unix::fs::symlink;

use crate::kattis::CURRENT;
use crate::project::{DOUBLE, Project, c, files_below, needs, says, wrong_if};

const FILE: &str = "pack/generators/generators.yaml";
const RULES: &str = "\
solution: /submissions/accepted/right.c
random_salt: pepper
data:
  invalid_input:
    data:
      - negative: {in: '-1'}
  sample:
    data:
      - '': {in: '1', in.download: {link: in}}
  secret:
    test_group.yaml:
      output_validator_args: [case_sensitive]
    data:
      - small:
          data:
            - two: make.c 2
            - random: {generate: 'make.c {seed}', count: 2}
            - manual: {copy: manual/six}
      - large:
          include: [two]
          data:
            - '': {generate: 'make.c {count} {name}', count: 9..=10}
      - unused: {}
";
/// With a second argument it writes both files itself.
const MAKE: &str = r#"if (argc == 2) return !printf("%s\n", argv[1]);
    fprintf(fopen("testcase.in", "w"), "%s", argv[1]); fprintf(fopen("testcase.ans", "w"), " %d", 2 * atoi(argv[1]));"#;
/// What BAPCtools writes for these rules.
const DATA: &str = r#"invalid_input/8-negative.in "-1\n"
sample/1.ans "2\n"
sample/1.in "1\n"
sample/1.in.download "1\n"
secret/1-small/2-two.ans "4\n"
secret/1-small/2-two.in "2\n"
secret/1-small/3-random-1.ans "683874588\n"
secret/1-small/3-random-1.in "341937294\n"
secret/1-small/4-random-2.ans "404745730\n"
secret/1-small/4-random-2.in "202372865\n"
secret/1-small/5-manual.ans "12\n"
secret/1-small/5-manual.in "6\n"
secret/2-large/2-two.ans "4\n"
secret/2-large/2-two.in "2\n"
secret/2-large/6-09.ans " 18"
secret/2-large/6-09.in "9"
secret/2-large/7-10.ans " 20"
secret/2-large/7-10.in "10"
secret/test_group.yaml "output_validator_args: [case_sensitive]\n"
"#;
const VALIDATOR: &str = "#include <stdio.h>\n#include \"shared.h\"\n\
    int main() { long n; return scanf(\"%ld\", &n) == 1 && n >= LEAST ? 42 : 43; }\n";
const HEADER: &str = "pack/input_validators/valid/shared.h";

pub fn package() -> Project {
    let project = Project::empty().sharing_builds();
    project
        .write("pack/problem.yaml", CURRENT)
        .write(FILE, RULES)
        .write("pack/generators/make.c", c(MAKE))
        .write("pack/generators/manual/six.in", "6\n")
        .write("pack/input_validators/valid/valid.c", VALIDATOR)
        .write(HEADER, "#define LEAST 0\n")
        .write("pack/submissions/accepted/right.c", c(DOUBLE))
        .write("main.c", c(DOUBLE));
    project
}

fn data(project: &Project) -> String {
    let folder = project.path("pack/data");
    let mut files = files_below(&folder);
    files.sort();
    let line = |file: &std::path::PathBuf| {
        let text = std::fs::read_to_string(file).unwrap();
        format!(
            "{} {text:?}\n",
            file.strip_prefix(&folder).unwrap().display()
        )
    };
    files.iter().map(line).collect()
}

#[test]
fn gen_writes_what_bapctools_writes_and_other_commands_need_no_files() {
    needs!("gcc");
    let project = package();
    assert_eq!(project.problem("verify ./pack", 0)["case_count"], 8);
    assert!(!project.path("pack/data").exists());
    project.run("gen ./pack").success();
    assert_eq!(data(&project), DATA);
    project.write(
        "pack/data/secret/test_group.yaml",
        "output_validator_args:\n  - case_sensitive # same\n",
    );
    project.run("gen ./pack --check").success();
}

#[test]
fn files_that_are_out_of_date_are_never_judged_on() {
    needs!("gcc");
    let project = package();
    project.run("gen ./pack").success();
    project.write("pack/data/sample/1.ans", "3\n");
    project.run("judge ./pack main.c").success();
    project.run("verify ./pack").code(1);

    project.write(
        FILE,
        RULES.replace(
            "      - '': {in: '1',",
            "      - zero: {in: '0'}\n      - '': {in: '1',",
        ),
    );
    project.run("judge ./pack main.c").success();
    project.run("gen ./pack").success();
    assert!(!data(&project).contains("2-two") && data(&project).contains("3-two"));

    project.write("pack/data/secret/by-hand.in", "55\n");
    for command in ["judge ./pack main.c", "gen ./pack"] {
        project
            .run(command)
            .code(2)
            .stderr(says(&["by-hand.in is not a case of generators.yaml"]));
    }
    assert_eq!(project.read("pack/data/secret/by-hand.in"), "55\n");
}

#[test]
fn a_crashing_generator_gets_the_next_seed_and_one_of_several_files_is_built_whole() {
    needs!("gcc");
    let project = package();
    let rules = "generators:\n  odd: [parts/odd.c, parts/is_odd.c]\n\
        data: {secret: {data: {a: {generate: 'odd {seed}', count: 4, retries: 2}}}}";
    project
        .write(FILE, rules)
        .write(
            "pack/generators/parts/odd.c",
            c("int is_odd(int); puts(argv[1]); return !is_odd(atoi(argv[1]));"),
        )
        .write(
            "pack/generators/parts/is_odd.c",
            "int is_odd(int n) { return n % 2; }",
        );
    project.run("gen ./pack").success();
    for count in 1..=4 {
        let input = project.read(&format!("pack/data/secret/a-{count}.in"));
        assert_eq!(input.trim().parse::<u32>().unwrap() % 2, 1);
    }
    project.write(FILE, rules.replace("retries: 2", "retries: 1"));
    project
        .run("judge ./pack main.c")
        .failure()
        .stderr(says(&["odd failed on secret/a-"]));
}

#[test]
fn hack_runs_the_commands_that_take_a_seed() {
    needs!("gcc");
    let project = package();
    project.write("main.c", wrong_if("n >= 77 && n < 1000000"));
    let found = project.json("hack ./pack main.c --budget 300", 1);
    assert_eq!(found["counterexample"]["input"], "77\n");
}

#[test]
fn a_mistake_in_the_rules_is_pointed_at() {
    let project = package();
    for (old, new, words) in [
        ("make.c 2", "gone.c 2", ":16:"),
        ("make.c 2", "../../main.c 2", "leaves the package"),
        (
            "manual/six",
            "manual/seven",
            "there is no pack/generators/manual/seven.in",
        ),
        ("count: 2", "count: 101", "from 1 to 100"),
        ("count: 2", "cuont: 2", "did you mean `count`"),
        ("[two]", "[three]", "no earlier entry"),
        ("- two:", "- t/w/o:", "cannot be the name"),
        (
            "two: make.c 2",
            "two: {input: make.c}",
            "unknown key `input`",
        ),
        ("two: make.c 2", "two:", "has no input"),
    ] {
        project.write(FILE, RULES.replace(old, new));
        project
            .run("judge ./pack main.c")
            .code(2)
            .stderr(says(&["generators.yaml", words]));
    }
}

#[test]
fn a_header_may_be_a_link_into_the_same_repository_and_nothing_else_may() {
    needs!("gcc");
    let project = package();
    let verify_with = |link: &str, target: &str| {
        project.write(target, "#define LEAST 0\n");
        let _ = std::fs::remove_file(project.path(link));
        symlink(project.path(target), project.path(link)).unwrap();
        project.run("verify ./pack")
    };
    verify_with(HEADER, "headers/shared.h")
        .code(2)
        .stderr(says(&["leads outside"]));
    verify_with(HEADER, ".git/shared.h")
        .code(2)
        .stderr(says(&["leads into `.git`"]));
    verify_with(HEADER, "headers/passwords.txt").code(2);
    verify_with(HEADER, "headers/shared.h").success();
    verify_with("pack/generators/manual/six.in", "headers/shared.h").code(2);
}

#[test]
fn a_zip_cannot_reach_the_repository_that_it_is_unpacked_in() {
    let project = Project::empty();
    std::fs::create_dir(project.outer().join(".git")).unwrap();
    project.write("shared.h", "");
    let target = project.path("shared.h").display().to_string();
    let mut archive = zip::ZipWriter::new_append(std::io::Cursor::new(crate::zips::zip([
        ("problem.yaml", CURRENT),
        (".git/HEAD", ""),
    ])))
    .unwrap();
    let options = zip::write::SimpleFileOptions::default();
    archive
        .add_symlink("input_validators/shared.h", target, options)
        .unwrap();
    project.write("pack.zip", archive.finish().unwrap().into_inner());
    project
        .run("verify pack.zip")
        .code(2)
        .stderr(says(&["leads outside"]));
}

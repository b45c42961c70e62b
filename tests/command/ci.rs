//! What a CI job gets: annotations, the summary, JUnit's files, and `--changed-since`.

use crate::project::{Project, c, needs, says};

fn two_problems() -> Project {
    let project = Project::described("N; 1 <= N <= 1", "1");
    for file in [
        "cases/double/problem.toml",
        "solutions/double/accepted/right.c",
    ] {
        project.write(&file.replace("double", "other"), project.read(file));
    }
    project.run("gen").success();
    project
}

#[test]
fn failures_are_annotated_on_their_lines_and_summarised() {
    needs!("python3");
    let project = two_problems();
    project.write(
        "solutions/double/accepted/a,b.py",
        "print('##[error]x')\nprint('100%')\nraise ValueError('\\n::error::forged')\n",
    );
    project.write("solutions/double/accepted/typo.c", c("\nputs(x);"));
    project.write("cases/other/problem.toml", "title = 'a|b'\ntilte = 1\n");
    let mut command =
        project.command("verify --report ../out/summary.md --report ../out/junit.xml");
    command
        .current_dir(project.path("cases"))
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", project.path(""));
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let commands = said
        .lines()
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["));
    assert_eq!(
        Vec::from_iter(commands.map(|line| line.split(",title=").next().unwrap())),
        [
            "::error file=solutions/double/accepted/a%2Cb.py,line=3",
            "::error file=solutions/double/accepted/typo.c,line=12",
            "::error file=cases/other/problem.toml,line=2"
        ]
    );
    assert!(said.contains("100%25%0A"), "{said}");
    let summary = project.read("out/summary.md");
    for part in [
        "## ❌ 2 of 2 problems failed",
        "| ❌ | accepted/typo.c | CE |",
        "| ✅ | accepted/right.c | AC |",
        "\n    error",
    ] {
        assert!(summary.contains(part), "{part} in {summary}");
    }
    assert!(
        project
            .read("out/junit.xml")
            .contains(r#"file="solutions/double/accepted/typo.c" line="12""#)
    );
    assert!(
        !String::from_utf8(project.command("verify").output().unwrap().stdout)
            .unwrap()
            .contains("::error file")
    );
}

#[test]
fn only_the_problems_that_a_change_can_affect_are_verified() {
    needs!("git");
    let project = two_problems();
    project.write("common/notes.md", "one");
    std::os::unix::fs::symlink(
        "../../common/notes.md",
        project.path("cases/other/statement.md"),
    )
    .unwrap();
    let git = |arguments: &str| {
        let mut git = project.command_of("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        assert!(
            git.args(arguments.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let commit = || ["add -A", "commit -m change"].map(git);
    let verified = |revision: &str| {
        let report = project.json(&format!("verify --changed-since {revision}"), 0);
        let problems = report["problems"].as_array().unwrap().iter();
        Vec::from_iter(problems.map(|problem| problem["name"].as_str().unwrap())).join(" ")
    };
    git("init");
    commit();
    project.write("README.md", "notes");
    assert_eq!(verified("HEAD"), "");
    project.write(
        "solutions/double/accepted/new.c",
        project.read("solutions/double/accepted/right.c"),
    );
    assert_eq!(verified("HEAD"), "double");
    commit();
    project.write("common/notes.md", "two");
    assert_eq!(verified("HEAD"), "other");
    assert_eq!(verified("HEAD~1"), "double other");
    commit();
    project.write("languages.toml", "");
    assert_eq!(verified("HEAD"), "double other");
    project
        .run("verify --changed-since nowhere")
        .code(2)
        .stderr(says(&["fetch-depth"]));
}

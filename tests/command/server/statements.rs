//! A statement's formulas, pictures and files.

use super::Site;
use super::page::Page;
use crate::project::{Project, c, needs};
use crate::zips::zip;

#[test]
fn only_the_statements_own_files_are_served() {
    needs!("gcc");
    let project = Project::kattis("name: Double");
    project.write(
        "pack/problem_statement/problem.en.tex",
        "\\problemname{Double} % the trick is secret\nPrint $2n^2$. \\includegraphics[width=3cm]{plot}\n\
         \\includegraphics{../data/secret/a/2.in}\\section*{Input}",
    );
    for name in [
        "problem_statement/plot.svg",
        "problem_statement/unused.png",
        "problem_statement/problem.en.pdf",
        "attachments/a tool.html",
    ] {
        project.write(&format!("pack/{name}"), name);
    }
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("./pack --workers 0");
    let [student] = teacher.enrol("name\nA\n");
    let html = Page::load(&student, "/problems/pack").html;
    for part in [
        "<msup>",
        "<h2>Input</h2>",
        "src=\"/problems/pack/files/problem_statement/plot.svg\"",
        "files/attachments/a%20tool.html",
        "files/statement.pdf",
    ] {
        assert!(html.contains(part), "{part}: {html}");
    }
    assert!(!student.get("/api/problems/pack").text.contains("trick"));
    let cookie = student.cookie();
    let get = |name: &str| {
        student.send(
            "GET",
            &format!("/problems/pack/files/{name}"),
            &[("cookie", &cookie)],
            b"",
        )
    };
    let picture = get("problem_statement/plot.svg");
    assert_eq!(picture.headers["content-type"], "image/svg+xml");
    assert!(
        picture.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("sandbox")
    );
    assert_eq!(
        get("attachments/a%20tool.html").headers["content-disposition"],
        "attachment"
    );
    assert_eq!(
        get("statement.pdf").text,
        "problem_statement/problem.en.pdf"
    );
    for name in [
        "data/secret/a/2.in",
        "problem_statement/unused.png",
        "attachments/%2E%2E/problem.yaml",
    ] {
        assert_eq!(get(name).status, 404, "{name}");
    }
}

#[test]
fn an_attachment_that_holds_a_secret_case_is_not_served() {
    needs!("gcc");
    let project = Project::empty();
    for (name, text) in [
        (
            "problem.toml",
            "limits = { time = '2s', memory = '256MiB' }",
        ),
        ("attachments/example.in", "4\n"),
        ("attachments/example.ans", "8\n"),
        ("sample/1.in", "3\n"),
        ("sample/1.ans", "6\n"),
        ("secret/1.in", "3\n"),
        ("secret/1.ans", "6\n"),
        ("secret/2.in", "7\n"),
        ("secret/2.ans", "14\n"),
        ("attachments/copy.txt", "7"),
        ("attachments/problem.toml.bak", "seed = 'earlier'"),
        ("attachments/tests/2.out", "14"),
        ("attachments/other.txt", "8\n"),
        ("attachments/tests.tar.gz", "unreadable"),
    ] {
        project.write(&format!("cases/double/{name}"), text);
    }
    for (name, text) in [("all", "7\r\n"), ("samples", "3\n")] {
        project.write(
            &format!("cases/double/attachments/{name}.zip"),
            zip([("tests/a.txt", text)]),
        );
    }
    project
        .write(
            "cases/double/attachments/nested.zip",
            zip([("all.zip", zip([("a.txt", "7")]))]),
        )
        .write(
            "cases/double/attachments/starter.zip",
            zip([("problem.toml", &*project.read("cases/double/problem.toml"))]),
        )
        .write("cases/double/attachments/wide.txt", b"\xff\xfe7\0\n\0");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("double --workers 0");
    let problem = teacher.get("/api/problems/double").json(200);
    assert_eq!(
        problem["files"],
        serde_json::json!([
            "attachments/example.ans",
            "attachments/example.in",
            "attachments/other.txt",
            "attachments/samples.zip"
        ])
    );
    let html = Page::load(&teacher, "/problems/double").html;
    assert!(html.contains("all.zip is not offered"), "{html}");
}

#[test]
fn a_short_answer_is_not_served_beside_its_input_or_through_a_link() {
    let project = Project::empty();
    for (name, text) in [
        ("problem.toml", "format = 2"),
        ("secret/1.in", "21\n"),
        ("secret/1.ans", "42\n"),
        ("secret/2.in", "7\n"),
        ("secret/2.ans", "14\n"),
        ("attachments/example_input.txt", "21\n"),
        ("attachments/example_output.txt", "42\n"),
        ("attachments/both.txt", "7\n\n14\n"),
        ("attachments/by_chance.txt", "14\n"),
    ] {
        project.write(&format!("cases/double/{name}"), text);
    }
    std::os::unix::fs::symlink(
        "../secret/2.ans",
        project.path("cases/double/attachments/link.txt"),
    )
    .unwrap();
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("double --workers 0");
    assert_eq!(
        teacher.get("/api/problems/double").json(200)["files"],
        serde_json::json!(["attachments/by_chance.txt"])
    );
}

#[test]
fn an_attachment_does_not_give_away_a_case_of_another_problem() {
    let project = Project::homework("");
    let long = "1 2 3 4 5 6 7 8 9\n";
    for (name, text) in [
        ("digits/secret/7.in", "5\n"),
        ("digits/secret/7.ans", "25\n"),
        ("digits/secret/8.in", long),
        ("digits/secret/8.ans", "1\n"),
        ("max-gap/attachments/example.in", "5\n"),
        ("max-gap/attachments/list.txt", long),
    ] {
        project.write(&format!("cases/{name}"), text);
    }
    project.write(
        "cases/max-gap/attachments/week.zip",
        zip([("digits/secret/7.in", "5")]),
    );
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("--workers 0");
    assert_eq!(
        teacher.get("/api/problems/max-gap").json(200)["files"],
        serde_json::json!(["attachments/example.in"])
    );
    let cookie = teacher.cookie();
    let path = "/problems/max-gap/files/attachments/week.zip";
    assert_eq!(
        teacher
            .send("GET", path, &[("cookie", &cookie)], b"")
            .status,
        404
    );
}

#[test]
fn a_copy_of_a_case_that_is_not_committed_is_not_served() {
    needs!("gcc");
    let project = Project::ungenerated();
    project
        .write("cases/double/large.c", c(r#"puts("21");"#))
        .extend_manifest("[[cases]]\ngroup = 'large'\nrun = 'large.c'\ncommit = false\n")
        .run("gen")
        .success();
    project.write("cases/double/attachments/input.txt", "21\n");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("double --workers 0");
    assert_eq!(
        teacher.get("/api/problems/double").json(200)["files"],
        serde_json::json!([])
    );
}

#[test]
fn a_copy_of_the_rules_that_generate_the_cases_is_not_served() {
    needs!("gcc");
    let project = crate::generator_rules::package();
    let rules = project.read("pack/generators/generators.yaml");
    project
        .write("pack/attachments/rules.txt", rules)
        .write("pack/attachments/generators.yaml~", "data: earlier")
        .write("pack/attachments/starter.c", "int main() {}");
    let site = Site::on_sqlite(project);
    let (_server, teacher) = site.serve("./pack --workers 0");
    let problem = teacher.get("/api/problems/pack").json(200);
    assert_eq!(
        problem["files"],
        serde_json::json!(["attachments/starter.c"])
    );
}

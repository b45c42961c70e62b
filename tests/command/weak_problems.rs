//! `verify`'s warnings of a problem that would let wrong programs through.

use crate::project::{Project, c, needs};

fn warnings(project: &Project) -> Vec<String> {
    project.run("gen").success();
    let problem = project.problem("verify", 0);
    let findings = problem["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn alike_answers_empty_answers_and_unreached_bounds_are_named() {
    let project = Project::described("N M; 1 <= N, M <= 10^9", "1 1");
    project.extend_manifest("\n[[cases]]\ngroup = 'random'\ngenerate = 'random'\ncount = 4\n");
    let answer = |body: &str| {
        project.write(
            "solutions/double/accepted/right.c",
            c(&format!("long n; scanf(\"%ld\", &n); {body}")),
        );
        warnings(&project)
    };
    let alike = answer("puts(n == 1 ? \"OK\" : \"IMPOSSIBLE\");");
    assert_eq!(
        alike[0],
        "4 of the 4 cases of double have the answer `IMPOSSIBLE`"
    );
    assert_eq!(
        answer("if (n > 1) printf(\"%ld\\n\", n);")[0],
        "double has 1 case with an empty answer"
    );

    let project = Project::described(
        "N; A[N]; 1 <= N <= 50; 0 <= A <= 99; sum of A <= 70",
        "1\n0",
    );
    assert_eq!(warnings(&project), ["no case of double reaches N = 50"]);
    project.extend_manifest("\n[[cases]]\ngroup = 'edge'\ngenerate = 'largest'\n");
    assert_eq!(warnings(&project), [""; 0]);
}

#[test]
fn the_statement_of_the_template_is_the_only_warning_of_a_new_problem() {
    needs!("python3");
    let project = Project::empty();
    project.run("new sum").success();
    assert_eq!(
        warnings(&project),
        ["the statement of sum is still the template's"]
    );
    project.write("cases/sum/statement.md", "# Sum\n\nPrint A + B.\n");
    assert_eq!(warnings(&project), [""; 0]);
}

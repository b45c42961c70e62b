//! Uploads in which the program that juror could judge may not be the one that the student meant.

use crate::crediting::{class_of, graded, marks};
use crate::project::needs;

const GRADE: &str = "pairs class --roster roster.csv";

#[test]
fn two_different_copies_of_a_helper_get_no_mark() {
    needs!("python3");
    let project = class_of("alpha\nbeta\n", &[]);
    for (student, factors) in [("alpha", [3, 2]), ("beta", [2, 2])] {
        let main = "import util\nprint(util.double(int(input())))\n";
        project.write(&format!("class/{student}/main.py"), main);
        for (number, factor) in (1..).zip(factors) {
            let helper = format!("def double(n):\n    return {factor} * n\n");
            project.write(&format!("class/{student}/util ({number}).py"), helper);
        }
    }
    let rows = project.rows(GRADE, 0);
    assert_eq!(marks(&rows), "alpha: refused, beta: AC");
    assert!(rows[0].to_string().contains("could each be util.py"));
}

#[test]
fn a_final_version_is_not_dropped_for_a_problem_called_final() {
    needs!("python3");
    let files = [
        "!alpha/first.py",
        "alpha/final.py",
        "beta/twice.py",
        "!beta/final.py",
    ];
    let project = class_of("alpha\nbeta\n", &files);
    for problem in ["twice", "final"] {
        let manifest = "[limits]\ntime = '5s'\nmemory = '256MiB'\n";
        project
            .write(&format!("cases/{problem}/problem.toml"), manifest)
            .write(&format!("cases/{problem}/1.in"), "1\n")
            .write(&format!("cases/{problem}/1.ans"), "2\n");
    }
    let rows = project.rows("twice class --roster roster.csv", 0);
    assert_eq!(marks(&rows), "alpha: several_programs, beta: AC");
}

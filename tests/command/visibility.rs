//! Which cases and messages reach a student's feedback file.

use crate::kattis::CURRENT;
use crate::project::{Project, c, needs, wrong_if};

/// Takes twice the input. Otherwise it writes a message for each audience.
pub const TALKATIVE_CHECKER: &str = r#"long n, got; char name[999];
    fscanf(fopen(argv[1], "r"), "%ld", &n); scanf("%ld", &got);
    if (got == 2 * n) return 42;
    fputs("for the judges", fopen(strcat(strcpy(name, argv[3]), "judgemessage.txt"), "w"));
    fputs("for the team", fopen(strcat(strcpy(name, argv[3]), "teammessage.txt"), "w"));
    return 43;"#;

/// The feedback for a program that is wrong on the input `n` alone.
fn feedback(project: &Project, arguments: &str, n: u32) -> String {
    let folder = tempfile::tempdir_in(project.outer()).unwrap();
    project.write("main.c", wrong_if(&format!("n == {n}")));
    let mut command = project.command(&format!("grade {arguments} main.c --feedback"));
    assert!(
        command
            .arg(folder.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    let files = crate::project::files_below(folder.path());
    let page = files
        .iter()
        .find(|file| file.extension() == Some("txt".as_ref()));
    std::fs::read_to_string(page.unwrap()).unwrap()
}

#[test]
fn a_name_that_only_starts_with_sample_is_secret_and_keeps_its_place() {
    needs!("gcc");
    let project = Project::empty();
    let cases = [
        ("sample-01", 7001, true),
        ("sample1", 7002, true),
        ("sample_mean/1", 7003, false),
        ("sample_variance_07", 7004, false),
        ("samples/1", 7005, true),
        ("a", 7006, false),
    ];
    for (name, n, _) in cases {
        project.write(&format!("pairs/{name}.in"), format!("{n}\n"));
        project.write(&format!("pairs/{name}.ans"), format!("{}\n", 2 * n));
    }
    for (name, n, is_shown) in cases {
        let page = feedback(&project, "pairs", n);
        for part in [format!("Case {name}:"), n.to_string(), (2 * n).to_string()] {
            assert_eq!(page.contains(&part), is_shown, "{page}");
        }
    }
    let judged = project.judge("right.c", wrong_if("0"), "");
    let judged = judged["cases"].as_array().unwrap();
    assert_eq!(judged.len(), cases.len());
    assert_eq!(judged.last().unwrap()["name"], "a");
}

#[test]
fn a_kattis_package_says_what_a_student_sees() {
    needs!("gcc");
    let project = Project::kattis(CURRENT);
    project.remove("pack/submissions/accepted/right.c");
    project.write("pack/output_validator/check.c", c(TALKATIVE_CHECKER));
    project.write("pack/data/secret/a/test_group.yaml", "full_feedback: true");
    project.write("pack/data/secret/a/2.yaml", "hint: mind the parity");
    project.write("pack/data/secret/b/3.hint", "try a prime\n");
    for (n, words) in [
        (1, ["Case sample/1: wrong answer", "- 2"]),
        (2, ["- 4", "mind the parity"]),
        (3, ["Case 3, which is secret: wrong answer", "try a prime"]),
    ] {
        let page = feedback(&project, "./pack", n);
        assert!(words.iter().all(|word| page.contains(word)), "{page}");
        assert!(
            page.contains("for the team") && !page.contains("for the judges"),
            "{page}"
        );
    }
    let page = feedback(&project, "--show-secret ./pack", 3);
    assert!(
        page.contains("- 6") && !page.contains("for the judges"),
        "{page}"
    );

    project.write("pack/data/sample/1.yaml", "full_feedback: false");
    project.write("pack/data/secret/a/2.yaml", "full_feedback: false");
    for n in [1, 2] {
        let page = feedback(&project, "./pack", n);
        assert!(
            page.contains("wrong answer") && !page.contains("Input"),
            "{page}"
        );
    }

    let debugging = r#"fputs("for the judges", stderr); return 43;"#;
    project.remove("pack/data/sample/1.yaml");
    project.write("pack/output_validator/check.c", c(debugging));
    let page = feedback(&project, "./pack", 1);
    assert!(
        page.contains("- 2") && !page.contains("for the judges"),
        "{page}"
    );
}

#[test]
fn an_exported_package_keeps_a_secret_case_out_of_its_samples() {
    needs!("gcc");
    let project = Project::good();
    project.extend_manifest("\n[[cases]]\ngroup = 'sample_mean'\ninput = '7'\n");
    project.run("gen").success();
    project.run("export double --to kattis -o out").success();
    let samples = crate::project::files_below(&project.path("out/data/sample"));
    let inputs = samples
        .iter()
        .filter(|file| file.extension() == Some("in".as_ref()));
    let inputs: Vec<_> = inputs.map(|file| std::fs::read(file).unwrap()).collect();
    assert_eq!(inputs, [b"1\n"]);
}

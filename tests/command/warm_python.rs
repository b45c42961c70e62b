//! Python runs that are forks of a warm interpreter, beside runs that start cold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::{Project, REPOSITORY, assert_verdict, json_of, needs, submission_of};

const COLD: &str = "[[language]]\nid = 'python'\nwarm = false\n\
                    [[language]]\nid = 'pypy'\nwarm = false\n";
/// Whether the run is a fork. Only a program that hides its look from juror can find out.
pub const IS_FORK: &str = "(b'juror-warm' in open('/pr' + 'oc/self/environ', 'rb').read())";
/// Rejects every output, with its digest as the message.
const DIGESTING_CHECKER: &str = r#"#include <stdio.h>
int main(int count, char **words) {
    unsigned long digest = 0, length = 0;
    char path[4096];
    for (int c; (c = getchar()) != EOF; length++) digest = digest * 1000003 + c;
    sprintf(path, "%s/judgemessage.txt", words[3]);
    fprintf(fopen(path, "w"), "%lu bytes, %lu", length, digest);
    return 43;
}"#;

#[derive(Deserialize)]
struct Probes {
    looks: Vec<String>,
    writers: Vec<String>,
    endings: Vec<String>,
}

/// The probes, each of which exits with 70 or 71 on an empty input, to show how it was started.
fn probes() -> Vec<String> {
    let text = fs::read_to_string(format!("{REPOSITORY}/tests/programs/python_probes.toml"));
    let probes: Probes = toml::from_str(&text.unwrap()).unwrap();
    let ended = |writer| (probes.endings.iter()).map(move |ending| format!("{writer}\n{ending}"));
    let ended = Vec::from_iter(probes.writers.iter().flat_map(ended));
    let program = |body: &String| {
        let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
        let import = body.lines().next().filter(is_import).unwrap_or_default();
        format!(
            "import io, os, sys\n{import}\nload = lambda *parts: __import__(''.join(parts))\n\
             if not os.fstat(0).st_size: os._exit(70 + {IS_FORK})\n{body}\n"
        )
    };
    probes.looks.iter().chain(&ended).map(program).collect()
}

/// What each program of the class did on each case, by the program's name.
fn behaviours(project: &Project, language: &str, sandbox: &str) -> BTreeMap<String, Value> {
    let command = |start: &str| {
        let mut command = project.command(&format!(
            "{start} --checker digest.c --all-cases --language {language} \
             --time-limit 20 --memory-limit 256"
        ));
        command.env("JUROR_SANDBOX", sandbox);
        // A version manager's Python may take several times as long to start.
        command.env(
            "PATH",
            std::env::var("PROBED_PATH").unwrap_or("/usr/bin:/bin".into()),
        );
        command
    };
    let report = json_of(&mut command("grade pairs class"), 0);
    let rows = report["problems"][0]["submissions"].as_array().unwrap();
    let behaviour = |row: &Value| {
        let name = row["name"].as_str().unwrap();
        // `grade` shows no run of a program that the sandbox stops.
        let judged = (row["status"] == "refused")
            .then(|| submission_of(&mut command(&format!("judge pairs class/{name}"))));
        let row = judged.as_ref().unwrap_or(row);
        let cases = row["cases"].as_array().unwrap().iter();
        let cases = Vec::from_iter(cases.map(|case| json!([case["verdict"], case["message"]])));
        let failure = &row["failure"];
        assert!(failure["stderr"].is_string(), "{row:#}");
        let behaviour =
            json!({ "cases": cases, "output": failure["output"], "stderr": failure["stderr"] });
        (name.to_owned(), behaviour)
    };
    rows.iter().map(behaviour).collect()
}

fn assert_alike_warm_and_cold(language: &str, sandbox: &str, every: usize) {
    let project = Project::empty();
    project.write("digest.c", DIGESTING_CHECKER);
    for (name, input) in [("1", "1\n2 3\n"), ("2", "45\n6\n"), ("3", "")] {
        project.write(&format!("pairs/{name}.in"), input);
        project.write(&format!("pairs/{name}.ans"), "");
    }
    project.write("cases/other/problem.toml", "");
    let probes = Vec::from_iter(probes().into_iter().step_by(every));
    for (number, program) in probes.iter().enumerate() {
        project.write(&format!("class/{number:03}.py"), program);
    }
    let warm = behaviours(&project, language, sandbox);
    project.write("languages.toml", COLD);
    let cold = behaviours(&project, language, sandbox);
    assert_eq!(warm.len(), probes.len());
    let mut differences = String::new();
    for ((mut warm, mut cold), program) in warm.into_values().zip(cold.into_values()).zip(&probes) {
        for (behaviour, code) in [(&mut warm, "71"), (&mut cold, "70")] {
            let start = behaviour["cases"][2].take().to_string();
            assert!(start.contains(code), "{start}\n{program}");
        }
        if warm != cold {
            differences += &format!("{program}warm: {warm}\ncold: {cold}\n\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn hundreds_of_probes_behave_alike_warm_and_cold() {
    needs!("gcc", "python3");
    assert!(probes().len() > 300);
    assert_alike_warm_and_cold("python", "namespaces", 1);
}

#[test]
fn probes_behave_alike_under_landlock() {
    needs!("gcc", "python3");
    assert_alike_warm_and_cold("python", "landlock", 7);
}

#[test]
fn probes_behave_alike_in_pypy() {
    needs!("gcc", "pypy3");
    assert_alike_warm_and_cold("pypy", "namespaces", 4);
}

/// A program that doubles its input in a fork, and triples it after a cold start.
fn right_if_forked(start: &str) -> String {
    format!("{start}\nprint(int(input()) * (2 if {IS_FORK} else 3))\n")
}

#[test]
fn a_program_that_could_tell_starts_cold() {
    needs!("python3");
    let project = Project::with_pairs();
    assert_verdict(
        &project.judge("a.py", right_if_forked("import sys"), ""),
        "AC",
        "",
    );
    let looking = right_if_forked("import sys\nsys.modules");
    assert_verdict(&project.judge("a.py", looking, ""), "WA", "");
}

#[test]
fn each_case_has_random_numbers_of_its_own() {
    needs!("python3");
    let project = Project::with_pairs();
    let program = format!("import random\nassert {IS_FORK}\nraise ValueError(random.random())");
    let judged = project.judge("a.py", program, "--all-cases -j 1");
    let cases = judged["cases"].as_array().unwrap().iter();
    let messages = BTreeSet::from_iter(cases.map(|case| case["message"].as_str().unwrap()));
    assert_eq!(messages.len(), 3, "{messages:?}");
}

#[test]
fn a_file_named_like_a_standard_module_is_the_one_that_is_imported() {
    needs!("python3");
    let project = Project::with_pairs();
    let main = format!("import graphlib\nassert {IS_FORK}\nprint(graphlib.twice(int(input())))");
    project.write("work/main.py", main);
    project.write("work/graphlib.py", "def twice(n): return 2 * n");
    assert_verdict(
        &submission_of(&mut project.command("judge pairs work")),
        "AC",
        "",
    );
}

#[test]
fn a_fork_is_charged_for_the_start_that_it_was_spared() {
    needs!("python3");
    let project = Project::with_pairs();
    let program = format!(
        "import argparse, dataclasses, statistics, time\nassert {IS_FORK}\n\
         raise SystemExit(min(99, int(time.process_time() * 1000) + 1))"
    );
    let case = &project.judge("a.py", program, "")["cases"][0];
    let message = case["message"].as_str().unwrap();
    let own_ms: f64 = message.rsplit(' ').next().unwrap().parse().expect(message);
    assert!(case["cpu_ms"].as_f64().unwrap() > own_ms + 10.0, "{case}");
    assert!(case["memory_kib"].as_u64().unwrap() > 8000, "{case}");
}

#[test]
fn a_cold_run_decides_near_the_memory_limit() {
    needs!("python3");
    let project = Project::with_pairs();
    let program = |mib| {
        format!("held = b'x' * ({mib} << 20)\nprint(int(input()) * (3 if {IS_FORK} else 2))\n")
    };
    let far = project.judge("a.py", program(1), "--memory-limit 128");
    assert_verdict(&far, "WA", "");
    let start_mib = far["cases"][0]["memory_kib"].as_u64().unwrap() >> 10;
    let near = project.judge("a.py", program(124 - start_mib), "--memory-limit 128");
    assert_verdict(&near, "AC", "");
}

#[test]
fn a_warm_tool_gets_its_own_arguments_and_may_start_processes() {
    needs!("python3");
    let project = Project::empty();
    let generator = format!(
        "import subprocess, sys\nsubprocess.run(['echo', str({IS_FORK}), *sys.argv[1:]])\n\
         subprocess.Popen(['sleep', '30'])"
    );
    let case =
        |arguments| format!("[[cases]]\ngroup = 'g'\nrun = 'g.py {arguments}'\nanswer = ''\n");
    let limits = "[limits]\ntime = 1\nmemory = 256\n".to_owned();
    project.write("p/g.py", generator);
    project.write(
        "p/problem.toml",
        limits + &case("a 한") + &case("\"b  c\"") + &case(""),
    );
    project.run("gen p -j 1").success();
    let inputs = [1, 2, 3].map(|n| project.read(&format!("p/g/{n}.in")));
    assert_eq!(inputs, ["True a 한\n", "True b  c\n", "True\n"]);
}

#[test]
fn a_workspace_cannot_have_its_own_start_trusted() {
    needs!("python3");
    let project = Project::with_pairs();
    project.write("cases/other/problem.toml", "");
    let row = "[[language]]\nid = 'python'\nenvironment = ['PYTHONHASHSEED=0']\n";
    project.write("languages.toml", row);
    assert_verdict(&project.judge("a.py", right_if_forked(""), ""), "WA", "");
    project.write("languages.toml", format!("{row}warm = true\n"));
    let refusal = project.json("judge pairs a.py", 2).to_string();
    assert!(refusal.contains("may only turn `warm` off"), "{refusal}");
}

//! How much of `grade`'s time is the students' own compiling and running.

use serde_json::Value;

use crate::fixture::{Fixture, time, time_and_memory};

/// A table, in C or in C++, with a constant that makes it unlike any other. Every fifth tries only
/// one division where two apply, and is wrong.
pub fn submission(number: usize) -> (String, String) {
    let joint = if number % 5 == 4 { "else " } else { "" };
    let (extension, header, read, write) = match number % 2 {
        0 => (
            "c",
            "stdio.h",
            r#"scanf("%d", &n)"#,
            r#"printf("%d%c", value, end)"#,
        ),
        _ => (
            "cpp",
            "iostream",
            "std::cin >> n",
            "std::cout << value << end",
        ),
    };
    let source = format!(
        "#include <{header}>\nint steps[1000001 + {number}], next[1000001];\n\
         void put(int value, char end) {{ {write}; }}\n\
         void offer(int i, int to) {{ if (steps[to] + 1 < steps[i]) steps[i] = steps[to] + 1, next[i] = to; }}\n\
         int main() {{\n  int n;\n  {read};\n  for (int i = 2; i <= n; i++) {{\n    steps[i] = i;\n\
         \x20   offer(i, i - 1);\n    if (i % 3 == 0) offer(i, i / 3);\n    {joint}if (i % 2 == 0) offer(i, i / 2);\n  }}\n\
         \x20 put(steps[n], '\\n');\n  for (; n; n = next[n]) put(n, ' ');\n}}\n"
    );
    (format!("student-{number}.{extension}"), source)
}

/// The least that a right program can cost: C, with no table.
pub fn light_submission(number: usize) -> (String, String) {
    let source = format!(
        "#include <stdio.h>\nint number = {number};\n\
         int f(int n) {{ if (n < 4) return n > 1; int a = n % 2 + f(n / 2), b = n % 3 + f(n / 3); return 1 + (a < b ? a : b); }}\n\
         int main() {{ int n; scanf(\"%d\", &n); printf(\"%d\", f(n)); }}\n"
    );
    (format!("student-{number}.c"), source)
}

pub fn class() {
    let small = grade(
        "in C and C++",
        "make-one-path",
        (0..300).map(submission),
        240,
    );
    let large = grade(
        "in C and C++",
        "make-one-path",
        (0..3000).map(submission),
        2400,
    );
    println!(
        "3000 take {:.2} × the time of 300, and {:.2} × the CPU time",
        large.0 / small.0,
        large.1 / small.1
    );
    grade(
        "of the lightest kind",
        "make-one",
        (0..300).map(light_submission),
        300,
    );
}

/// Returns the wall time, and the submissions' own CPU time.
fn grade(
    kind: &str,
    problem: &str,
    class: impl Iterator<Item = (String, String)>,
    right: usize,
) -> (f64, f64) {
    let cores = std::thread::available_parallelism().unwrap().get() as f64;
    let fixture = Fixture::empty();
    for (name, source) in class {
        fixture.write(&format!("class/{name}"), source);
    }
    let arguments = format!("grade {problem} class --report r.json --report r.csv --report r.html");
    let (seconds, memory) = time_and_memory(&mut fixture.juror(&arguments));

    let report = std::fs::read(fixture.path("r.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    let rows = report["problems"][0]["submissions"].as_array().unwrap();
    assert_eq!(
        rows.iter().filter(|row| row["verdict"] == "AC").count(),
        right
    );
    let cases = rows.iter().flat_map(|row| row["cases"].as_array().unwrap());
    let running = cases
        .map(|case| case["cpu_ms"].as_f64().unwrap())
        .sum::<f64>()
        / 1e3;
    let compiling = rows
        .iter()
        .map(|row| row["build_ms"].as_f64().unwrap())
        .sum::<f64>()
        / 1e3;
    println!(
        "{} {kind}: {seconds:.1} s, {:.3} × ({compiling:.1} s compiling + {running:.1} s running) ÷ {cores} cores",
        rows.len(),
        seconds * cores / (compiling + running)
    );
    let page = std::fs::metadata(fixture.path("r.html")).unwrap().len() as f64 / 1e6;
    println!("  juror's peak memory {memory:.0} MiB; the page is {page:.1} MB");
    println!(
        "  again, with nothing changed: {:.2} s",
        time(&mut fixture.juror(&arguments))
    );
    crate::page::open(&fixture.path("r.html"));
    (seconds, compiling + running)
}

//! How much of `grade`'s time is the students' own compiling and running.

use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use crate::fixture::{Fixture, time_and_memory};

const PROBLEM: &str = "make-one-path";

/// A table, in C or in C++, with a constant that makes it unlike any other. Every fifth tries only
/// one division where two apply, and is wrong.
fn submission(number: usize) -> (String, String) {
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

pub fn class() {
    let cores = std::thread::available_parallelism().unwrap().get() as f64;
    let sizes = std::env::var("CLASS_SIZES").unwrap_or("300 3000".into());
    let mut first = None;
    for size in sizes.split(' ').map(|size| size.parse().unwrap()) {
        let fixture = Fixture::empty();
        for (name, source) in (0..size).map(submission) {
            fixture.write(&format!("class/{name}"), source);
        }
        let arguments =
            format!("grade {PROBLEM} class --report r.json --report r.csv --report r.html");
        let (seconds, memory) = time_and_memory(&mut fixture.juror(&arguments));

        let report: Value =
            serde_json::from_slice(&std::fs::read(fixture.path("r.json")).unwrap()).unwrap();
        let rows = report["problems"][0]["submissions"].as_array().unwrap();
        let accepted = rows.iter().filter(|row| row["verdict"] == "AC").count();
        assert_eq!((rows.len(), accepted), (size, size - size / 5));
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
        let floor = (compiling + running) / cores;
        println!(
            "{size} submissions: {seconds:.1} s, {:.3} × ({compiling:.1} s compiling + {running:.1} s running) ÷ {cores} cores",
            seconds / floor
        );
        let (first_size, first_seconds, first_floor) = *first.get_or_insert((size, seconds, floor));
        if size != first_size {
            println!(
                "  {:.2} × the time of {first_size}, whose own CPU time grew {:.2} ×",
                seconds / first_seconds,
                floor / first_floor
            );
        }
        let page = std::fs::metadata(fixture.path("r.html")).unwrap().len() as f64 / 1e6;
        println!("  juror's peak memory {memory:.0} MiB; the page is {page:.1} MB");

        let started = Instant::now();
        let again = fixture
            .juror(&arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        assert!(again.unwrap().success());
        println!(
            "  again, with nothing changed: {:.2} s",
            started.elapsed().as_secs_f64()
        );
        crate::page::open(&fixture.path("r.html"));
    }
}

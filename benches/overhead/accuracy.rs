//! How well time and memory are measured, and how promptly a program is stopped.

use serde_json::Value;

use crate::fixture::{Fixture, spread};

const RUNS: usize = 100;
/// Twice the limit of 150 ms: see "Timeouts" in docs/verdicts.md.
const MEANT_TO_STOP_MS: f64 = 300.0;

const SPIN: &str = "int main(void) { for (volatile long i = 0;; i++); }";
const OWN_CLOCK: &str = r#"#include <stdio.h>
#include <time.h>
int main(void) {
    for (volatile long i = 0; i < 20000000; i++);
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    printf("%.3f\n", now.tv_sec * 1e3 + now.tv_nsec / 1e6);
}"#;

fn show(what: &str, unit: &str, target: &str, values: impl IntoIterator<Item = f64>) {
    let [least, median, most] = spread(values);
    println!("{what}: {least:.2} / {median:.2} / {most:.2} {unit} (target: {target})");
}

pub fn accuracy() {
    let fixture = Fixture::with_cases(RUNS);
    fixture.write("spin.c", SPIN);
    fixture.write("clock.c", OWN_CLOCK);
    let number = |case: &Value, field: &str| case[field].as_f64().unwrap();
    println!("least / median / most of {RUNS} runs");

    let cases = fixture.judged_cases("pairs spin.c --time-limit 0.15 --all-cases -j 1");
    let late = cases
        .iter()
        .map(|case| number(case, "cpu_ms") - MEANT_TO_STOP_MS);
    show("a busy loop is stopped late by", "ms", "within 5", late);

    // The checker's message quotes what the program printed.
    let cases = fixture.judged_cases("pairs clock.c --all-cases -j 1");
    let own = |case: &Value| {
        case["message"]
            .as_str()
            .unwrap()
            .split('`')
            .nth(3)
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let error = cases.iter().map(|case| number(case, "cpu_ms") - own(case));
    show(
        "reported CPU time less the program's own clock",
        "ms",
        "within 1",
        error,
    );

    let cases = fixture.judged_cases("pairs double.c -j 1");
    let memory = cases.iter().map(|case| number(case, "memory_kib") / 1024.0);
    show(
        "memory reported for a trivial static C program",
        "MiB",
        "at most 4",
        memory,
    );
}

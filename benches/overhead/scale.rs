//! Reuse, many cases, and one very large case.

use crate::fixture::{Fixture, median_times, time, time_and_memory};

const COPY: &str = "#include <unistd.h>
int main(void) { static char b[65536]; for (long n; (n = read(0, b, sizeof b)) > 0;) write(1, b, n); }";

const READ_AND_ACCEPT: &str = "#include <unistd.h>
int main(void) { static char b[65536]; while (read(0, b, sizeof b) > 0); return 42; }";

pub fn reuse() {
    let fixture = Fixture::empty();
    let mut verify = fixture.juror("verify make-one make-one-path");
    let cold = time(verify.current_dir(env!("CARGO_MANIFEST_DIR")));
    let [warm] = median_times(5, [verify]);
    println!(
        "verify, cold {cold:.1} s; with nothing changed {warm:.3} s: 1/{:.0} (target: at most 1/20)",
        cold / warm
    );
}

pub fn many_cases() {
    println!("-j 1 --fresh, with a JSON report (target: time in proportion, under 200 MiB)");
    for count in [1000, 10_000, 100_000] {
        let fixture = Fixture::with_cases(count);
        let solution = fixture.built_solution();
        let bare = time(fixture.bare_loop(1, count).arg(solution));
        let (seconds, memory) = time_and_memory(
            &mut fixture.juror("judge pairs double.c -j 1 --fresh --report out.json"),
        );
        let each = seconds * 1e3 / count as f64;
        println!(
            "{count:6} cases {seconds:6.2} s  {each:.3} ms each  {:.2} x bare  {memory:.0} MiB",
            seconds / bare
        );
    }
}

pub fn large_case() {
    let fixture = Fixture::empty();
    let input = "123456789\n".repeat(20_000_000);
    fixture.write("pairs/1.in", &input);
    // Not the same bytes as the output, so that the checker has to read both through.
    fixture.write("pairs/1.ans", input.replace('\n', " "));
    fixture.write("copy.c", COPY);
    fixture.write("checker.c", READ_AND_ACCEPT);
    drop(input);

    println!("191 MiB each of input, answer and output (target: none held twice)");
    for checker in ["tokens", "checker.c"] {
        judge_large_case(&fixture, checker);
    }
}

fn judge_large_case(fixture: &Fixture, checker: &str) {
    let mut judge = fixture.juror(&format!(
        "judge pairs copy.c --fresh --time-limit 20 --checker {checker}"
    ));
    time(&mut judge);
    let before = memory_files_mib();
    let (seconds, memory, in_files) = std::thread::scope(|scope| {
        let judging = scope.spawn(|| time_and_memory(&mut judge));
        let mut most = before;
        while !judging.is_finished() {
            most = most.max(memory_files_mib());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let (seconds, memory) = judging.join().unwrap();
        (seconds, memory, most - before)
    });
    println!("{checker:9} {seconds:.2} s, juror {memory:.0} MiB, memory files {in_files:.0} MiB");
}

/// All shared memory on the machine, which is where a run's input and output are.
fn memory_files_mib() -> f64 {
    let all = std::fs::read_to_string("/proc/meminfo").unwrap();
    let line = all
        .lines()
        .find_map(|line| line.strip_prefix("Shmem:"))
        .unwrap();
    line.split_whitespace()
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1024.0
}

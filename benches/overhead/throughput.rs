//! 1,000 tiny cases: what a run costs beyond starting a process.

use std::process::Command;

use crate::fixture::{Fixture, SOLUTION, median_times, on_path, time};

const CASES: usize = 1000;
pub const PYTHON_FOR_BT: &str =
    "python3:\n  compile: 'python3 -m py_compile {files}'\n  run: 'python3 {mainfile}'\n";
const ROUNDS: usize = 31;

fn juror(fixture: &Fixture, jobs: usize, sandbox: &str) -> Command {
    let mut command = fixture.juror(&format!("judge pairs double.c --fresh -j {jobs}"));
    time(command.env("JUROR_SANDBOX", sandbox));
    command
}

pub fn overhead() {
    let fixture = Fixture::with_cases(CASES);
    let solution = fixture.built_solution();
    let bare = |jobs| {
        let mut command = fixture.bare_loop(jobs, CASES);
        command.arg(&solution);
        command
    };
    let commands = [
        bare(1),
        juror(&fixture, 1, ""),
        juror(&fixture, 1, "landlock"),
        bare(2),
        juror(&fixture, 2, ""),
    ];
    let [bare_1, juror_1, landlock, bare_2, juror_2] = median_times(ROUNDS, commands);
    println!("{CASES} cases, median of {ROUNDS} interleaved rounds");
    println!("bare loop            {bare_1:.3} s");
    println!(
        "juror -j 1           {juror_1:.3} s  {:.2} x bare (target: at most 1.25)",
        juror_1 / bare_1
    );
    println!(
        "juror -j 1, landlock {landlock:.3} s  {:.2} x bare",
        landlock / bare_1
    );
    println!(
        "bare loop, 2 jobs    {bare_2:.3} s  {:.2} x faster than 1 job",
        bare_1 / bare_2
    );
    println!(
        "juror -j 2           {juror_2:.3} s  {:.2} x faster than 1 job, {:.2} x bare",
        juror_1 / juror_2,
        juror_2 / bare_2
    );
}

/// A Kattis package of the same cases. The two tools want different versions of the format.
fn write_package(fixture: &Fixture, name: &str, manifest: &str) {
    fixture.write(&format!("{name}/problem.yaml"), manifest);
    fixture.write(&format!("{name}/submissions/accepted/double.c"), SOLUTION);
    fixture.write_cases(&format!("{name}/data/secret"), CASES, "ans");
}

pub fn peers() {
    let fixture = Fixture::with_cases(CASES);
    let solution = fixture.built_solution();
    let report = |name: &str, peer: Command| {
        // The first round is also where a tool builds and caches what it can.
        let [peer, ours] = median_times(3, [peer, juror(&fixture, 1, "")]);
        println!(
            "{name:14} {peer:6.2} s  juror {ours:.3} s  {:.1} x faster",
            peer / ours
        );
    };
    println!(
        "{CASES} cases, one job, median of 3 interleaved rounds (target: 10 x faster than each judge)"
    );

    if let Some(bubblewrap) = on_path("bwrap") {
        let mut command = fixture.bare_loop(1, CASES);
        command
            .arg(bubblewrap)
            .args(["--unshare-all", "--ro-bind"])
            .arg(&solution)
            .args(["/program", "/program"]);
        report("bubblewrap", command);
    }
    if let Some(oj) = on_path("oj") {
        fixture.write_cases("test", CASES, "out");
        // A fresh note of the latest versions keeps it from asking the network for them.
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let known = format!(r#"{{"time": {now}, "version": "0.0.0"}}"#);
        let note =
            format!(r#"{{"online-judge-tools": {known}, "online-judge-api-client": {known}}}"#);
        fixture.write("xdg/online-judge-tools/pypi.json", note);
        let mut command = fixture.command(oj, "test -c");
        command
            .arg(&solution)
            .env("XDG_CACHE_HOME", fixture.path("xdg"));
        report("oj test", command);
    }
    if let Some(verifyproblem) = on_path("verifyproblem") {
        write_package(&fixture, "legacy", "name: Double\n");
        report(
            "verifyproblem",
            fixture.command(verifyproblem, "legacy -p submissions -t 2"),
        );
    }
    if let Some(bt) = on_path("bt") {
        let manifest = "problem_format_version: 2025-09\nname: Double\n\
            uuid: 0d3f5c1e-7a52-4f0b-9c44-2b6a8e1d7f30\nlimits:\n  time_limit: 2\n";
        write_package(&fixture, "current", manifest);
        fixture.write("current/statement/problem.en.tex", "\\problemname{}\n");
        // It insists on a Python 3, and by default knows that only as PyPy.
        fixture.write("languages.yaml", PYTHON_FOR_BT);
        let mut command = fixture.command(bt, "run --no-generate --no-bar -j 1");
        command
            .current_dir(fixture.path("current"))
            .env("TMPDIR", fixture.path(""));
        report("bt run", command);
    }
}

//! `doctor`: what this machine can confine, build and time.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::time::ClockId;
use serde::Serialize;

use crate::problem::ProblemLimits;
use crate::program;
use crate::program::language::Language;
use crate::program::runner::Runner;
use crate::sandbox::{self, Mode, Sandbox};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{parallel, text};

const NOISE_RUNS: usize = 21;
const NAMESPACES_FIX: &str = "allow user namespaces. Ubuntu 24.04: give juror an AppArmor profile with `userns,`. \
    Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined";

#[derive(Serialize)]
pub struct Diagnosis {
    pub sandbox: &'static str,
    /// Why stronger modes are not in use.
    pub unavailable_modes: Vec<String>,
    pub protections: Vec<Protection>,
    pub languages: Vec<LanguageHealth>,
    pub timing: Noise,
    pub cache: String,
    pub findings: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct Protection {
    pub name: &'static str,
    pub in_force: bool,
    /// How to enable the protection, if it is not in force.
    pub help: Option<&'static str>,
}

#[derive(Serialize)]
pub struct LanguageHealth {
    pub id: String,
    pub status: LanguageStatus,
    pub tool: Option<String>,
    /// The version, or what is wrong.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LanguageStatus {
    Works,
    Missing,
    Broken,
    /// There is no sandbox to test the language in.
    Untested,
}

/// The same work, timed several times.
#[derive(Serialize)]
pub struct Noise {
    pub runs: usize,
    pub fastest_ms: f64,
    pub median_ms: f64,
    pub slowest_ms: f64,
    /// Wall time over CPU time: above 1 when other work competes for the cores.
    pub wall_over_cpu: f64,
}

/// Examines this machine. `sandbox_error` says why there is no sandbox, unless there is one or the
/// user turned it off.
pub fn diagnose(runner: &Runner, sandbox_error: Option<Diagnostic>) -> Diagnosis {
    let timing = measure_noise();
    let may_run = sandbox_error.is_none();
    let mut findings = Vec::from_iter(sandbox_error);
    let mut languages = Vec::new();
    for (health, fault) in parallel::map(runner.languages().all(), |language| {
        examine(runner, language, may_run)
    }) {
        languages.push(health);
        findings.extend(fault);
    }
    findings.extend(sandbox::hard_limits().iter().map(|(option, _)| {
        let message = format!("this shell has a hard `ulimit -{option}`, which can fail programs that are within their limits");
        Diagnostic::warning(message).help(format!("run juror where `ulimit -H{option}` is unlimited"))
    }));
    if timing.slowest_ms > timing.fastest_ms * 1.5 || timing.wall_over_cpu > 1.25 {
        let warning = Diagnostic::warning("timing on this machine is noisy");
        findings
            .push(warning.help("close other work, use fewer jobs with -j, or pass --time-factor"));
    }
    let unavailable_modes = runner.sandbox().unavailable_modes().iter();
    Diagnosis {
        sandbox: runner.sandbox().mode().name(),
        unavailable_modes: unavailable_modes
            .map(|(mode, why)| format!("{}: {why}", mode.name()))
            .collect(),
        protections: protections(runner.sandbox()),
        languages,
        timing,
        cache: text::path(runner.cache().folder()),
        findings,
    }
}

fn protections(sandbox: &Sandbox) -> Vec<Protection> {
    let mode = sandbox.mode();
    let confined = mode != Mode::Unconfined;
    let isolated = mode == Mode::Namespaces;
    let was_tried = !sandbox.unavailable_modes().is_empty() || !confined;
    let fix = if was_tried {
        NAMESPACES_FIX
    } else {
        "unset JUROR_SANDBOX"
    };
    let protection = |(name, in_force): (_, bool)| Protection {
        name,
        in_force,
        help: (!in_force).then_some(fix),
    };
    let all = [
        ("time, memory and output are limited", true),
        ("the environment is hidden", true),
        ("no reading of answers, the cache or your files", confined),
        ("no writing outside the scratch folder", confined),
        ("no network", confined),
        ("no signalling or inspecting of other processes", confined),
        ("submissions cannot start processes", confined),
        (
            "even the existence of your files and processes is hidden",
            isolated,
        ),
        (
            "the kernel, not polling, bounds the scratch folder",
            isolated,
        ),
    ];
    all.map(protection).into()
}

fn examine(
    runner: &Runner,
    language: &Arc<Language>,
    may_run: bool,
) -> (LanguageHealth, Option<Diagnostic>) {
    let mut health = LanguageHealth {
        id: language.id.clone(),
        status: LanguageStatus::Missing,
        tool: None,
        detail: String::new(),
    };
    if !may_run && language.is_always_confined() {
        health.status = LanguageStatus::Untested;
        return (health, None);
    }
    let mut fault = None;
    match runner.toolchain(language) {
        Err(missing) => {
            health.detail = format!("{}; {}", missing.message, missing.help.unwrap_or_default())
        }
        Ok(toolchain) => {
            fault = may_run.then(|| try_probe(runner, language).err()).flatten();
            health.status = match fault {
                Some(_) => LanguageStatus::Broken,
                None if may_run => LanguageStatus::Works,
                None => LanguageStatus::Untested,
            };
            health.tool = Some(text::name(&toolchain.tool));
            health.detail.clone_from(&toolchain.version);
        }
    }
    (health, fault)
}

fn try_probe(runner: &Runner, language: &Arc<Language>) -> Result<()> {
    // Trailing white space that differs each time keeps a cached build from being reused.
    let moment = std::time::SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_micros();
    let padding = format!("{moment:b}").replace('0', " ").replace('1', "\n");
    let limits = ProblemLimits::default();
    let run_limits = limits.for_submission(runner, language);
    program::try_language(runner, language, &padding, limits.compiler, run_limits)
}

fn measure_noise() -> Noise {
    let thread_cpu = || {
        Duration::try_from(rustix::time::clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
    };
    // The table is larger than a core's private caches, since other processes disturb such work
    // most.
    let mut table = vec![1_u32; 1 << 21];
    let started = Instant::now();
    let mut times: Vec<f64> = (0..NOISE_RUNS)
        .map(|_| {
            let before = thread_cpu();
            let mut at = 0_usize;
            for _ in 0..3_000_000 {
                at = (at * 5 + 1) % table.len();
                table[at] = table[at].wrapping_add(1);
            }
            black_box(&mut table);
            (thread_cpu() - before).as_micros() as f64 / 1e3
        })
        .collect();
    let wall_over_cpu = started.elapsed().as_secs_f64() * 1e3 / times.iter().sum::<f64>();
    times.sort_by(f64::total_cmp);
    Noise {
        runs: NOISE_RUNS,
        fastest_ms: times[0],
        median_ms: times[NOISE_RUNS / 2],
        slowest_ms: times[NOISE_RUNS - 1],
        wall_over_cpu,
    }
}

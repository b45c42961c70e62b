//! The page that `doctor` prints.

use super::{BOLD, DIM, NOTABLE, mark, paint};
use crate::commands::doctor::{Diagnosis, LanguageStatus};

pub fn doctor(diagnosis: &Diagnosis) -> String {
    let mut page = format!("{}: {}\n", paint(BOLD, "Sandbox"), diagnosis.sandbox);
    for why in &diagnosis.unavailable_modes {
        page += &format!("  Could not use {why}\n");
    }
    for protection in &diagnosis.protections {
        page += &format!("  {} {}\n", mark(protection.in_force), protection.name);
    }
    if let Some(help) = diagnosis
        .protections
        .iter()
        .find_map(|protection| protection.help)
    {
        page += &format!("  To gain the rest, {}\n", help.replace(". ", ".\n    "));
    }

    page += &format!("\n{}\n", paint(BOLD, "Languages"));
    for language in &diagnosis.languages {
        let mark = match language.status {
            LanguageStatus::Works => mark(true),
            LanguageStatus::Broken => mark(false),
            LanguageStatus::Missing | LanguageStatus::Untested => paint(NOTABLE, '-'),
        };
        let tool = language
            .tool
            .as_ref()
            .map(|tool| paint(DIM, format!("  {tool}")));
        page += &format!(
            "  {mark} {:10} {}{}\n",
            language.id,
            language.detail,
            tool.unwrap_or_default()
        );
    }

    let timing = &diagnosis.timing;
    page += &format!(
        "\n{}\n  The same work took {:.1} to {:.1} ms of CPU time over {} runs (median {:.1} ms).\n  \
         Wall time was {:.2} times CPU time.\n",
        paint(BOLD, "Timing"),
        timing.fastest_ms,
        timing.slowest_ms,
        timing.runs,
        timing.median_ms,
        timing.wall_over_cpu
    );
    page + &format!("\n{}: {}\n", paint(BOLD, "Cache"), diagnosis.cache)
}

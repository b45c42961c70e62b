//! Plots of CPU time against input size. Each language gets one, since time limits differ by
//! language.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::strip::CaseColumns;
use super::student::StudentSection;
use crate::judge::Judgement;
use crate::judge::outcome::ProblemOutcome;
use crate::support::limits::Time;
use crate::support::verdict::Verdict;

/// The area inside the axes, in the units of the template's `viewBox`.
const LEFT: f64 = 48.0;
const RIGHT: f64 = 346.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 190.0;
/// More lines than this cannot be told apart.
const MAX_LINES: usize = 30;
const MAX_TICKS: usize = 7;

pub struct Plots<'a> {
    /// What the horizontal axis measures.
    pub measure: &'static str,
    pub panels: Vec<PlotPanel<'a>>,
}

pub struct PlotPanel<'a> {
    pub language: &'a str,
    pub student_count: usize,
    pub limit: (f64, String),
    pub x_ticks: Vec<(f64, String)>,
    pub y_ticks: Vec<(f64, String)>,
    pub lines: Vec<PlotLine>,
}

pub struct PlotLine {
    /// The student's index in the section.
    pub index: usize,
    pub path: String,
    /// The SVG path of the points where the program timed out.
    pub timeouts: String,
}

/// A logarithmic scale from one power of ten to some value.
struct Axis {
    exponents: (f64, f64),
    ends: (f64, f64),
}

impl Axis {
    fn new(min: f64, max: f64, ends: (f64, f64)) -> Self {
        let first = min.log10().floor();
        let exponents = (first, max.log10().max(first + 1.0));
        Self { exponents, ends }
    }

    fn at(&self, value: f64) -> f64 {
        let (first, last) = self.exponents;
        let (start, end) = self.ends;
        let share = ((value.log10() - first) / (last - first)).clamp(0.0, 1.0);
        (start + share * (end - start)).round()
    }

    fn ticks(&self, label: impl Fn(i32) -> String) -> Vec<(f64, String)> {
        let exponents = self.exponents.0 as i32..=self.exponents.1.floor() as i32;
        let step = exponents.clone().count().div_ceil(MAX_TICKS);
        let tick = |exponent| (self.at(10_f64.powi(exponent)), label(exponent));
        exponents.step_by(step).map(tick).collect()
    }
}

fn size_label(exponent: i32) -> String {
    match ["", "k", "M", "G"].get(exponent as usize / 3) {
        Some(suffix) => format!("{}{suffix}", 10_u32.pow(exponent as u32 % 3)),
        None => format!("1e{exponent}"),
    }
}

fn time_label(exponent: i32) -> String {
    match exponent {
        ..3 => format!("{} ms", 10_f64.powi(exponent)),
        _ => format!("{} s", 10_f64.powi(exponent - 3)),
    }
}

impl<'a> Plots<'a> {
    pub fn new(
        outcome: &ProblemOutcome,
        students: &[StudentSection<'a>],
        columns: &CaseColumns,
    ) -> Self {
        let varies = |numbers: &&Vec<u64>| numbers.iter().any(|number| *number != numbers[0]);
        let (measure, sizes) = match outcome.first_numbers.as_ref().filter(varies) {
            Some(numbers) => ("N, the first number of the input", numbers),
            None => ("the input's size in bytes", &outcome.input_sizes),
        };
        let sizes: Vec<_> = sizes.iter().map(|&size| size.max(1) as f64).collect();
        let mut by_language = BTreeMap::<_, Vec<_>>::new();
        for (index, student) in students.iter().enumerate() {
            if let Some(judgement) = student
                .judgement
                .filter(|judgement| !judgement.cases.is_empty())
            {
                let language = judgement.source.language.name.as_str();
                by_language
                    .entry(language)
                    .or_default()
                    .push((index, judgement));
            }
        }
        let panel = |(language, members)| PlotPanel::new(language, members, &sizes, columns);
        let panels = by_language.into_iter().map(panel).collect();
        Self { measure, panels }
    }
}

impl<'a> PlotPanel<'a> {
    fn new(
        language: &'a str,
        mut members: Vec<(usize, &Judgement)>,
        sizes: &[f64],
        columns: &CaseColumns,
    ) -> Self {
        let slowest = |judgement: &Judgement| {
            judgement
                .slowest()
                .map_or(0.0, |case| case.run_result.cpu_ms)
        };
        members.sort_by_cached_key(|(_, judgement)| (slowest(judgement) * 1e3) as u64);
        let limit = members[0].1.limits.time;
        let limit_ms = limit.as_secs_f64() * 1e3;
        let times = members
            .iter()
            .flat_map(|(_, judgement)| &judgement.cases)
            .map(|case| case.run_result.cpu_ms);
        let fastest = times.clone().fold(limit_ms, f64::min).max(0.1);
        let y = Axis::new(fastest, times.fold(limit_ms * 2.0, f64::max), (BOTTOM, TOP));
        let extreme = |pick: fn(f64, f64) -> f64| sizes.iter().copied().reduce(pick).unwrap_or(1.0);
        let x = Axis::new(extreme(f64::min), extreme(f64::max), (LEFT, RIGHT));

        let line = |&(index, judgement): &(usize, &Judgement)| {
            // Among the cases that share a column, plot the slowest.
            let mut points = BTreeMap::new();
            let mut timeouts = BTreeMap::new();
            for case in &judgement.cases {
                let x = x.at(sizes[columns[case.name.as_str()]]) as u32;
                let y = y.at(case.run_result.cpu_ms) as u32;
                points
                    .entry(x)
                    .and_modify(|top: &mut u32| *top = y.min(*top))
                    .or_insert(y);
                timeouts.extend(
                    (case.run_result.verdict == Verdict::TimeLimitExceeded).then_some((x, y)),
                );
            }
            let mut path = String::new();
            for (index, (x, y)) in points.iter().enumerate() {
                _ = write!(path, "{}{x} {y}", if index == 0 { 'M' } else { ' ' });
            }
            let timeouts = timeouts
                .iter()
                .map(|(x, y)| format!("M{x} {y}h0"))
                .collect();
            PlotLine {
                index,
                // A line of one point would be too small to see.
                path: path + if points.len() == 1 { "m-2 0h4" } else { "" },
                timeouts,
            }
        };
        // Draw an even sample of the programs by speed, starting with the slowest.
        let step = members.len().div_ceil(MAX_LINES);
        Self {
            language,
            student_count: members.len(),
            limit: (y.at(limit_ms), Time(limit).to_string()),
            x_ticks: x.ticks(size_label),
            y_ticks: y.ticks(time_label),
            lines: members.iter().rev().step_by(step).map(line).collect(),
        }
    }
}

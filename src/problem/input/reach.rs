//! Which of a description's constant bounds a set of inputs reaches.

use serde::{Deserialize, Serialize};

use super::Fault;
use super::generate::{Random, Style};
use super::model::{Description, ValueKind};
use super::state::State;
use super::walk::Supplier;

/// By variable, its least and its greatest value in some inputs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ValueExtremes(Vec<Option<[i64; 2]>>);

impl ValueExtremes {
    pub fn merge(&mut self, other: &Self) {
        for (id, ends) in other.0.iter().enumerate() {
            ends.iter()
                .flatten()
                .for_each(|&value| self.note(id, value));
        }
    }

    fn note(&mut self, id: usize, value: i64) {
        self.0.resize(self.0.len().max(id + 1), None);
        let [low, high] = self.0[id].unwrap_or([value; 2]);
        self.0[id] = Some([low.min(value), high.max(value)]);
    }

    fn reaches(&self, id: usize, value: i64) -> bool {
        let ends = self.0.get(id).copied().flatten();
        ends.is_some_and(|ends| ends.contains(&value))
    }
}

struct ExtremesRecorder {
    values: std::vec::IntoIter<i64>,
    extremes: ValueExtremes,
}

impl Supplier for ExtremesRecorder {
    const MAX_ROWS: usize = usize::MAX;

    fn value(&mut self, _: &mut State, id: usize) -> Result<i64, Fault> {
        let value = self.values.next().ok_or_else(Fault::new)?;
        self.extremes.note(id, value);
        Ok(value)
    }
}

impl Description {
    /// The extremes of one input. An invalid input has none.
    pub fn extremes(&self, text: &[u8]) -> ValueExtremes {
        self.extremes_of(self.read(text).unwrap_or_default().values)
    }

    fn extremes_of(&self, values: Vec<i64>) -> ValueExtremes {
        let mut recorder = ExtremesRecorder {
            values: values.into_iter(),
            extremes: ValueExtremes::default(),
        };
        let _ = self.walk(&mut recorder);
        recorder.extremes
    }

    /// The bounds that were not `reached`, such as `N = 100000`. Other rules can put a bound out of
    /// reach, so one is listed only if a boundary input reaches it.
    pub fn unreached_bounds(&self, reached: &ValueExtremes) -> Vec<String> {
        let mut missed = Vec::new();
        for (id, variable) in self.variables.iter().enumerate() {
            let limits = variable
                .bounds()
                .filter_map(|rule| rule.limits(rule.right.constant()?, variable.places()));
            let (low, high) =
                limits.fold((i128::MIN, i128::MAX), |a, b| (a.0.max(b.0), a.1.min(b.1)));
            let ends = [low, high].into_iter().flat_map(i64::try_from);
            missed.extend(
                ends.filter(|&end| !reached.reaches(id, end))
                    .map(|end| (id, end)),
            );
        }
        let mut reachable = ValueExtremes::default();
        for name in self.boundaries() {
            if missed.iter().all(|&(id, end)| reachable.reaches(id, end)) {
                break;
            }
            if let Ok(style) = Style::parse(name)
                && let Ok(input) = self.generate(&style, &mut Random::new(0, 0))
            {
                reachable.merge(&self.extremes_of(input.values));
            }
        }
        missed.retain(|&(id, end)| reachable.reaches(id, end));
        let mut bounds = Vec::from_iter(missed.into_iter().map(|(id, end)| {
            let variable = &self.variables[id];
            match variable.kind {
                ValueKind::Length => format!("|{}| = {end}", variable.name),
                _ => format!("{} = {}", variable.name, self.shown(id, end)),
            }
        }));
        bounds.dedup();
        bounds
    }
}

//! The values that a variable's bounds allow, given the values before it.

use super::Fault;
use super::expression::{Expression, Relation, Scope};
use super::model::{Description, Graph, Rule, ValueKind};
use super::number::Number;

/// The values from `low` to `high`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ValueRange {
    pub low: i64,
    pub high: i64,
}

impl ValueRange {
    pub fn width(self) -> u128 {
        u128::from(self.high.abs_diff(self.low)) + 1
    }

    pub fn nearest(self, value: i64) -> i64 {
        value.clamp(self.low, self.high)
    }

    /// The part that is within `reach` of the value nearest to zero.
    pub fn within(self, reach: u64) -> Self {
        let simplest = self.nearest(0);
        Self {
            low: self.nearest(simplest.saturating_sub_unsigned(reach)),
            high: self.nearest(simplest.saturating_add_unsigned(reach)),
        }
    }
}

/// Binary search from `good` towards `bad` for the last value that satisfies `holds`.
pub fn last_good(mut good: i64, mut bad: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

/// Like [`last_good`], but quicker if the answer is near `good`, as when a sum has little room left.
pub fn last_good_nearby(good: i64, bad: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    let near = good.saturating_add(if good < bad { 4 } else { -4 });
    if good.abs_diff(bad) > 4 && !holds(near) {
        last_good(good, near, holds)
    } else {
        last_good(good, bad, holds)
    }
}

impl Rule {
    /// The minimum and maximum units that this bound allows when its right side equals `at`.
    pub fn limits(&self, at: Number, places: u32) -> Option<(i128, i128)> {
        let floor = at.floor_at(places)?;
        let ceiling = at.ceiling_at(places)?;
        Some(match self.relation {
            Relation::Less => (i128::MIN, ceiling.checked_sub(1)?),
            Relation::AtMost => (i128::MIN, floor),
            Relation::Equal => (ceiling, floor),
            Relation::Unequal => (i128::MIN, i128::MAX),
            Relation::AtLeast => (ceiling, i128::MAX),
            Relation::Greater => (floor.checked_add(1)?, i128::MAX),
        })
    }

    pub fn holds(&self, scope: Scope) -> bool {
        let ordering = || self.left.value(scope)?.compare(self.right.value(scope)?);
        ordering().is_some_and(|ordering| self.relation.holds(ordering))
    }
}

impl Graph {
    /// The number of vertices. It is an error if such a graph cannot have this many edges.
    pub fn vertices_for(&self, edges: usize, scope: Scope) -> Result<usize, Fault> {
        let vertices = count(&self.vertices, scope)?;
        let limits = self.traits.edges(&Expression::whole(vertices as i64));
        let [min, max] = limits.map(|limit| Some(limit?.constant()?.units.max(0)));
        match (min, max, edges as i128) {
            (Some(min), _, edges) if edges < min => {
                Err(format!("{edges} edges cannot connect {vertices} vertices"))
            }
            (_, Some(max), edges) if edges > max => Err(format!(
                "such a graph on {vertices} vertices has at most {max} edges, not {edges}"
            )),
            _ => Ok(vertices),
        }
    }
}

pub fn count(expression: &Expression, scope: Scope) -> Result<usize, Fault> {
    let count = expression.value(scope).map(|count| count.units);
    let fitting = count.and_then(|count| usize::try_from(i64::try_from(count).ok()?).ok());
    fitting.ok_or_else(|| match count {
        Some(count) => format!("a count comes to {count}"),
        None => "a count cannot be worked out".into(),
    })
}

impl Description {
    /// The range of values that a variable's bounds allow. `None` if it is empty.
    pub(super) fn bounded(&self, id: usize, scope: Scope) -> Option<ValueRange> {
        let variable = &self.variables[id];
        let (mut low, mut high) = match &variable.kind {
            ValueKind::Letter { alphabet } => (0, alphabet.len() as i128 - 1),
            ValueKind::Word { words } => (0, words.len() as i128 - 1),
            ValueKind::Length | ValueKind::Unwritten => (0, i64::MAX.into()),
            _ => (i64::MIN.into(), i64::MAX.into()),
        };
        for rule in variable.bounds() {
            let (min, max) = rule.limits(rule.right.value(scope)?, variable.places())?;
            low = low.max(min);
            high = high.min(max);
        }
        (low <= high).then_some(ValueRange {
            low: low as i64,
            high: high as i64,
        })
    }
}

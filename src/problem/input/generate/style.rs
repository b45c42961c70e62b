//! What sort of input to make: the words of a case's `generate`.

use serde::Serialize;

use super::Random;
use crate::problem::input::model::{Description, RuleForm, Variable};
use crate::support::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Style {
    pub(super) size: SizeStyle,
    pub(super) values: Values,
    /// Whether some values are random in spite of `values`, like the walls of a maze.
    pub(super) is_mostly: bool,
    pub(super) shape: GraphShape,
    /// How far sizes, and other values, may be from their simplest value.
    pub(super) size_reach: Option<u64>,
    pub(super) value_reach: Option<u64>,
    /// Whether single values that are not sizes, like a knapsack's capacity, ignore `size`.
    pub(super) is_about_sizes_alone: bool,
    /// As in [`Description`], where no stored case depends on the input.
    pub(super) is_thorough: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum SizeStyle {
    #[default]
    Random,
    Smallest,
    Largest,
    /// The first size is at its minimum, which leaves the most room for the others.
    Lopsided,
    /// Sizes that share a bound get equal parts of it.
    Balanced,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Values {
    #[default]
    Random,
    Low,
    High,
    Extremes,
    Equal,
    Ascending,
    Descending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum GraphShape {
    #[default]
    Random,
    Path,
    Star,
}

impl Values {
    pub fn are_at_the_ends(self) -> bool {
        matches!(self, Self::Low | Self::High | Self::Extremes)
    }
}

const SIZES: [(&str, SizeStyle); 4] = [
    ("smallest", SizeStyle::Smallest),
    ("largest", SizeStyle::Largest),
    ("lopsided", SizeStyle::Lopsided),
    ("balanced", SizeStyle::Balanced),
];
const VALUES: [(&str, Values); 6] = [
    ("low", Values::Low),
    ("high", Values::High),
    ("extremes", Values::Extremes),
    ("equal", Values::Equal),
    ("ascending", Values::Ascending),
    ("descending", Values::Descending),
];
const SHAPES: [(&str, GraphShape); 2] = [("path", GraphShape::Path), ("star", GraphShape::Star)];

/// Sets `choice` if `word` is in the table, and returns whether it is. It is an error if another
/// word has already set `choice`.
fn choose<T: Copy + Default + PartialEq>(
    table: &[(&str, T)],
    word: &str,
    choice: &mut T,
) -> Result<bool, (String, String)> {
    let Some((_, meant)) = table
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word))
    else {
        return Ok(false);
    };
    if let Some((earlier, _)) = table.iter().find(|(_, value)| value == choice) {
        return Err((
            format!("`{earlier}` and `{word}` do not go together"),
            "keep one".into(),
        ));
    }
    *choice = *meant;
    Ok(true)
}

impl Style {
    /// Parses words such as `largest low`. The error is a message and a help text.
    pub fn parse(words: &str) -> Result<Self, (String, String)> {
        let mut style = Self::default();
        for word in words.split(|c: char| c.is_whitespace() || c == ',' || c == '-') {
            style.is_mostly |= word.eq_ignore_ascii_case("mostly");
            let is_known = word.is_empty()
                || word.eq_ignore_ascii_case("mostly")
                || word.eq_ignore_ascii_case("random")
                || choose(&SIZES, word, &mut style.size)?
                || choose(&VALUES, word, &mut style.values)?
                || choose(&SHAPES, word, &mut style.shape)?;
            if !is_known {
                let sizes = SIZES.map(|entry| entry.0);
                let values = VALUES.map(|entry| entry.0);
                let known = [
                    &["random"][..],
                    &sizes,
                    &values,
                    &SHAPES.map(|entry| entry.0),
                ]
                .concat();
                let help = match text::nearest(word, known.iter().copied()) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => format!("write `boundaries` alone, or any of {}", known.join(", ")),
                };
                return Err((format!("cannot generate `{word}` inputs"), help));
            }
        }
        if style.is_mostly && !style.values.are_at_the_ends() {
            let help = "write `mostly low`, `mostly high` or `mostly extremes`";
            return Err(("`mostly` needs a word after it".into(), help.into()));
        }
        Ok(style)
    }

    pub fn has_random_values(self) -> bool {
        self.values == Values::Random
    }

    pub(in crate::problem::input) fn largest_shape() -> Self {
        Self {
            size: SizeStyle::Largest,
            is_about_sizes_alone: true,
            ..Self::default()
        }
    }

    /// A random style, for a search. Its sizes are within `size_reach` of their minimum.
    pub fn any(random: &mut Random, size_reach: Option<u64>) -> Self {
        let bits = random.pick(&[1, 2, 3, 4, 6, 8, 11, 14, 17, 20, 25, 31, 45]);
        let (values, is_mostly) = match random.below(4) {
            0 => (random.pick(&VALUES).1, false),
            1 => (random.pick(&[Values::Low, Values::High]), true),
            _ => (Values::Random, false),
        };
        Self {
            size: match random.below(2) {
                0 => SizeStyle::Random,
                _ => random.pick(&[SizeStyle::Largest, SizeStyle::Lopsided, SizeStyle::Balanced]),
            },
            values,
            is_mostly,
            shape: random.pick(&[
                GraphShape::Random,
                GraphShape::Random,
                GraphShape::Path,
                GraphShape::Star,
            ]),
            size_reach,
            value_reach: (random.below(2) == 0)
                .then(|| (1 << bits) - random.below(1 << (bits - 1)) as u64),
            is_about_sizes_alone: true,
            is_thorough: true,
        }
    }
}

impl Description {
    pub fn can_take(&self, style: Style) -> bool {
        style.shape == GraphShape::Random || self.lists.iter().any(|list| list.graph.is_some())
    }

    /// The names of the styles that reach the input's bounds. Committed cases depend on this list.
    pub fn boundaries(&self) -> Vec<&'static str> {
        let variables = || self.variables.iter().enumerate();
        let mut plain = variables().filter(|(id, variable)| {
            !variable.is_size
                && variable.permutes.is_none()
                && self.graph_of(*id).is_none()
                && !self.is_keyword(*id)
        });
        let has_values = plain.clone().next().is_some();
        let is_chosen_size =
            |(_, variable): &(_, &Variable)| variable.is_size && variable.fixed().is_none();
        let sizes = variables().filter(is_chosen_size).count();
        let has_sizes = variables().any(|(_, variable)| variable.is_size);
        let has_graph = self.lists.iter().any(|list| list.graph.is_some());
        let is_orderable = |(id, variable): (usize, &Variable)| {
            variable.list.is_some()
                && !variable.is_sorted
                && !variable.is_size
                && self.graph_of(id).is_none()
                && !self.is_keyword(id)
                && self.shape_of(id).is_none()
        };
        let has_order = variables().any(is_orderable);
        let has_several =
            plain.clone().count() > 1 || plain.any(|(_, variable)| variable.list.is_some());
        let mut rules = self.variables.iter().flat_map(|variable| &variable.rules);
        let shares_room = self.sums.iter().any(|sum| sum.counted.is_none())
            || rules.any(|rule| rule.form == RuleForm::Ceiling);
        let styles = [
            ("smallest-low", true),
            ("smallest-high", has_sizes && has_values),
            ("largest", has_sizes && has_several),
            ("largest-low", has_sizes && has_values),
            ("largest-high", true),
            ("largest-extremes", has_several),
            ("largest-ascending", has_order),
            ("largest-descending", has_order),
            ("lopsided", has_sizes && shares_room),
            ("lopsided-low", has_sizes && shares_room && has_values),
            ("lopsided-high", has_sizes && shares_room && has_values),
            ("balanced", sizes > 1 && shares_room),
            ("largest-path", has_graph),
            ("largest-path-high", has_graph && has_values),
            ("largest-star", has_graph),
        ];
        let wanted = styles.into_iter().filter(|(_, is_wanted)| *is_wanted);
        wanted.map(|(name, _)| name).collect()
    }
}

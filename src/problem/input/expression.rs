//! Arithmetic on earlier values, and comparisons of it.

use std::cmp::Ordering;

use serde::Serialize;

use super::number::{Number, Operator};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Expression {
    Number(Number),
    Variable {
        id: usize,
        places: u32,
    },
    /// `i`: the position in the innermost list, from 1.
    Position,
    Absolute(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    /// 1 if the comparison holds, and else 0.
    Test(Relation, Box<[Expression; 2]>),
}

/// The latest value of each variable, and what `i` is.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub values: &'a [i64],
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Equal => ordering.is_eq(),
            Self::Unequal => ordering.is_ne(),
            Self::AtLeast => ordering.is_ge(),
            Self::Greater => ordering.is_gt(),
        }
    }

    /// The relation that holds when the two sides are exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }

    pub fn bounds_above(self) -> bool {
        !self.holds(Ordering::Greater)
    }

    pub fn bounds_below(self) -> bool {
        !self.holds(Ordering::Less)
    }

    /// The relation between `a` and `c` that follows from `a self b` and `b next c`.
    pub fn then(self, next: Self) -> Option<Self> {
        match (self, next) {
            (Self::Equal, other) | (other, Self::Equal) => Some(other),
            (Self::Unequal, _) | (_, Self::Unequal) => None,
            _ if self.bounds_above() != next.bounds_above() => None,
            (Self::AtMost | Self::AtLeast, _) => Some(next),
            _ => Some(self),
        }
    }
}

impl Expression {
    pub fn whole(value: i64) -> Self {
        Self::Number(Number::whole(value))
    }

    /// Builds `self operator right`, and evaluates it at once if both sides are constants.
    pub fn with(self, operator: Operator, right: Self) -> Self {
        let constants = self.constant().zip(right.constant());
        match constants.and_then(|(a, b)| a.apply(operator, b)) {
            Some(number) => Self::Number(number),
            None => Self::Binary(operator, Box::new([self, right])),
        }
    }

    /// Joins one or more expressions in a balanced tree, so that many of them nest little.
    pub fn all_joined(operator: Operator, mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let later = parts.split_off(parts.len() / 2);
        Self::all_joined(operator, parts).with(operator, Self::all_joined(operator, later))
    }

    pub fn test(self, relation: Relation, right: Self) -> Self {
        Self::Test(relation, Box::new([self, right]))
    }

    pub fn plus(self, amount: i64) -> Self {
        match amount {
            0 => self,
            _ => self.with(Operator::Add, Self::whole(amount)),
        }
    }

    pub fn constant(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<usize> {
        match self {
            Self::Variable { id, .. } => Some(*id),
            _ => None,
        }
    }

    /// The variable and the amount, if this is a variable plus a whole number.
    pub fn shifted_variable(&self) -> Option<(usize, i64)> {
        let Self::Binary(operator, sides) = self else {
            return Some((self.variable()?, 0));
        };
        let (id, shift) = sides[0].shifted_variable()?;
        let amount = sides[1].constant().filter(|number| number.places == 0)?;
        let amount = i64::from(i32::try_from(amount.units).ok()?);
        match operator {
            Operator::Add => Some((id, shift + amount)),
            Operator::Subtract => Some((id, shift - amount)),
            _ => None,
        }
    }

    pub fn value(&self, scope: Scope) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            &Self::Variable { id, places } => Some(Number {
                units: scope.values[id].into(),
                places,
            }),
            Self::Position => Some(Number::whole(scope.position as i64)),
            Self::Absolute(inner) => {
                let number = inner.value(scope)?;
                let units = number.units.checked_abs()?;
                Some(Number { units, ..number })
            }
            Self::Binary(operator, sides) => sides[0]
                .value(scope)?
                .apply(*operator, sides[1].value(scope)?),
            Self::Test(relation, sides) => {
                let ordering = sides[0].value(scope)?.compare(sides[1].value(scope)?)?;
                Some(Number::whole(relation.holds(ordering)))
            }
        }
    }

    /// This expression and all of its subexpressions.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Absolute(inner) => std::slice::from_ref(&**inner),
            Self::Binary(_, sides) | Self::Test(_, sides) => &sides[..],
            _ => &[],
        };
        let below = inner.iter().flat_map(Self::parts);
        [self].into_iter().chain(below).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.parts().into_iter().filter_map(Self::variable)
    }

    /// Whether the value is known before the variable `first` is read.
    pub fn is_known_before(&self, first: usize) -> bool {
        !self.uses_position() && self.variables().all(|id| id < first)
    }

    pub fn uses_position(&self) -> bool {
        self.parts().contains(&&Self::Position)
    }

    pub fn is_whole(&self) -> bool {
        self.parts().iter().all(|part| match part {
            Self::Number(Number { places, .. }) | Self::Variable { places, .. } => *places == 0,
            _ => true,
        })
    }
}

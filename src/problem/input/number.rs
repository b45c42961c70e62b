//! Exact decimal numbers, so that no bound and no generated value depends on rounding.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

pub const MAX_PLACES: u32 = 18;

/// `units` times ten to the power of minus `places`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Number {
    pub units: i128,
    pub places: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Division that rounds down.
    Divide,
    Remainder,
    Power,
    Least,
    Greatest,
}

impl Number {
    pub fn whole(units: impl Into<i128>) -> Self {
        let units = units.into();
        Self { units, places: 0 }
    }

    /// Reads `12`, `0.5`, `1e9` and `1e-6`.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let units: i128 = format!("{whole}{fraction}").parse().ok()?;
        let places = fraction.len() as i64 - i64::from(exponent.parse::<i16>().ok()?);
        match u32::try_from(places) {
            Ok(places) => (places <= MAX_PLACES).then_some(Self { units, places }),
            Err(_) => units
                .checked_mul(10_i128.checked_pow(-places as u32)?)
                .map(Self::whole),
        }
    }

    /// The units of the two numbers at the finer of their scales, and that scale's decimal places.
    fn aligned(self, other: Self) -> Option<(i128, i128, u32)> {
        let places = self.places.max(other.places);
        Some((self.floor_at(places)?, other.floor_at(places)?, places))
    }

    /// The number in units of `places` decimals, rounded down.
    pub fn floor_at(self, places: u32) -> Option<i128> {
        let scale = |digits| 10_i128.checked_pow(digits);
        match places.cmp(&self.places) {
            Ordering::Equal => Some(self.units),
            Ordering::Greater => self.units.checked_mul(scale(places - self.places)?),
            Ordering::Less => Some(self.units.div_euclid(scale(self.places - places)?)),
        }
    }

    pub fn ceiling_at(self, places: u32) -> Option<i128> {
        let units = self.units.checked_neg()?;
        Self { units, ..self }.floor_at(places)?.checked_neg()
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(a, b, _)| a.cmp(&b))
    }

    /// Computes `self operator other`. Returns `None` for an overflow, a division by zero, or an
    /// exponent that is not a natural number.
    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let (a, b, places) = self.aligned(other)?;
        let (units, places) = match operator {
            Operator::Add => (a.checked_add(b)?, places),
            Operator::Subtract => (a.checked_sub(b)?, places),
            Operator::Multiply => (
                self.units.checked_mul(other.units)?,
                self.places.checked_add(other.places)?,
            ),
            Operator::Divide => (a.checked_div_euclid(b)?, 0),
            Operator::Least => (a.min(b), places),
            Operator::Greatest => (a.max(b), places),
            Operator::Remainder => (a.checked_rem_euclid(b)?, places),
            Operator::Power => {
                let times = u32::try_from(other.units).ok();
                let times = times.filter(|_| other.places == 0)?;
                (
                    self.units.checked_pow(times)?,
                    self.places.checked_mul(times)?,
                )
            }
        };
        Some(Self { units, places })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places as usize;
        if places == 0 {
            return self.units.fmt(f);
        }
        let digits = format!("{:01$}", self.units.unsigned_abs(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.units < 0 { "-" } else { "" };
        write!(f, "{sign}{whole}.{fraction}")
    }
}

//! A description of a problem's input, and what follows from it: the validator, generated inputs,
//! enumeration and shrinking. docs/input.md has the language.
//!
//! Every input is a sequence of whole numbers. A float is stored in units of its last decimal, and
//! a string as its length followed by each letter's index in the alphabet. Validation, generation,
//! enumeration and shrinking share one rule checker, `walk`.

mod bounds;
mod counting;
mod edges;
mod expression;
mod generate;
mod model;
mod number;
mod order;
mod parse;
mod reach;
mod read;
mod shrink;
mod standalone;
mod state;
mod sums;
#[cfg(test)]
mod tests;
mod uniques;
mod walk;
mod write;

pub use counting::InputCount;
pub use generate::{Random, Style};
pub use model::Description;
pub use order::{Odometer, SmallInputs};
pub use parse::ParseError;
pub use reach::ValueExtremes;
pub use read::MAX_INPUT_BYTES;
pub use shrink::{Tester, shrink_text};
pub use write::Input;

/// Why values do not make a valid input.
type Fault = String;

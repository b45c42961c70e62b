//! A description of a problem's input, and what follows from it: the validator, generated inputs,
//! enumeration and shrinking. docs/input.md has the language.
//!
//! Every input is a sequence of whole numbers: a float is a count of its last decimal, and a string
//! is its length and then each letter's place in the alphabet. One `walk` goes through the layout
//! and holds each value to the rules, whether it was read, drawn, counted up or shrunk.

mod counting;
mod edges;
mod expression;
mod generate;
mod model;
mod number;
mod order;
mod parse;
mod read;
mod shrink;
mod standalone;
mod state;
#[cfg(test)]
mod tests;
mod walk;
mod write;

pub use counting::InputCount;
pub use generate::{Random, Style};
pub use model::Description;
pub use order::{Odometer, SmallInputs};
pub use parse::ParseError;
pub use read::MAX_INPUT_BYTES;
pub use shrink::{Tester, shrink_text};
pub use write::Input;

/// Why values do not make a valid input.
type Fault = String;

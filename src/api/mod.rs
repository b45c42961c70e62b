//! What other programs may call: the library, and the entry points for fuzzing.

#[cfg(any(test, feature = "unstable-fuzzing"))]
pub mod fuzzing;
pub mod library;

//! Values and storage that know nothing of judging.

pub mod archive;
pub mod cache;
pub mod content;
pub mod diagnostic;
pub mod digest;
pub mod encoding;
pub mod excerpt;
pub mod folder;
pub mod limits;
pub mod parallel;
pub mod random;
#[cfg(test)]
pub mod seeded;
pub mod spool;
pub mod text;
pub mod text_file;
pub mod verdict;

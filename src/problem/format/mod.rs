//! One loader for each format that a problem can be stored in.

pub mod archive;
pub mod kattis;
pub mod native;
pub mod polygon;

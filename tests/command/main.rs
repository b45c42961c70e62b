//! End-to-end tests of the `juror` command.

mod building;
mod bundled;
mod caching;
mod checkers;
mod confinement;
mod generating;
mod judging;
mod manifest;
mod processes;
mod project;
mod reports;
mod small_commands;
mod verdicts;
mod verifying;

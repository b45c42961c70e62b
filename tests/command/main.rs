//! End-to-end tests of the `juror` command.

mod archives;
mod browser;
mod building;
mod bundled;
mod caching;
mod checkers;
mod class;
mod confinement;
mod generating;
mod gradebooks;
mod grading;
mod judging;
mod languages;
mod manifest;
mod page;
mod processes;
mod project;
mod projects;
mod reports;
mod scores;
mod small_commands;
mod verdicts;
mod verifying;
mod zips;

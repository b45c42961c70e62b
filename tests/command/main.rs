//! End-to-end tests of the `juror` command.

mod archives;
mod browser;
mod building;
mod bundled;
mod caching;
mod checkers;
mod class;
mod confinement;
mod describing;
mod dialogues;
mod exporting;
mod generating;
mod gradebooks;
mod grading;
mod hacking;
mod hardening;
mod judging;
mod kattis;
mod kattis_scores;
mod languages;
mod manifest;
mod page;
mod polygon;
mod processes;
mod project;
mod projects;
mod reports;
mod scores;
#[cfg(feature = "server")]
mod server;
mod small_commands;
mod sweeping;
mod verdicts;
mod verifying;
mod zips;

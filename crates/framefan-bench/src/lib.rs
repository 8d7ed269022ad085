//! `framefan bench`: which architecture and which shell suit this machine. It runs copies
//! of the calling program, which has to be the `framefan` command.

mod args;
mod console;
mod launch;
mod offscreen;
mod plan;
mod process_group;
mod programs;
mod report;
mod results;
mod run;
mod setup;
mod sharpness;
mod trial;
mod usage;
mod verdict;
mod wall;
#[cfg_attr(not(target_os = "linux"), path = "no_x11.rs")]
mod x11;

pub use {args::BenchArgs, console::interrupt, run::run};

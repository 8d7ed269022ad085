//! The `framefan` command.

mod args;
mod check;
mod console;
mod doctor;
mod interrupt;
mod list;
mod remote;
mod render;
mod send;
mod show;
mod summary;
mod timer;

use args::{Cli, Command, WrongCall};
use clap::{CommandFactory, Parser};
use console::{leave, print};
use std::io::Write;

fn main() {
    quieten_mesa();
    let command = Cli::parse().command;
    let level = std::env::var("FRAMEFAN_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    let ours = tracing_subscriber::filter::Targets::new().with_target("framefan", level);
    let log = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        // It would report a failed write by one that panics, as on a full disk.
        .log_internal_errors(false)
        .with_target(false)
        .with_ansi(false)
        .without_time();
    tracing::subscriber::set_global_default(tracing_subscriber::layer::SubscriberExt::with(log.finish(), ours)).ok();

    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !framefan_show::panic_is_handled() {
            usual(panic);
        }
    }));

    let outcome = interrupt::install().and_then(|()| match command {
        Command::Show(args) => show::run(args),
        Command::Render(args) => render::run(args),
        Command::Send(args) => send::run(args),
        Command::Check(args) => check::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::List => list::run(),
        Command::Bench(args) => framefan_bench::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "framefan", &mut script);
            print(&String::from_utf8_lossy(&script));
            Ok(())
        }
        Command::ManPages { folder } => Ok(clap_mangen::generate_to(Cli::command(), folder)?),
    });
    framefan_show::stop_child_processes();
    std::io::stdout().flush().ok();
    let Err(error) = outcome else { leave(0) };
    writeln!(std::io::stderr(), "error: {error:#}").ok();
    let invalid =
        error.downcast_ref::<framefan::Error>().is_some_and(|error| error.kind() == framefan::ErrorKind::Invalid);
    leave(if invalid || error.is::<WrongCall>() { 2 } else { 1 })
}

/// Mesa looks for a Wayland socket whenever it lists adapters, and prints errors if this is unset.
#[allow(unsafe_code, reason = "sets an environment variable")]
fn quieten_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` calls this first, while there is no other thread to read the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

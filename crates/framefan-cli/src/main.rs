//! The `framefan` command.

mod args;
mod check;
mod cluster;
mod completions;
mod console;
mod doctor;
mod interrupt;
mod list;
mod log;
mod open;
mod recording;
mod records;
mod remote;
mod render;
mod send;
mod service;
mod show;
mod sound;
mod summary;
mod timer;

use args::{Cli, Command, LogFormat, WrongCall};
use clap::{CommandFactory, Parser};
use console::{leave, print};
use std::io::Write;

fn main() {
    quieten_mesa();
    let Cli { command, log_format } = Cli::parse();
    log::install(log_format);

    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !framefan_show::panic_is_handled() {
            usual(panic);
        }
    }));

    // These have nothing to complete, so Ctrl-C may end them at once.
    let installed = if matches!(command, Command::Check(_) | Command::Cluster(_) | Command::Pack { .. }) {
        Ok(())
    } else {
        interrupt::install()
    };
    let outcome = installed.and_then(|()| match command {
        Command::Show(args) => show::run(*args),
        Command::Studio(args) => show::run_studio(*args),
        Command::Render(args) => render::run(args),
        Command::Send(args) => send::run(*args),
        Command::Check(args) => check::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Cluster(args) => cluster::run(&args),
        Command::List => list::run(),
        Command::Bench(args) => framefan_bench::run(&args),
        Command::Completions { shell } => {
            print(&completions::script(shell));
            Ok(())
        }
        Command::Pack { show, out } => {
            Ok(framefan_show::pack(show, out).map(|copy| print(&format!("{}: packed", copy.display())))?)
        }
        Command::ManPages { folder } => Ok(clap_mangen::generate_to(Cli::command(), folder)?),
    });
    framefan_show::stop_child_processes();
    std::io::stdout().flush().ok();
    let Err(error) = outcome else { leave(0) };
    match log_format {
        LogFormat::Text => drop(writeln!(std::io::stderr(), "error: {error:#}")),
        LogFormat::Json => tracing::error!(event = "exit", "{error:#}"),
    }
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

//! Shells' completion scripts.

use crate::args::Cli;
use clap::{Arg, Command, CommandFactory, ValueHint, builder::PossibleValuesParser};

/// The options whose types the library reads, which clap cannot list by itself.
const VALUES: [(&str, &[&str]); 5] = [
    ("fit", &["fit", "fill", "stretch", "1:1"]),
    ("smooth", &["off", "auto", "candidate", "flow", "blend"]),
    ("transport", &["auto", "gpu", "shm", "thumbnail"]),
    ("depth", &["1", "2", "3"]),
    ("scenes", &["nebula", "clock", "video"]),
];

pub(crate) fn script(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command().mut_subcommands(offering_values), "framefan", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn offering_values(command: Command) -> Command {
    command.mut_args(|arg: Arg| match VALUES.iter().find(|(name, _)| arg.get_long() == Some(name)) {
        Some((_, values)) => arg.value_parser(PossibleValuesParser::new(values.iter().copied())),
        // Without a hint, shells offer files.
        None if arg.get_action().takes_values() && arg.get_value_hint() == ValueHint::Unknown => {
            arg.value_hint(ValueHint::Other)
        }
        None => arg,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[test]
    fn every_value_that_is_offered_is_taken() {
        for (name, values) in VALUES {
            let start = match name {
                "transport" => "framefan send a --name a",
                "scenes" => "framefan bench --out a",
                _ => "framefan show a",
            };
            for value in values {
                assert!(
                    Cli::try_parse_from(format!("{start} --{name} {value}").split(' ')).is_ok(),
                    "--{name} {value}"
                );
            }
        }
    }
}

//! A folder or an `.m3u` file, played in turn.

mod finder;
mod player;
mod settings;

pub(crate) use {player::Playlist, settings::FALLBACK};

//! Shows: clips, the links between them, and outputs. A show file holds the same [`Show`].
//!
//! ```
//! use framefan_show::timeline::{Clip, Link, Show};
//!
//! let show = Show::new()
//!     .clip("intro", Clip::new("testcard"))
//!     .clip("main", Clip::new("nebula"))
//!     .link(Link::new("intro", "main").when("time >= 3").fade(0.5));
//! let source = show.play()?;
//! # Ok::<(), framefan::Error>(())
//! ```

mod condition;
mod file;
mod graph;
mod installation;
mod keys;
mod mixer;
mod model;
mod nesting;
mod outputs;
mod plan;
mod player;
mod playing;
mod position;
mod problems;
mod recipe;
mod review;
mod state;
mod store;
mod value;

pub use {
    model::{Clip, Inherit, Link, Show},
    outputs::{Blend, Destination, Output, Placement},
    value::Value,
};

#[doc(hidden)]
pub use {
    installation::Installation,
    review::{Review, review},
};

pub(crate) use mixer::Relay;

use std::path::Path;

/// The version of the show file's format that this release writes and reads.
const VERSION: u32 = 1;

/// Whether a source is a show file, by its name.
#[doc(hidden)]
pub fn is_show(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && crate::open::is_file(path.as_os_str())
}

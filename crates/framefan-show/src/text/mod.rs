//! Users' text as pictures: templates, fonts, layout and tickers.

mod file;
mod fonts;
mod layout;
mod player;
mod raster;
mod style;
mod template;
mod ticker;

pub(crate) use {
    file::{TextFile, read_text},
    fonts::{Font, check_font},
    player::{TextPlayer, TextRequest},
    style::TextStyle,
    template::{Facts, Template, minutes},
};

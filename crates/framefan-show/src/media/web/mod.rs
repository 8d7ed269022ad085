//! Web pages, drawn by the user's own browser.

mod browser;
mod launch;
mod settings;
mod source;
mod tab;

pub(crate) use {
    settings::PROFILE,
    source::{has_pages, open_page},
};

use crate::base::{after_scheme, has_extension, is_url};
use std::ffi::OsStr;

pub(crate) const PAGES: &[&str] = &["htm", "html"];

/// Whether a source is a web page, by its name.
pub fn is_page(source: impl AsRef<OsStr>) -> bool {
    let source = source.as_ref();
    let text = source.to_string_lossy();
    after_scheme(&text, "web").is_some() || (!is_url(&text) && has_extension(source.as_ref(), PAGES))
}

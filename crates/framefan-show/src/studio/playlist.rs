//! A playlist's lines, to put in order.

use super::{
    editor::{Document, Editor, Replacement, meanwhile, revision},
    folder::invalid,
};
use crate::{
    base::{Schedule, check_source, has_extension},
    media::listing::{items, locate},
    sources::table::OPENERS,
};
use framefan::Result;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// An `.m3u` file with all its comments, or what a folder plays.
#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// Empty for a file that is yet to be made.
    revision: String,
    head: Vec<String>,
    items: Vec<Entry>,
    tail: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// The comments, directives and empty lines before it.
    lines: Vec<String>,
    source: String,
}

impl Listing {
    fn parse(text: &str) -> Self {
        let mut listing = Self { revision: revision(text), ..Self::default() };
        for line in text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").lines().map(str::trim)
        {
            let is_of_item = ["#EXTINF:", "#WHEN:"].iter().any(|name| line.to_uppercase().starts_with(name));
            match line.chars().next() {
                None | Some('#') if listing.items.is_empty() && listing.tail.is_empty() && !is_of_item => {
                    listing.head.push(line.to_owned())
                }
                None | Some('#') => listing.tail.push(line.to_owned()),
                _ => listing.items.push(Entry { lines: std::mem::take(&mut listing.tail), source: line.to_owned() }),
            }
        }
        listing
    }

    /// In the manner of the `old` text.
    fn to_text(&self, old: &str) -> String {
        let mut text = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" }.to_owned();
        let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let mut write = |lead: &str, line: &String| text.extend([lead, line, newline]);
        self.head.iter().for_each(|line| write("", line));
        for Entry { lines, source } in &self.items {
            lines.iter().for_each(|line| write("", line));
            write(if source.starts_with('#') { "./" } else { "" }, source);
        }
        self.tail.iter().for_each(|line| write("", line));
        text
    }
}

impl Editor {
    /// `path` is an `.m3u` file or a folder, as seen from the show's. A folder's items are named from there too.
    pub fn playlist(&self, path: &str) -> Result<Listing> {
        let place = self.folder.place(path)?;
        if !place.is_dir() {
            check_name(&place)?;
        }
        let all = items(&place).map_err(invalid)?;
        if !place.is_dir() {
            return Ok(Listing::parse(&std::fs::read_to_string(place).map_err(invalid)?));
        }
        let entry = |source: &Path| Entry { lines: Vec::new(), source: self.folder.name_of(source) };
        Ok(Listing { items: all.iter().map(|item| entry(item.source.as_ref())).collect(), ..Listing::default() })
    }

    /// Writes an `.m3u` file. What it did not have before must be there, and inside the show's folder.
    pub fn save_playlist(&self, path: &str, listing: &Listing) -> Result<Document> {
        let place = self.folder.place(path)?;
        check_name(&place)?;
        let old = (!listing.revision.is_empty()).then(|| std::fs::read_to_string(&place).unwrap_or_default());
        let known = Listing::parse(old.as_deref().unwrap_or_default());
        if old.is_some() && known.revision != listing.revision {
            return Err(meanwhile());
        }
        let new = listing.to_text(old.as_deref().unwrap_or_default());
        // As it will be read, whatever its lines were said to be.
        let mut confinement = self.folder.confinement()?;
        let sources: std::collections::HashSet<_> = known.items.iter().map(|item| &item.source).collect();
        for Entry { lines, source } in Listing::parse(&new).items {
            let schedules = lines.iter().filter_map(|line| line.strip_prefix("#WHEN:"));
            schedules.into_iter().try_for_each(|text| text.parse::<Schedule>().map(drop)).map_err(invalid)?;
            if !sources.contains(&source) {
                let source = locate(&place, &source);
                confinement.source(&source).map_err(invalid)?;
                OPENERS.is_file(&source).then(|| check_source(source.as_ref())).transpose().map_err(invalid)?;
            }
        }
        self.replace(Replacement { path: place, old, new: Some(new) })?;
        self.document()
    }
}

fn check_name(path: &Path) -> Result<()> {
    has_extension(path, &["m3u"]).then_some(()).ok_or_else(|| invalid("a playlist's name ends in .m3u"))
}

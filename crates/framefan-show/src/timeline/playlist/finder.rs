//! Finds the item that is to play next, and opens it. It reads the list anew each time, so files may come and go.

use crate::{
    base::{
        Chain, Openers, Waiting, is_cancelled, make_ready,
        watch::{Stamps, may_be_arriving},
    },
    media::listing::{Item, items},
};
use framefan::{Error, ErrorKind, HealthEntry, NestedSource, PerDevice, Result, Subject};
use jiff::Zoned;
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, HashSet},
    ffi::OsString,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

/// What is broken is tried again after this long, or when it has changed.
const RETRY_AFTER: Duration = Duration::from_secs(60);
const MOST_LISTED: usize = 100;

pub(super) struct Finder {
    pub path: PathBuf,
    pub openers: Openers,
    pub chain: Chain,
    pub gpus: PerDevice<()>,
    pub broken: Mutex<BTreeMap<OsString, Broken>>,
}

pub(super) struct Broken {
    entry: HealthEntry,
    stamps: Stamps,
    at: Instant,
}

/// An item, with the round of the list that it is in and its file's state.
#[derive(Clone, PartialEq)]
pub(super) struct Choice {
    pub item: Item,
    pub round: i64,
    stamps: Stamps,
}

#[derive(Clone, PartialEq)]
pub(super) enum Direction {
    Forward,
    Back,
    To(String),
    /// The item that has this place, in this round.
    At(String, i64),
}

#[derive(Clone)]
pub(super) struct Query {
    pub from: Option<Choice>,
    pub direction: Direction,
    /// What has been opened already.
    pub known: Option<Choice>,
    pub now: Zoned,
    /// With one, the items are shuffled.
    pub seed: Option<u64>,
    pub is_offline: bool,
}

impl Finder {
    /// `None` if it is the one that is known. It fails if there is nothing to play.
    pub(super) fn find(&self, query: &Query) -> Result<Option<(Choice, Arc<NestedSource>)>> {
        let all = items(&self.path)?;
        let listed: HashSet<_> = all.iter().map(|item| &item.source).collect();
        self.broken.lock().retain(|source, _| listed.contains(source));
        for (item, round) in in_turn(&all, query).into_iter().take_while(|_| !is_cancelled()) {
            let choice = || Choice { item: item.clone(), round, stamps: Stamps::of([item.source.clone().into()]) };
            let is_due = match &item.schedule {
                Some(Ok(schedule)) => schedule.is_due(&query.now),
                Some(Err(cause)) => {
                    self.blame(&choice(), cause);
                    false
                }
                None => true,
            };
            let Some(choice) = is_due.then(choice) else { continue };
            if query.known.as_ref() == Some(&choice) {
                return Ok(None);
            }
            let is_broken = |known: &Broken| {
                known.stamps == choice.stamps && (query.is_offline || known.at.elapsed() < RETRY_AFTER)
            };
            if self.broken.lock().get(&item.source).is_some_and(is_broken)
                || (!query.is_offline && may_be_arriving(item.source.as_ref()))
            {
                continue;
            }
            let open = || {
                make_ready(
                    self.openers.open(&item.source, &[], Default::default(), Waiting::ForPicture)?,
                    Duration::ZERO,
                    None,
                    &self.gpus,
                )
            };
            match self.chain.around(|| Error::catch_panic(ErrorKind::Source, "opening it panicked", open)).flatten() {
                Ok(nested) => {
                    self.broken.lock().remove(&item.source);
                    return Ok(Some((choice, nested)));
                }
                Err(error) if !is_cancelled() => self.blame(&choice, error),
                Err(_) => {}
            }
        }
        let cause = match (&query.direction, all.len()) {
            (Direction::To(name), _) => format!("it has no item '{name:.200}' that can be played now"),
            (_, 0) => "it has no pictures or videos".to_owned(),
            (_, count) => format!("each of its {count} items is broken, still being copied, or not due"),
        };
        Err(Error::new(ErrorKind::NoSignal, format!("{} has nothing to play: {cause}", self.path.display())))
    }

    /// It is skipped from now on.
    pub(super) fn blame(&self, Choice { item, stamps, .. }: &Choice, cause: impl std::fmt::Display) {
        let entry =
            HealthEntry::new(Subject::Source, &item.name).warning(Some(format!("'{}' is skipped: {cause}", item.name)));
        self.broken.lock().insert(item.source.clone(), Broken { entry, stamps: stamps.clone(), at: Instant::now() });
    }

    pub(super) fn health(&self) -> Vec<HealthEntry> {
        self.broken.lock().values().take(MOST_LISTED).map(|broken| broken.entry.clone()).collect()
    }
}

/// The order of one round of the list.
struct Order<'a> {
    seed: Option<u64>,
    round: i64,
    /// The item that would come twice in a row, and the hash of the one that it follows instead.
    moved: Option<(&'a str, u64)>,
}

impl<'a> Order<'a> {
    fn new(all: &'a [Item], seed: Option<u64>, round: i64) -> Self {
        // Two can only take turns.
        let plain = |round| Self { seed: seed.filter(|_| all.len() > 2), round, moved: None };
        let moved = plain(round).seed.and_then(|_| {
            let (own, last) = (plain(round).items(all), plain(round - 1).items(all).pop()?.0);
            (own[0].0.place == last.place).then(|| (&*last.place, plain(round).rank(own[1].0).0))
        });
        Self { moved, ..plain(round) }
    }

    fn rank<'b>(&self, item: &'b Item) -> (u64, bool, &'b str) {
        let hash = |seed| BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, self.round, &item.place));
        match self.moved {
            Some((place, after)) if place == item.place => (after, true, &item.place),
            _ => (self.seed.map_or(0, hash), false, &item.place),
        }
    }

    fn items(&self, all: &'a [Item]) -> Vec<(&'a Item, i64)> {
        let mut items: Vec<_> = all.iter().map(|item| (item, self.round)).collect();
        items.sort_by_cached_key(|(item, _)| self.rank(item));
        items
    }
}

/// The items in the order in which they are tried, each with its round.
fn in_turn<'a>(all: &'a [Item], query: &Query) -> Vec<(&'a Item, i64)> {
    if let Direction::At(place, round) = &query.direction {
        return all.iter().filter(|item| item.place == *place).map(|item| (item, *round)).collect();
    }
    let round = query.from.as_ref().map_or(0, |from| from.round);
    let of_round = |round| Order::new(all, query.seed, round);
    let order = of_round(round);
    let mut items = order.items(all);
    let Some(from) = query.from.as_ref().map(|from| &from.item) else { return items };
    // An edit of a list moves its lines.
    let distance = |item: &Item| item.place.parse::<i64>().unwrap_or(0).abs_diff(from.place.parse().unwrap_or(0));
    let found = all.iter().filter(|item| item.source == from.source).min_by_key(|item| distance(item));
    let (source, from) = (&from.source, order.rank(found.unwrap_or(from)));
    match &query.direction {
        Direction::Forward => {
            items.retain(|(item, _)| order.rank(item) > from || (found.is_none() && order.rank(item) == from));
            items.extend(of_round(round + 1).items(all));
            // Those between may be broken or not due.
            items.sort_by_key(|(item, _)| query.seed.is_some() && item.source == *source);
        }
        Direction::Back => {
            items.retain(|(item, _)| order.rank(item) < from);
            items.splice(..0, of_round(round - 1).items(all));
            items.reverse();
        }
        Direction::To(name) => items.retain(|(item, _)| item.name.to_lowercase() == name.to_lowercase()),
        Direction::At(..) => {}
    }
    items
}

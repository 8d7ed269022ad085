//! Has the item that is to follow found and opened, off the render thread.

use super::{LOOK_EVERY, Playlist};
use crate::{
    base::{Opening, calendar, discard},
    timeline::playlist::finder::{Direction, Query},
};
use framefan::Step;
use std::time::{Duration, Instant};

impl Playlist {
    pub(super) fn query(&self, step: &Step) -> Query {
        Query {
            from: self.current.as_ref().map(|current| current.choice.clone()),
            direction: self.request.as_ref().map_or(Direction::Forward, |(direction, ..)| direction.clone()),
            known: self.ready.as_ref().map(|(choice, _)| choice.clone()),
            now: calendar(step, step.time(), Duration::ZERO),
            seed: self.settings.shuffles.then_some(if step.is_offline() || step.is_in_cluster() {
                0
            } else {
                self.seed
            }),
            is_offline: step.is_offline(),
        }
    }

    pub(super) fn look_ahead(&mut self, step: &mut Step) {
        let is_due = match step.is_offline() {
            true => self.request.is_some() || step.time() >= self.due(),
            false => self.searched_at.is_none_or(|at| at.elapsed() >= LOOK_EVERY),
        };
        if self.search.is_none() && is_due {
            let (finder, query) = (self.finder.clone(), self.query(step));
            self.search = Some(Opening::start(move || finder.find(&query)));
        }
        let Some(found) = self.search.as_ref().and_then(|search| search.take(step.is_offline())) else { return };
        self.search = None;
        self.searched_at = Some(Instant::now());
        self.lack = found.as_ref().err().cloned();
        match found {
            Ok(None) => {}
            Ok(opened) => std::mem::replace(&mut self.ready, opened).into_iter().for_each(discard),
            Err(error) => {
                self.ready.take().into_iter().for_each(discard);
                if let Some((.., handle)) = self.request.take() {
                    handle.report_refused(&error.to_string());
                    self.search_anew();
                }
            }
        }
    }

    pub(super) fn search_anew(&mut self) {
        self.ready.take().into_iter().for_each(discard);
        self.search = None;
        self.searched_at = None;
        self.lack = None;
    }
}

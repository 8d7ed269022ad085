//! The methods of a [`Show`] that open sources, or must tell them from files.

use super::table::OPENERS;
use crate::timeline::{Placement, Show, file, plan::Plan, player::Player, problems::Problems};
use framefan::{AnySource, Result};
use std::{path::Path, sync::Arc};

impl Show {
    /// Reads a show file. To follow the file as it is saved, use [`open`](crate::open).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut reading = file::read(path.as_ref())?;
        reading.plan(OPENERS);
        reading.verdict().map(|()| reading.show)
    }

    /// Checks the show and opens its first clip. Cues and parameters reach it through the engine.
    pub fn play(&self) -> Result<AnySource> {
        Ok(Player::new(Arc::new(self.plan()?), None).into())
    }

    /// Its outputs, with each grid laid out, for a program that opens them.
    pub fn placements(&self) -> Result<Vec<Placement>> {
        Ok(self.plan()?.placements)
    }

    fn plan(&self) -> Result<Plan> {
        let mut problems = Problems::default();
        let plan = Plan::new(self, OPENERS, &mut problems);
        problems.verdict(|problem| format!("{}: {}", problem.at, problem.message)).map(|()| plan)
    }
}

//! Stands in for `x11` on systems that have no X server to ask.

use super::plan::{Job, Plan};
use anyhow::{Result, bail};
use framefan::Figures;

pub(super) enum Display {}

impl Display {
    pub(super) fn open(_: &Plan<'_>, _: &Job) -> Result<Self> {
        bail!("this system has no X server")
    }

    pub(super) fn check(&self) -> Result<()> {
        match *self {}
    }

    pub(super) fn private_name(&self) -> Option<String> {
        match *self {}
    }

    pub(super) fn views(&self) -> Result<Option<Vec<u32>>> {
        match *self {}
    }

    pub(super) fn arrange(&self, _: &[u32]) -> Result<()> {
        match *self {}
    }

    pub(super) fn count(&self, _: &Plan<'_>, _: &[u32]) -> Result<(Figures, Vec<f64>)> {
        match *self {}
    }

    pub(super) fn sharpness(&self, _: &Plan<'_>, _: &[u32]) -> Result<Option<f64>> {
        match *self {}
    }
}

use crate::{core::Size, display::child::watch::Watch};
use std::sync::Arc;

pub(super) type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub(super) struct Child {
    pub parent: u32,
    pub root: u32,
    pub parent_size: Size,
    pub fixed_size: Option<Size>,
    pub watch: Arc<Watch>,
}

impl Child {
    pub(super) fn size(&self) -> Size {
        self.fixed_size.unwrap_or(self.parent_size)
    }
}

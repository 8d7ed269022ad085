use super::{Parent, watch::Watch};
use crate::core::{Error, Result, Size};
use raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle};
use std::sync::Arc;

pub(crate) enum ChildWindow {}

impl ChildWindow {
    pub(crate) fn open(parent: Parent, _size: Option<Size>, _watch: Arc<Watch>) -> Result<Self> {
        Err(Error::display(format!("views need an X11 or Windows parent, and {parent} is neither")))
    }

    pub(crate) fn resize(&self, _size: Option<Size>) {
        match *self {}
    }
}

impl HasWindowHandle for ChildWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        match *self {}
    }
}

impl HasDisplayHandle for ChildWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        match *self {}
    }
}

//! Child windows on X11.

mod child;
mod display;
mod refresh;

use super::{Parent, watch::Watch};
use crate::core::{Error, Result, Size};
use child::{Child, Fallible};
use display::Display;
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use std::{ptr::NonNull, sync::Arc};
use x11rb::{
    connection::Connection,
    protocol::{
        shape::{self, ConnectionExt as _},
        xproto::{self, ConnectionExt as _, EventMask},
    },
    wrapper::ConnectionExt as _,
};

pub(crate) struct ChildWindow {
    display: Arc<Display>,
    id: u32,
    screen: usize,
}

impl ChildWindow {
    pub(crate) fn open(parent: Parent, size: Option<Size>, watch: Arc<Watch>) -> Result<Self> {
        Self::create(parent, size, watch).map_err(Error::display)
    }

    fn create(handle: Parent, fixed_size: Option<Size>, watch: Arc<Watch>) -> Fallible<Self> {
        let missing = || {
            format!(
                "there is no window {handle} on the X11 display that DISPLAY names. A Wayland host has to run on \
                 XWayland, as with QT_QPA_PLATFORM=xcb or GDK_BACKEND=x11"
            )
        };
        let display = Display::shared()?;
        let server = display.server.clone();
        let parent = u32::try_from(handle.0).map_err(|_| missing())?;
        let connection = &server.connection;

        // Events wait until the child is on the list, so no resize of the parent is missed.
        let mut children = server.children.lock();
        let events = xproto::ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        connection.change_window_attributes(parent, &events)?.check().map_err(|_| missing())?;
        let geometry = connection.get_geometry(parent)?.reply().map_err(|_| missing())?;
        let mut screens = connection.setup().roots.iter().enumerate();
        let (screen, root) = screens.find(|(_, screen)| screen.root == geometry.root).ok_or_else(missing)?;
        let parent_size = Size::new(geometry.width.into(), geometry.height.into());
        let child = Child { parent, root: root.root, parent_size, fixed_size, watch };
        let id = connection.generate_id()?;
        let size = child.size();

        // With no background and this gravity, a resize leaves the old picture until the next comes.
        // The screen's own visual keeps it opaque in a translucent host.
        let attributes = xproto::CreateWindowAux::new()
            .background_pixmap(x11rb::NONE)
            .bit_gravity(xproto::Gravity::NORTH_WEST)
            .border_pixel(0)
            .colormap(root.default_colormap)
            .override_redirect(1)
            .event_mask(EventMask::STRUCTURE_NOTIFY);
        let width = size.width as u16;
        let height = size.height as u16;
        let class = xproto::WindowClass::INPUT_OUTPUT;
        connection
            .create_window(root.root_depth, id, parent, 0, 0, width, height, 0, class, root.root_visual, &attributes)?
            .check()
            .map_err(|_| format!("{handle} cannot hold a visible child"))?;
        // The pointer passes through. Without the extension, its events still rise to the parent.
        let unsorted = xproto::ClipOrdering::UNSORTED;
        connection.shape_rectangles(shape::SO::SET, shape::SK::INPUT, unsorted, id, 0, 0, &[]).ok();
        let name = xproto::AtomEnum::WM_NAME;
        let text = xproto::AtomEnum::STRING;
        connection.change_property8(xproto::PropMode::REPLACE, id, name, text, b"Framefan view")?;
        connection.map_window(id)?;
        connection.flush()?;

        child.watch.resized(size);
        refresh::tell(connection, id, &child);
        children.insert(id, child);
        Ok(Self { display, id, screen })
    }

    pub(crate) fn resize(&self, size: Option<Size>) {
        let server = &self.display.server;
        if let Some(child) = server.children.lock().get_mut(&self.id) {
            child.fixed_size = size;
            server.fit(self.id, child);
        }
    }
}

impl Drop for ChildWindow {
    fn drop(&mut self) {
        let server = &self.display.server;
        if server.children.lock().remove(&self.id).is_some() {
            server.connection.destroy_window(self.id).ok();
            server.connection.flush().ok();
        }
    }
}

#[allow(unsafe_code, reason = "lends a raw handle")]
impl HasWindowHandle for ChildWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let handle = XcbWindowHandle::new(self.id.try_into().map_err(|_| HandleError::Unavailable)?);
        // SAFETY: an X11 id points to no memory. Once it is stale, requests on it fail.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

#[allow(unsafe_code, reason = "lends a raw handle")]
impl HasDisplayHandle for ChildWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let connection = NonNull::new(self.display.server.connection.get_raw_xcb_connection());
        // SAFETY: `self` keeps the connection open.
        Ok(unsafe { DisplayHandle::borrow_raw(XcbDisplayHandle::new(connection, self.screen as i32).into()) })
    }
}

use crate::{
    choices,
    engine::Engine,
    engine::running,
    handles::{self, Object},
    pointers::{self, Extensible},
    status::Status,
    status::guard,
};
use framefan::child;
use std::ffi::c_char;

/// The picture in a child window, at the top left of one of the host's windows.
pub type View = u64;

/// Where a view goes, and how it looks.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ViewOptions {
    /// The size of this struct.
    pub struct_size: usize,
    /// Its name in the statistics.
    pub name: *const c_char,
    /// An X11 window id or an HWND. On X11, sync your connection first, so that the server knows
    /// the window. On Windows, give it WS_CLIPCHILDREN.
    pub parent: u64,
    /// A fixed width. By default the view fills its parent, and follows its size.
    pub width: u32,
    /// A fixed height.
    pub height: u32,
    /// A `FramefanFit`.
    pub fit: u32,
    /// A `FramefanRoute`.
    pub route: u32,
}

// SAFETY: the tests' C program pins the layout.
unsafe impl Extensible for ViewOptions {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, route) + size_of::<u32>();
}

impl Object for child::View {
    const NOUN: &str = "view";
}

/// Shows the picture in a window of the host. Mouse and keyboard still go to that window.
///
/// Threads: waits for the window system. On Windows it answers messages that are sent to the
/// calling thread meanwhile, as SendMessage does; do not call it while the parent's thread is
/// waiting for the calling one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_view_attach(engine: Engine, options: *const ViewOptions, view: *mut View) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (options, name, view) = unsafe {
            let options = pointers::versioned(options, "options")?;
            (options, pointers::optional_text(options.name, "the name")?, pointers::room(view, "view")?)
        };
        let fit = choices::fit(options.fit)?;
        let route = choices::route(options.route)?;
        let parent = child::Parent::new(options.parent);
        let size = choices::size(options.width, options.height);
        let attached = child::View::attach(&running(engine)?, parent, size, |output| match name {
            Some(name) => output.fit(fit).route(route).name(name),
            None => output.fit(fit).route(route),
        })?;
        view.write(handles::insert(attached, Some(engine))?);
        Ok(())
    })
}

/// Gives a view a fixed size or, with 0 by 0, makes it follow its parent.
///
/// Threads: does not wait for the window to change.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_view_resize(view: View, width: u32, height: u32) -> Status {
    guard(|| Ok(handles::get::<child::View>(view)?.resize(choices::size(width, height))?))
}

/// Gives a view's present size. It fails with FRAMEFAN_STATUS_DISPLAY once the parent is destroyed.
///
/// Threads: waits only for a view that another thread is attaching.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_view_size(view: View, width: *mut u32, height: *mut u32) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (width, height) = unsafe { (pointers::room(width, "width")?, pointers::room(height, "height")?) };
        let size = handles::get::<child::View>(view)?.size()?;
        width.write(size.width);
        height.write(size.height);
        Ok(())
    })
}

/// Takes a view away, before or after its parent is destroyed.
///
/// Threads: waits for the render thread, a frame as a rule and 2 s at most. On Windows it also
/// waits up to 1 s for the view's window to go, and answers messages as attaching does.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_view_detach(view: View) -> Status {
    guard(|| handles::close::<child::View>(view))
}

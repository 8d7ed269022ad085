use super::{Engine, Output, OutputId};
use crate::{
    core::{Error, Result, Size},
    display::child::{ChildEvent, ChildWindow, Parent, Watch},
};
use std::{fmt, sync::Arc};

/// The picture in a child window at the top left of a [`Parent`], on X11 or Windows.
///
/// It follows its parent's size and its monitor's refresh by itself. It may be made, used and
/// dropped on any thread, before or after the parent is destroyed. Dropping it waits as
/// [`Engine::remove`] does.
pub struct View {
    engine: Arc<Engine>,
    output: OutputId,
    window: Arc<ChildWindow>,
    watch: Arc<Watch>,
}

impl View {
    /// Shows `engine`'s picture at `size` in physical pixels or, with `None`, in all of `parent`.
    ///
    /// `style` may give the output a name, a fit or a route. An X11 parent must have reached the
    /// server that `DISPLAY` names, so sync the host's connection first.
    pub fn attach(
        engine: &Arc<Engine>,
        parent: Parent,
        size: Option<Size>,
        style: impl FnOnce(Output) -> Output,
    ) -> Result<Self> {
        let watch = Arc::<Watch>::default();
        let window = Arc::new(ChildWindow::open(parent, checked(size)?, watch.clone())?);
        let output = engine.add(style(Output::window(window.clone(), watch.size().ok_or_else(gone)?)))?;
        let told = engine.clone();
        watch.connect(move |event| {
            let outcome = match event {
                ChildEvent::Changed(size, refresh) => {
                    told.resize(output, size).and_then(|()| told.set_refresh(output, refresh))
                }
                #[cfg(windows)]
                ChildEvent::Exposed => told.repaint(output),
            };
            outcome.unwrap_or_else(|error| tracing::warn!("a view cannot follow its parent: {error}"));
        });
        Ok(Self { engine: engine.clone(), output, window, watch })
    }

    /// Gives it another size or, with `None`, makes it fill its parent. It does not wait.
    pub fn resize(&self, size: Option<Size>) -> Result<()> {
        self.size()?;
        self.window.resize(checked(size)?);
        Ok(())
    }

    /// Its present size in physical pixels, or an error once the parent has been destroyed.
    pub fn size(&self) -> Result<Size> {
        self.watch.size().ok_or_else(gone)
    }

    /// Its output in the engine, as for [`Engine::set_pointer`].
    pub fn output(&self) -> OutputId {
        self.output
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.watch.disconnect();
        self.engine.remove(self.output).ok();
        #[cfg(windows)]
        self.window.close(&self.watch);
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("output", &self.output).field("size", &self.watch.size()).finish_non_exhaustive()
    }
}

fn checked(size: Option<Size>) -> Result<Option<Size>> {
    size.map(|size| size.within(Size::MAX_SIDE)).transpose()
}

fn gone() -> Error {
    Error::display("it has been destroyed")
}

use super::*;
use std::process::Command;
use x11rb::{
    connection::Connection,
    protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, ImageFormat},
    rust_connection::RustConnection,
};

/// A private X server of 1600x900, and a folder to run in.
pub(crate) struct Xvfb {
    pub connection: RustConnection,
    pub folder: tempfile::TempDir,
    pub name: String,
    pub server: Running,
}

impl Xvfb {
    pub(crate) fn start() -> Self {
        let server = Running::start(
            Command::new("Xvfb").args("-displayfd 1 -nolisten tcp -noreset -screen 0 1600x900x24".split(' ')),
        );
        let number =
            || server.printed().split_inclusive('\n').find_map(|line| line.strip_suffix('\n')?.parse::<u32>().ok());
        eventually(|| number().is_some());
        let name = format!(":{}", number().unwrap());
        Self { connection: x11rb::connect(Some(&name)).unwrap().0, folder: folder(), name, server }
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = framefan(self.path(), arguments);
        command.env("DISPLAY", &self.name);
        command
    }

    pub(crate) fn framefan(&self, arguments: &str) -> Running {
        Running::start(&mut self.command(arguments))
    }

    pub(crate) fn spawn(&self, line: &str) -> Running {
        let mut words = line.split(' ');
        Running::start(Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.name))
    }

    pub(crate) fn run(&self, line: &str) {
        self.spawn(line).ends_with(0);
    }

    /// In its folder.
    pub(crate) fn run_here(&self, line: &str) {
        let mut words = line.split(' ');
        Running::start(Command::new(words.next().unwrap()).args(words).current_dir(self.path())).ends_with(0);
    }

    /// As a window manager's close button does.
    pub(crate) fn ask_to_close(&self, window: u32) {
        let [protocols, delete] = ["WM_PROTOCOLS", "WM_DELETE_WINDOW"]
            .map(|name| self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom);
        let message = ClientMessageEvent::new(32, window, protocols, [delete, 0, 0, 0, 0]);
        self.connection.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    pub(crate) fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }

    /// Waits for the window that the command calls `name`.
    pub(crate) fn window(&self, name: &str) -> u32 {
        let title = format!("Framefan: {name}");
        eventually(|| self.find(self.root(), &title).is_some());
        self.find(self.root(), &title).unwrap()
    }

    pub(crate) fn has_window(&self, name: &str) -> bool {
        self.find(self.root(), &format!("Framefan: {name}")).is_some()
    }

    fn find(&self, window: u32, title: &str) -> Option<u32> {
        let name =
            self.connection.get_property(false, window, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 99).ok()?.reply().ok()?;
        let children = self.connection.query_tree(window).ok()?.reply().ok()?.children;
        (name.value == title.as_bytes())
            .then_some(window)
            .or_else(|| children.iter().find_map(|&child| self.find(child, title)))
    }

    /// Left, top, width and height on the screen.
    pub(crate) fn area(&self, window: u32) -> (i16, i16, u16, u16) {
        let size = self.connection.get_geometry(window).unwrap().reply().unwrap();
        let corner = self.connection.translate_coordinates(window, self.root(), 0, 0).unwrap().reply().unwrap();
        (corner.dst_x, corner.dst_y, size.width, size.height)
    }

    /// Empty while the window is not on the screen.
    pub(crate) fn look(&self, window: u32) -> RgbImage {
        let (_, _, width, height) = self.area(window);
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, width, height, !0).unwrap().reply();
        let rgb = image.iter().flat_map(|image| image.data.chunks(4)).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        RgbImage::from_raw(width.into(), height.into(), rgb.collect()).unwrap_or_default()
    }

    pub(crate) fn press(&self, window: u32, key: &str) {
        self.run(&format!("xdotool windowfocus --sync {window} key {key}"));
    }
}

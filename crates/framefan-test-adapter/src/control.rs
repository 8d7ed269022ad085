//! What a test tells the layer, and reads from it.

use std::path::{Path, PathBuf};

/// The name that the adapter goes by.
pub const NAME: &str = "Framefan test adapter";

/// Names the folder through which a test and the layer talk.
const FOLDER: &str = "FRAMEFAN_TEST_ADAPTER";
const LOG: &str = "calls.log";

/// What can be made to go wrong. A window is named by its width.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// All devices that are open are lost, once. As on Direct3D 12, none opens until they are destroyed.
    LostDevice,
    /// The driver shares no images.
    NoExport,
    /// It exports images, but imports none.
    NoImport,
    /// No swapchain can be made.
    NoSwapchain,
    /// Every acquire is suboptimal.
    Suboptimal,
    /// The window gets no image.
    Hidden(u32),
    /// Each of the window's presents takes 150 ms.
    SlowPresent(u32),
    /// The window's present does not return.
    HungPresent(u32),
}

/// One recorded call.
#[derive(Clone, Debug)]
pub struct Call {
    /// The first 15 bytes of its thread's name.
    pub thread: String,
    /// `device`, `compile`, `wait`, `idle`, `allocate`, `export`, `read-back`, `swapchain` or `present`.
    pub name: String,
    /// The widths of the windows that it was for, or of the picture.
    pub widths: Vec<u32>,
}

/// A test's side of the layer.
pub struct Adapter(PathBuf);

impl Adapter {
    /// It keeps its files in `folder`.
    pub fn new(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    /// What puts a program on this adapter, under the validation layer.
    pub fn environment(&self) -> [(&'static str, PathBuf); 4] {
        [
            (FOLDER, self.0.clone()),
            ("VK_ADD_LAYER_PATH", env!("CARGO_MANIFEST_DIR").into()),
            ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:VK_LAYER_FRAMEFAN_test_adapter".into()),
            // Another process can resize an X11 window at any moment, so no program can always meet this one.
            ("VK_LAYER_MESSAGE_ID_FILTER", "VUID-VkSwapchainCreateInfoKHR-imageExtent-01274".into()),
        ]
    }

    /// Starts a fault.
    pub fn begin(&self, fault: Fault) {
        std::fs::write(self.file(fault), "").expect("a folder that can be written");
    }

    /// Ends a fault. Returns whether it was there.
    pub fn end(&self, fault: Fault) -> bool {
        std::fs::remove_file(self.file(fault)).is_ok()
    }

    /// All calls so far.
    pub fn calls(&self) -> Vec<Call> {
        let parse = |line: &str| {
            let mut fields = line.strip_suffix('\n')?.split('\t');
            let thread = fields.next()?.to_owned();
            let name = fields.next()?.to_owned();
            Some(Call { thread, name, widths: fields.flat_map(str::parse).collect() })
        };
        std::fs::read_to_string(self.0.join(LOG)).unwrap_or_default().split_inclusive('\n').filter_map(parse).collect()
    }

    fn file(&self, fault: Fault) -> PathBuf {
        self.0.join(format!("fault {fault:?}"))
    }

    /// The layer's side, if a test is listening.
    pub(crate) fn of_this_process() -> Option<Self> {
        std::env::var_os(FOLDER).map(|folder| Self(folder.into()))
    }
}

pub(crate) fn has(fault: Fault) -> bool {
    Adapter::of_this_process().is_some_and(|adapter| adapter.file(fault).exists())
}

pub(crate) fn record(name: &str, widths: &[u32]) {
    use std::io::Write;
    let Some(adapter) = Adapter::of_this_process() else { return };
    let thread = std::fs::read_to_string("/proc/thread-self/comm").unwrap_or_default();
    let widths: String = widths.iter().map(|width| format!("\t{width}")).collect();
    let log = std::fs::File::options().create(true).append(true).open(adapter.0.join(LOG));
    log.and_then(|mut log| log.write_all(format!("{}\t{name}{widths}\n", thread.trim_end()).as_bytes())).ok();
}

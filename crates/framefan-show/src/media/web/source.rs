use super::{
    launch,
    settings::PageSettings,
    tab::{self, Exchange},
};
use crate::base::{
    Request, Waiting, is_cancelled, is_url, spawn, unplayable,
    watch::{Polling, Stamps, Watch},
    without_secrets,
};
use framefan::{AnySource, Error, ErrorKind, Gpu, HealthEntry, Picture, Rate, Result, Size, Source, SourceInfo, Step};
use parking_lot::Mutex;
use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use url::Url;

const POLL: Duration = Duration::from_millis(10);
/// For the browser to start and the page to load.
const PATIENCE: Duration = Duration::from_secs(60);

static OPEN: AtomicUsize = AtomicUsize::new(0);

struct Page {
    name: String,
    size: Size,
    exchange: Arc<Mutex<Exchange>>,
    /// Until the first step starts the tab, so that the page has the show's state from the start.
    waiting: Option<(Url, PageSettings)>,
    has_picture: bool,
    watch: Option<Watch<()>>,
}

/// Whether any source has a use for a show's state.
pub(crate) fn has_pages() -> bool {
    OPEN.load(Relaxed) > 0
}

/// Opens an address, or else a file.
pub(crate) fn open_page(request: &Request<'_>, is_file: bool) -> Result<AnySource> {
    let text = request.name.to_string_lossy();
    let name = if is_file { text.to_string() } else { format!("web:{}", without_secrets(&text)) };
    let url = match is_file {
        true => std::path::absolute(request.name).ok().and_then(|path| Url::from_file_path(path).ok()),
        false => {
            Url::parse(&text).ok().filter(|url| is_url(&text) && ["http", "https", "file"].contains(&url.scheme()))
        }
    };
    let url = url.ok_or_else(|| unplayable(&name, "a page's address begins with https://, http:// or file://"))?;
    let settings = PageSettings::parse(request.settings, is_file)?;
    launch::find().map_err(|cause| unplayable(&name, cause))?;
    let watch = is_file.then(|| watch(request.name.as_ref())).transpose()?;
    OPEN.fetch_add(1, Relaxed);
    let mut page = Page {
        name,
        size: settings.size,
        exchange: Arc::default(),
        waiting: Some((url, settings)),
        has_picture: false,
        watch,
    };
    if request.waiting == Waiting::ForPicture {
        page.start()?;
        page.wait_for_picture().map_err(|cause| unplayable(&page.name, cause))?;
    }
    Ok(page.into())
}

fn watch(path: &Path) -> Result<Watch<()>> {
    let own = path.to_owned();
    let stamps = move || Stamps::of([own.clone()]);
    Watch::start(path, Polling::TEXT, stamps(), stamps, || Ok(()))
}

impl Page {
    fn start(&mut self) -> Result<()> {
        let Some((url, settings)) = self.waiting.take() else { return Ok(()) };
        let exchange = Arc::downgrade(&self.exchange);
        spawn("framefan-page", move || tab::keep_up(url.as_str(), &settings, &exchange)).map(drop)
    }

    fn wait_for_picture(&self) -> Result<(), String> {
        let started = Instant::now();
        while started.elapsed() < PATIENCE && !is_cancelled() && !crate::media::ffmpeg::is_ending() {
            match &*self.exchange.lock() {
                Exchange { picture: Some(_), .. } => return Ok(()),
                Exchange { trouble: Some(cause), .. } => return Err(cause.clone()),
                _ => {}
            }
            std::thread::sleep(POLL);
        }
        Err("it has given no picture".to_owned())
    }
}

impl Source for Page {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size).rate(Rate::DEFAULT).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let mut exchange = self.exchange.lock();
        exchange.state.clone_from(step.show_state());
        exchange.shown = step.shown_size().filter(|_| !step.is_offline());
        exchange.wants_reload |= self.watch.as_ref().and_then(|watch| watch.take(step)).is_some();
        drop(exchange);
        self.start()?;
        if step.is_offline() && !self.has_picture {
            self.wait_for_picture().map_err(|cause| unplayable(&self.name, cause))?;
        }
        let mut exchange = self.exchange.lock();
        let picture = exchange.picture.take();
        self.has_picture |= picture.is_some();
        if let Some(cause) = exchange.trouble.as_ref().filter(|_| picture.is_none()) {
            return Err(Error::new(ErrorKind::NoSignal, format!("{} is down: {cause}", self.name)));
        }
        if !self.has_picture {
            step.report_pending();
        }
        Ok(picture.map_or(Picture::Unchanged, Picture::Pixels))
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.watch.iter().map(Watch::health).collect()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        OPEN.fetch_sub(1, Relaxed);
    }
}

//! SVG, drawn anew for the size at which it is shown.

use crate::base::{Opening, compiler::on_compiler_thread, unplayable};
use framefan::{AnySource, Gpu, Picture, Pixels, Result, Size, Source, SourceInfo, Step};
use resvg::{tiny_skia, usvg};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

const LARGEST_FILE: u64 = 64 << 20;
/// A larger drawing is made smaller, and enlarged by the engine.
const LONGEST_SIDE: f32 = 8192.0;

struct Svg {
    tree: Arc<usvg::Tree>,
    size: Size,
    /// The latest drawing, until it is handed over.
    fresh: Option<Pixels>,
    /// The size of the latest that was begun.
    drawn_at: Size,
    drawing: Option<Opening<Pixels>>,
}

pub(crate) fn open_svg(path: &Path) -> Result<AnySource> {
    let fail = |cause: String| unplayable(path.display(), cause);
    if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) {
        return Err(fail("an SVG file may have 64 MiB at most".to_owned()));
    }
    let bytes = std::fs::read(path).map_err(|cause| fail(cause.to_string()))?;
    let parse = || {
        let options = usvg::Options { resources_dir: path.parent().map(Into::into), ..Default::default() };
        usvg::Tree::from_data(&bytes, &options, &usvg::Resolvers { font: &*FONTS, ..Default::default() })
    };
    // Both recurse as deep as the file is nested.
    let tree =
        Arc::new(on_compiler_thread(parse)?.map_err(|cause| fail(format!("it is damaged, or not SVG ({cause})")))?);
    let own = tree.size();
    let shrink = (LONGEST_SIDE / own.width().max(own.height())).min(1.0);
    let size = Size::new(side(own.width() * shrink), side(own.height() * shrink));
    let fresh = Some(draw(&tree, size, size)?);
    Ok(Svg { tree, size, fresh, drawn_at: size, drawing: None }.into())
}

/// The files that it links to, as they are written there.
pub(crate) fn svg_links(path: &Path) -> Vec<PathBuf> {
    let is_small = path.metadata().is_ok_and(|found| found.len() <= LARGEST_FILE);
    let bytes = is_small.then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8(usvg::decompress_svgz(&bytes).unwrap_or(bytes)).unwrap_or_default();
    let links = || {
        let options = usvg::roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = usvg::roxmltree::Document::parse_with_options(&text, options).ok()?;
        let images = document.descendants().filter(|node| ["image", "feImage"].contains(&node.tag_name().name()));
        let links = images
            .flat_map(|image| image.attributes())
            .filter(|attribute| attribute.name() == "href")
            .map(|link| link.value());
        // One that is no valid data or fragment is read as a path.
        let is_file = |link: &&str| link.contains("..") || !(link.starts_with("data:") || link.starts_with('#'));
        Some(links.filter(is_file).map(PathBuf::from).collect())
    };
    on_compiler_thread(links).ok().flatten().unwrap_or_default()
}

/// It looks for them when the first text needs one.
static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| usvg::FontdbResolver::new(fonts));

/// The system's, with our own for a system that has none.
fn fonts() -> usvg::fontdb::Database {
    use usvg::fontdb::{Family, Query};
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_system_fonts();
    fonts.load_font_data(crate::base::text::FONT.to_vec());
    let has = |family| fonts.query(&Query { families: &[family], ..Query::default() }).is_some();
    let first =
        |names: [&'static str; 4]| names.into_iter().find(|&name| has(Family::Name(name))).unwrap_or("JetBrains Mono");
    let serif = first(["Times New Roman", "Liberation Serif", "DejaVu Serif", "Noto Serif"]);
    let sans = first(["Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans"]);
    fonts.set_serif_family(serif);
    fonts.set_sans_serif_family(sans);
    fonts.set_monospace_family("JetBrains Mono");
    fonts
}

fn side(pixels: f32) -> u32 {
    (pixels.round() as u32).max(1)
}

fn draw(tree: &usvg::Tree, size: Size, natural: Size) -> Result<Pixels> {
    let mut pixmap =
        tiny_skia::Pixmap::new(size.width, size.height).ok_or_else(|| unplayable("the SVG", "it has no size"))?;
    let scale = tiny_skia::Transform::from_scale(
        size.width as f32 / tree.size().width(),
        size.height as f32 / tree.size().height(),
    );
    on_compiler_thread(|| resvg::render(tree, scale, &mut pixmap.as_mut()))?;
    Pixels::from_rgba(size, pixmap.take_demultiplied())?.standing_for(natural)
}

impl Svg {
    fn fitted(&self, shown: Size) -> Size {
        let [width, height] = [self.size.width as f32, self.size.height as f32];
        let scale =
            (shown.width as f32 / width).min(shown.height as f32 / height).min(LONGEST_SIDE / width.max(height));
        Size::new(side(width * scale), side(height * scale))
    }
}

impl Source for Svg {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if let Some(drawn) = self.drawing.as_ref().and_then(Opening::poll) {
            self.drawing = None;
            self.fresh = Some(drawn?);
        }
        let wanted = step.shown_size().map_or(self.drawn_at, |shown| self.fitted(shown));
        if wanted != self.drawn_at && self.drawing.is_none() {
            self.drawn_at = wanted;
            let tree = self.tree.clone();
            let natural = self.size;
            match step.is_offline() {
                true => self.fresh = Some(draw(&tree, wanted, natural)?),
                false => self.drawing = Some(Opening::start(move || draw(&tree, wanted, natural))),
            }
        }
        Ok(self.fresh.take().map_or(Picture::Unchanged, Picture::Pixels))
    }
}

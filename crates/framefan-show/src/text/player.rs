//! Keeps a picture of a text up to date. In a live show it is made on another thread.

use super::{
    fonts::fonts,
    layout::lay_out,
    raster::Raster,
    style::TextStyle,
    ticker::{Copies, Window},
};
use crate::base::{Opening, handle_panic};
use framefan::{
    Error, ErrorKind, Fit, Gpu, LayerSettings, NestedSource, Picture, Pixels, Result, Size, Source, SourceInfo, Step,
};
use parking_lot::Mutex;
use std::sync::Arc;

/// A larger picture is made smaller, and enlarged.
const LONGEST_SIDE: f64 = 8192.0;
const LARGEST_AREA: f64 = 16e6;
/// Between a ticker's copies, in font sizes.
const GAP: f64 = 2.0;

pub(crate) struct TextRequest {
    pub text: String,
    pub style: TextStyle,
    /// Its rectangle's, in canvas pixels.
    pub sides: [f64; 2],
    /// The pixels for each of the canvas's.
    pub scale: f64,
}

/// Equal jobs give equal pictures.
#[derive(Clone, PartialEq)]
struct Job {
    text: String,
    style: TextStyle,
    sides: [f64; 2],
    scale: f64,
    window: Option<Window>,
}

type Made = (Pixels, Option<Copies>);

pub(crate) struct TextPlayer {
    latest: Latest,
    nested: Arc<NestedSource>,
    /// Of the picture that it has, or that has failed.
    done: Option<Job>,
    pending: Option<(Job, Opening<Made>)>,
    copies: Option<Copies>,
    pub failure: Option<Error>,
}

/// A source that gives the picture that was last put into it.
#[derive(Clone, Default)]
struct Latest(Arc<Mutex<Option<Pixels>>>);

impl Source for Latest {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.0.lock().as_ref().map_or(Size::new(1, 1), Pixels::natural_size))
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        Ok(self.0.lock().clone().map_or(Picture::Unchanged, Picture::Pixels))
    }
}

impl Default for TextPlayer {
    fn default() -> Self {
        let latest = Latest::default();
        let nested = Arc::new(NestedSource::new(latest.clone().into()));
        Self { latest, nested, done: None, pending: None, copies: None, failure: None }
    }
}

impl TextPlayer {
    /// Whether it has yet to get its first picture.
    pub(crate) fn is_starting(&self) -> bool {
        self.done.is_none()
    }

    /// Its latest picture. A ticker's `settings` get the part of it that is in view at the step's time.
    pub(crate) fn advance(
        &mut self,
        request: TextRequest,
        settings: &mut LayerSettings,
        step: &mut Step,
    ) -> Option<Arc<NestedSource>> {
        let travelled = request.style.scroll.abs() * step.time().as_secs_f64();
        let job = Job::new(request, travelled);
        self.collect(step);
        if self.pending.is_none() && self.done.as_ref() != Some(&job) {
            let (own, copies) = (job.clone(), self.copies);
            let make =
                move || handle_panic(ErrorKind::Source, "the text cannot be set", || own.run(copies, travelled))?;
            self.pending = Some((job, Opening::start(make)));
            self.collect(step);
        }
        if self.pending.is_some() {
            step.report_pending();
        }
        if let Some(Job { window: Some(window), style, sides, scale, .. }) = &self.done {
            let width = sides[0] * scale;
            let left = window.place(travelled * scale, width, style.scroll).min(window.width - width).max(0.0);
            settings.crop = [left, 0.0, width, 0.0];
            settings.fit = Fit::Stretch;
            settings.is_moving = true;
        }
        self.nested.serial().filter(|_| self.failure.is_none()).map(|_| self.nested.clone())
    }

    fn collect(&mut self, step: &Step) {
        let Some(made) = self.pending.as_ref().and_then(|(_, making)| making.take(step.is_offline())) else { return };
        self.done = self.pending.take().map(|(job, _)| job);
        let show = |(pixels, copies)| {
            self.copies = copies;
            *self.latest.0.lock() = Some(pixels);
            self.nested.advance(&mut step.clone())
        };
        self.failure = made.and_then(show).err();
    }
}

impl Job {
    fn new(TextRequest { text, style, sides, scale }: TextRequest, travelled: f64) -> Self {
        let sides = sides.map(|side| side.clamp(1.0, Size::MAX_SIDE.into()));
        let scale = scale.min(LONGEST_SIDE / sides[0].max(sides[1])).min((LARGEST_AREA / (sides[0] * sides[1])).sqrt());
        let window =
            (style.scroll != 0.0).then(|| Window::new(travelled * scale, sides[0] * scale, style.scroll * scale));
        Self { text, style, sides, scale, window }
    }

    fn run(&self, copies: Option<Copies>, travelled: f64) -> Result<Made> {
        let &Self { ref text, ref style, sides, scale, window } = self;
        let [width, height] = sides.map(|side| (side * scale - 1e-6).ceil().max(1.0));
        let inset = ((style.padding + style.outline) * scale) as f32;
        let room = [width, height].map(|side| (side as f32 - 2.0 * inset).max(1.0));
        let mut fonts = fonts();
        let block = lay_out(&mut fonts, text, style, room, scale)?;
        // A text that is too long loses its end, not its beginning.
        let [left, top] =
            [0, 1].map(|axis| inset + (room[axis] - block.sides[axis]).max(0.0) * style.align[axis] as f32);
        let mut raster =
            Raster::new(Size::new(window.map_or(width, |window| window.width) as u32, height as u32), style)?;
        let Some(window) = window else {
            raster.draw(&mut fonts, &block, [left, top], scale);
            drop(fonts);
            return Ok((raster.finish()?.standing_for((sides[0].round() as u32, sides[1].round() as u32))?, None));
        };
        let length = f64::from(block.sides[0]);
        let period = (length + GAP * f64::from(block.font_size.max(4.0))) / scale;
        let copies = copies.filter(|copies| copies.first <= travelled.max(sides[0]));
        let copies = copies.map_or(Copies { first: sides[0], period }, |copies| copies.with_period(period, travelled));
        for start in copies.between(window.start / scale, (window.start + window.width) / scale) {
            raster.draw(&mut fonts, &block, [window.place(start * scale, length, style.scroll) as f32, top], scale);
        }
        drop(fonts);
        Ok((raster.finish()?, Some(copies)))
    }
}

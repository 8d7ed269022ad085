//! Makes a frame from main frames and candidates, on the GPU.

use super::{
    Smoothing,
    passes::{FIELD_FORMAT, Job, Passes, STATE_FORMAT},
    renderer::{Image, MainFrame},
    restoration::{self, Restoration},
};
use crate::{
    core::{Error, Result, Size},
    gpu::{
        CommandBatch, Gpu,
        external::{Crossing, Imports},
        render::{CANVAS_FORMAT, Target},
    },
    source::{AnySource, Canvas, Frame, Picture, Step},
};
use std::{collections::VecDeque, sync::Arc};

/// The pyramid ends before its longer side falls below this.
const COARSEST: u32 = 18;
/// The size at which frames are compared for the blend's weight.
const THUMBNAIL: Size = Size::new(32, 18);

pub(super) struct DrawRequest {
    pub main: MainFrame,
    /// Without one, the main frame is shown as it is.
    pub recipe: Option<Recipe>,
    pub cheap: bool,
    /// Recent costs in ticks, and the frames in reserve.
    pub overlay: Option<(VecDeque<f32>, usize)>,
}

pub(super) enum Recipe {
    Between {
        next: Box<MainFrame>,
        phase: f32,
    },
    /// The main frame as it is, and what the candidates after it will need of it.
    Ahead {
        divisor: u32,
    },
    /// `redraws_main` compares the candidate with the main frame's own, which aliases alike.
    Candidate {
        picture: Picture,
        divisor: u32,
        blends: bool,
        redraws_main: bool,
    },
}

/// A picture, with the pyramid that flow is found on.
struct Held {
    canvas: Canvas,
    /// The main frame that it was made from.
    id: Option<u64>,
    levels: Vec<Target>,
    has_levels: bool,
}

/// Brings main frames over from the other device.
#[derive(Default)]
struct Arrivals {
    imports: Imports,
    failure: Option<Error>,
}

pub(crate) struct Generator {
    passes: Passes,
    arrivals: Arrivals,
    blend: (f32, f32),
    /// The canvas's size and the pyramids' finest, which all below are made for.
    sizes: (Size, Size),
    /// The main frame, then the next.
    full: Vec<Held>,
    /// The main frame, then the candidate.
    small: Vec<Held>,
    /// For each level: the latest field, and one to draw the next into.
    fields: Vec<[Target; 2]>,
    /// The latest of each is first.
    states: [Target; 2],
    thumbnails: [Target; 2],
    restoration: Option<Restoration>,
}

impl Arrivals {
    fn copy(&mut self, batch: &mut CommandBatch, crossing: &Arc<Crossing>, into: &Target) -> Result<()> {
        self.imports.read(batch, crossing, &into.texture).inspect_err(|cause| self.failure = Some(cause.clone()))
    }
}

impl Held {
    fn new(batch: &CommandBatch, size: Size, levels: &[Size]) -> Result<Self> {
        let levels = levels.iter().map(|&size| Target::new(&batch.gpu, "pyramid", size, FIELD_FORMAT)).collect();
        Ok(Self { canvas: Canvas::new(&batch.gpu, size)?, id: None, levels, has_levels: false })
    }

    /// Has `fill` give it a picture, unless it has main frame `id` already.
    fn hold(
        &mut self,
        batch: &mut CommandBatch,
        id: Option<u64>,
        fill: impl FnOnce(&mut CommandBatch, &mut Canvas) -> Result<()>,
    ) -> Result<Target> {
        if id.is_none() || id != self.id {
            self.id = None;
            self.has_levels = false;
            fill(batch, &mut self.canvas)?;
            self.id = id;
        }
        self.canvas.on_gpu(batch)
    }

    fn hold_main(&mut self, batch: &mut CommandBatch, arrivals: &mut Arrivals, main: &MainFrame) -> Result<Target> {
        self.hold(batch, Some(main.id), |batch, canvas| match &main.image {
            Image::Gpu(crossing) => canvas.draw(batch, |batch, target| arrivals.copy(batch, crossing, target)),
            Image::Memory(pixels) => {
                canvas.show(pixels.clone());
                Ok(())
            }
        })
    }

    /// The main frame's own candidate.
    fn hold_redrawn(&mut self, batch: &mut CommandBatch, source: &mut AnySource, main: &MainFrame) -> Result<Target> {
        let step = Step { is_candidate: true, ..main.step.clone() };
        self.hold(batch, Some(main.id), |batch, canvas| canvas.take(batch, source, Picture::Draw, &step))
    }

    fn pyramid(&mut self, batch: &mut CommandBatch, passes: &mut Passes) -> Result<Vec<Target>> {
        if !std::mem::replace(&mut self.has_levels, true) {
            let picture = self.canvas.on_gpu(batch)?;
            passes.run(batch, "extract", &[&picture], None, &self.levels[0]);
            self.levels.windows(2).for_each(|pair| passes.run(batch, "reduce", &[&pair[0]], None, &pair[1]));
        }
        Ok(self.levels.clone())
    }
}

impl Generator {
    pub(super) fn new(gpu: &Gpu, blend: (f32, f32)) -> Self {
        let pair = |size, format| [(); 2].map(|()| Target::new(gpu, "weight", size, format));
        let states = pair(Size::new(1, 1), STATE_FORMAT);
        let thumbnails = pair(THUMBNAIL, FIELD_FORMAT);
        Self {
            passes: Passes::new(gpu),
            arrivals: Default::default(),
            blend,
            sizes: Default::default(),
            full: Default::default(),
            small: Default::default(),
            fields: Default::default(),
            states,
            thumbnails,
            restoration: None,
        }
    }

    /// Compiles what `method` needs, and flow, which stands in for any.
    pub(super) fn precompile(&mut self, gpu: &Gpu, method: Smoothing, has_overlay: bool) {
        let mut entries = vec![("find_cut", STATE_FORMAT), ("interpolate", CANVAS_FORMAT)];
        entries.extend(["extract", "reduce", "search", "relax"].map(|entry| (entry, FIELD_FORMAT)));
        entries.extend(has_overlay.then_some(("overlay", CANVAS_FORMAT)));
        match method {
            Smoothing::Candidate => {
                entries.extend(restoration::ENTRIES.map(|entry| (entry, FIELD_FORMAT)));
                entries.extend(["add_detail", "restore_detail"].map(|entry| (entry, CANVAS_FORMAT)));
            }
            Smoothing::Blend => {
                entries.extend([("thumbnail", FIELD_FORMAT), ("weigh", STATE_FORMAT), ("blend", CANVAS_FORMAT)])
            }
            _ => {}
        }
        for (entry, format) in entries {
            [false, true].into_iter().for_each(|cheap| drop(self.passes.pipeline(gpu, entry, cheap, format)));
        }
    }

    /// Why the last draw could not have a main frame that was on the other device.
    pub(super) fn take_import_failure(&mut self) -> Option<Error> {
        self.arrivals.failure.take()
    }

    fn fit(&mut self, batch: &CommandBatch, canvas: Size, finest: Size) -> Result<()> {
        if self.sizes != (canvas, finest) {
            let halved = |size: &Size| Some(size.divided(2)).filter(|half| half.width.max(half.height) >= COARSEST);
            let levels: Vec<_> = std::iter::successors(Some(finest), halved).collect();
            let pair = |size| (0..2).map(|_| Held::new(batch, size, &levels)).collect::<Result<_>>();
            self.full = pair(canvas)?;
            self.small = pair(finest)?;
            self.sizes = (canvas, finest);
            self.fields = levels
                .iter()
                .map(|&level| [(); 2].map(|()| Target::new(&batch.gpu, "flow", level.divided(2), FIELD_FORMAT)))
                .collect();
            self.restoration = None;
            self.passes.forget();
        }
        Ok(())
    }

    /// Candidates need the `source`.
    pub(super) fn draw(
        &mut self,
        request: &DrawRequest,
        source: Option<&mut AnySource>,
        frame: &mut Frame<'_>,
    ) -> Result<()> {
        let DrawRequest { main, recipe, cheap, overlay } = request;
        let Frame { batch, target, step, .. } = frame;
        if let (Image::Gpu(crossing), None, None) = (&main.image, recipe, overlay) {
            return self.arrivals.copy(batch, crossing, target);
        }
        let (phase, finest) = match recipe {
            Some(Recipe::Between { phase, .. }) => (*phase, target.size().divided(if *cheap { 4 } else { 2 })),
            Some(Recipe::Candidate { divisor, .. } | Recipe::Ahead { divisor }) => {
                (1.0, target.size().divided(*divisor))
            }
            None => (0.0, if self.sizes.0 == target.size() { self.sizes.1 } else { target.size().divided(2) }),
        };
        self.fit(batch, target.size(), finest)?;
        let (costs, reserve) = overlay.clone().unwrap_or_default();
        let costs = std::array::from_fn(|row| {
            std::array::from_fn(|column| costs.get(4 * row + column).copied().unwrap_or(0.0))
        });
        self.passes.begin(
            &batch.gpu,
            &Job { phase, threshold: self.blend.0, retained: self.blend.1, reserve: reserve as f32, costs },
        );
        self.passes.cheap = *cheap;

        if self.full[1].id == Some(main.id) {
            self.full.swap(0, 1);
        }
        let whole = self.full[0].hold_main(batch, &mut self.arrivals, main)?;
        let mut other = self.small[1].canvas.on_gpu(batch)?;
        match recipe {
            None | Some(Recipe::Ahead { .. }) => {
                let (from, to) = (whole.texture.as_image_copy(), target.texture.as_image_copy());
                batch.encoder().copy_texture_to_texture(from, to, target.size().extent());
                if let Some(source) = source {
                    self.small[0].hold_redrawn(batch, source, main)?;
                    self.small[0].pyramid(batch, &mut self.passes)?;
                }
            }
            Some(Recipe::Between { next, .. }) => {
                other = self.full[1].hold_main(batch, &mut self.arrivals, next)?;
                let pyramids =
                    [self.full[0].pyramid(batch, &mut self.passes)?, self.full[1].pyramid(batch, &mut self.passes)?];
                let flow = self.flow(batch, &pyramids);
                self.measure(batch, "find_cut", &[&flow]);
                self.passes.run(batch, "interpolate", &[&whole, &other, &flow], Some(&self.states[0]), target);
            }
            Some(Recipe::Candidate { picture, blends, redraws_main, divisor }) => {
                let is_new = self.small[0].id != Some(main.id);
                let now = Step { is_candidate: true, ..(*step).clone() };
                let Some(source) = source else { return Ok(()) };
                let low = match redraws_main {
                    true => self.small[0].hold_redrawn(batch, source, main),
                    false => self.small[0].hold_main(batch, &mut self.arrivals, main),
                }?;
                other =
                    self.small[1].hold(batch, None, |batch, small| small.take(batch, source, picture.clone(), &now))?;
                if *blends {
                    for small in is_new.then_some(&low).into_iter().chain([&other]) {
                        self.thumbnails.swap(0, 1);
                        self.passes.run(batch, "thumbnail", &[small], None, &self.thumbnails[0]);
                    }
                    let [latest, before] = self.thumbnails.clone();
                    self.measure(batch, "weigh", &[&latest, &before]);
                    self.passes.run(batch, "blend", &[&whole, &other], Some(&self.states[0]), target);
                } else {
                    let pyramids = [
                        self.small[0].pyramid(batch, &mut self.passes)?,
                        self.small[1].pyramid(batch, &mut self.passes)?,
                    ];
                    let flow = self.flow(batch, &pyramids);
                    let images = [&whole, &other, &flow, &low];
                    if *divisor == 2 && !cheap {
                        let make = || Restoration::new(&batch.gpu, target.size(), finest);
                        self.restoration.get_or_insert_with(make).run(batch, &mut self.passes, images, target);
                    } else {
                        self.passes.run(batch, "add_detail", &images, None, target);
                    }
                }
            }
        }
        if overlay.is_some() {
            self.passes.run(batch, "overlay", &[&whole, &other, &self.fields[0][0]], Some(&self.states[0]), target);
        }
        Ok(())
    }

    fn measure(&mut self, batch: &mut CommandBatch, entry: &'static str, images: &[&Target]) {
        self.states.swap(0, 1);
        self.passes.run(batch, entry, images, Some(&self.states[1]), &self.states[0]);
    }

    /// From coarse to fine. The coarser levels cost little, and get more rounds.
    fn flow(&mut self, batch: &mut CommandBatch, [earlier, later]: &[Vec<Target>; 2]) -> Target {
        let mut prior = self.passes.blank.clone();
        for (level, [field, draft]) in self.fields.iter().enumerate().rev() {
            for _ in 0..if self.passes.cheap { 1 } else { level.min(2) + 2 } {
                self.passes.run(batch, "search", &[&earlier[level], &later[level], &prior], None, draft);
                self.passes.run(batch, "relax", &[draft], None, field);
                prior = field.clone();
            }
        }
        prior
    }
}

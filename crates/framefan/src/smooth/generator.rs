//! Makes a frame from main frames and candidates, on the GPU.

use super::{
    Smoothing,
    maker::{Image, Main},
    passes::{FIELD_FORMAT, Job, Passes, STATE_FORMAT},
};
use crate::{
    AnySource, Error, Frame, Gpu, Picture, Result, Size, Step,
    canvas::Canvas,
    external::{Crossing, Imports},
    passes::{
        Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
};
use std::{collections::VecDeque, sync::Arc};

/// The pyramid ends before its longer side falls below this.
const COARSEST: u32 = 18;
/// The size at which frames are compared for the blend's weight.
const THUMBNAIL: Size = Size::new(32, 18);

pub(super) struct Order {
    pub main: Main,
    /// Without one, the main frame is shown as it is.
    pub recipe: Option<Recipe>,
    pub cheap: bool,
    /// Recent costs in ticks, and the frames in reserve.
    pub overlay: Option<(VecDeque<f32>, usize)>,
}

pub(super) enum Recipe {
    Between {
        next: Box<Main>,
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
}

impl Arrivals {
    fn copy(&mut self, shop: &mut Workshop, crossing: &Arc<Crossing>, into: &Target) -> Result<()> {
        self.imports.read(shop, crossing, &into.texture).inspect_err(|cause| self.failure = Some(cause.clone()))
    }
}

impl Held {
    fn new(shop: &Workshop, size: Size, levels: &[Size]) -> Result<Self> {
        let levels = levels.iter().map(|&size| Target::new(&shop.gpu, "pyramid", size, FIELD_FORMAT)).collect();
        Ok(Self { canvas: Canvas::new(shop, size)?, id: None, levels, has_levels: false })
    }

    /// Has `fill` give it a picture, unless it has main frame `id` already.
    fn hold(
        &mut self,
        shop: &mut Workshop,
        id: Option<u64>,
        fill: impl FnOnce(&mut Workshop, &mut Canvas) -> Result<()>,
    ) -> Result<Target> {
        if id.is_none() || id != self.id {
            (self.id, self.has_levels) = (None, false);
            fill(shop, &mut self.canvas)?;
            self.id = id;
        }
        self.canvas.on_gpu(shop)
    }

    fn hold_main(&mut self, shop: &mut Workshop, arrivals: &mut Arrivals, main: &Main) -> Result<Target> {
        self.hold(shop, Some(main.id), |shop, canvas| match &main.image {
            Image::Gpu(crossing) => canvas.draw(shop, |shop, target| arrivals.copy(shop, crossing, target)),
            Image::Memory(pixels) => {
                canvas.show(pixels.clone());
                Ok(())
            }
        })
    }

    /// The main frame's own candidate.
    fn hold_redrawn(&mut self, shop: &mut Workshop, source: &mut AnySource, main: &Main) -> Result<Target> {
        let step = Step { is_candidate: true, ..main.step.clone() };
        self.hold(shop, Some(main.id), |shop, canvas| canvas.take(shop, source, Picture::Draw, &step))
    }

    fn pyramid(&mut self, shop: &mut Workshop, passes: &mut Passes) -> Result<Vec<Target>> {
        if !std::mem::replace(&mut self.has_levels, true) {
            let picture = self.canvas.on_gpu(shop)?;
            passes.run(shop, "extract", &[&picture], None, &self.levels[0]);
            self.levels.windows(2).for_each(|pair| passes.run(shop, "reduce", &[&pair[0]], None, &pair[1]));
        }
        Ok(self.levels.clone())
    }
}

impl Generator {
    pub(super) fn new(gpu: &Gpu, blend: (f32, f32)) -> Self {
        let pair = |size, format| [(); 2].map(|()| Target::new(gpu, "weight", size, format));
        let (arrivals, sizes, full, small, fields) = Default::default();
        let (states, thumbnails) = (pair(Size::new(1, 1), STATE_FORMAT), pair(THUMBNAIL, FIELD_FORMAT));
        Self { passes: Passes::new(gpu), arrivals, blend, sizes, full, small, fields, states, thumbnails }
    }

    /// Compiles what `method` needs, and flow, which stands in for any.
    pub(super) fn precompile(&mut self, gpu: &Gpu, method: Smoothing, has_overlay: bool) {
        let mut entries = vec![("find_cut", STATE_FORMAT), ("interpolate", CANVAS_FORMAT)];
        entries.extend(["extract", "reduce", "search", "relax"].map(|entry| (entry, FIELD_FORMAT)));
        entries.extend(has_overlay.then_some(("overlay", CANVAS_FORMAT)));
        match method {
            Smoothing::Candidate => entries.push(("add_detail", CANVAS_FORMAT)),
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

    fn fit(&mut self, shop: &Workshop, canvas: Size, finest: Size) -> Result<()> {
        if self.sizes != (canvas, finest) {
            let halved = |size: &Size| Some(size.divided(2)).filter(|half| half.width.max(half.height) >= COARSEST);
            let levels: Vec<_> = std::iter::successors(Some(finest), halved).collect();
            let pair = |size| (0..2).map(|_| Held::new(shop, size, &levels)).collect::<Result<_>>();
            (self.full, self.small, self.sizes) = (pair(canvas)?, pair(finest)?, (canvas, finest));
            self.fields = levels
                .iter()
                .map(|&level| [(); 2].map(|()| Target::new(&shop.gpu, "flow", level.divided(2), FIELD_FORMAT)))
                .collect();
            self.passes.forget();
        }
        Ok(())
    }

    /// Candidates need the `source`.
    pub(super) fn draw(&mut self, order: &Order, source: Option<&mut AnySource>, frame: &mut Frame<'_>) -> Result<()> {
        let (Order { main, recipe, cheap, overlay }, Frame { shop, target, step, .. }) = (order, frame);
        if let (Image::Gpu(crossing), None, None) = (&main.image, recipe, overlay) {
            return self.arrivals.copy(shop, crossing, target);
        }
        let (phase, finest) = match recipe {
            Some(Recipe::Between { phase, .. }) => (*phase, target.size().divided(if *cheap { 4 } else { 2 })),
            Some(Recipe::Candidate { divisor, .. } | Recipe::Ahead { divisor }) => {
                (1.0, target.size().divided(*divisor))
            }
            None => (0.0, if self.sizes.0 == target.size() { self.sizes.1 } else { target.size().divided(2) }),
        };
        self.fit(shop, target.size(), finest)?;
        let (costs, reserve) = overlay.clone().unwrap_or_default();
        let costs = std::array::from_fn(|row| {
            std::array::from_fn(|column| costs.get(4 * row + column).copied().unwrap_or(0.0))
        });
        self.passes.begin(
            &shop.gpu,
            &Job { phase, threshold: self.blend.0, retained: self.blend.1, reserve: reserve as f32, costs },
        );
        self.passes.cheap = *cheap;

        if self.full[1].id == Some(main.id) {
            self.full.swap(0, 1);
        }
        let whole = self.full[0].hold_main(shop, &mut self.arrivals, main)?;
        let mut other = self.small[1].canvas.on_gpu(shop)?;
        match recipe {
            None | Some(Recipe::Ahead { .. }) => {
                let (from, to) = (whole.texture.as_image_copy(), target.texture.as_image_copy());
                shop.encoder().copy_texture_to_texture(from, to, target.size().extent());
                if let Some(source) = source {
                    self.small[0].hold_redrawn(shop, source, main)?;
                    self.small[0].pyramid(shop, &mut self.passes)?;
                }
            }
            Some(Recipe::Between { next, .. }) => {
                other = self.full[1].hold_main(shop, &mut self.arrivals, next)?;
                let pyramids =
                    [self.full[0].pyramid(shop, &mut self.passes)?, self.full[1].pyramid(shop, &mut self.passes)?];
                let flow = self.flow(shop, &pyramids);
                self.measure(shop, "find_cut", &[&flow]);
                self.passes.run(shop, "interpolate", &[&whole, &other, &flow], Some(&self.states[0]), target);
            }
            Some(Recipe::Candidate { picture, blends, redraws_main, .. }) => {
                let is_new = self.small[0].id != Some(main.id);
                let now = Step { is_candidate: true, ..(*step).clone() };
                let Some(source) = source else { return Ok(()) };
                let low = match redraws_main {
                    true => self.small[0].hold_redrawn(shop, source, main),
                    false => self.small[0].hold_main(shop, &mut self.arrivals, main),
                }?;
                other =
                    self.small[1].hold(shop, None, |shop, small| small.take(shop, source, picture.clone(), &now))?;
                if *blends {
                    for small in is_new.then_some(&low).into_iter().chain([&other]) {
                        self.thumbnails.swap(0, 1);
                        self.passes.run(shop, "thumbnail", &[small], None, &self.thumbnails[0]);
                    }
                    let [latest, before] = self.thumbnails.clone();
                    self.measure(shop, "weigh", &[&latest, &before]);
                    self.passes.run(shop, "blend", &[&whole, &other], Some(&self.states[0]), target);
                } else {
                    let pyramids = [
                        self.small[0].pyramid(shop, &mut self.passes)?,
                        self.small[1].pyramid(shop, &mut self.passes)?,
                    ];
                    let flow = self.flow(shop, &pyramids);
                    self.passes.run(shop, "add_detail", &[&whole, &other, &flow, &low], None, target);
                }
            }
        }
        if overlay.is_some() {
            self.passes.run(shop, "overlay", &[&whole, &other, &self.fields[0][0]], Some(&self.states[0]), target);
        }
        Ok(())
    }

    fn measure(&mut self, shop: &mut Workshop, entry: &'static str, images: &[&Target]) {
        self.states.swap(0, 1);
        self.passes.run(shop, entry, images, Some(&self.states[1]), &self.states[0]);
    }

    /// From coarse to fine. The coarser levels cost little, and get more rounds.
    fn flow(&mut self, shop: &mut Workshop, [earlier, later]: &[Vec<Target>; 2]) -> Target {
        let mut prior = self.passes.blank.clone();
        for (level, [field, draft]) in self.fields.iter().enumerate().rev() {
            for _ in 0..if self.passes.cheap { 1 } else { level.min(2) + 2 } {
                self.passes.run(shop, "search", &[&earlier[level], &later[level], &prior], None, draft);
                self.passes.run(shop, "relax", &[draft], None, field);
                prior = field.clone();
            }
        }
        prior
    }
}

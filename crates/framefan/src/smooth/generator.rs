//! Makes a frame from main frames and candidates, on the GPU.

use super::{
    lane::Main,
    passes::{FIELD_FORMAT, Job, Passes, STATE_FORMAT},
};
use crate::{
    AnySource, Frame, Gpu, Picture, Result, Size, Step,
    canvas::Canvas,
    lock,
    passes::{Workshop, kit::Target},
};
use std::{collections::VecDeque, sync::Mutex};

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

pub(crate) struct Generator {
    passes: Passes,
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

impl Held {
    fn new(shop: &Workshop, size: Size, levels: &[Size]) -> Result<Self> {
        let levels = levels.iter().map(|&size| Target::new(&shop.gpu, "pyramid", size, FIELD_FORMAT)).collect();
        Ok(Self { canvas: Canvas::new(shop, size)?, id: None, levels, has_levels: false })
    }

    /// Takes `picture`, unless it has main frame `id` already.
    fn hold(
        &mut self,
        shop: &mut Workshop,
        source: &Mutex<AnySource>,
        id: Option<u64>,
        picture: Picture,
        step: &Step,
    ) -> Result<Target> {
        if id.is_none() || id != self.id {
            (self.id, self.has_levels) = (None, false);
            self.canvas.take(shop, &mut lock(source), picture, step)?;
            self.id = id;
        }
        self.canvas.on_gpu(shop)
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
        let (sizes, full, small, fields) = Default::default();
        let (states, thumbnails) = (pair(Size::new(1, 1), STATE_FORMAT), pair(THUMBNAIL, FIELD_FORMAT));
        Self { passes: Passes::new(gpu), blend, sizes, full, small, fields, states, thumbnails }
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

    pub(super) fn draw(&mut self, order: &Order, source: &Mutex<AnySource>, frame: &mut Frame<'_>) -> Result<()> {
        let (Order { main, recipe, cheap, overlay }, Frame { shop, target, step, .. }) = (order, frame);
        let (phase, finest) = match recipe {
            Some(Recipe::Between { phase, .. }) => (*phase, target.size().divided(if *cheap { 4 } else { 2 })),
            Some(Recipe::Candidate { divisor, .. }) => (1.0, target.size().divided(*divisor)),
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
        let pixels = |main: &Main| Picture::Pixels(main.pixels.clone());
        let whole = self.full[0].hold(shop, source, Some(main.id), pixels(main), step)?;
        let mut other = self.small[1].canvas.on_gpu(shop)?;
        match recipe {
            None => shop.encoder().copy_texture_to_texture(
                whole.texture.as_image_copy(),
                target.texture.as_image_copy(),
                target.size().extent(),
            ),
            Some(Recipe::Between { next, .. }) => {
                other = self.full[1].hold(shop, source, Some(next.id), pixels(next), step)?;
                let pyramids =
                    [self.full[0].pyramid(shop, &mut self.passes)?, self.full[1].pyramid(shop, &mut self.passes)?];
                let flow = self.flow(shop, &pyramids);
                self.measure(shop, "find_cut", &[&flow]);
                self.passes.run(shop, "interpolate", &[&whole, &other, &flow], Some(&self.states[0]), target);
            }
            Some(Recipe::Candidate { picture, blends, redraws_main, .. }) => {
                let is_new = self.small[0].id != Some(main.id);
                let [then, now] = [&main.step, *step].map(|step| Step { is_candidate: true, ..step.clone() });
                let low = self.small[0].hold(
                    shop,
                    source,
                    Some(main.id),
                    if *redraws_main { Picture::Draw } else { pixels(main) },
                    &then,
                )?;
                other = self.small[1].hold(shop, source, None, picture.clone(), &now)?;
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

//! The render loop in virtual time. Pictures come from memory, so nothing waits for a GPU.

use super::{CanvasId, Engine, Output, Settings, render_loop::RenderLoop};
use crate::{
    core::{
        Command, Error, ErrorKind, Pixels, Playhead, Rate, Result, Size,
        clock::{Clock, Poll},
    },
    gpu::Gpu,
    source::{Picture, Source, SourceInfo, Step},
};
use parking_lot::Mutex;
use std::{
    sync::{Arc, LazyLock},
    time::{Duration, SystemTime},
};

const TICK: Duration = Duration::from_millis(20);
const WALL_AT_START: Duration = Duration::from_secs(1_800_000_000);

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

/// It jumps to each deadline.
#[derive(Default)]
struct VirtualClock {
    now: Mutex<Duration>,
    /// How far the calendar has been set forward.
    correction: Mutex<Duration>,
}

impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        *self.now.lock()
    }

    fn wall(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + WALL_AT_START + self.now() + *self.correction.lock()
    }

    fn wait_until(&self, deadline: Duration, poll: Poll<'_>) {
        if !poll(Duration::ZERO) {
            let mut now = self.now.lock();
            *now = deadline.max(*now);
        }
    }

    fn wait_for(&self, span: Duration, poll: Poll<'_>) {
        self.wait_until(self.now() + span, poll);
    }
}

/// A source that notes its steps.
#[derive(Clone, Default)]
struct Probe {
    steps: Arc<Mutex<Vec<(u64, Playhead)>>>,
    fails: bool,
    /// What a step takes.
    cost: Option<(Arc<VirtualClock>, Duration)>,
}

impl Probe {
    fn times(&self) -> Vec<Duration> {
        self.steps.lock().iter().map(|(_, playhead)| playhead.position()).collect()
    }
}

impl Source for Probe {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((1, 1))
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.steps.lock().push((step.number(), step.playhead()));
        self.cost.iter().for_each(|(clock, cost)| *clock.now.lock() += *cost);
        if self.fails {
            return Err(Error::new(ErrorKind::Source, "out of order"));
        }
        Pixels::from_rgba((1, 1), vec![255; 4]).map(Picture::Pixels)
    }
}

struct Show {
    engine: Engine,
    render_loop: RenderLoop,
}

impl Show {
    fn start(clock: &Arc<VirtualClock>, source: &Probe, settings: Settings) -> Self {
        let (engine, render_loop) =
            Engine::with_clock(&GPU, source.clone().into(), settings, clock.clone(), std::sync::mpsc::channel().0)
                .unwrap();
        // An empty output sets the tick, and takes no picture.
        engine.add(Output::callback(Size::default(), drop).refresh("50".parse::<Rate>().unwrap())).unwrap();
        Self { engine, render_loop }
    }

    fn turn(&mut self, count: usize) {
        assert!((0..count).all(|_| self.render_loop.turn().is_continue()));
    }
}

fn ticks(range: std::ops::Range<u32>) -> Vec<Duration> {
    range.map(|tick| TICK * tick).collect()
}

#[test]
fn all_canvases_step_to_the_same_times_and_a_late_one_joins_at_the_present() {
    let [main, late] = [(); 2].map(|()| Probe::default());
    let mut show = Show::start(&Arc::default(), &main, Settings::new());
    show.turn(100);
    show.engine.add_canvas(late.clone(), None).unwrap();
    show.turn(100_000);
    assert_eq!(main.times(), ticks(0..100_100));
    assert_eq!(late.times(), ticks(100..100_100));
    assert_eq!(late.steps.lock()[0].0, 0, "its steps count from zero");
}

#[test]
fn a_pause_holds_all_canvases_and_time_goes_on_from_there() {
    let [main, other] = [(); 2].map(|()| Probe::default());
    let mut show = Show::start(&Arc::default(), &main, Settings::new());
    let id = show.engine.add_canvas(other.clone(), None).unwrap();
    show.turn(5);
    show.engine.canvas(id).unwrap().send(Command::pause(true)).unwrap();
    show.turn(500);
    assert_eq!(show.engine.state().time, (TICK * 4).as_secs_f64());
    show.engine.send(Command::pause(false)).unwrap();
    show.turn(5);
    assert_eq!([main.times(), other.times()], [ticks(0..10), ticks(0..10)]);
}

#[test]
fn a_failing_canvas_is_tried_four_times_a_second_and_holds_up_no_other() {
    let main = Probe::default();
    let broken = Probe { fails: true, ..Probe::default() };
    let mut show = Show::start(&Arc::default(), &main, Settings::new());
    let id = show.engine.add_canvas(broken.clone(), None).unwrap();
    show.turn(500);
    assert_eq!(main.times(), ticks(0..500));
    assert_eq!(broken.times(), ticks(0..500).into_iter().step_by(13).collect::<Vec<_>>());
    let errors = [CanvasId::MAIN, id].map(|id| show.engine.canvas(id).unwrap().error().map(|error| error.kind()));
    assert_eq!(errors, [None, Some(ErrorKind::Source)]);
    assert_eq!(show.engine.state().errors.len(), 1, "it is told once");
}

#[test]
fn a_slow_source_gets_a_whole_number_of_refreshes_for_each_frame() {
    let clock = Arc::<VirtualClock>::default();
    let slow = Probe { cost: Some((clock.clone(), TICK * 3 / 2)), ..Probe::default() };
    Show::start(&clock, &slow, Settings::new()).turn(200);
    assert!(slow.times()[100..].windows(2).all(|pair| pair[1] - pair[0] == 2 * TICK), "{:?}", slow.times());
}

#[test]
fn a_timed_command_takes_effect_on_the_first_frame_that_is_displayed_after_its_time() {
    let clock = Arc::<VirtualClock>::default();
    let main = Probe::default();
    let mut show = Show::start(&clock, &main, Settings::new().epoch(clock.wall()));
    show.engine.send(Command::pause(true).at(clock.wall() + Duration::from_secs(3600))).unwrap();
    show.turn(180_100);
    let last = *main.times().last().unwrap();
    assert!(last < Duration::from_secs(3600) && last + TICK >= Duration::from_secs(3600), "{last:?}");
}

#[test]
fn under_an_epoch_a_small_correction_is_slewed_and_a_large_one_is_a_seek() {
    let clock = Arc::<VirtualClock>::default();
    let main = Probe::default();
    let mut show = Show::start(&clock, &main, Settings::new().epoch(SystemTime::UNIX_EPOCH));
    let mut after = |correction, turns| {
        *clock.correction.lock() = Duration::from_secs(correction);
        show.turn(turns);
        let (_, playhead) = *main.steps.lock().last().unwrap();
        (playhead.generation(), (playhead.position() - WALL_AT_START - clock.now()).as_secs_f64().round())
    };
    let (first, _) = after(0, 10);
    assert_eq!([after(2, 1000), after(2, 2000), after(60, 1)], [(first, 1.0), (first, 2.0), (first + 1, 60.0)]);
}

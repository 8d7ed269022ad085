use super::*;
use framefan::{Command, Engine, ErrorKind, Parameter, ParameterKind, Settings, Smoothing};
use std::{sync::mpsc::Receiver, time::SystemTime};

/// Its red is its one parameter. It tells the show's time of each step, and the value in it.
struct Dial(f64, std::sync::mpsc::Sender<(Duration, f64)>);

impl Source for Dial {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((4, 4)).draws_ahead(false)
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.1.send((step.time(), self.0)).ok();
        Ok(Picture::Pixels(painted((4, 4), |_, _| [self.0 as u8, 9, 0, 255])))
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![Parameter::new("red", ParameterKind::Integer, [self.0])]
    }

    fn set(&mut self, _: &str, value: &[f64]) {
        self.0 = value[0];
    }
}

/// Each step's time, and the level that it had.
type Steps = Receiver<(Duration, f64)>;

fn dial(settings: Settings) -> (Engine, Steps, impl Fn([u8; 3])) {
    let (stepped, steps) = channel();
    let (shown, pictures) = channel();
    let engine = Engine::start(&GPU, Dial(1.0, stepped), settings).unwrap();
    engine.add(Output::callback((4, 4), move |pixels| shown.send(pixels.to_rgb()).unwrap_or(()))).unwrap();
    (engine, steps, move |colour| eventually(|| pictures.try_iter().any(|picture| picture[..3] == colour)))
}

#[test]
fn a_parameter_reads_back_at_once_and_reaches_the_picture_even_while_paused_or_smoothed() {
    for (smoothing, paused) in
        [(Smoothing::Off, false), (Smoothing::Off, true), (Smoothing::Flow, false), (Smoothing::Flow, true)]
    {
        let (engine, _, shows) = dial(Settings::new().smoothing(smoothing));
        shows([1, 9, 0]);
        engine.send(Command::pause(paused)).unwrap();
        engine.send(Command::set("RED", 200)).unwrap();
        assert!(smoothing != Smoothing::Off || engine.state().parameters[0].value == [200.0]);
        shows([200, 9, 0]);
    }
}

#[test]
fn wrong_commands_fail_at_once_and_timed_ones_cannot_crowd_out_the_rest() {
    let (engine, _, shows) = dial(Settings::new());
    let refusal = |command| engine.send(command).unwrap_err();
    assert!(refusal(Command::set("blue", 1)).to_string().ends_with("the source has red"));
    assert!(refusal(Command::set("red", 0.5)).to_string().contains("a whole number"));
    assert_eq!(refusal(Command::cue("go")).kind(), ErrorKind::Invalid);
    let hours = |count: u64| SystemTime::now() + Duration::from_secs(count * 3600);
    assert!(refusal(Command::pause(true).at(hours(25))).to_string().contains("24 hours"));
    assert_eq!((0..9000).take_while(|_| engine.send(Command::set("red", 3).at(hours(1))).is_ok()).count(), 2048);
    engine.send(Command::set("red", 7)).unwrap();
    shows([7, 9, 0]);
}

#[test]
fn under_an_epoch_a_timed_command_lands_on_the_first_frame_at_its_time() {
    let epoch = SystemTime::now() - Duration::from_secs(1000);
    let (engine, steps, _shows) = dial(Settings::new().epoch(epoch));
    let at = steps.recv().unwrap().0 + Duration::from_secs(1);
    assert!(at > Duration::from_secs(1000) && at < epoch.elapsed().unwrap() + Duration::from_secs(2));
    engine.send(Command::set("red", 2).at(epoch + at)).unwrap();
    let first = steps.iter().find(|&(_, value)| value == 2.0).unwrap().0;
    assert!(first + Duration::from_millis(5) >= at, "{first:?} is before {at:?}");
}

#[test]
fn a_blackout_hides_even_a_paused_picture_and_gives_it_back() {
    let (engine, _, shows) = dial(Settings::new());
    let onto = texture((4, 4));
    engine.add(Output::texture(onto.clone())).unwrap();
    shows([1, 9, 0]);
    engine.send(Command::pause(true)).unwrap();
    for (black, colour) in [(true, [0; 3]), (false, [1, 9, 0])] {
        engine.send(Command::blackout(black)).unwrap();
        shows(colour);
        eventually(|| read_back(&onto).to_rgb()[..3] == colour);
    }
}

use super::{super::routing::usual_speakers, *};
use crate::{core::Result, source::SoundTrack};

/// Left is a hundredth of its time, and right a tone.
struct Ramp;

impl SoundTrack for Ramp {
    fn read(&self, from: u64, samples: &mut [SoundSample], _waits: bool) -> Result<bool> {
        for (sample, number) in samples.iter_mut().zip(from..) {
            let time = number as f64 / 48_000.0;
            sample[..2].copy_from_slice(&[time / 100.0, (time * 2000.0).sin() / 2.0].map(|value| value as f32));
        }
        Ok(true)
    }
}

/// A stereo device of 44.1 kHz whose clock runs 200 ppm fast.
struct Device {
    exchange: Arc<Mutex<Exchange>>,
    playback: Playback,
    played: Vec<[f32; 2]>,
}

impl Device {
    fn new(settings: &SoundSettings) -> Self {
        let playhead = Some(Playhead::new(Duration::from_secs(5), Duration::from_secs(1)));
        let sounds = [Sound::new(Arc::new(Ramp))].into();
        let exchange = Arc::new(Mutex::new(Exchange { sounds, playhead, volume: 1.0, ..Exchange::default() }));
        let playback = Playback::new(&Arc::downgrade(&exchange), settings, 44_100, &usual_speakers(2)).unwrap();
        Self { exchange, playback, played: Vec::new() }
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(5.0 + self.played.len() as f64 / (44_100.0 * 1.0002))
    }

    /// Gives the show's time that is heard at the end.
    fn play(&mut self, hundredths: usize) -> f64 {
        for _ in 0..hundredths {
            let mut samples = [[0.0; 2]; 441];
            assert!(self.playback.fill(samples.as_flattened_mut(), self.now()));
            self.played.extend(samples);
        }
        100.0 * f64::from(self.played[self.played.len() - 1][0])
    }

    fn change(&self, change: impl FnOnce(&mut Playhead)) {
        let mut exchange = self.exchange.lock();
        let playhead = exchange.playhead.as_mut().unwrap();
        playhead.advance(self.now());
        change(playhead);
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.005, "{found}, not {expected}");
}

#[test]
fn it_follows_the_playhead_through_seeks_rates_and_a_pause_with_no_click() {
    let mut device = Device::new(&SoundSettings::new());
    assert_near(device.play(300), 4.0);
    device.change(|playhead| playhead.seek(Duration::from_secs(20)));
    assert_near(device.play(50), 20.5);
    device.change(|playhead| playhead.set_rate(0.0));
    assert_near(device.play(50), 0.0);
    device.change(|playhead| playhead.set_rate(0.1));
    assert_near(device.play(100), 20.6);
    device.change(|playhead| playhead.set_rate(2.0));
    assert_near(device.play(100), 22.6);
    let steepest = device.played.array_windows().map(|[a, b]| (a[1] - b[1]).abs()).fold(0.0, f32::max);
    assert!(steepest < 0.05, "{steepest}");
}

#[test]
fn the_delay_the_volume_and_a_blackout_are_obeyed() {
    let mut device = Device::new(&SoundSettings::new().delay(0.25).blackout_fade(Duration::from_secs(1)));
    assert_near(device.play(125), 2.0);
    device.exchange.lock().volume = 0.5;
    assert_near(device.play(100), 1.5);
    device.exchange.lock().is_black = true;
    assert!((device.play(75) - 3.75 / 4.0).abs() < 0.02);
    assert_near(device.play(60), 0.0);
}

#[test]
fn what_an_underrun_missed_is_not_mixed_and_the_rest_is_in_step() {
    for delay in [0.0, 0.25] {
        let mut device = Device::new(&SoundSettings::new().delay(delay));
        device.play(100);
        let (at, mut samples) = (device.now(), vec![[1.0; 2]; 88_200 + 1764]);
        assert!(device.playback.catch_up(samples.as_flattened_mut(), at, at + Duration::from_secs(2)));
        assert!(samples[..88_200].iter().all(|sample| *sample == [0.0; 2]));
        assert_near(100.0 * f64::from(samples[samples.len() - 1][0]), if delay > 0.0 { 0.0 } else { 4.04 });
        device.played.extend(samples);
        assert_near(device.play(50), 4.54 - delay);
    }
}

#[test]
fn a_cut_is_delayed_too() {
    let mut device = Device::new(&SoundSettings::new().delay(0.5));
    assert_near(device.play(100), 1.5);
    device.exchange.lock().sounds = [].into();
    assert_near(device.play(45), 1.95);
    assert_near(device.play(10), 0.0);
}

#[test]
fn speakers_are_folded_down_and_routed() {
    let route = |own: usize, chosen: &[usize]| {
        let routing = Routing::of_device(&usual_speakers(own), chosen).unwrap();
        let levels = routing.apply(&[[1.0, 2.0, 10.0, 20.0, 100.0, 200.0, 1000.0, 2000.0]]).collect::<Vec<_>>();
        routing
            .0
            .iter()
            .zip(levels)
            .map(|((channel, _), level)| (channel + 1, level.round() as i32))
            .collect::<Vec<_>>()
    };
    assert_eq!(route(8, &[]), [(1, 1), (2, 2), (3, 10), (4, 20), (5, 100), (6, 200), (7, 1000), (8, 2000)]);
    assert_eq!(route(6, &[])[3..], [(4, 20), (5, 1100), (6, 2200)]);
    assert_eq!(route(16, &[12, 3]), [(12, 786), (3, 1565)]);
    assert_eq!(route(1, &[]), [(1, 1175)]);
    assert!(Routing::of_device(&usual_speakers(2), &[3, 4]).is_err_and(|cause| cause.contains("no channel 3")));
}

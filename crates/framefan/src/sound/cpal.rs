//! Sound on Windows and macOS.

use super::{
    playback::Open,
    routing::usual_speakers,
    settings::{SoundDevice, SoundSettings},
};
use crate::core::clock;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

fn describe(device: &cpal::Device, is_input: bool) -> Option<SoundDevice> {
    let format = if is_input { device.default_input_config() } else { device.default_output_config() };
    let name = device.description().ok()?.name().to_owned();
    Some(SoundDevice { description: name.clone(), name, channels: format.ok()?.channels().into(), is_input })
}

pub(super) fn all() -> Result<Vec<SoundDevice>, String> {
    let devices = cpal::default_host().devices().map_err(|cause| cause.to_string())?;
    Ok(devices.flat_map(|device| [false, true].map(|is_input| describe(&device, is_input))).flatten().collect())
}

/// Returns when the engine has gone or the device has failed.
pub(super) fn play(settings: &SoundSettings, open: Open<'_>) -> Result<(), String> {
    let (host, text) = (cpal::default_host(), |cause: cpal::Error| cause.to_string());
    let device = match settings.find(&all()?)? {
        Some(named) => host.devices().map_err(text)?.find(|device| describe(device, false).as_ref() == Some(named)),
        None => host.default_output_device(),
    };
    let device = device.ok_or("the system has no device")?;
    let format = device.default_output_config().map_err(text)?.config();
    let mut playback = open(format.sample_rate, &usual_speakers(format.channels.into()))?;
    let (ended, end) = std::sync::mpsc::channel();
    let failed = ended.clone();
    let fill = move |samples: &mut [f32], call: &cpal::OutputCallbackInfo| {
        let latency = call.timestamp().playback.saturating_duration_since(call.timestamp().callback);
        if !playback.fill(samples, clock::now() + latency) {
            samples.fill(0.0);
            ended.send(Ok(())).ok();
        }
    };
    let fail = move |error: cpal::Error| {
        use cpal::ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
        if !matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun) {
            failed.send(Err(error.to_string())).ok();
        }
    };
    let stream = device.build_output_stream(format, fill, fail, None).map_err(text)?;
    stream.play().map_err(text)?;
    end.recv().unwrap_or(Ok(()))
}

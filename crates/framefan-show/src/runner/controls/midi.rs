//! What MIDI messages do.

use crate::{
    base::timecode::Timecode,
    runner::action::act,
    timeline::{MidiMapping, ShowFile},
};
use framefan::{Command, Engine, ParameterKind};
use midly::{
    MidiMessage,
    live::{LiveEvent, SystemCommon},
    stream::MidiStream,
};
use std::{collections::HashSet, time::Duration};

const QUARTER_FRAME: u8 = 0xf1;
const FIRST_REAL_TIME: u8 = 0xf8;

#[derive(Default)]
pub(super) struct MidiReader {
    stream: MidiStream,
    /// The controllers that are in their upper half, by channel and number.
    held: HashSet<(u8, u8)>,
    /// Those of a timecode's eight that have come in turn.
    pieces: Vec<u8>,
    last_byte: u8,
}

impl MidiReader {
    /// Carries out notes and controllers. Gives the latest timecode among them, and whether that runs.
    pub(super) fn read(
        &mut self,
        bytes: &[u8],
        engine: &Engine,
        show_file: Option<&ShowFile>,
    ) -> Option<(Duration, bool)> {
        let mut latest = None;
        let Self { stream, held, pieces, last_byte } = self;
        let mut take = |event: LiveEvent<'_>| match event {
            LiveEvent::Midi { channel, message } => {
                show_file.inspect(|file| obey(channel.as_int() + 1, message, held, engine, file));
            }
            LiveEvent::Common(SystemCommon::MidiTimeCodeQuarterFrame(kind, value)) => {
                if kind as usize != pieces.len() {
                    pieces.clear();
                }
                pieces.extend((kind as usize == pieces.len()).then_some(value.as_int()));
                if pieces.len() == 8 {
                    // The first piece marked that frame's start.
                    let time = timecode([6, 4, 2, 0].map(|low| pieces[low] | pieces[low + 1] << 4)).time(1.75);
                    latest = time.map(|time| (time, true)).or(latest);
                }
            }
            LiveEvent::Common(SystemCommon::SysEx(data)) => {
                if let &[0x7f, _, 1, 1, hours, minutes, seconds, frames] = midly::num::u7::slice_as_int(data) {
                    latest = timecode([hours, minutes, seconds, frames]).time(0.0).map(|time| (time, false)).or(latest);
                }
            }
            _ => {}
        };
        for &byte in bytes.iter().filter(|&&byte| byte < FIRST_REAL_TIME) {
            stream.feed(&[byte], &mut take);
            // The parser would keep it until the next message.
            if std::mem::replace(last_byte, byte) == QUARTER_FRAME {
                stream.flush(&mut take);
            }
        }
        latest
    }
}

/// The hours' upper bits give the rate.
fn timecode([hours, minutes, seconds, frames]: [u8; 4]) -> Timecode {
    let rate = usize::from(hours >> 5 & 3);
    Timecode { label: [hours & 31, minutes, seconds, frames], frames: [24, 25, 30, 30][rate], drops: rate == 2 }
}

fn obey(channel: u8, message: MidiMessage, held: &mut HashSet<(u8, u8)>, engine: &Engine, file: &ShowFile) {
    let (number, value, is_press) = match message {
        MidiMessage::NoteOn { key, vel } => ((Some(key.as_int()), None), vel.as_int(), vel > 0),
        MidiMessage::NoteOff { key, .. } => ((Some(key.as_int()), None), 0, false),
        MidiMessage::Controller { controller, value } => {
            let which = (channel, controller.as_int());
            let is_press = value >= 64 && held.insert(which);
            held.retain(|known| *known != which || value >= 64);
            ((None, Some(which.1)), value.as_int(), is_press)
        }
        _ => return,
    };
    for (mapping, action) in file.midi().iter() {
        if (mapping.note, mapping.controller) == number && mapping.channel.is_none_or(|own| own == channel) {
            action.iter().filter(|_| is_press).for_each(|action| act(engine, action.clone()));
            // The clip on air may not have it.
            setting(mapping, value, engine).map(|command| engine.send(command));
        }
    }
}

fn setting(mapping: &MidiMapping, value: u8, engine: &Engine) -> Option<Command> {
    let name = mapping.set.as_ref()?;
    let share = f64::from(value) / 127.0;
    let within = |own: Option<(f64, f64)>| {
        let (low, high) = mapping.range.map(Into::into).or(own).unwrap_or((0.0, 1.0));
        low + share * (high - low)
    };
    let Some(known) = engine.state().parameters.into_iter().find(|known| known.name.eq_ignore_ascii_case(name)) else {
        return name.eq_ignore_ascii_case("volume").then(|| Command::volume(within(None)));
    };
    let scaled = match known.kind {
        ParameterKind::Toggle => f64::from(if mapping.note.is_some() { value > 0 } else { value >= 64 }),
        _ if !known.labels.is_empty() && mapping.range.is_none() => {
            known.labels[usize::from(value) * known.labels.len() / 128].1
        }
        ParameterKind::Integer => within(known.range).round(),
        _ => within(known.range),
    };
    Some(Command::set(name, scaled))
}

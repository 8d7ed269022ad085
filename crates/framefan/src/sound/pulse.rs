//! Sound on Linux, through PulseAudio's protocol, which PipeWire speaks too.

use super::{
    playback::Open,
    routing::{CENTRE, Speaker},
    settings::{SoundDevice, SoundSettings},
};
use crate::{core::clock, source::Sound};
use pulseaudio::protocol::{self, ChannelPosition, Command, CommandReply, ProtocolError, SinkInfo, SourceInfo};
use std::{
    ffi::CString,
    io::BufReader,
    os::unix::net::UnixStream,
    time::{Duration, SystemTime},
};

/// From the mixer to the loudspeaker, in samples: 40 ms.
const LATENCY: u32 = 1920;
const PATIENCE: Duration = Duration::from_secs(3);
const TIMING_INTERVAL: Duration = Duration::from_millis(100);

struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
}

fn failure(cause: impl Into<ProtocolError>) -> String {
    match cause.into() {
        ProtocolError::Io(_) => "the sound server does not answer".to_owned(),
        cause => format!("the sound server refuses: {cause}"),
    }
}

impl Connection {
    fn open() -> Result<Self, String> {
        let socket = pulseaudio::socket_path_from_env().and_then(|path| UnixStream::connect(path).ok());
        let socket = socket.ok_or("no PipeWire or PulseAudio server is running for this user")?;
        socket.set_read_timeout(Some(PATIENCE)).and(socket.set_write_timeout(Some(PATIENCE))).map_err(failure)?;
        let mut connection = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
        // A local user needs none, but it has to have its length.
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let cookie = cookie.unwrap_or_else(|| vec![0; 256]);
        let greeting =
            protocol::AuthParams { version: protocol::MAX_VERSION, supports_shm: false, supports_memfd: false, cookie };
        connection.version =
            connection.ask::<protocol::AuthReply>(&Command::Auth(greeting))?.version.min(connection.version);
        let mut about = protocol::Props::new();
        about.set(protocol::Prop::ApplicationName, CString::from(c"Framefan"));
        connection.ask::<protocol::SetClientNameReply>(&Command::SetClientName(about))?;
        Ok(connection)
    }

    fn send(&mut self, command: &Command) -> Result<(), String> {
        protocol::write_command_message(self.socket.get_mut(), 0, command, self.version).map_err(failure)
    }

    fn ask<Reply: CommandReply>(&mut self, command: &Command) -> Result<Reply, String> {
        self.send(command)?;
        protocol::read_reply_message(&mut self.socket, self.version).map(|(_, reply)| reply).map_err(failure)
    }

    fn devices(&mut self) -> Result<Vec<SoundDevice>, String> {
        let sinks: Vec<SinkInfo> = self.ask(&Command::GetSinkInfoList)?;
        let sources: Vec<SourceInfo> = self.ask(&Command::GetSourceInfoList)?;
        let sinks = sinks.into_iter().map(|sink| (sink.name, sink.description, sink.sample_spec, false));
        let sources = sources.into_iter().map(|source| (source.name, source.description, source.sample_spec, true));
        let device =
            |(name, description, format, is_input): (CString, Option<CString>, protocol::SampleSpec, _)| SoundDevice {
                name: name.to_string_lossy().into_owned(),
                description: description.unwrap_or_default().to_string_lossy().into_owned(),
                channels: format.channels.into(),
                is_input,
            };
        Ok(sinks.chain(sources).map(device).collect())
    }
}

pub(super) fn all() -> Result<Vec<SoundDevice>, String> {
    Connection::open()?.devices()
}

fn speaker(position: ChannelPosition) -> Option<Speaker> {
    use ChannelPosition::*;
    let order = [FrontLeft, FrontRight, FrontCenter, Lfe, RearLeft, RearRight, SideLeft, SideRight];
    order.iter().position(|known| *known == position).or((position == Mono).then_some(CENTRE))
}

/// Returns when the engine has gone or the device has failed.
pub(super) fn play(settings: &SoundSettings, open: Open<'_>) -> Result<(), String> {
    let mut connection = Connection::open()?;
    let devices = connection.devices()?;
    let named = settings.find(&devices)?.and_then(|device| CString::new(&*device.name).ok());
    let name = Some(named.clone().unwrap_or_else(|| protocol::DEFAULT_SINK.into()));
    let sink = connection.ask::<SinkInfo>(&Command::GetSinkInfo(protocol::GetSinkInfo { index: None, name }));
    let sink = sink.map_err(|_| "the sound server has no device")?;
    let speakers: Vec<_> = sink.channel_map.into_iter().map(speaker).collect();
    let mut playback = open(Sound::RATE, &speakers)?;

    let sample_bytes = 4 * speakers.len() as u32;
    let format = protocol::SampleFormat::Float32Le;
    let stream = protocol::PlaybackStreamParams {
        sample_spec: protocol::SampleSpec { format, channels: speakers.len() as u8, sample_rate: Sound::RATE },
        channel_map: sink.channel_map,
        sink_name: named.clone(),
        // With nothing buffered beforehand, it keeps time through an underrun.
        buffer_attr: protocol::stream::BufferAttr {
            target_length: LATENCY * sample_bytes,
            minimum_request_length: LATENCY / 8 * sample_bytes,
            pre_buffering: 0,
            ..Default::default()
        },
        flags: protocol::stream::StreamFlags { adjust_latency: true, no_move: named.is_some(), ..Default::default() },
        ..Default::default()
    };
    let stream: protocol::CreatePlaybackStreamReply = connection.ask(&Command::CreatePlaybackStream(stream))?;
    let seconds = |bytes: i64| bytes as f64 / f64::from(sample_bytes * Sound::RATE);
    let (mut wanted, mut written) = (stream.requested_bytes, 0);
    // When the stream's first byte was heard, in seconds, and when to ask about that again.
    let (mut origin, mut ask_at) = (None, Some(Duration::ZERO));
    let mut samples = Vec::new();
    loop {
        if wanted >= sample_bytes {
            samples.clear();
            samples.resize((wanted.min(1 << 20) / sample_bytes) as usize * speakers.len(), 0.0);
            let heard_at = origin.and_then(|origin: f64| Duration::try_from_secs_f64(origin + seconds(written)).ok());
            if heard_at.is_some_and(|at| !playback.catch_up(&mut samples, at, clock::now())) {
                return Ok(());
            }
            let bytes = bytemuck::cast_slice(&samples);
            protocol::write_memblock(connection.socket.get_mut(), stream.channel, bytes, 0).map_err(failure)?;
            wanted -= bytes.len() as u32;
            written += bytes.len() as i64;
        }
        if ask_at.take_if(|at| clock::now() >= *at).is_some() {
            let question = protocol::LatencyParams { channel: stream.channel, now: SystemTime::now() };
            connection.send(&Command::GetPlaybackLatency(question))?;
        }
        let version = connection.version;
        match protocol::read_command_message(&mut connection.socket, version).map_err(failure)?.1 {
            Command::Request(request) => wanted = wanted.saturating_add(request.length),
            Command::Reply => {
                let timing = protocol::TagStructReader::new(&mut connection.socket, version).read();
                let protocol::PlaybackLatency { sink_usec, read_offset, remote_time, .. } = timing.map_err(failure)?;
                let age = remote_time.elapsed().ok().filter(|age| *age < PATIENCE).unwrap_or_default();
                let answered = clock::now().saturating_sub(age).as_secs_f64();
                origin = Some(answered + sink_usec as f64 / 1e6 - seconds(read_offset));
                ask_at = Some(clock::now() + TIMING_INTERVAL);
            }
            Command::PlaybackStreamKilled(_) => return Err(format!("the device {:?} has gone", sink.name)),
            _ => {}
        }
    }
}

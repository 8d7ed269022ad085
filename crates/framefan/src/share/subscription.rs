//! A receiver's thread. It sleeps on the connection, copies each frame out, and reconnects.

use super::{
    Transport, directory, failure,
    os::damaged,
    os::{Handle, Stream},
    pool::Pool,
    protocol::{self, FrameNote, Reply, Request},
    slots::{SLOTS, Sequence},
};
use crate::{
    core::{Bitmap, BufferPool, Bytes, Error, ErrorKind, Pixels, Rate, Rect, Result, Size, clock},
    gpu::{
        CommandBatch, Gpu, Loss, Readback,
        external::{self, Textures},
        render::{CANVAS_FORMAT, Target},
    },
    source::{Arrival, Content, LiveQueue, VideoFrame},
};
use parking_lot::Mutex;
use std::{io, sync::Arc, time::Duration};

const RECONNECT_AFTER: Duration = Duration::from_millis(100);

/// What a receiver and its thread share.
#[derive(Default)]
pub(super) struct Shared {
    pub frames: LiveQueue,
    pub connection: Mutex<Connection>,
}

#[derive(Default)]
pub(super) struct Connection {
    pub last_heard: Duration,
    pub rate: Option<Rate>,
    pub view: Option<Size>,
    /// Whether shared textures are copied to textures, or straight to memory for bitmap outputs.
    pub to_gpu: bool,
    pub closed: bool,
}

pub(super) struct Subscription {
    name: String,
    shared: Arc<Shared>,
    batch: Option<CommandBatch>,
    loss: Option<Loss>,
    bitmaps: BufferPool<Bitmap>,
    targets: BufferPool<Target>,
    readback: Option<Readback>,
}

impl Subscription {
    pub(super) fn new(name: String, shared: Arc<Shared>, gpu: Option<Gpu>) -> Self {
        Self {
            name,
            shared,
            loss: gpu.as_ref().map(|gpu| gpu.loss.clone()),
            batch: gpu.map(CommandBatch::new),
            bitmaps: BufferPool::default(),
            targets: BufferPool::default(),
            readback: None,
        }
    }

    pub(super) fn run(mut self) {
        while let Err(cause) = self.listen() {
            let name = &self.name;
            let trouble = match cause.kind() {
                io::ErrorKind::InvalidData | io::ErrorKind::PermissionDenied => {
                    failure(format!("cannot receive '{name}': {cause}"))
                }
                _ => no_signal(name),
            };
            self.shared.frames.report(trouble);
            std::thread::sleep(RECONNECT_AFTER);
        }
    }

    /// Whether the receiver is dropped or the device is lost. On another device it subscribes anew.
    fn is_over(&self) -> bool {
        let mut connection = self.shared.connection.lock();
        if self.loss.as_ref().is_some_and(Loss::has_happened) {
            connection.closed = true;
            self.shared.frames.clear();
        }
        connection.closed
    }

    /// `Ok` once it is over.
    fn listen(&mut self) -> io::Result<()> {
        if self.is_over() {
            return Ok(());
        }
        let mut stream = Stream::connect(&directory::address(&self.name).map_err(|error| damaged(error.to_string()))?)?;
        let with_textures = self.greet(&mut stream)? == Transport::Gpu;
        let mut slot_set = None;
        let mut again = false;
        let mut is_first = true;
        loop {
            if self.is_over() {
                return Ok(());
            }
            let mut connection = self.shared.connection.lock();
            let view = connection.view;
            connection.last_heard = clock::now();
            drop(connection);
            protocol::send(&mut stream, &Request::Next { view, again }, &[])?;
            let mut reply = protocol::receive(&mut stream)?;
            if let (Reply::Pool, handles) = reply {
                slot_set = Some(self.open(handles, with_textures)?);
                reply = protocol::receive(&mut stream)?;
            }
            let (note, fence, slot_set) = match (reply, &slot_set) {
                ((Reply::Idle, _), _) => continue,
                ((Reply::Frame(note), fence), Some(slot_set)) => (note, fence, slot_set),
                _ => return Err(damaged("its messages come out of order")),
            };
            again = !fence.iter().all(external::await_fence);
            if !again && let Some(content) = self.copy(slot_set, &note)? {
                self.deliver(content, &note, std::mem::take(&mut is_first));
            }
        }
    }

    fn greet(&self, stream: &mut Stream) -> io::Result<Transport> {
        let gpu = self.batch.as_ref().and_then(|batch| external::identity(&batch.gpu).ok());
        // A sender that is full has said so and hung up, and its reason is the better message.
        let sent = protocol::send(stream, &Request::Hello { version: protocol::VERSION, gpu }, &[]);
        let (reply, _): (serde_json::Value, _) = protocol::receive(stream)?;
        reply["version"].as_u64().map(|version| protocol::check_version(version as u32)).transpose()?;
        let welcome = match serde_json::from_value(reply) {
            Ok(Reply::Welcome(welcome)) => sent.map(|()| welcome)?,
            Ok(Reply::Refused { reason }) => return Err(damaged(reason)),
            _ => return Err(damaged("its welcome is damaged")),
        };
        self.shared.connection.lock().rate = welcome.rate.parse().ok();
        // A sender whose frames are damaged would fill the log, ten times a second.
        if self.shared.frames.trouble().is_none_or(|trouble| trouble.kind() == ErrorKind::NoSignal) {
            let why = welcome.fallback.map(|why| format!(", because {why}")).unwrap_or_default();
            tracing::info!("receiving '{}' through {}{why}", self.name, welcome.transport);
        }
        Ok(welcome.transport)
    }

    fn open(&mut self, mut handles: Vec<Handle>, with_textures: bool) -> io::Result<(Pool, Option<Textures>)> {
        if handles.len() != if with_textures { 1 + SLOTS } else { 1 } {
            return Err(damaged("its shared memory did not arrive"));
        }
        let pool = Pool::open(&handles.remove(0), !with_textures)?;
        self.bitmaps = Default::default();
        self.targets = Default::default();
        self.readback = Default::default();
        let Some(batch) = self.batch.as_ref().filter(|_| with_textures) else { return Ok((pool, None)) };
        let textures =
            Textures::import(&batch.gpu, pool.size(), handles).map_err(|error| self.give_up_textures(&error))?;
        Ok((pool, Some(textures)))
    }

    fn give_up_textures(&mut self, error: &Error) -> io::Error {
        tracing::warn!("the textures of '{}' cannot be used: {error}", self.name);
        self.batch = None;
        io::ErrorKind::ConnectionAborted.into()
    }

    /// `None` if the writer came back to the slot before the copy was done.
    fn copy(&mut self, (pool, textures): &(Pool, Option<Textures>), note: &FrameNote) -> io::Result<Option<Content>> {
        if note.slot >= SLOTS || note.size != pool.size() {
            return Err(damaged("a frame does not match its shared memory"));
        }
        if (note.colour.as_str(), note.alpha.as_str()) != (protocol::COLOUR, protocol::ALPHA) {
            return Err(damaged(format!("frames in {:?} with {:?} alpha are not supported", note.colour, note.alpha)));
        }
        let copied = pool.sequence(note.slot).read(note.sequence, || match textures {
            Some(textures) => self.copy_texture(textures, note).map_err(|error| self.give_up_textures(&error)),
            None => self
                .in_bitmap(note.size, |bytes| pool.read(note.slot, bytes))
                .map_err(|error| damaged(error.to_string())),
        });
        copied.transpose()
    }

    fn in_bitmap(&mut self, size: Size, fill: impl FnOnce(&mut [u8])) -> Result<Content> {
        let mut bitmap = self.bitmaps.take_free().map_or_else(|| Bitmap::new(size), Ok)?;
        fill(bitmap.pixels_mut().as_flattened_mut());
        bitmap.content = Rect::all(size);
        Ok(Content::Memory(Pixels::of(size, Bytes::Bitmap(self.bitmaps.lend(bitmap)))))
    }

    fn copy_texture(&mut self, textures: &Textures, note: &FrameNote) -> Result<Content> {
        let batch = self.batch.as_mut().ok_or_else(|| failure("there is no GPU"))?;
        let gpu = batch.gpu.clone();
        if self.shared.connection.lock().to_gpu {
            let target =
                self.targets.take_free().unwrap_or_else(|| Target::new(&gpu, "received", note.size, CANVAS_FORMAT));
            textures.read(batch, note.slot, |batch, shared| {
                batch.encoder().copy_texture_to_texture(
                    shared.as_image_copy(),
                    target.texture.as_image_copy(),
                    shared.size(),
                );
            });
            batch.submit().map(|submission| gpu.wait_for(submission)).transpose()?;
            return Ok(Content::Texture(self.targets.lend(target)));
        }
        let mut readback = self.readback.take().unwrap_or_else(|| Readback::new(&gpu, note.size));
        textures.read(batch, note.slot, |batch, shared| readback.record(batch, shared));
        readback.submit(batch);
        readback.finish(&gpu)?;
        let content = readback.read(|rows| self.in_bitmap(note.size, |bytes| rows.copy_to(bytes)))??;
        self.readback = Some(readback);
        Ok(content)
    }

    fn deliver(&self, content: Content, note: &FrameNote, is_first: bool) {
        let [display_at, written_at] = [note.display_at, note.written_at].map(Duration::from_nanos);
        let arrived_at = clock::now();
        self.shared.connection.lock().last_heard = arrived_at;
        let frame = VideoFrame { content, time: Some(display_at) };
        self.shared.frames.push(Arrival {
            frame,
            number: note.number,
            arrived_at,
            written_at: Some(written_at),
            is_first,
        });
    }
}

pub(super) fn no_signal(name: &str) -> Error {
    Error::new(ErrorKind::NoSignal, format!("no signal from '{name}'"))
}

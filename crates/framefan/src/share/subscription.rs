//! A receiver's thread. It sleeps on the connection, copies each frame out, and reconnects.

use super::{
    Transport, directory, failure,
    os::{Handle, Stream},
    pool::Pool,
    protocol::{self, FrameNote, Reply, Request, damaged},
    slots::{SLOTS, Sequence},
};
use crate::{
    Error, ErrorKind, Gpu, Pixels, Rate, Size,
    bitmap::Bitmap,
    clock,
    external::{self, Textures},
    geometry::Rect,
    gpu::Loss,
    lock,
    passes::{
        Readback, Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
    pixels::{Bytes, Recycler},
    source::Wake,
};
use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Condvar, Mutex},
    time::Duration,
};

const RECONNECT_AFTER: Duration = Duration::from_millis(100);
/// Older frames are dropped. Following a 240 Hz sender at 60 Hz needs this many.
const QUEUE_FRAMES: usize = 8;

pub(super) struct Arrival {
    pub content: Content,
    pub number: u64,
    pub display_at: Duration,
    pub written_at: Duration,
    pub arrived_at: Duration,
    /// The first of a connection may be a still picture from long ago.
    pub is_first: bool,
}

pub(super) enum Content {
    Pixels(Pixels),
    Texture(Arc<Target>),
}

#[derive(Default)]
pub(super) struct Inbox {
    pub mail: Mutex<Mail>,
    pub arrived: Condvar,
}

#[derive(Default)]
pub(super) struct Mail {
    pub frames: VecDeque<Arrival>,
    pub trouble: Option<Error>,
    pub last_heard: Duration,
    pub rate: Option<Rate>,
    pub view: Option<Size>,
    /// Whether shared textures are copied to textures, or straight to memory for bitmap outputs.
    pub to_gpu: bool,
    pub wake: Option<Wake>,
    pub closed: bool,
}

pub(super) struct Subscription {
    name: String,
    inbox: Arc<Inbox>,
    shop: Option<Workshop>,
    loss: Option<Loss>,
    bitmaps: Recycler<Bitmap>,
    targets: Recycler<Target>,
    readback: Option<Readback>,
}

impl Subscription {
    pub(super) fn new(name: String, inbox: Arc<Inbox>, gpu: Option<Gpu>) -> Self {
        Self {
            name,
            inbox,
            loss: gpu.as_ref().map(|gpu| gpu.loss.clone()),
            shop: gpu.map(Workshop::new),
            bitmaps: Recycler::default(),
            targets: Recycler::default(),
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
            lock(&self.inbox.mail).trouble = Some(trouble);
            self.inbox.arrived.notify_all();
            std::thread::sleep(RECONNECT_AFTER);
        }
    }

    /// Whether the receiver is dropped or the device is lost. On another device it subscribes anew.
    fn is_over(&self) -> bool {
        let mut mail = lock(&self.inbox.mail);
        if self.loss.as_ref().is_some_and(Loss::has_happened) {
            (mail.closed, mail.frames) = (true, VecDeque::new());
        }
        mail.closed
    }

    /// `Ok` once it is over.
    fn listen(&mut self) -> io::Result<()> {
        if self.is_over() {
            return Ok(());
        }
        let mut stream = Stream::connect(&directory::address(&self.name).map_err(|error| damaged(error.to_string()))?)?;
        let with_textures = self.greet(&mut stream)? == Transport::Gpu;
        let (mut store, mut again, mut is_first) = (None, false, true);
        loop {
            if self.is_over() {
                return Ok(());
            }
            let mut mail = lock(&self.inbox.mail);
            let view = mail.view;
            mail.last_heard = clock::now();
            drop(mail);
            protocol::send(&mut stream, &Request::Next { view, again }, &[])?;
            let mut reply = protocol::receive(&mut stream)?;
            if let (Reply::Pool, handles) = reply {
                store = Some(self.open(handles, with_textures)?);
                reply = protocol::receive(&mut stream)?;
            }
            let (note, fence, store) = match (reply, &store) {
                ((Reply::Idle, _), _) => continue,
                ((Reply::Frame(note), fence), Some(store)) => (note, fence, store),
                _ => return Err(damaged("its messages come out of order")),
            };
            again = !fence.iter().all(external::await_fence);
            if !again && let Some(content) = self.copy(store, &note)? {
                self.deliver(content, &note, std::mem::take(&mut is_first));
            }
        }
    }

    fn greet(&self, stream: &mut Stream) -> io::Result<Transport> {
        let gpu = self.shop.as_ref().and_then(|shop| external::identity(&shop.gpu).ok());
        // A sender that is full has said so and hung up, and its reason is the better message.
        let sent = protocol::send(stream, &Request::Hello { version: protocol::VERSION, gpu }, &[]);
        let (reply, _): (serde_json::Value, _) = protocol::receive(stream)?;
        reply["version"].as_u64().map(|version| protocol::check_version(version as u32)).transpose()?;
        let welcome = match serde_json::from_value(reply) {
            Ok(Reply::Welcome(welcome)) => sent.map(|()| welcome)?,
            Ok(Reply::Refused { reason }) => return Err(damaged(reason)),
            _ => return Err(damaged("its welcome is damaged")),
        };
        let mut mail = lock(&self.inbox.mail);
        mail.rate = welcome.rate.parse().ok();
        // A sender whose frames are damaged would fill the log, ten times a second.
        if mail.trouble.as_ref().is_none_or(|trouble| trouble.kind() == ErrorKind::NoSignal) {
            drop(mail);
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
        (self.bitmaps, self.targets, self.readback) = Default::default();
        let Some(shop) = self.shop.as_ref().filter(|_| with_textures) else { return Ok((pool, None)) };
        let textures =
            Textures::import(&shop.gpu, pool.size(), handles).map_err(|error| self.give_up_textures(&error))?;
        Ok((pool, Some(textures)))
    }

    fn give_up_textures(&mut self, error: &Error) -> io::Error {
        tracing::warn!("the textures of '{}' cannot be used: {error}", self.name);
        self.shop = None;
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

    fn in_bitmap(&mut self, size: Size, fill: impl FnOnce(&mut [u8])) -> crate::Result<Content> {
        let mut bitmap = self.bitmaps.take_free().map_or_else(|| Bitmap::new(size), Ok)?;
        fill(bitmap.pixels_mut().as_flattened_mut());
        bitmap.content = Rect::all(size);
        Ok(Content::Pixels(Pixels { size, yuv: None, bytes: Bytes::Bitmap(self.bitmaps.lend(bitmap)) }))
    }

    fn copy_texture(&mut self, textures: &Textures, note: &FrameNote) -> crate::Result<Content> {
        let shop = self.shop.as_mut().ok_or_else(|| failure("there is no GPU"))?;
        let gpu = shop.gpu.clone();
        if lock(&self.inbox.mail).to_gpu {
            let target =
                self.targets.take_free().unwrap_or_else(|| Target::new(&gpu, "received", note.size, CANVAS_FORMAT));
            textures.read(shop, note.slot, |shop, shared| {
                shop.encoder().copy_texture_to_texture(
                    shared.as_image_copy(),
                    target.texture.as_image_copy(),
                    shared.size(),
                );
            });
            shop.submit().map(|submission| gpu.wait_for(submission)).transpose()?;
            return Ok(Content::Texture(self.targets.lend(target)));
        }
        let mut readback = self.readback.take().unwrap_or_else(|| Readback::new(&gpu, note.size));
        textures.read(shop, note.slot, |shop, shared| readback.record(shop, shared));
        readback.submit(shop);
        readback.finish(&gpu)?;
        let content = readback.read(|rows| self.in_bitmap(note.size, |bytes| rows.copy_to(bytes)))??;
        self.readback = Some(readback);
        Ok(content)
    }

    fn deliver(&self, content: Content, note: &FrameNote, is_first: bool) {
        let [display_at, written_at] = [note.display_at, note.written_at].map(Duration::from_nanos);
        let mut mail = lock(&self.inbox.mail);
        if mail.frames.len() == QUEUE_FRAMES {
            mail.frames.pop_front();
        }
        mail.frames.push_back(Arrival {
            content,
            number: note.number,
            display_at,
            written_at,
            arrived_at: clock::now(),
            is_first,
        });
        (mail.trouble, mail.last_heard) = (None, clock::now());
        let wake = mail.wake.clone();
        drop(mail);
        wake.inspect(|wake| wake.wake());
        self.inbox.arrived.notify_all();
    }
}

pub(super) fn no_signal(name: &str) -> Error {
    Error::new(ErrorKind::NoSignal, format!("no signal from '{name}'"))
}

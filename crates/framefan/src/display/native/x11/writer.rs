use super::{Fallible, Put, Request, Server, events};
use crate::core::{Bitmap, BitmapId, clock};
use framefan_time::Backoff;
use std::{collections::HashSet, sync::Arc, time::Duration};
use x11rb::{
    connection::{Connection, RequestConnection},
    protocol::{
        present::{self, ConnectionExt as _},
        screensaver::ConnectionExt as _,
        shm::ConnectionExt as _,
        xproto::{self, ConnectionExt as _, ImageFormat},
    },
};

/// Room for a `PutImage` request's own fields.
const REQUEST_HEADER_BYTES: usize = 64;
/// A server refuses shared memory across a network for good, and while it is short of descriptors for a time.
const ATTACH_RETRY: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(10));

pub(super) struct Writer {
    server: Arc<Server>,
    segments: Vec<(BitmapId, u32)>,
    attach_retry: Backoff,
    watched_for_vblank: HashSet<u32>,
}

impl Writer {
    pub(super) fn new(server: Arc<Server>) -> Self {
        Self { server, segments: Vec::new(), attach_retry: ATTACH_RETRY, watched_for_vblank: HashSet::new() }
    }

    pub(super) fn carry_out(&mut self, request: Request) {
        // A broken connection is also seen, and reported, by the event thread.
        if let Err(error) = self.write(request) {
            tracing::debug!("X11: {error}");
        }
    }

    fn write(&mut self, request: Request) -> Fallible {
        let server = self.server.clone();
        let connection = &server.connection;
        match request {
            Request::Round(puts) => {
                let sent_at = clock::now();
                for (_, segment) in self.segments.extract_if(.., |(bitmap, _)| bitmap.is_gone()) {
                    connection.shm_detach(segment)?;
                }
                puts.iter().try_for_each(|put| self.put(put))?;
                server.rounds.lock().push_back((sent_at, puts));
                self.post(events::ROUND_DONE)?;
            }
            Request::Vblank(window) => {
                if self.watched_for_vblank.insert(window) {
                    connection.present_select_input(
                        connection.generate_id()?,
                        window,
                        present::EventMask::COMPLETE_NOTIFY,
                    )?;
                }
                connection.present_notify_msc(window, 0, 0, 1, 0)?;
            }
            Request::KeepAwake(awake) => drop(connection.screensaver_suspend(awake.into())?),
            Request::Detach(drawable) => {
                self.watched_for_vblank.remove(&drawable.window);
                connection.free_gc(drawable.context)?;
            }
        }
        Ok(connection.flush()?)
    }

    fn put(&mut self, Put { to, bitmap, damage, .. }: &Put) -> Fallible {
        let segment = self.segment(bitmap);
        let connection = &self.server.connection;
        let (width, height) = (bitmap.size.width as u16, bitmap.size.height as u16);
        if let Some(segment) = segment {
            let x = damage.x as u16;
            let y = damage.y as u16;
            let across = damage.size.width as u16;
            let down = damage.size.height as u16;
            let format = ImageFormat::Z_PIXMAP.into();
            connection.shm_put_image(
                to.window, to.context, width, height, x, y, across, down, x as i16, y as i16, to.depth, format, false,
                segment, 0,
            )?;
            return Ok(());
        }
        let stride = usize::from(width) * 4;
        let rows_at_once = ((connection.maximum_request_bytes() - REQUEST_HEADER_BYTES) / stride).max(1);
        let damaged = &bitmap.bytes()[damage.y as usize * stride..][..damage.size.height as usize * stride];
        for (top, rows) in (damage.y..).step_by(rows_at_once).zip(damaged.chunks(rows_at_once * stride)) {
            let count = (rows.len() / stride) as u16;
            connection.put_image(
                ImageFormat::Z_PIXMAP,
                to.window,
                to.context,
                width,
                count,
                0,
                top as i16,
                0,
                to.depth,
                rows,
            )?;
        }
        Ok(())
    }

    fn segment(&mut self, bitmap: &Bitmap) -> Option<u32> {
        let known = self.segments.iter().find(|(id, _)| *id == bitmap.id());
        if known.is_some() || clock::now() < self.attach_retry.due() {
            return known.map(|&(_, segment)| segment);
        }
        let connection = &self.server.connection;
        let attach = || -> Fallible<u32> {
            let segment = connection.generate_id()?;
            connection.shm_attach_fd(segment, bitmap.file.try_clone()?, true)?.check()?;
            Ok(segment)
        };
        let segment = attach().ok();
        match segment {
            None if self.attach_retry.fail(clock::now()) => {
                tracing::warn!("the X server shares no memory with us, so pictures go over its socket");
            }
            Some(_) if self.attach_retry.succeed() => tracing::info!("the X server shares memory with us again"),
            _ => {}
        }
        segment.inspect(|&segment| self.segments.push((bitmap.id(), segment)))
    }

    /// Sends ourselves a message, which arrives once the server has done all that came before.
    fn post(&self, message: u32) -> Fallible {
        let Server { connection, mailbox, .. } = &*self.server;
        let event = xproto::ClientMessageEvent::new(32, *mailbox, xproto::AtomEnum::INTEGER, [message, 0, 0, 0, 0]);
        connection.send_event(false, *mailbox, xproto::EventMask::NO_EVENT, event)?;
        Ok(connection.flush()?)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.post(events::STOP).ok();
    }
}

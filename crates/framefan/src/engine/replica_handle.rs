use super::{
    handle::Engine,
    message::Message,
    replica::{Entry, Follower, Instruction, Relay, Report, Snapshot, Start},
};
use crate::core::{ClusterState, CommandHandle, Error, Result};
use std::{sync::Arc, time::Duration};

/// Feeds an engine that is a [replica](crate::replica). Shows are named by the time of their start.
pub struct Replica(Arc<Engine>);

impl Replica {
    /// From now on the engine's commands go to `listener`, and its time is the cluster's.
    /// With `sends_messages`, its cues tell other equipment.
    pub fn new(
        engine: &Arc<Engine>,
        sends_messages: bool,
        listener: impl Fn(Report) + Send + Sync + 'static,
    ) -> Result<Self> {
        if engine.settings.smoothing.method != crate::smooth::Smoothing::Off || engine.settings.epoch.is_some() {
            return Err(Error::invalid(
                "a node takes its time from the cluster, so it has no epoch, and no smoothing but that of clips",
            ));
        }
        let listener = Arc::new(listener);
        engine.status.lock().relay = Some(Relay { outputs: Arc::default(), listener: listener.clone(), waiting: 0 });
        engine.messages.send(Message::Follow(Box::new(Follower::new(listener, sends_messages)))).ok();
        Ok(Self(engine.clone()))
    }

    /// Says what the cluster's clock reads now.
    pub fn set_time(&self, now: Duration) {
        self.instruct(Instruction::Clock(self.0.registry.clock.now(), now));
    }

    /// Gets a source ready on the caller's thread, so that its start takes no time.
    pub fn prepare(&self, source: &mut crate::source::AnySource) -> Result<()> {
        source.prepare(&self.0.registry.gpu()?)
    }

    /// The show goes on air at its time, or at once if that has passed.
    pub fn start(&self, Start { at, source, outputs, snapshot, entries }: Start) {
        self.instruct(Instruction::Start(at, source, Arc::new(outputs), snapshot, entries));
    }

    /// Takes the log's next entry.
    pub fn push(&self, show: Duration, entry: Entry, handle: CommandHandle) {
        self.instruct(Instruction::Push(show, entry, handle));
    }

    /// Takes the snapshot that all go by from now on.
    pub fn adopt(&self, show: Duration, snapshot: Snapshot) {
        self.instruct(Instruction::Adopt(show, snapshot));
    }

    /// Puts it into the engine's [`State`](crate::State).
    pub fn set_state(&self, state: ClusterState) {
        self.0.status.lock().show.cluster = Some(Arc::new(state));
    }

    fn instruct(&self, instruction: Instruction) {
        self.0.messages.send(Message::Instruct(Box::new(instruction))).ok();
    }
}

//! What a node says of itself, to the cluster and in its engine's state and health.

use crate::{connection::DOWN_AFTER, session::Session};
use framefan::{ClusterState, Engine, Error, HealthEntry, NodeState, Replica, Reporter, Subject};
use std::{collections::BTreeMap, time::Instant};

const MOST_ERRORS: usize = 8;
const MOST_NODES: usize = 20_000;

#[derive(Default)]
pub(super) struct Status {
    /// Why the server is not heard.
    pub disconnection: Option<Error>,
    pub is_connected: bool,
    pub is_show_lost: bool,
    pub is_clock_back: bool,
    /// Of the show that is wanted next.
    pub trouble: Option<String>,
    /// Of the latest message that could not be read, or of the cache.
    pub incident: Option<(Error, Instant)>,
    pub late_commands: u64,
    pub is_failing: bool,
    nodes: BTreeMap<String, (NodeState, Instant)>,
    /// What has been logged, while there is no engine to do that.
    logged: Vec<String>,
}

impl Status {
    pub(super) fn note(&mut self, node: NodeState) {
        if self.nodes.len() < MOST_NODES || self.nodes.contains_key(&node.name) {
            self.nodes.insert(node.name.clone(), (node, Instant::now()));
        }
    }

    /// Why it plays on by itself, though the server is there.
    pub(super) fn breakdown(&self) -> Option<&'static str> {
        let lost = self.is_show_lost.then_some("the cluster's server has lost the show; publish it again");
        lost.or(self
            .is_clock_back
            .then_some("the clock of the cluster's server has gone back; set it right, or publish the show again"))
    }

    fn problems(&mut self) -> [(&'static str, Option<String>); 3] {
        self.incident.take_if(|(_, at)| at.elapsed().as_secs() >= 60);
        [
            ("cluster's show", self.trouble.clone()),
            (
                "cluster's server",
                self.disconnection.as_ref().map(Error::to_string).or(self.breakdown().map(str::to_owned)),
            ),
            ("cluster", self.incident.as_ref().map(|(error, _)| error.to_string())),
        ]
    }

    /// For a node that has no engine yet.
    pub(super) fn tell_waiting(&mut self, session: &Session) {
        let errors: Vec<_> = self.problems().into_iter().filter_map(|(_, cause)| cause).collect();
        errors.iter().filter(|error| !self.logged.contains(error)).for_each(|error| tracing::warn!("{error}"));
        self.logged.clone_from(&errors);
        session.tell(|state| std::mem::replace(&mut state.errors, errors) != state.errors);
    }

    pub(super) fn tell(&mut self, session: &Session, engine: &Engine, (replica, reporter): (&Replica, &Reporter)) {
        let entry = |(name, cause): (&str, Option<String>)| HealthEntry::new(Subject::Engine, name).warning(cause);
        reporter.set(self.problems().map(entry).into());
        let (shown, stats) = (engine.state(), engine.stats());
        self.is_failing = shown.health.problems().any(|entry| entry.subject == Subject::Source);
        // The publisher reads a refusal's cause from the first.
        let others = shown
            .health
            .problems()
            .filter_map(|entry| entry.cause.as_ref())
            .filter(|own| Some(*own) != self.trouble.as_ref());
        let errors =
            self.trouble.iter().chain(others).take(MOST_ERRORS).map(|error| format!("{error:.1000}")).collect();
        let node = session.tell(|state| {
            state.clip = shown.timeline.map(|timeline| timeline.clip);
            state.fps = stats.outputs.iter().map(|output| output.figures.fps_now).reduce(f64::min).unwrap_or(0.0);
            (state.late_commands, state.errors) = (self.late_commands, errors);
            false
        });
        let mut cluster = ClusterState::default();
        let heard = |(node, at): &(NodeState, Instant)| {
            let mut node = node.clone();
            node.is_up &= at.elapsed() < DOWN_AFTER;
            node
        };
        (cluster.is_connected, cluster.node, cluster.nodes) =
            (self.is_connected, node, self.nodes.values().map(heard).collect());
        replica.set_state(cluster);
    }
}

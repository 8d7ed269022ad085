//! Decides what a node plays, and stands between its session and its engine.

use super::{
    Node,
    journal::{Journal, Writer},
    loader::Loader,
    status::Status,
};
use crate::{
    base::invalid,
    cache::Cache,
    messages::{Record, Saved, Version},
    session::{Event, Session},
};
use framefan::{
    AnySource, CommandHandle, Engine, Replica, Reporter, Result,
    replica::{self, Outputs, Report},
};
use framefan_show::{Permission, Published, timeline::ShowFile};
use std::{
    sync::{
        Arc, Weak,
        mpsc::{Receiver, Sender, channel},
    },
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(20);
/// Of telling the engine the time, the cluster the state, and the disk the journal.
const CHORES_EVERY: Duration = Duration::from_millis(200);
/// The cache's show is played if the server has not been heard within this time.
const SERVER_PATIENCE: Duration = Duration::from_secs(2);
/// Nodes offer a snapshot at a random time within this, and the first one counts.
const OFFERS_SPREAD: Duration = Duration::from_millis(600);
/// A node that has played for less than this, or whose sources fail, lets the others go first.
const SETTLED_AFTER: Duration = Duration::from_secs(6);

pub(super) enum Message {
    Heard(Event),
    Reported(Report),
    Stop,
}

pub(super) struct Director {
    messages: (Sender<Message>, Receiver<Message>),
    session: Session,
    loader: Loader,
    status: Status,
    sends_messages: bool,
    writer: Writer,
    /// Of the show that the engine has been given last, and since when the node has been in step.
    given: Option<(Journal, Instant)>,
    /// Of a later one, which is not open yet.
    coming: Option<Journal>,
    /// The start and the hash of the show on air.
    on_air: Option<(Duration, String)>,
    /// What a publisher has asked to have ready, and where in the log.
    prepared: Option<(Version, u64)>,
    /// The place of the latest record.
    heard: u64,
    /// This node's snapshot, and when it is offered.
    offer: Option<(Saved, Instant)>,
    is_journal_stored: bool,
    /// The one that the outputs follow, and the given show's.
    show_files: Option<(ShowFile, Option<ShowFile>)>,
    /// The first show's, until there is an engine.
    first_outputs: Option<Outputs>,
    engine: Option<(Arc<Engine>, Arc<Replica>, Reporter)>,
    began: Instant,
    /// The time that the engine was told last.
    told: (Instant, Duration),
    chores_at: Instant,
}

impl Director {
    pub(super) fn new(cache: Cache, node: Node) -> Result<Self> {
        let messages = channel();
        let sender = messages.0.clone();
        let listener = move |event| sender.send(Message::Heard(event)).unwrap_or(());
        let session = Session::start(&node.cluster, &node.name, (node.lead, node.watches_nodes), listener)?;
        let coming = Journal::load(&cache.folder).inspect(|own| {
            session.clock().guess(own.ahead, own.entries.last().map_or(own.agreed_time(), |entry| entry.at))
        });
        Ok(Self {
            messages,
            session,
            status: Status::default(),
            sends_messages: node.allowed.contains(&Permission::Osc),
            writer: Writer::start(cache.folder.clone())?,
            loader: Loader::new(node, cache),
            given: None,
            coming,
            on_air: None,
            prepared: None,
            heard: 0,
            offer: None,
            is_journal_stored: true,
            show_files: None,
            first_outputs: None,
            engine: None,
            began: Instant::now(),
            told: (Instant::now(), Duration::ZERO),
            chores_at: Instant::now(),
        })
    }

    pub(super) fn wait_for_show(&mut self, timeout: Duration) -> Option<(AnySource, ShowFile)> {
        let began = Instant::now();
        while self.given.is_none() {
            self.turn();
            let status = &self.status;
            let is_informed =
                status.is_connected || status.disconnection.is_some() || self.began.elapsed() > SERVER_PATIENCE;
            if let Some(Published { source, show_file, outputs }) = is_informed.then(|| self.take_coming()).flatten() {
                (self.first_outputs, self.show_files) = (Some(outputs), Some((show_file.clone(), None)));
                return Some((source, show_file));
            }
            if began.elapsed() >= timeout {
                break;
            }
        }
        None
    }

    /// Gives the way to stop it.
    pub(super) fn attach(&mut self, engine: &Arc<Engine>) -> Result<Sender<Message>> {
        let outputs =
            self.first_outputs.take().ok_or_else(|| invalid("the node has no show yet; wait for one first"))?;
        let sender = self.messages.0.clone();
        let listener = move |report| {
            if let Err(std::sync::mpsc::SendError(Message::Reported(Report::Command(_, handle)))) =
                sender.send(Message::Reported(report))
            {
                handle.report_refused("this node has left the cluster");
            }
        };
        let replica = Replica::new(engine, self.sends_messages, listener)?;

        self.engine = Some((engine.clone(), Arc::new(replica), engine.reporter()));
        self.hand_over(None, outputs);
        Ok(self.messages.0.clone())
    }

    pub(super) fn run(&mut self) {
        while self.turn() {
            if let Some(Published { source, show_file, outputs }) = self.take_coming() {
                self.show_files.iter_mut().for_each(|(_, next)| *next = Some(show_file.clone()));
                self.hand_over(Some(source), outputs);
            }
        }
        self.store_journal();
    }

    /// The show that has been started, once it is open and its log has been heard.
    fn take_coming(&mut self) -> Option<Published> {
        let show = self.loader.take(&self.coming.as_ref()?.start.show)?;
        // One that switches with the others is as settled as it was.
        let is_on_time = self.coming.as_ref().is_some_and(|journal| journal.start.at > self.session.clock().now());
        let since = self.given.as_ref().filter(|_| is_on_time).map_or(Instant::now(), |(_, since)| *since);
        self.given = self.coming.take().map(|journal| (journal, since));
        self.is_journal_stored = false;
        Some(show)
    }

    /// A clock that has been set back would hold the picture until it has made that up. The node counts on by itself instead.
    fn tell_time(&mut self) {
        let reached = self.given.as_ref().map_or(Duration::ZERO, |(journal, _)| journal.agreed_time());
        self.status.is_clock_back = self.session.clock().now() + SERVER_PATIENCE < reached;
        let (at, told) = self.told;
        let now =
            if self.status.is_clock_back { (told + at.elapsed()).max(reached) } else { self.session.clock().now() };
        self.told = (Instant::now(), now);
        self.replica().inspect(|replica| replica.set_time(now));
    }

    fn hand_over(&mut self, source: Option<AnySource>, outputs: Outputs) {
        self.tell_time();
        if let Some(((Journal { start, snapshot, entries, .. }, _), replica)) = self.given.clone().zip(self.replica()) {
            replica.start(replica::Start { at: start.at, source, outputs, snapshot, entries });
        }
    }

    fn replica(&self) -> Option<&Arc<Replica>> {
        self.engine.as_ref().map(|(_, replica, _)| replica)
    }

    /// Takes the messages of a moment. Returns false if it is to stop.
    fn turn(&mut self) -> bool {
        let mut next = self.messages.1.recv_timeout(POLL).ok();
        while let Some(message) = next {
            match message {
                Message::Heard(event) => self.hear(event),
                Message::Reported(report) => self.take_report(report),
                Message::Stop => return false,
            }
            next = self.messages.1.try_recv().ok();
        }
        let has_news = self.load();
        if let Some((saved, _)) = self.offer.take_if(|(_, due)| Instant::now() >= *due)
            && self
                .given
                .as_ref()
                .is_some_and(|(journal, _)| journal.start.at == saved.start && journal.would_gain_by(&saved.snapshot))
            && self.status.is_connected
            && self.coming.is_none()
            && self.status.breakdown().is_none()
        {
            self.session.offer(saved, self.heard);
        }
        if has_news || self.chores_at.elapsed() >= CHORES_EVERY {
            self.chores_at = Instant::now();
            self.tell_time();
            match &self.engine {
                Some((engine, replica, reporter)) => {
                    self.status.tell(&self.session, engine, (replica, reporter));
                }
                None => self.status.tell_waiting(&self.session),
            }
            self.store_journal();
        }
        let (ready, refused, _) = self.loader.report();
        let answer = (ready, refused, self.prepared.as_ref().map_or(0, |(_, place)| *place));
        self.session.tell(|state| {
            let known = (state.ready.take(), state.refused.take(), state.prepared);
            (state.ready, state.refused, state.prepared) = answer.clone();
            known != answer
        });
        true
    }

    /// Returns whether something else is wrong with that than before.
    fn load(&mut self) -> bool {
        let started = self.coming.as_ref().map(|journal| &journal.start.show);
        let given = self.given.iter().map(|(journal, _)| journal.start.show.hash.clone());
        let in_use = given.chain(self.on_air.iter().map(|(_, hash)| hash.clone())).collect();
        // A node that cannot play the show that has been started gets ready for the next.
        let is_stuck =
            self.loader.report().2.is_some() || self.loader.is_for(self.prepared.as_ref().map(|(show, _)| show));
        let prepared = self.prepared.as_ref().map(|(show, _)| show);
        let wanted = if is_stuck { prepared.or(started) } else { started.or(prepared) };
        self.loader.update(
            wanted,
            in_use,
            self.engine.as_ref().map_or(Weak::new(), |(_, replica, _)| Arc::downgrade(replica)),
        );
        let trouble = self.loader.report().2;
        std::mem::replace(&mut self.status.trouble, trouble) != self.status.trouble
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Record(place, record, handles) => {
                self.heard = place;
                self.status.is_show_lost &= !matches!(record, Record::Start(_));
                self.take_record(place, record, handles);
            }
            Event::NoShow => self.status.is_show_lost = self.given.is_some() || self.coming.is_some(),
            Event::Snapshot(saved) => self.take_snapshot(saved),
            Event::Connected(place) => {
                (self.heard, self.status.is_connected, self.status.disconnection) = (place, true, None)
            }
            Event::Disconnected(error) => (self.status.is_connected, self.status.disconnection) = (false, Some(error)),
            Event::Incident(error) => self.status.incident = Some((error, Instant::now())),
            Event::Node(node) => self.status.note(node),
        }
    }

    fn take_record(&mut self, place: u64, record: Record, handles: Vec<CommandHandle>) {
        match record {
            Record::Prepare(show) => {
                self.prepared = Some((show, place));
                self.loader.forget_failure();
            }
            Record::Withdraw => self.prepared = None,
            Record::Start(start) if self.journal_of(start.at).is_some() => {}
            Record::Start(start) => (self.coming, self.prepared) = (Some(Journal::new(start)), None),
            Record::Commands(commands) => {
                let (start, mut handles) = (commands.start, handles.into_iter());
                let entries = self.journal_of(start).map(|journal| journal.add(place, commands).to_vec());
                let lack = entries.is_none().then_some("another show has started");
                for entry in entries.into_iter().flatten() {
                    self.is_journal_stored = false;
                    self.replica().inspect(|replica| replica.push(start, entry, handles.next().unwrap_or_default()));
                }
                // A snapshot that has come first has them in it.
                handles.for_each(|handle| {
                    lack.map_or_else(|| handle.report_applied(), |cause| handle.report_refused(cause))
                });
            }
        }
    }

    fn take_snapshot(&mut self, Saved { start, snapshot }: Saved) {
        // One from the future would hold the show until then.
        let is_past = !self.status.is_connected || snapshot.at <= self.session.clock().now() + SERVER_PATIENCE;
        if let Some(is_new) = self.journal_of(start).filter(|_| is_past).and_then(|journal| journal.adopt(&snapshot)) {
            self.is_journal_stored &= !is_new;
            self.replica().inspect(|replica| replica.adopt(start, snapshot));
        }
    }

    fn journal_of(&mut self, start: Duration) -> Option<&mut Journal> {
        self.given
            .iter_mut()
            .map(|(journal, _)| journal)
            .chain(&mut self.coming)
            .find(|journal| journal.start.at == start)
    }

    fn take_report(&mut self, report: Report) {
        let given = self.given.as_ref().map(|(journal, since)| (&journal.start, since.elapsed()));
        match report {
            Report::Command(_, handle) if let Some(cause) = self.status.breakdown() => handle.report_refused(cause),
            Report::Command(command, handle) => match self.on_air.as_ref().filter(|_| self.coming.is_none()) {
                Some(&(start, _)) => self.session.send(start, command, handle),
                None => handle.report_refused("this node does not play the cluster's latest show yet"),
            },
            Report::Snapshot(start, snapshot) => {
                let defers = self.status.is_failing || given.is_none_or(|(_, age)| age < SETTLED_AFTER);
                let delay = OFFERS_SPREAD.mul_f64(fastrand::f64() + if defers { 1.5 } else { 0.0 });
                self.offer = Some((Saved { start, snapshot }, Instant::now() + delay));
            }
            Report::Started(at, _over) => {
                let Some((start, _)) = given.filter(|(start, _)| start.at == at) else { return };
                tracing::info!(event = "show", "{} is on air", start.show.title());
                self.on_air = Some((at, start.show.hash.clone()));
                self.show_files
                    .iter_mut()
                    .for_each(|(followed, next)| next.take().iter().for_each(|next| followed.replace(next)));
                self.session.tell(|state| {
                    (state.show, state.version) = (Some(start.show.name.clone()), Some(start.show.hash.clone()));
                    true
                });
            }
            Report::Late => self.status.late_commands += 1,
        }
    }

    fn store_journal(&mut self) {
        let ahead = self.session.clock().ahead();
        let Some((journal, _)) = self.given.as_mut().filter(|_| !self.status.is_clock_back) else { return };
        // The wall clock is what a start without the server goes by.
        if !std::mem::replace(&mut self.is_journal_stored, true) || (journal.ahead - ahead).abs() > 0.02 {
            journal.ahead = ahead;
            self.writer.store(journal.clone());
        }
        self.writer.take_failure().into_iter().for_each(|error| self.status.incident = Some((error, Instant::now())));
    }
}

use serde::Serialize;
use std::fmt;

/// How each part of a show is doing now. Every report of that reads it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Health {
    /// By subject, and then by name.
    pub entries: Vec<HealthEntry>,
}

/// How one source, output or edit is doing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HealthEntry {
    /// What kind of thing it is about.
    pub subject: Subject,
    /// Which one.
    pub name: String,
    /// How it is doing.
    pub state: HealthState,
    /// Why it is not well, in words that can stand alone.
    pub cause: Option<String>,
    /// When it came into that state, in seconds since 1970. An engine fills it in.
    pub since: f64,
}

/// What a [`HealthEntry`] is about. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Subject {
    /// The making of pictures as a whole.
    Engine,
    /// A canvas's source, a clip, or something that one of those plays.
    Source,
    /// A window, a monitor or a sender.
    Output,
    /// The latest save of a file that plays.
    Edit,
}

/// From the best to the worst. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HealthState {
    /// Nothing is wrong.
    Ok,
    /// Something is wrong that the audience does not see.
    Warning,
    /// The audience does not see what it should.
    Failing,
}

impl Health {
    /// The first that is [failing](HealthState::Failing).
    pub fn failure(&self) -> Option<&HealthEntry> {
        self.entries.iter().find(|entry| entry.state == HealthState::Failing)
    }

    /// Those that are not well.
    pub fn problems(&self) -> impl Iterator<Item = &HealthEntry> {
        self.entries.iter().filter(|entry| entry.state != HealthState::Ok)
    }
}

impl HealthEntry {
    /// One that is well.
    pub fn new(subject: Subject, name: impl Into<String>) -> Self {
        Self { subject, name: name.into(), state: HealthState::Ok, cause: None, since: 0.0 }
    }

    /// Makes it [failing](HealthState::Failing), if there is a cause.
    pub fn failing(self, cause: Option<impl ToString>) -> Self {
        self.with(HealthState::Failing, cause)
    }

    /// Makes it a [warning](HealthState::Warning), if there is a cause and it is not failing.
    pub fn warning(self, cause: Option<impl ToString>) -> Self {
        self.with(HealthState::Warning, cause)
    }

    fn with(self, state: HealthState, cause: Option<impl ToString>) -> Self {
        match cause.filter(|_| state > self.state) {
            Some(cause) => Self { state, cause: Some(cause.to_string()), ..self },
            None => self,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for HealthState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

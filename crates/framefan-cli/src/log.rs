//! The log, on standard error.

use crate::args::LogFormat;
use std::fmt;
use tracing_subscriber::{
    Layer,
    filter::Targets,
    fmt::{
        format::{Writer, debug_fn},
        layer,
    },
    layer::SubscriberExt,
};

pub(crate) fn install(format: LogFormat) {
    let level = std::env::var("FRAMEFAN_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    let timer: fn(&mut Writer<'_>) -> fmt::Result =
        |out| write!(out, "{}", jiff::Zoned::now().strftime("%Y-%m-%dT%H:%M:%S%.3f%:z"));
    // It would report a failed write by one that panics, as on a full disk.
    let log = layer()
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .with_target(false)
        .with_ansi(false)
        .with_timer(timer);
    let log = match format {
        LogFormat::Json => log.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        LogFormat::Text => log
            .fmt_fields(debug_fn(|out, field, value| {
                if field.name() == "message" { write!(out, "{}", plain(&format!("{value:?}"))) } else { Ok(()) }
            }))
            .boxed(),
    };
    let ours = Targets::new().with_target("framefan", level);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(log).with(ours)).ok();
}

/// A name must neither steer the terminal nor pass for a line of the log.
fn plain(message: &str) -> String {
    message.replace(|letter: char| letter.is_control() && letter != '\n', " ").replace('\n', "\n    ")
}

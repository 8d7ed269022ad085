use crate::base::Request;
use framefan::{Error, ErrorKind, Parameter, ParameterKind, Result, Size};
use std::{ffi::OsString, time::Duration};

/// The setting that names what is shown while there is nothing to play.
pub(crate) const FALLBACK: &str = "fallback";
const NAMES: [&str; 6] = ["each", "fade", "shuffle", "transition", "canvas", FALLBACK];

/// How a playlist plays.
pub(super) struct Settings {
    pub each: Duration,
    pub fade: Duration,
    pub shuffles: bool,
    pub transition: Option<OsString>,
    pub canvas: Size,
    pub fallback: Option<OsString>,
}

impl Settings {
    /// Of two with one name, the later counts.
    pub(super) fn new(request: &Request<'_>) -> Result<Self> {
        let invalid = |message: String| Error::new(ErrorKind::Invalid, message);
        if let Some((name, _)) = request.settings.iter().find(|(name, _)| !NAMES.contains(&&*name.to_lowercase())) {
            return Err(invalid(format!("a playlist has no '{name:.80}' to set; it has {}", NAMES.join(", "))));
        }
        let get = |name: &str| {
            request.settings.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone())
        };
        let number = |name: &str, kind, usual: f64| {
            get(name).map_or(Ok(usual), |text| {
                Parameter::new(name, kind, [0.0]).parse(&text.to_string_lossy()).map(|value| value[0])
            })
        };
        let seconds = |name: &str, usual: f64, least: f64| match number(name, ParameterKind::Number, usual)? {
            seconds if (least..=86_400.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
            _ => Err(invalid(format!("{name} is in seconds, from {least} up to a day"))),
        };
        Ok(Self {
            each: seconds("each", 10.0, 0.1)?,
            fade: seconds("fade", get("transition").is_some().into(), 0.0)?,
            shuffles: number("shuffle", ParameterKind::Toggle, 0.0)? != 0.0,
            transition: get("transition"),
            canvas: get("canvas").map_or(Ok(Size::new(1920, 1080)), |text| text.to_string_lossy().parse())?,
            fallback: get(FALLBACK),
        })
    }
}

use framefan::{Error, ErrorKind, Result, Size};
use std::{ffi::OsString, ops::RangeInclusive, path::PathBuf, time::Duration};

pub(crate) const PROFILE: &str = "profile";
const ZOOMS: RangeInclusive<f64> = 0.1..=10.0;
const RELOADS: RangeInclusive<f64> = 1.0..=2_592_000.0;
/// Of a side, in pixels.
pub(super) const LONGEST: u32 = 8192;

#[derive(Clone, Debug)]
pub(super) struct PageSettings {
    pub size: Size,
    pub zoom: f64,
    pub reload: Option<Duration>,
    pub profile: Option<PathBuf>,
    pub is_transparent: bool,
}

impl PageSettings {
    /// A file is transparent unless it is told otherwise, and a site is not, since sites count on white.
    pub(super) fn parse(settings: &[(String, OsString)], is_file: bool) -> Result<Self> {
        let mut own =
            Self { size: Size::new(1920, 1080), zoom: 1.0, reload: None, profile: None, is_transparent: is_file };
        for (name, value) in settings {
            let text = value.to_string_lossy().trim().to_lowercase();
            let wrong = |takes: &str| Error::new(ErrorKind::Invalid, format!("a page's '{name:.40}' {takes}"));
            let number = |range: RangeInclusive<f64>| {
                let takes = format!("is a number from {} to {}", range.start(), range.end());
                text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| wrong(&takes))
            };
            match name.to_lowercase().as_str() {
                "canvas" => own.size = text.parse()?,
                "zoom" => own.zoom = number(ZOOMS)?,
                "reload" => own.reload = Some(Duration::from_secs_f64(number(RELOADS)?)),
                PROFILE => own.profile = Some(std::path::absolute(value).map_err(|_| wrong("is a folder"))?),
                "transparent" => {
                    own.is_transparent = text
                        .replace('1', "true")
                        .replace('0', "false")
                        .parse()
                        .map_err(|_| wrong("is true or false"))?
                }
                _ => return Err(wrong("cannot be set; it has zoom, reload, transparent, profile and canvas")),
            }
        }
        if own.size.width.max(own.size.height) > LONGEST {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("a page of {} is past the limit of {LONGEST} pixels a side", own.size),
            ));
        }
        Ok(own)
    }
}

//! Every kind of source.

use crate::{
    base::{Claim, Opener, Openers, Request},
    media::{self, Input},
    scenes::{Clock, Nebula, Testcard},
    shader::{self, Shader},
    timeline::{self, ShowFile, player::Player},
};
use framefan::{AnySource, Command, Result, share::Receiver};
use std::time::Duration;

pub(super) const OPENERS: Openers = Openers(&[
    plain(Claim::Name("nebula"), |_| Ok(Nebula.into())),
    plain(Claim::Name("clock"), |_| Ok(Clock.into())),
    plain(Claim::Name("testcard"), |_| Ok(Testcard.into())),
    plain(Claim::Scheme("share:"), |request| {
        Ok(Receiver::new(request.name.to_string_lossy())?.timing(request.timing).into())
    }),
    plain(Claim::Url, |request| media::open_url(&request.name.to_string_lossy(), request.waiting)),
    with_settings(Claim::Numbered, |request| media::open_sequence(request.name.as_ref(), request.settings)),
    with_settings(Claim::Extension(shader::EXTENSIONS), |request| {
        Ok(Shader::open(request.name.as_ref(), request.settings.to_vec(), request.openers)?.into())
    }),
    with_settings(Claim::Extension(timeline::EXTENSIONS), |request| Ok(open_show(request)?.0)),
    plain(Claim::Extension(&["svg", "svgz"]), |request| media::open_svg(request.name.as_ref())),
    plain(Claim::Content(media::is_image), |request| media::open_image(request.name.as_ref())),
    plain(Claim::Content(media::is_heif), |request| media::open_heif(request.name.as_ref())),
    // FFmpeg has the last word on a file.
    plain(Claim::Content(|_| true), |request| media::open_video(Input::File(request.name.into()))),
]);

const fn plain(claim: Claim, open: fn(&Request<'_>) -> Result<AnySource>) -> Opener {
    Opener { claim, takes_settings: false, open }
}

const fn with_settings(claim: Claim, open: fn(&Request<'_>) -> Result<AnySource>) -> Opener {
    Opener { claim, takes_settings: true, open }
}

pub(super) fn open_show(request: &Request<'_>) -> Result<(AnySource, ShowFile)> {
    let (player, show_file) = Player::open(request.name.as_ref(), request.openers)?;
    let mut source = AnySource::from(player);
    for (name, value) in request.settings {
        source.send(&Command::set(name, value.to_string_lossy()), Duration::ZERO)?;
    }
    Ok((source, show_file))
}

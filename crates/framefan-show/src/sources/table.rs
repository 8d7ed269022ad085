//! Every kind of source.

use crate::{
    base::{Claim, Opener, Openers, Request, has_extension, unplayable},
    media::{self, Input, listing::is_playlist},
    scenes::{Clock, Nebula, Testcard},
    shader::{self, Shader},
    timeline::{self, ShowFile, player::Player, playlist::Playlist},
};
use framefan::{AnySource, Command, Result, share::Receiver};
use std::{ffi::OsString, path::Path, time::Duration};

pub(crate) const OPENERS: Openers = Openers(&[
    plain(Claim::Name("nebula"), |_| Ok(Nebula.into())),
    plain(Claim::Name("clock"), |_| Ok(Clock.into())),
    plain(Claim::Name("testcard"), |_| Ok(Testcard.into())),
    plain(Claim::Scheme("share:"), |request| {
        Ok(Receiver::new(request.name.to_string_lossy())?.timing(request.timing).into())
    }),
    plain(Claim::Scheme("color:"), |request| media::open_colour(&request.name.to_string_lossy())),
    plain(Claim::Scheme("colour:"), |request| media::open_colour(&request.name.to_string_lossy())),
    with_settings(Claim::Scheme(media::SOUND), |request| Ok(media::Analysis::open(request)?.into())),
    plain(Claim::Scheme("keyboard:"), |_| Ok(media::Keyboard::new().into())),
    plain(Claim::Scheme("camera:"), |request| {
        media::open_url(&format!("camera:{}", request.name.display()), request.waiting)
    }),
    plain(Claim::Scheme("screen:"), |request| {
        media::open_url(&format!("screen:{}", request.name.display()), request.waiting)
    }),
    with_settings(Claim::Scheme("web:"), |request| media::web::open_page(request, false)),
    plain(Claim::Url, |request| media::open_url(&request.name.to_string_lossy(), request.waiting)),
    with_settings(Claim::Folder, |request| Ok(Playlist::open(request)?.into())),
    with_settings(Claim::Extension(&["m3u"]), |request| Ok(Playlist::open(request)?.into())),
    with_settings(Claim::Numbered, |request| {
        let (played, own): (Vec<_>, Vec<_>) =
            request.settings.iter().cloned().partition(|(name, _)| name.starts_with(media::PLAY));
        assigned(media::open_sequence(request.name.as_ref(), &own)?, &played)
    }),
    with_settings(Claim::Extension(shader::EXTENSIONS), |request| {
        Ok(Shader::open(request.name.as_ref(), request.settings.to_vec(), request.openers)?.into())
    }),
    with_settings(Claim::Extension(timeline::EXTENSIONS), |request| Ok(open_show(request)?.0)),
    with_settings(Claim::Extension(media::web::PAGES), |request| media::web::open_page(request, true)),
    plain(Claim::Extension(&["svg", "svgz"]), |request| media::watched(request.name.as_ref(), media::open_svg)),
    plain(Claim::Content(is_misnamed), |request| {
        Err(unplayable(request.name.display(), "an editor has added .txt to its name. Take that off"))
    }),
    with_settings(Claim::Content(is_playlist), |request| Ok(Playlist::open(request)?.into())),
    with_settings(Claim::Content(|_| true), |request| {
        assigned(media::watched(request.name.as_ref(), open_media)?, request.settings)
    }),
]);

/// A file may be replaced by one of another kind. FFmpeg has the last word.
fn open_media(path: &Path) -> Result<AnySource> {
    match path {
        _ if media::is_image(path) => media::open_image(path),
        _ if media::is_heif(path) => media::open_heif(path),
        _ => media::open_video(Input::File(path.to_owned())),
    }
}

/// As `show.toml.txt`.
pub(super) fn is_misnamed(path: &Path) -> bool {
    has_extension(path, &["txt"])
        && [timeline::EXTENSIONS, shader::EXTENSIONS].iter().any(|known| has_extension(&path.with_extension(""), known))
}

const fn plain(claim: Claim, open: fn(&Request<'_>) -> Result<AnySource>) -> Opener {
    Opener { claim, takes_settings: false, open }
}

const fn with_settings(claim: Claim, open: fn(&Request<'_>) -> Result<AnySource>) -> Opener {
    Opener { claim, takes_settings: true, open }
}

pub(super) fn open_show(request: &Request<'_>) -> Result<(AnySource, ShowFile)> {
    let (player, show_file) = Player::open(request.name.as_ref(), request.openers)?;
    Ok((assigned(player.into(), request.settings)?, show_file))
}

/// With its parameters set from text.
pub(super) fn assigned(mut source: AnySource, settings: &[(String, OsString)]) -> Result<AnySource> {
    let set =
        |(name, value): &(String, OsString)| source.send(&Command::set(name, value.to_string_lossy()), Duration::ZERO);
    settings.iter().try_for_each(set).map(|()| source)
}

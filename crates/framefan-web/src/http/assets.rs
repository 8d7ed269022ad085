//! The pages, built into the binary. No route reads the disk.

use super::Site;
use axum::{Router, http::header, routing::get};
use std::sync::Arc;

macro_rules! assets {
    ($($route:expr => $file:literal),*; $($part:literal),*) => {
        &[
            $(($route, $file, include_str!(concat!("../../site/", $file))),)*
            $((concat!("/page/", $part), $part, include_str!(concat!("../../site/", $part))),)*
        ]
    };
}

/// Each one's route, file name and text. What is under `/page/` is private to the pages.
const ASSETS: &[(&str, &str, &str)] = assets![
    "/" => "console.html", "/view" => "view.html", "/view/" => "view.html", "/draw" => "draw.html", "/draw/" => "draw.html",
    "/api/v1/openapi.json" => "openapi.json";
    "console.css", "console.js", "console/api.js", "console/commands.js", "console/cues.js", "console/frames.js",
    "console/graph-layout.js", "console/graph.js", "console/header.js", "console/health.js", "console/inputs.js",
    "console/live.js", "console/numbers.js", "console/outputs.js", "console/parameters.js", "console/parts.js",
    "console/pictures.js", "console/run.js", "console/shortcuts.js", "console/sound.js", "draw.js", "icon.svg",
    "studio.css", "studio/build.js", "studio/clips.js", "studio/document.js", "studio/drag.js", "studio/form.js",
    "studio/geometry.js", "studio/layers.js", "studio/list.js", "studio/lists.js", "studio/media.js",
    "studio/outputs.js", "studio/playlist.js", "studio/uploads.js", "studio/values.js", "vendor/preact.LICENSE",
    "vendor/preact.js", "view.js", "viewer.css", "viewer/frame-queue.js", "viewer/gl.js", "viewer/link.js",
    "viewer/mountains.js", "viewer/painter.js", "viewer/screen.js", "viewer/show-clock.js", "viewer/stream.js",
    "viewer/uniforms.js"
];

pub(super) const SIGN_IN: &str = include_str!("../../site/sign-in.html");

/// Whether a route is a script, a style or an icon, which needs no token.
pub(super) fn is_public(path: &str) -> bool {
    path.starts_with("/page/") && ASSETS.iter().any(|(route, ..)| *route == path)
}

pub(super) fn routes() -> Router<Arc<Site>> {
    ASSETS.iter().fold(Router::new(), |router, &(route, file, text)| {
        let kind = match file.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("LICENSE") => "text/plain; charset=utf-8",
            _ => "application/json",
        };
        router.route(route, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}

#[cfg(test)]
mod tests {
    use super::ASSETS;
    use std::path::Path;

    #[test]
    fn every_file_of_the_site_is_served() {
        let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("site");
        let mut folders = vec![site.clone()];
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if !path.ends_with("sign-in.html") && !path.ends_with("preact.d.ts") {
                    assert!(ASSETS.iter().any(|(_, file, _)| site.join(file) == path), "{}", path.display());
                }
            }
        }
    }
}

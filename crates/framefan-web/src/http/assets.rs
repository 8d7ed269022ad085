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
    "/" => "console.html", "/view" => "view.html", "/draw" => "draw.html", "/api/v1/openapi.json" => "openapi.json";
    "icon.svg", "viewer.css", "console.css", "view.js", "draw.js", "console.js",
    "viewer/gl.js", "viewer/link.js", "viewer/screen.js", "viewer/stream.js", "viewer/frame-queue.js",
    "viewer/show-clock.js", "viewer/painter.js", "viewer/uniforms.js", "viewer/mountains.js",
    "console/api.js", "console/dom.js", "console/outputs.js", "console/parameters.js", "console/timeline.js",
    "console/graph-layout.js", "console/health.js"
];

pub(super) fn routes() -> Router<Arc<Site>> {
    ASSETS.iter().fold(Router::new(), |router, &(route, file, text)| {
        let kind = match file.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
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
                } else {
                    assert!(ASSETS.iter().any(|(_, file, _)| site.join(file) == path), "{}", path.display());
                }
            }
        }
    }
}

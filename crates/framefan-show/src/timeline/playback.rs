//! The keys of a clip or a layer that say how its video or its playlist plays.

use super::{
    Clip, Layer,
    problems::{At, Problems, unknown},
    recipe::Recipe,
};
use crate::media::{ENDS, PLAY};
use framefan::Size;
use std::path::Path;

pub(super) struct Playback<'a> {
    points: [Option<f64>; 2],
    end: &'a Option<String>,
    each: Option<f64>,
    fade: Option<f64>,
    transition: &'a Option<String>,
    shuffle: Option<bool>,
}

impl<'a> Playback<'a> {
    pub(super) fn of_clip(
        &Clip { in_point, out_point, ref end, each, fade, ref transition, shuffle, .. }: &'a Clip,
    ) -> Self {
        Self { points: [in_point, out_point], end, each, fade, transition, shuffle }
    }

    pub(super) fn of_layer(
        &Layer { in_point, out_point, ref end, each, fade, ref transition, shuffle, .. }: &'a Layer,
    ) -> Self {
        Self { points: [in_point, out_point], end, each, fade, transition, shuffle }
    }

    /// Adds them to its settings. A playlist or a page is drawn at `canvas`.
    pub(super) fn apply(
        &self,
        mut recipe: Recipe,
        at: &At,
        (folder, canvas): (&Path, Size),
        problems: &mut Problems,
    ) -> Recipe {
        let [start, end] = self.points;
        let numbers = [
            ("in", start, 0.0),
            ("out", end, start.unwrap_or(0.0) + 0.001),
            ("each", self.each, 0.1),
            ("fade", self.fade, 0.0),
        ];
        let mut given = Vec::new();
        for (key, seconds, least) in
            numbers.into_iter().filter_map(|(key, seconds, least)| Some((key, seconds?, least)))
        {
            if !(least..=86_400.0).contains(&seconds) {
                problems.error(at.and(key), format!("{key} is in seconds, from {least} up to a day"));
            }
            given.push((key, seconds.to_string().into()));
        }
        if let Some(end) = self.end {
            if !ENDS.contains(&&*end.to_lowercase()) {
                problems.error(at.and("end"), unknown("end", end, ENDS));
            }
            given.push(("end", end.into()));
        }
        given.extend(self.shuffle.map(|shuffles| ("shuffle", shuffles.to_string().into())));
        let transition = self
            .transition
            .as_ref()
            .map(|path| Recipe::new(folder, path, recipe.openers, at.and("transition"), problems));
        given.extend(transition.map(|transition| ("transition", transition.source)));

        let is_playlist = recipe.is_playlist();
        // One that is not there yet may turn out to be either.
        let is_missing =
            recipe.openers.is_file(&recipe.source) && !recipe.source.is_empty() && !Path::new(&recipe.source).exists();
        let may_be_video = !is_playlist
            && !recipe.source.is_empty()
            && !recipe.is_shader()
            && !recipe.is_page()
            && recipe.openers.is_file(&recipe.source);
        for (key, value) in given {
            match ["in", "out", "end"].contains(&key) {
                true if may_be_video => recipe.settings.push((format!("{PLAY}{key}"), value)),
                false if is_playlist || is_missing => recipe.settings.push((key.to_owned(), value)),
                true => problems.error(at.and(key), format!("`{key}` is for a video file or an animation")),
                false => problems.error(at.and(key), format!("`{key}` is for a source that is a folder or a playlist")),
            }
        }
        if is_playlist || recipe.is_page() {
            recipe.settings.insert(0, ("canvas".to_owned(), canvas.to_string().into()));
        }
        recipe
    }
}

//! The keys of a layer that are about text.

use super::{
    Layer,
    problems::{At, Problems, Weight, unknown},
};
use crate::{
    base::check_file,
    layers::TextPlan,
    media::parse_colour,
    text::{Font, Template, TextStyle, read_text},
};
use framefan::Size;
use std::path::Path;

const FASTEST: f64 = 20_000.0;
const ACROSS: [(&str, f64); 4] = [("left", 0.0), ("center", 0.5), ("centre", 0.5), ("right", 1.0)];
const DOWN: [(&str, f64); 5] = [("top", 0.0), ("middle", 0.5), ("center", 0.5), ("centre", 0.5), ("bottom", 1.0)];

pub(super) fn colour(at: &At, key: &str, text: &Option<String>, problems: &mut Problems) -> Option<[f64; 4]> {
    problems.keep(at.and(key), parse_colour(text.as_ref()?))
}

/// `None` if the layer has no text. A tile's background fills its cell.
pub(super) fn plan(
    at: &At,
    layer: &Layer,
    (folder, canvas): (&Path, Size),
    is_tile: bool,
    problems: &mut Problems,
) -> Option<TextPlan> {
    let has_text = layer.text.is_some() || layer.text_file.is_some();
    refuse_misplaced(at, layer, has_text, problems);
    if !has_text {
        return None;
    }
    let mut style = TextStyle::new(layer.size.unwrap_or((f64::from(canvas.height) / 20.0).max(1.0)));
    style.font = match layer.font_file().map(|file| folder.join(file)) {
        Some(path) => {
            check_file(&path).unwrap_or_else(|error| problems.add(Weight::Missing, at.and("font"), error));
            Font::File(path)
        }
        None => layer.font.clone().map_or(Font::Default, Font::Family),
    };
    style.is_bold = layer.bold.unwrap_or(false);
    style.wraps = layer.wrap.unwrap_or(true);
    style.shrinks = layer.shrink.unwrap_or(false);
    style.colour = colour(at, "color", &layer.color, problems).unwrap_or(style.colour);
    style.outline_colour = colour(at, "outline_color", &layer.outline_color, problems).unwrap_or(style.outline_colour);
    style.background = colour(at, "background", &layer.background, problems).unwrap_or(style.background);
    for (axis, key, text, known) in [(0, "align", &layer.align, &ACROSS[..]), (1, "valign", &layer.valign, &DOWN[..])] {
        let Some(text) = text else { continue };
        let found = known.iter().find(|(name, _)| text.eq_ignore_ascii_case(name)).map(|&(_, share)| share);
        let found = found.ok_or_else(|| unknown(key, text, known.iter().map(|&(name, _)| name)));
        style.align[axis] = problems.keep(at.and(key), found).unwrap_or(0.5);
    }
    let mut number = |key: &str, value: Option<f64>, least: f64, most: f64| {
        let checked = Some(value?).filter(|value| (least..=most).contains(value));
        problems.keep(at.and(key), checked.ok_or_else(|| format!("{key} is from {least} to {most}")))
    };
    style.outline = number("outline", layer.outline, 0.0, 200.0).unwrap_or(0.0);
    style.scroll = number("scroll", layer.scroll, -FASTEST, FASTEST).unwrap_or(0.0);
    let usual = if layer.background.is_some() && style.scroll == 0.0 { (style.size / 5.0).round() } else { 0.0 };
    style.padding = number("padding", layer.padding, 0.0, TextStyle::LARGEST).unwrap_or(usual);
    style.is_boxed = layer.rect.is_none() && !is_tile;

    let file = layer.text_file.as_ref().map(|file| folder.join(file));
    if let Some(Err(error)) = file.as_deref().map(read_text) {
        problems.add(Weight::Missing, at.and("text_file"), error);
    }
    let template = Template::parse(layer.text.as_deref().unwrap_or("{file}"), file.is_some());
    Some(TextPlan { template: problems.keep(at.and("text"), template).unwrap_or_default(), file, style })
}

fn refuse_misplaced(at: &At, layer: &Layer, has_text: bool, problems: &mut Problems) {
    let of_text = [
        ("font", layer.font.is_some()),
        ("size", layer.size.is_some()),
        ("bold", layer.bold.is_some()),
        ("color", layer.color.is_some()),
        ("align", layer.align.is_some()),
        ("valign", layer.valign.is_some()),
        ("wrap", layer.wrap.is_some()),
        ("shrink", layer.shrink.is_some()),
        ("outline", layer.outline.is_some()),
        ("outline_color", layer.outline_color.is_some()),
        ("background", layer.background.is_some()),
        ("padding", layer.padding.is_some()),
        ("scroll", layer.scroll.is_some()),
    ];
    let of_sources = [
        ("source", layer.source.is_some()),
        ("set", !layer.set.is_empty()),
        ("focus_source", layer.focus_source.is_some()),
        ("fallback", layer.fallback.is_some()),
    ];
    let (keys, which) = if has_text { (&of_sources[..], "with no") } else { (&of_text[..], "with") };
    for (key, _) in keys.iter().filter(|(_, is_given)| *is_given) {
        problems.error(at.and(key), format!("`{key}` is for a layer {which} `text`"));
    }
}

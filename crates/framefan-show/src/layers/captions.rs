//! What is written over a tile: its label, and a notice of what is wrong with it.

use crate::text::{TextPlayer, TextRequest, TextStyle, minutes};
use framefan::{Fit, Layer, LayerSettings, Step};
use std::time::Duration;

const SHADE: [f64; 4] = [0.0, 0.0, 0.0, 0.9];
const AMBER: [f64; 4] = [1.0, 0.75, 0.2, 1.0];

#[derive(Default)]
pub(super) struct Captions {
    label: Option<TextPlayer>,
    notice: Option<TextPlayer>,
}

impl Captions {
    pub(super) fn is_starting(&self) -> bool {
        self.label.as_ref().is_some_and(TextPlayer::is_starting)
    }

    /// The layers to lay over a `tile`, the lowest first.
    pub(super) fn advance(
        &mut self,
        label: Option<String>,
        trouble: Option<(&str, Duration)>,
        (tile, scale): (&LayerSettings, f64),
        step: &mut Step,
    ) -> [Option<Layer>; 2] {
        let [left, top, width, height] = tile.rect;
        let mut show = |player: &mut Option<TextPlayer>, wanted: Option<(String, TextStyle, [f64; 4])>| {
            player.take_if(|_| wanted.is_none());
            let (text, style, rect) = wanted?;
            let mut settings = LayerSettings::new(rect);
            settings.fit = Fit::Stretch;
            settings.opacity = tile.opacity;
            settings.is_moving = tile.is_moving;
            let request = TextRequest { text, style, sides: [rect[2], rect[3]], scale };
            player
                .get_or_insert_default()
                .advance(request, &mut settings, step)
                .map(|picture| Layer::new(picture, settings))
        };
        let notice = trouble.map(|(words, lasted)| {
            let style = TextStyle { colour: AMBER, background: SHADE, shrinks: true, ..TextStyle::new(height / 9.0) };
            (format!("{words}\n{}", minutes(lasted.as_secs_f64())), style, tile.rect)
        });
        let label = label.map(|text| {
            let size = (height / 14.0).clamp(14.0, 36.0);
            let padding = (size / 5.0).round();
            let plain = TextStyle { background: SHADE, is_boxed: true, padding, ..TextStyle::new(size) };
            let tall = (1.25 * size + 2.0 * padding).ceil().min(height);
            (
                text,
                TextStyle { align: [0.0, 1.0], wraps: false, shrinks: true, ..plain },
                [left, top + height - tall, width, tall],
            )
        });
        [show(&mut self.notice, notice), show(&mut self.label, label)]
    }
}

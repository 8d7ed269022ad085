//! A layer's values: as they are written, as keyframes move them, and as they are set.

use crate::text::TextStyle;
use framefan::{BlendMode, Easing, Fit, LayerSettings, Parameter, ParameterKind};

const FITS: [(&str, Fit); 4] =
    [("fit", Fit::Fit), ("fill", Fit::Fill), ("stretch", Fit::Stretch), ("1:1", Fit::OneToOne)];
const MODES: [(&str, BlendMode); 4] = [
    ("normal", BlendMode::Normal),
    ("add", BlendMode::Add),
    ("multiply", BlendMode::Multiply),
    ("screen", BlendMode::Screen),
];

/// Its number is its place among a layer's values. Only text has the last four.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Property {
    Opacity,
    Rect,
    Crop,
    Rotate,
    Fit,
    Mode,
    Volume,
    Mute,
    Text,
    Size,
    Colour,
    Background,
}

/// A value at some of the clip's seconds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub at: f64,
    pub value: Vec<f64>,
    /// Of the way to it.
    pub easing: Easing,
}

/// One of a layer's values, as the show gives it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    /// Its name has no prefix.
    pub written: Parameter,
    /// In order of time.
    pub keys: Vec<Key>,
}

/// A layer's tracks, each with what has been set in its place.
pub(super) struct Values(Vec<(Track, Option<Parameter>)>);

/// With no keys, in the order of [`Property`].
pub(crate) fn tracks(settings: &LayerSettings, text: Option<(&str, &TextStyle)>) -> Vec<Track> {
    let number = |name, value: &[f64], range| {
        let mut parameter = Parameter::new(name, ParameterKind::Number, value);
        parameter.range = range;
        parameter
    };
    let menu = |name, labels: [&str; 4], chosen: Option<usize>| {
        let mut parameter = Parameter::new(name, ParameterKind::Integer, [chosen.unwrap_or(0) as f64]);
        parameter.labels = labels.into_iter().map(str::to_owned).zip((0..).map(f64::from)).collect();
        parameter
    };
    let mut all = vec![
        number("opacity", &[settings.opacity], Some((0.0, 1.0))),
        number("rect", &settings.rect, None),
        number("crop", &settings.crop, None),
        number("rotate", &[settings.rotate], Some((-360.0, 360.0))),
        menu("fit", FITS.map(|(name, _)| name), FITS.iter().position(|(_, fit)| *fit == settings.fit)),
        menu("mode", MODES.map(|(name, _)| name), MODES.iter().position(|(_, mode)| *mode == settings.mode)),
        number("volume", &[1.0], Some((0.0, 1.0))),
        Parameter::new("mute", ParameterKind::Toggle, [0.0]),
    ];
    if let Some((text, style)) = text {
        all.extend([
            Parameter::of_text("text", text),
            number("size", &[style.size], None),
            Parameter::new("color", ParameterKind::Colour, style.colour),
            Parameter::new("background", ParameterKind::Colour, style.background),
        ]);
    }
    all.into_iter().map(|written| Track { written, keys: Vec::new() }).collect()
}

impl Track {
    /// Before its first key it has that one's value.
    fn at(&self, time: f64) -> Vec<f64> {
        let next = self.keys.partition_point(|key| key.at <= time);
        match (next.checked_sub(1).map(|last| &self.keys[last]), self.keys.get(next)) {
            (Some(from), Some(to)) => to.easing.between(&from.value, &to.value, (time - from.at) / (to.at - from.at)),
            (last, first) => last.or(first).map_or(&self.written.value, |key| &key.value).clone(),
        }
    }

    fn is_moving(&self, time: f64) -> bool {
        self.keys.array_windows().any(|[from, to]| from.at < time && time < to.at && from.value != to.value)
    }
}

impl Values {
    /// What has been set among the `earlier` ones stays, unless its track has changed.
    pub(super) fn new(tracks: &[Track], earlier: Option<&Self>) -> Self {
        let kept = |track: &Track| earlier?.0.iter().find(|(known, _)| known == track)?.1.clone();
        Self(tracks.iter().map(|track| (track.clone(), kept(track))).collect())
    }

    /// With no `time`, they are as written or set.
    pub(super) fn parameters(&self, time: Option<f64>) -> impl Iterator<Item = Parameter> {
        self.0.iter().map(move |(track, set)| {
            set.clone().unwrap_or_else(|| {
                let mut parameter = track.written.clone();
                time.filter(|_| !track.keys.is_empty()).inspect(|&time| parameter.value = track.at(time));
                parameter
            })
        })
    }

    /// Returns whether it has a value of that name.
    pub(super) fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) -> bool {
        let Some((track, set)) = self.0.iter_mut().find(|(track, _)| track.written.name == name) else { return false };
        if track.written.value.len() == value.len() {
            let parameter = set.insert(track.written.clone());
            parameter.value = value.to_vec();
            parameter.text = text.map(str::to_owned);
        }
        true
    }

    fn get<const N: usize>(&self, property: Property, time: f64) -> [f64; N] {
        let (track, set) = &self.0[property as usize];
        set.as_ref().map_or_else(|| track.at(time), |set| set.value.clone()).try_into().unwrap_or([0.0; N])
    }

    pub(super) fn opacity(&self, time: f64) -> f64 {
        self.get::<1>(Property::Opacity, time)[0]
    }

    pub(super) fn gain(&self, time: f64) -> f64 {
        if self.get(Property::Mute, time) == [0.0] {
            self.get::<1>(Property::Volume, time)[0].clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    pub(super) fn settings(&self, time: f64) -> LayerSettings {
        let choice = |property| self.get::<1>(property, time)[0] as usize;
        let mut settings = LayerSettings::new(self.get(Property::Rect, time));
        settings.opacity = self.opacity(time);
        settings.crop = self.get(Property::Crop, time);
        [settings.rotate] = self.get(Property::Rotate, time);
        settings.fit = FITS.get(choice(Property::Fit)).map_or(Fit::Fit, |&(_, fit)| fit);
        settings.mode = MODES.get(choice(Property::Mode)).map_or(BlendMode::Normal, |&(_, mode)| mode);
        let moves = |property: Property| matches!(&self.0[property as usize], (track, None) if track.is_moving(time));
        settings.is_moving = moves(Property::Rect) || moves(Property::Crop);
        settings
    }

    /// For text: the style at `time`, and the text if that has been set.
    pub(super) fn text(&self, written: &TextStyle, time: f64) -> (TextStyle, Option<String>) {
        let style = TextStyle {
            size: self.get::<1>(Property::Size, time)[0],
            colour: self.get(Property::Colour, time),
            background: self.get(Property::Background, time),
            ..written.clone()
        };
        (style, self.0[Property::Text as usize].1.as_ref().and_then(|set| set.text.clone()))
    }
}

use super::image::Still;
use crate::base::unplayable;
use framefan::{AnySource, Parameter, ParameterKind, Pixels, Result};

/// Red, green, blue and alpha from 0 to 1, from text such as `#ff8000` or `#ff800080`.
pub(crate) fn parse_colour(text: &str) -> std::result::Result<[f64; 4], String> {
    let digits = text.trim().trim_start_matches('#');
    let value = Parameter::new("", ParameterKind::Colour, [0.0; 4]).parse(&format!("#{digits}")).ok();
    let value =
        value.filter(|_| digits.chars().all(|digit| digit.is_ascii_hexdigit())).and_then(|value| value.try_into().ok());
    value.ok_or_else(|| format!("'{text:.80}' is no colour; write it like #ff8000, or #ff800080 with alpha"))
}

/// What follows `color:` in a source, if it is one.
pub(crate) fn colour_in(source: &str) -> Option<&str> {
    let (scheme, colour) = source.split_once(':')?;
    ["color", "colour"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(colour)
}

/// One colour all over.
pub(crate) fn open_colour(text: &str) -> Result<AnySource> {
    let colour = parse_colour(text).map_err(|cause| unplayable(format!("color:{text:.80}"), cause))?;
    let pixel = colour.map(|part| (part * 255.0).round() as u8);
    Ok(Still::new(Pixels::from_rgba((16, 9), pixel.repeat(16 * 9))?.standing_for((1920, 1080))?).into())
}

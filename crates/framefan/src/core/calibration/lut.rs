use super::{
    Table,
    lines::{Line, lines},
};
use crate::core::{Error, Result, Size};
use std::str::FromStr;

const LONGEST_CURVE: usize = 65_536;
const LARGEST_CUBE: usize = 129;
/// The entries lie one after the other in rows of this length.
const ROW: usize = 1024;
/// Video's black and the span to its white, as shares of the full range.
const VIDEO_RANGE: (f32, f32) = (64.0 / 1023.0, 876.0 / 1023.0);

/// A colour look-up table, which parses from the text of a `.cube` file: 1D, 3D, or one after the other.
#[derive(Clone, Debug, PartialEq)]
pub struct Lut {
    /// The curve and the cube, whose entries follow the curve's.
    pub(crate) stages: [Stage; 2],
    pub(crate) table: Table,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    /// Its entries along one axis, or 0 if it is left out.
    pub side: usize,
    /// The inputs that its first and last entries stand for.
    pub domain: [[f32; 3]; 2],
}

impl Stage {
    pub(crate) const NONE: Self = Self { side: 0, domain: [[0.0; 3], [1.0; 3]] };
}

struct Header {
    stages: [Stage; 2],
    takes_video_range: bool,
    gives_video_range: bool,
}

impl Header {
    fn read(&mut self, line: Line<'_>) -> Result<()> {
        let (keyword, text) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
        let rest = Line { text: text.trim(), ..line };
        let side = |most: usize| {
            let side = rest.text.parse().ok().filter(|side| (2..=most).contains(side));
            side.ok_or_else(|| line.error(format!("{keyword} is a whole number from 2 to {most}")))
        };
        let range = || rest.numbers::<2>("the least and the greatest input").map(|ends| ends.map(|end| [end; 3]));
        let [curve, cube] = &mut self.stages;
        match &*keyword.to_ascii_uppercase() {
            "LUT_1D_SIZE" => curve.side = side(LONGEST_CURVE)?,
            "LUT_3D_SIZE" => cube.side = side(LARGEST_CUBE)?,
            "LUT_1D_INPUT_RANGE" => curve.domain = range()?,
            "LUT_3D_INPUT_RANGE" => cube.domain = range()?,
            end @ ("DOMAIN_MIN" | "DOMAIN_MAX") => {
                let colour = rest.numbers("three numbers")?;
                self.stages.iter_mut().for_each(|stage| stage.domain[usize::from(end == "DOMAIN_MAX")] = colour);
            }
            "LUT_IN_VIDEO_RANGE" => self.takes_video_range = true,
            "LUT_OUT_VIDEO_RANGE" => self.gives_video_range = true,
            title if title.starts_with("TITLE") => {}
            _ => {
                return Err(
                    line.error(format!("'{}' is no keyword of a .cube file", format!("{keyword:.40}").escape_debug()))
                );
            }
        }
        Ok(())
    }
}

impl FromStr for Lut {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut header = Header { stages: [Stage::NONE; 2], takes_video_range: false, gives_video_range: false };
        let mut lines = lines(text).peekable();
        let mut last = Line { number: 1, text: "" };
        while let Some(line) = lines.next_if(|line| !line.text.starts_with(|first| "0123456789+-.".contains(first))) {
            header.read(line)?;
            last = line;
        }
        let Header { mut stages, takes_video_range, gives_video_range } = header;
        let count = stages[0].side + stages[1].side.pow(3);
        if count == 0 {
            return Err(lines.next().unwrap_or(last).error("LUT_1D_SIZE or LUT_3D_SIZE must come before the entries"));
        }
        if stages.iter().any(|Stage { domain: [least, greatest], .. }| (0..3).any(|part| least[part] >= greatest[part]))
        {
            return Err(last.error("the header's least input must be below its greatest"));
        }
        let mut entries = Vec::new();
        for line in lines {
            entries.push(line.numbers::<3>("three numbers, such as 0.5 0.25 1")?);
            if entries.len() > count {
                return Err(line.error(format!("the header promises {count} entries, and this is one more")));
            }
            last = line;
        }
        if entries.len() < count {
            return Err(last.error(format!("the file ends after {} of {count} entries", entries.len())));
        }

        let expand = |level: &mut f32| *level = (*level - VIDEO_RANGE.0) / VIDEO_RANGE.1;
        if takes_video_range {
            stages[usize::from(stages[0].side == 0)].domain.as_flattened_mut().iter_mut().for_each(expand);
        }
        if gives_video_range {
            entries[if stages[1].side > 0 { stages[0].side } else { 0 }..]
                .as_flattened_mut()
                .iter_mut()
                .for_each(expand);
        }
        Ok(Self { stages, table: Table::new(Size::new(ROW as u32, count.div_ceil(ROW) as u32), entries) })
    }
}

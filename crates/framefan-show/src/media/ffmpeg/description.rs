//! What FFmpeg's `showinfo` filter says of each frame. No container carries a raw frame's size and
//! colour when those change, so they come from there. It is read by its keys, since the lines'
//! layout differs between versions and other messages may break into them.

use framefan::{Matrix, Primaries, Rate, Siting, Size, Subsampling, Transfer, YuvFormat};

/// The filters' names, before scaling and after.
pub(super) const BEFORE: &str = "showinfo@before";
pub(super) const AFTER: &str = "showinfo@after";

/// One frame as it leaves FFmpeg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Description {
    pub size: Size,
    /// `None` for BGRA.
    pub yuv: Option<YuvFormat>,
    /// As it was decoded, with square pixels.
    pub natural_size: Size,
    pub is_interlaced: bool,
    pub rate: Option<Rate>,
}

/// What the container says, for frames that do not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tags {
    pub siting: Option<Siting>,
    pub peak_nits: Option<f64>,
}

#[derive(Default)]
pub(super) struct Describer {
    tags: Tags,
    /// MaxCLL says more than the mastering display does.
    content_peak: Option<f64>,
    /// Frames and seconds. The deinterlacer doubles it, whether or not it has work.
    rate: Option<(u32, u32)>,
    deinterlaces: bool,
    before: Side,
    after: Side,
    is_after: bool,
    /// The next frame line is the second filter's, unless it says whose it is.
    expects_after: bool,
}

#[derive(Default)]
struct Side {
    format: String,
    size: Size,
    pixel_aspect: f64,
    is_interlaced: bool,
    range: String,
    matrix: String,
    primaries: String,
    transfer: String,
}

impl Description {
    pub(super) fn bytes(&self) -> usize {
        self.yuv.map_or(self.size.width as usize * self.size.height as usize * 4, |yuv| yuv.frame_bytes(self.size))
    }
}

impl Describer {
    pub(super) fn new(tags: Tags, deinterlaces: bool) -> Self {
        Self { tags, deinterlaces, ..Self::default() }
    }

    /// Gives a description with the line that completes it.
    pub(super) fn read(&mut self, line: &str) -> Option<Description> {
        let value = |key| value(line, key);
        let number = |key| value(key)?.parse::<f64>().ok().filter(|&number| number > 0.0);
        if let (Some(format), Some(size), Some(aspect)) = (value(" fmt:"), value(" s:"), value(" sar:")) {
            self.is_after = line.contains(AFTER) || (self.expects_after && !line.contains(BEFORE));
            self.expects_after = !self.is_after;
            let side = if self.is_after { &mut self.after } else { &mut self.before };
            format.clone_into(&mut side.format);
            side.size = size.parse().unwrap_or_default();
            side.pixel_aspect = aspect.parse().map_or(1.0, Rate::hz);
            side.is_interlaced = matches!(value(" i:"), Some("T" | "B"));
            self.tags.siting = value(" cl:").filter(|_| !self.is_after).and_then(siting).or(self.tags.siting);
        }
        if line.contains(AFTER) && line.contains("config in") {
            let parts = value("frame_rate: ").and_then(|rate| rate.split_once('/'));
            self.rate = parts.and_then(|(frames, seconds)| frames.parse().ok().zip(seconds.parse().ok()));
        }
        self.content_peak = number("MaxCLL=").or(self.content_peak);
        self.tags.peak_nits = number("max_luminance=").or(self.tags.peak_nits);
        let side = if self.is_after { &mut self.after } else { &mut self.before };
        for (key, field) in [
            ("color_range:", &mut side.range),
            ("color_space:", &mut side.matrix),
            ("color_primaries:", &mut side.primaries),
        ] {
            value(key).into_iter().for_each(|value| value.clone_into(field));
        }
        value("color_trc:")?.clone_into(&mut side.transfer);
        std::mem::take(&mut self.is_after).then(|| self.describe())
    }

    fn describe(&self) -> Description {
        let Side { size, pixel_aspect, is_interlaced, .. } = self.before;
        let slower = if self.deinterlaces && !is_interlaced { 2 } else { 1 };
        let rate = self.rate.and_then(|(frames, seconds)| Rate::new(frames, seconds.checked_mul(slower)?));
        let width = (f64::from(size.width) * pixel_aspect).round().max(1.0) as u32;
        Description {
            size: self.after.size,
            yuv: self.yuv(),
            natural_size: Size::new(width, size.height),
            is_interlaced,
            rate,
        }
    }

    fn yuv(&self) -> Option<YuvFormat> {
        let Self { before, after, .. } = self;
        let (digits, depth) = after.format.strip_prefix("yuv")?.trim_start_matches('j').split_once('p')?;
        let subsampling = match digits {
            "420" => Subsampling::Yuv420,
            "422" => Subsampling::Yuv422,
            _ => Subsampling::Yuv444,
        };
        let is_jpeg = before.format.starts_with("yuvj");
        let matrix =
            tagged_matrix(&after.matrix).or(tagged_matrix(&before.matrix)).unwrap_or(usual_matrix(before.size));
        let transfer = match before.transfer.as_str() {
            "smpte2084" => Transfer::Pq,
            "arib-std-b67" => Transfer::Hlg,
            _ => Transfer::Srgb,
        };
        let primaries = match before.primaries.as_str() {
            "bt2020" => Primaries::Bt2020,
            "smpte431" | "smpte432" => Primaries::P3,
            "unknown" if transfer != Transfer::Srgb => Primaries::Bt2020,
            _ => Primaries::Bt709,
        };
        let peak = self.content_peak.or(self.tags.peak_nits).filter(|_| transfer == Transfer::Pq);
        let format = YuvFormat::new(subsampling, matrix)
            .full_range(after.format.starts_with("yuvj") || after.range == "pc")
            .ten_bit(!depth.is_empty())
            .siting(self.tags.siting.unwrap_or(if is_jpeg { Siting::Center } else { Siting::Left }))
            .transfer(transfer)
            .primaries(primaries);
        Some(peak.map_or(format, |nits| format.peak(nits as u16)))
    }
}

fn value<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.split_once(key)?.1.split(|c: char| !c.is_ascii_alphanumeric() && !"-/.".contains(c)).next()
}

pub(super) fn tagged_matrix(name: &str) -> Option<Matrix> {
    match name {
        "bt709" => Some(Matrix::Bt709),
        "bt2020nc" | "bt2020c" => Some(Matrix::Bt2020),
        "bt470bg" | "smpte170m" | "fcc" => Some(Matrix::Bt601),
        _ => None,
    }
}

pub(super) fn usual_matrix(stored: Size) -> Matrix {
    if stored.width >= 1280 || stored.height > 576 { Matrix::Bt709 } else { Matrix::Bt601 }
}

pub(super) fn siting(name: &str) -> Option<Siting> {
    match name {
        "left" => Some(Siting::Left),
        "center" => Some(Siting::Center),
        "topleft" => Some(Siting::TopLeft),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_survives_other_messages_in_its_midst() {
        let log = "[showinfo@before @ 0x1] [info] n: 0 pts: 0 fmt:yuv420p10le cl:topleft sar:4/3 s:1440x1080 i:T iskey:1 [info] Output #0
            [showinfo@before @ 0x1] [info]   side data - Content light level: MaxCLL=600, MaxFALL=200
            [showinfo@before @ 0x1] [info] color_range:tv[h264 @ 0x2] [error] no frame!
             color_space:bt2020nc color_primaries:bt2020 color_trc:smpte2084
            [info] Stream n: 0 pts: 0 fmt:yuv420p10le sar:1/1 s:960x540 i:T
            color_range:tv color_space:unknown color_primaries:bt2020 color_trc:smpte2084";
        let mut describer = Describer::default();
        let found: Vec<_> = log.lines().filter_map(|line| describer.read(line)).collect();
        let yuv = YuvFormat::new(Subsampling::Yuv420, Matrix::Bt2020).ten_bit(true).siting(Siting::TopLeft);
        let yuv = Some(yuv.transfer(Transfer::Pq).primaries(Primaries::Bt2020).peak(600));
        let natural_size = Size::new(1920, 1080);
        assert_eq!(
            found,
            [Description { size: Size::new(960, 540), yuv, natural_size, is_interlaced: true, rate: None }]
        );
    }
}

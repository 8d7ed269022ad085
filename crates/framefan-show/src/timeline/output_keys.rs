//! One of a show's `[[outputs]]`, as it is written.

use super::{
    Value,
    value::{Gap, Names, gap, names, parsed},
};
use crate::media::Codec;
use framefan::{Fit, Pattern, Size, share::Transport};
use schemars::JsonSchema;
use serde::Deserialize;

/// A window, a monitor, a sender, a recording, a stream, or a grid of windows or monitors.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Output {
    /// What statistics and the name key call it.
    pub name: Option<String>,
    /// The node of a cluster that has it, or two as main and backup. The default is every node.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "Option<Names>", skip_serializing)]
    pub node: Vec<String>,
    /// The monitor that it fills, by its name in `framefan list`.
    pub monitor: Option<String>,
    /// The name under which other processes receive it.
    pub share: Option<String>,
    /// How a sender's pixels travel: `auto`, `gpu`, `shm` or `thumbnail`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub transport: Option<Transport>,
    /// A `.mkv`, `.mp4`, `.mov` or `.ts` file that it is recorded to. If the name is taken, it gets the next free number.
    pub record: Option<String>,
    /// An RTSP, RTMP, SRT or UDP address that it is streamed to, or an HLS playlist.
    pub stream: Option<String>,
    /// A recording's or a stream's: `h264`, which is the default, `hevc` or `lossless`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub codec: Option<Codec>,
    /// A recording's or a stream's rate. The default is the show's `fps`, or else 30.
    pub fps: Option<f64>,
    /// A recording's or a stream's, in kbit/s.
    pub bitrate: Option<u32>,
    /// The seconds after which a recording goes on in its next file.
    pub segment: Option<f64>,
    /// Has a recording or a stream wait for its command.
    #[serde(default)]
    pub armed: bool,
    /// The size of a window, a recording or a stream, in physical pixels, such as `960x540`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub size: Option<Size>,
    /// A window's top left corner on the desktop.
    pub position: Option<[i16; 2]>,
    /// A clip or a source that it shows in place of the timeline.
    pub source: Option<String>,
    /// `fit`, `fill`, `stretch` or `1:1`. The default is `fit`, and `stretch` in a grid.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub fit: Option<Fit>,
    /// The part of the canvas that it shows: left, top, width and height, in pixels.
    pub crop: Option<[f64; 4]>,
    /// Degrees clockwise: 0, 90, 180 or 270.
    #[serde(default)]
    pub rotate: i32,
    /// Swaps left and right.
    #[serde(default)]
    pub mirror: bool,
    /// Where its corners are pulled to, clockwise from the top left, in shares of the output.
    pub corners: Option<[[f64; 2]; 4]>,
    /// The canvas pixels over which each edge fades out.
    #[serde(default)]
    pub blend: Blend,
    /// Bends the picture: rows of control points, one of Paul Bourke's warp files, or an MPCDI file.
    pub mesh: Option<MeshSource>,
    /// Which of an MPCDI file's regions it is. The default is the only one, or the one that has its name.
    pub region: Option<String>,
    /// What stays lit: a polygon's points, or an image.
    pub mask: Option<MaskSource>,
    /// A 1D or 3D `.cube` file.
    pub lut: Option<String>,
    /// The projector's gamma, for its blends. The default is sRGB's curve.
    pub blend_gamma: Option<f64>,
    /// The level of black outside the blended edges, from 0 to 0.5.
    pub black_lift: Option<f64>,
    /// A share of the light, from 0 to 1.
    pub brightness: Option<f64>,
    /// A temperature in kelvin, or shares of the red, green and blue light.
    pub white_point: Option<Value>,
    /// What it shows for lining up: `grid`, `mesh`, `ramp`, `white`, `gray`, `black`, `red`, `green` or `blue`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub pattern: Option<Pattern>,
    /// Columns by rows, such as `3x3`: one output for each, which share the picture.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub grid: Option<Size>,
    /// The grid's monitors, row by row. Without them it opens windows.
    #[serde(default)]
    pub monitors: Vec<String>,
    /// The nodes of the grid's cells, row by row.
    #[serde(default)]
    pub nodes: Vec<String>,
    /// The canvas pixels hidden between two neighbours in the grid.
    #[serde(default, deserialize_with = "gap")]
    #[schemars(with = "Option<Gap>", skip_serializing)]
    pub bezel: Option<[f64; 2]>,
    /// The canvas pixels that two neighbours in the grid both show, blended.
    #[serde(default, deserialize_with = "gap")]
    #[schemars(with = "Option<Gap>", skip_serializing)]
    pub overlap: Option<[f64; 2]>,
}

/// The widths of an output's blended edges, in canvas pixels.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Blend {
    /// The left edge.
    #[serde(default)]
    pub left: f64,
    /// The top edge.
    #[serde(default)]
    pub top: f64,
    /// The right edge.
    #[serde(default)]
    pub right: f64,
    /// The bottom edge.
    #[serde(default)]
    pub bottom: f64,
}

/// An output's `mesh`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a file's name in quotes, or rows of points such as [[[0, 0], [1, 0]], [[0, 1], [1, 1]]]"
)]
#[non_exhaustive]
pub enum MeshSource {
    /// One of Paul Bourke's warp files, or an MPCDI file.
    File(String),
    /// Rows of control points from the top, in shares of the output.
    Points(Vec<Vec<[f64; 2]>>),
}

/// An output's `mask`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an image's name in quotes, or points such as [[0, 0], [1, 0], [0.5, 1]]")]
#[non_exhaustive]
pub enum MaskSource {
    /// An image that is white where the picture shows.
    File(String),
    /// The corners of what stays lit, in shares of the output.
    Polygon(Vec<[f64; 2]>),
}

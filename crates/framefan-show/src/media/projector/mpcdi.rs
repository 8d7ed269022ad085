//! VESA's MPCDI: a zip file with `mpcdi.xml`, and a warp and blend maps for each of its regions.

use super::{LARGEST_FILE, mask};
use framefan::{Calibration, Mesh, Size};
use roxmltree::{Document, Node};
use std::io::{Cursor, Read};
use zip::ZipArchive;

const LARGEST_XML: u64 = 4 << 20;
const MOST_TAGS: usize = 20_000;
/// The XML parser recurses, and every tag might open an element.
const PARSER_STACK: usize = MOST_TAGS * 8192;
/// A denser warp is thinned to this many nodes each way.
const MOST_NODES: usize = 257;
const USUAL_GAMMA: f64 = 2.2;

struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub(super) fn read(bytes: &[u8], region: Option<&str>, output: &str) -> Result<Calibration, String> {
    let damaged = |cause| format!("it is damaged or cut off ({cause}). Copy or export it again");
    let mut archive = Archive(ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?);
    let xml = archive.file("mpcdi.xml", LARGEST_XML)?;
    let xml = String::from_utf8_lossy(&xml);
    let document = parse(&xml)?;
    let root = document.root_element();
    let profile = attribute(root, "profile").unwrap_or_default();
    if !profile.eq_ignore_ascii_case("2d") {
        return Err(at(root, format!("its profile is '{profile:.20}', and only 2d is read")));
    }
    let region = choose(root, region, output)?;
    let id = attribute(region, "id").unwrap_or_default();
    let files = elements(root, "fileset").find(|files| attribute(*files, "region") == Some(id));
    let files = files.ok_or_else(|| at(region, format!("region '{id:.80}' has no fileset")))?;
    let mut file = |kind| {
        let Some(node) = elements(files, kind).next() else { return Ok(None) };
        let path = text(node, "path").ok_or_else(|| at(node, format!("{kind} has no path")))?;
        archive.file(path, LARGEST_FILE).map(|bytes| Some((node, path, bytes)))
    };

    let (_, path, warp) = file("geometryWarpFile")?.ok_or_else(|| at(files, "the fileset has no geometryWarpFile"))?;
    let area = area(region)?;
    let resolution = ["xResolution", "yResolution"].map(|name| attribute(region, name)?.trim().parse().ok());
    let mesh = Warp::read(&warp).and_then(|warp| warp.mesh(area, resolution));
    let mut calibration = Calibration::new().mesh(mesh.map_err(|cause| format!("{path:.200}: {cause}"))?);
    let mut gamma = USUAL_GAMMA;
    for kind in ["alphaMap", "betaMap"] {
        let Some((node, path, bytes)) = file(kind)? else { continue };
        gamma = text(node, "gammaEmbedded").map_or(gamma, |text| text.parse().unwrap_or(f64::NAN));
        let map = mask(&bytes).map_err(|cause| format!("{path:.200}: {cause}"))?;
        calibration = match kind {
            // A map that is linear says nothing of the projector.
            "alphaMap" => calibration.alpha_map(map, gamma).blend_gamma((gamma != 1.0).then_some(gamma)),
            _ => calibration.beta_map(map, gamma),
        };
        calibration.check().map_err(|cause| at(node, cause))?;
    }
    Ok(calibration)
}

fn parse(xml: &str) -> Result<Document<'_>, String> {
    if xml.matches('<').count() > MOST_TAGS {
        return Err(format!("mpcdi.xml is past the limit of {MOST_TAGS} tags"));
    }
    let parse = || Document::parse(xml).map_err(|cause| format!("mpcdi.xml, line {}: {cause}", cause.pos().row));
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, parse);
        parser.map_err(|cause| cause.to_string())?.join().unwrap_or_else(|_| Err("mpcdi.xml cannot be read".to_owned()))
    })
}

/// Tools differ in the letter case of names.
fn elements<'a, 'i>(within: Node<'a, 'i>, name: &str) -> impl Iterator<Item = Node<'a, 'i>> {
    within.descendants().filter(move |node| node.tag_name().name().eq_ignore_ascii_case(name))
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name)).map(|attribute| attribute.value())
}

fn text<'a>(within: Node<'a, '_>, name: &str) -> Option<&'a str> {
    elements(within, name).next()?.text().map(str::trim)
}

fn at(node: Node<'_, '_>, cause: impl std::fmt::Display) -> String {
    format!("mpcdi.xml, line {}: {cause}", node.document().text_pos_at(node.range().start).row)
}

fn choose<'a, 'i>(root: Node<'a, 'i>, wanted: Option<&str>, output: &str) -> Result<Node<'a, 'i>, String> {
    let regions: Vec<_> = elements(root, "region").collect();
    let id = |region: &Node<'a, 'i>| attribute(*region, "id").unwrap_or_default();
    let named = regions.iter().find(|region| id(region).to_lowercase() == wanted.unwrap_or(output).to_lowercase());
    let only = regions.first().filter(|_| wanted.is_none() && regions.len() == 1);
    named.or(only).copied().ok_or_else(|| {
        let ids: Vec<_> = regions.iter().take(40).map(|region| format!("'{:.80}'", id(region))).collect();
        if ids.is_empty() {
            at(root, "it has no region")
        } else {
            format!("give one of its regions: {}", ids.join(", "))
        }
    })
}

/// The region's corner and size, in shares of the canvas.
fn area(region: Node<'_, '_>) -> Result<[f32; 4], String> {
    let [x, y, width, height] = [("x", 0.0), ("y", 0.0), ("xSize", 1.0), ("ySize", 1.0)].map(|(name, usual)| {
        let number = attribute(region, name).map_or(Some(usual), |text| text.trim().parse().ok());
        number
            .filter(|share: &f32| share.abs() <= 10.0)
            .ok_or_else(|| at(region, format!("{name} is no share of the buffer")))
    });
    Ok([x?, y?, width?, height?])
}

impl Archive<'_> {
    /// It may lie in a folder, as when a folder was zipped.
    fn file(&mut self, path: &str, limit: u64) -> Result<Vec<u8>, String> {
        let plain = |path: &str| format!("/{}", path.replace('\\', "/").trim_start_matches("./").to_lowercase());
        let wanted = plain(path);
        let names = (0..self.0.len()).filter_map(|index| Some((index, plain(&self.0.name_for_index(index)?.ok()?))));
        let found = names.filter(|(_, name)| name.ends_with(&wanted)).min_by_key(|(_, name)| name.len());
        let (index, _) = found.ok_or_else(|| format!("it has no {path:.200}"))?;
        let mut bytes = Vec::new();
        let file = self.0.by_index(index).map_err(|cause| format!("{path:.200}: {cause}"))?;
        file.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| format!("{path:.200}: {cause}"))?;
        if bytes.len() as u64 > limit {
            return Err(format!("{path:.200} is past the limit of {} MiB", limit >> 20));
        }
        Ok(bytes)
    }
}

/// A portable float map. For each of the projector's points, from the top left, it has a point of the region.
struct Warp<'a> {
    sides: [usize; 2],
    is_little_endian: bool,
    samples: &'a [u8],
}

impl<'a> Warp<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let header = String::from_utf8_lossy(&bytes[..bytes.len().min(128)]);
        let words: Vec<_> = header.split_ascii_whitespace().take(4).collect();
        let side = |word: &str| word.parse().ok().filter(|side| (2..=Size::MAX_SIDE as usize).contains(side));
        let parsed = match words[..] {
            ["PF", width, height, scale] => side(width).zip(side(height)).map(|sides| (sides, scale.starts_with('-'))),
            _ => None,
        };
        let ((width, height), is_little_endian) = parsed.ok_or("it is no PFM file with three channels")?;
        // The header's last line may end in one byte or two.
        let start = bytes.len().checked_sub(width * height * 12).filter(|start| (8..128).contains(start));
        let start = start.filter(|&start| bytes[start - 1].is_ascii_whitespace());
        let start = start.ok_or_else(|| format!("its length is not that of {width}x{height} points"))?;
        Ok(Self { sides: [width, height], is_little_endian, samples: &bytes[start..] })
    }

    fn point(&self, column: usize, row: usize) -> [f32; 2] {
        let (words, _) = self.samples[(row * self.sides[0] + column) * 12..].as_chunks();
        [words[0], words[1]].map(if self.is_little_endian { f32::from_le_bytes } else { f32::from_be_bytes })
    }

    /// Each chosen sample's index along an axis, with its share of the output.
    fn stops(&self, axis: usize, has_every_pixel: bool) -> Vec<(usize, f32)> {
        let (side, count) = (self.sides[axis], self.sides[axis].min(MOST_NODES));
        let indices = (0..count).map(|stop| stop * (side - 1) / (count - 1));
        if !has_every_pixel {
            return indices.map(|index| (index, index as f32 / (side - 1) as f32)).collect();
        }
        let centres = indices.map(|index| (index, (index as f32 + 0.5) / side as f32));
        [(0, 0.0)].into_iter().chain(centres).chain([(side - 1, 1.0)]).collect()
    }

    fn mesh(&self, [left, top, width, height]: [f32; 4], resolution: [Option<usize>; 2]) -> Result<Mesh, String> {
        let [columns, rows] = [0, 1].map(|axis| self.stops(axis, resolution == self.sides.map(Some)));
        let node = |&(column, x): &(usize, f32), &(row, y): &(usize, f32)| {
            let [u, v] = self.point(column, row);
            [x, y, left + u * width, top + v * height]
        };
        let mut nodes: Vec<_> = rows.iter().flat_map(|row| columns.iter().map(|column| node(column, row))).collect();
        // Some tools count from the bottom. Nothing in the file says so, but the picture would be mirrored.
        let corners = (0..nodes.len() - columns.len()).filter(|index| (index + 1) % columns.len() > 0);
        let areas = corners.map(|index| {
            let [at, right, below] = [0, 1, columns.len()].map(|step| nodes[index + step]);
            (right[2] - at[2]) * (below[3] - at[3]) - (right[3] - at[3]) * (below[2] - at[2])
        });
        if areas.filter(|area| area.is_finite()).sum::<f32>() < 0.0 {
            nodes.iter_mut().for_each(|node| node[3] = 1.0 - node[3]);
        }
        Mesh::nodes((columns.len() as u32, rows.len() as u32), &nodes).map_err(|error| error.to_string())
    }
}

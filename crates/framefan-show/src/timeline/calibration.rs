//! The keys of an output that line a projector up.

use super::{
    MaskSource, MeshSource, Output, Show, Value,
    problems::{At, Problems, Weight},
};
use crate::media::projector;
use framefan::{Calibration, Error, Mask, Mesh, Result};
use std::path::{Path, PathBuf};

/// The files that a show's outputs name, as they are written.
pub(super) fn references(show: &Show) -> impl Iterator<Item = (At, &str)> {
    show.outputs.iter().enumerate().flat_map(|(index, output)| {
        let mesh = if let Some(MeshSource::File(name)) = &output.mesh { Some(name) } else { None };
        let mask = if let Some(MaskSource::File(name)) = &output.mask { Some(name) } else { None };
        let named = [("mesh", mesh), ("mask", mask), ("lut", output.lut.as_ref())];
        named.into_iter().filter_map(move |(key, name)| Some((At::of("outputs").and(index).and(key), name?.as_str())))
    })
}

pub(super) fn files(show: &Show) -> Vec<PathBuf> {
    references(show).map(|(_, name)| show.folder.join(name)).collect()
}

/// Notes what is wrong with the keys of the output that is `at`.
struct Reader<'a> {
    at: &'a At,
    folder: &'a Path,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn keep<T>(&mut self, key: &str, made: Result<T>) -> Option<T> {
        self.problems.keep(self.at.and(key), made)
    }

    /// A show starts without a file that is missing, and takes it when it comes.
    fn open<T>(&mut self, key: &str, name: &str, open: impl FnOnce(PathBuf) -> Result<T>) -> Option<T> {
        let path = self.folder.join(name);
        let weight = if path.exists() { Weight::Error } else { Weight::Missing };
        open(path).map_err(|error| self.problems.add(weight, self.at.and(key), error)).ok()
    }
}

pub(super) fn read(output: &Output, name: &str, at: &At, folder: &Path, problems: &mut Problems) -> Calibration {
    let mut reader = Reader { at, folder, problems };
    if output.region.is_some() && !matches!(output.mesh, Some(MeshSource::File(_))) {
        reader.problems.error(at.and("region"), "`region` is for a `mesh` from an MPCDI file");
    }
    let meshed = output.mesh.as_ref().and_then(|mesh| match mesh {
        MeshSource::File(file) => {
            reader.open("mesh", file, |path| projector::open_mesh_for(&path, output.region.as_deref(), name))
        }
        MeshSource::Points(rows) => reader.keep("mesh", grid(rows)).map(|mesh| Calibration::new().mesh(mesh)),
    });
    let mask = output.mask.as_ref().and_then(|mask| match mask {
        MaskSource::File(file) => reader.open("mask", file, projector::open_mask),
        MaskSource::Polygon(points) => reader.keep("mask", Mask::polygon(&points[..])),
    });
    let lut = output.lut.as_ref().and_then(|file| reader.open("lut", file, projector::open_lut));
    let mut calibration = meshed.unwrap_or_default().mask(mask).lut(lut).pattern(output.pattern.unwrap_or_default());
    let mut set = |key, change: &dyn Fn(Calibration) -> Calibration| {
        let changed = change(calibration.clone());
        if reader.keep(key, changed.check()).is_some() {
            calibration = changed;
        }
    };
    set("blend_gamma", &|own| output.blend_gamma.into_iter().fold(own, Calibration::blend_gamma));
    set("black_lift", &|own| output.black_lift.into_iter().fold(own, Calibration::black_lift));
    set("brightness", &|own| output.brightness.into_iter().fold(own, Calibration::brightness));
    set("white_point", &|own| match &output.white_point {
        None => own,
        Some(Value::Number(kelvin)) => own.white_point(*kelvin),
        Some(Value::Numbers(gains)) => own.gains(gains[..].try_into().unwrap_or([f64::NAN; 3])),
        Some(_) => own.white_point(f64::NAN),
    });
    calibration
}

fn grid(rows: &[Vec<[f64; 2]>]) -> Result<Mesh> {
    let columns = rows.first().map_or(0, Vec::len);
    match rows.iter().position(|row| row.len() != columns) {
        Some(odd) => {
            let cause = format!("row {} has {} points, and the first has {columns}", odd + 1, rows[odd].len());
            Err(Error::new(framefan::ErrorKind::Invalid, cause))
        }
        None => Mesh::grid((columns as u32, rows.len() as u32), rows.concat()),
    }
}

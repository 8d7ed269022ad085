//! A projector's keys and files.

use super::{outputs::pictures, *};
use framefan_show::timeline::Show;
use std::io::{Cursor, Write};

const XML: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<MPCDI profile="2d" geometry="1" color="1" version="2.0">
<display><buffer id="wall">
<region id="Left" xResolution="32" yResolution="32" x="0" y="0" xsize="0.5" ysize="1"/>
<region id="Right" Xresolution="32" Yresolution="32" x="0.5" y="0" xSize="0.5" ySize="1"/>
</buffer></display>
<files>
<fileset region="Left"><geometryWarpFile><path>warps\left.PFM</path></geometryWarpFile></fileset>
<fileset region="Right"><geometryWarpFile><path>right.pfm</path></geometryWarpFile>
<alphaMap><path>alpha.png</path><gammaEmbedded>2</gammaEmbedded></alphaMap><betaMap><path>beta.png</path></betaMap></fileset>
</files></MPCDI>"#;

fn png(levels: [u16; 2]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::ImageBuffer::from_fn(32, 32, |_, y| image::Luma([levels[y as usize / 16]]));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The left warp has every pixel. The right one has only corners, is big-endian and counts from the bottom.
fn write_mpcdi(folder: &ShowFolder, xml: &str) {
    let centre = |index: u16| (f32::from(index) + 0.5) / 32.0;
    let left =
        (0..1024).flat_map(|index| [centre(index % 32), centre(index / 32), f32::NAN]).flat_map(f32::to_le_bytes);
    let right =
        [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0]].concat().into_iter().flat_map(f32::to_be_bytes);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.0.path().join("墙 a.mpcdi")).unwrap());
    for (name, bytes) in [
        ("mpcdi.xml", format!("\u{feff}{xml}").into_bytes()),
        ("warps/left.pfm", b"PF\n32 32\n-1.0\n".iter().copied().chain(left).collect()),
        ("right.pfm", b"PF\r\n2 2\r\n1\r\n".iter().copied().chain(right).collect()),
        ("alpha.png", png([32_768, 0])),
        ("beta.png", png([0, 10_280])),
    ] {
        zip.start_file(format!("export/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
}

fn coordinates(folder: &ShowFolder) -> image::RgbImage {
    let picture = image::RgbImage::from_fn(64, 32, |x, y| [4 * x as u8, 8 * y as u8, 100].into());
    picture.save(folder.0.path().join("xy.png")).unwrap();
    picture
}

#[test]
fn each_output_takes_its_region_of_an_mpcdi_file() {
    let folder = ShowFolder::new();
    let picture = coordinates(&folder);
    write_mpcdi(&folder, XML);
    let outputs = "{ name = 'left', mesh = '墙 a.mpcdi', size = '32x32' }, { mesh = '墙 a.mpcdi', region = 'Right', size = '32x32' }";
    let shown = pictures(&folder.second(&format!("clips.a.source = 'xy.png'\noutputs = [{outputs}]")));
    assert_eq!(shown[0].1.to_rgb(), image::imageops::crop_imm(&picture, 0, 0, 32, 32).to_image().into_raw());
    assert_eq!(
        [(0, 3), (31, 15), (9, 16)].map(|(x, y)| pixel(&shown[1].1, x, y)),
        [[64, 12, 50, 255], [126, 60, 50, 255], [40, 40, 40, 255]]
    );
}

#[test]
fn the_keys_of_an_output_reach_its_picture_and_its_files_are_packed() {
    let folder = ShowFolder::new();
    std::fs::write(folder.0.path().join("a.CUBE"), b"TITLE \"Gr\xfcn\"\r\nLUT_1D_SIZE 2\r\n0 0 0\r\n0 1 1\r\n")
        .unwrap();
    std::fs::write(folder.0.path().join("mask.png"), png([65_535, 0])).unwrap();
    let show = folder.second(
        "clips.a.source = 'white.png'\n[[outputs]]\nlut = 'a.CUBE'\nmask = 'mask.png'\nbrightness = 0.2159\nwhite_point = [1, 1, 0]
        mesh = [[[0, 0], [0.5, 0]], [[0, 1], [0.5, 1]]]\n[[outputs]]\npattern = 'Blue'\nmask = [[0, 0], [1, 0], [0, 1]]",
    );
    let packed = framefan_show::pack(&show, folder.0.path().join("packed")).unwrap();
    for path in [show, packed] {
        let shown = pictures(&path);
        let at = |output: usize, x, y| pixel(&shown[output].1, x, y)[..3].to_vec();
        assert_eq!([at(0, 5, 5), at(0, 40, 5), at(0, 5, 20)], [[0, 128, 0], [0; 3], [0; 3]]);
        assert_eq!([at(1, 5, 5), at(1, 50, 25)], [[0, 0, 255], [0; 3]]);
    }
}

#[test]
fn a_mistake_is_named_with_its_lines() {
    let folder = ShowFolder::new();
    let refusal = |keys: &str| {
        let path = folder.second(&format!("clips.a.source = 'white.png'\n[[outputs]]\n{keys}"));
        Show::load(path).and_then(|show| show.placements()).unwrap_err().to_string()
    };
    folder.write("bad.cube", "LUT_3D_SIZE 2\n0 0 0\n0 0");
    folder.write("wide.cube", "L\0U\0T\0");
    write_mpcdi(&folder, XML);
    for (keys, cause) in [
        ("lut = 'bad.cube'", "bad.cube: line 3: expected three numbers"),
        ("lut = 'wide.cube'", "Save it as UTF-8"),
        ("lut = '.'", "not a plain file"),
        ("mask = 'bad.cube'", "cannot be read"),
        ("mesh = [[[0, 0], [1, 0]], [[0, 1]]]", "row 2 has 1 points"),
        ("mesh = []", "2 to 33"),
        ("mesh = '墙 a.mpcdi'", "one of its regions: 'Left', 'Right'"),
        ("region = 'Left'", "for a `mesh`"),
        ("blend_gamma = 22", "from 1 to 4"),
        ("white_point = 'warm'", "kelvin"),
        ("pattern = 'bars'", "not a pattern"),
    ] {
        assert!(refusal(keys).contains("show.toml:5: ") && refusal(keys).contains(cause), "{}", refusal(keys));
    }
    for (xml, cause) in [
        (XML.replace("2d", "3d"), "line 2: its profile is '3d'"),
        (XML.replace("</buffer>", "</bufer>"), "mpcdi.xml, line 6"),
        (XML.replace("x=\"0.5\"", "x=\"0,5\""), "line 5: x is no share"),
        (XML.replace("right.pfm", "alpha.png"), "alpha.png: it is no PFM file"),
        (XML.replace("beta.png", "gone.png"), "it has no gone.png"),
        (XML.replace(">2<", ">0<"), "line 10: a blend's gamma"),
        ("<a>".repeat(20_000), "mpcdi.xml, line 1"),
        ("<a>".repeat(20_001), "limit of 20000 tags"),
    ] {
        write_mpcdi(&folder, &xml);
        let refusal = refusal("mesh = '墙 a.mpcdi'\nregion = 'right'");
        assert!(refusal.contains(cause), "{refusal}");
    }
}

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let header = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate().unwrap();
    let path = root.join("include/framefan.h");
    let mut generated = Vec::new();
    header.write(&mut generated);
    if std::env::var_os("FRAMEFAN_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let kept = std::fs::read_to_string(path).unwrap();
    let generated = String::from_utf8(generated).unwrap();
    assert!(kept.lines().eq(generated.lines()), "run this test again with FRAMEFAN_UPDATE_HEADER=1");
}

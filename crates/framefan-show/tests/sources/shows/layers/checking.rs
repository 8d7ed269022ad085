use super::*;

#[test]
fn each_mistake_in_a_layer_has_its_line_and_the_nearest_key() {
    let folder = ShowFolder::new();
    folder.write("latin.txt", "");
    std::fs::write(folder.0.path().join("latin.txt"), b"caf\xe9").unwrap();
    folder.write("broken.ttf", "no font");
    let cases = [
        ("source = 'red.png', opactiy = 1", "did you mean 'opacity'"),
        ("source = 'gone.png'", "no such file"),
        ("rect = [0, 0, 1, 1]", "needs `source`, `text` or `text_file`"),
        ("source = 'red.png', rect = [0, 0, 1]", "a list of 4"),
        ("source = 'red.png', rect = [0, 0, -1, nan]", "no width or height is negative"),
        ("source = 'red.png', opacity = 80", "from 0 to 1"),
        ("source = 'red.png', mode = 'overlay'", "choose normal, add"),
        ("source = 'red.png', size = 9", "for a layer with `text`"),
        ("source = 'red.png', effects = ['red.png']", "an effect is a shader"),
        ("source = 'red.png', effects = ['gauge.wgsl']", "it is no effect"),
        ("source = 'red.png', keyframes = [{ opacity = 1 }]", "needs `at`"),
        ("source = 'red.png', focus_source = 'blue.png'", "is for a tile"),
        ("source = 'gauge.wgsl', set = { levle = 1 }", "no 'levle'"),
        ("source = 'color:#ff00'", "is no colour"),
        ("name = 'a.b', source = 'red.png'", "no dot"),
        ("text = '{clok}'", "did you mean 'clock'"),
        ("text = 'a {'", "write {{"),
        ("text = 'a', color = 'red'", "write it like #ff8000"),
        ("text = 'a', align = 'rigth'", "did you mean 'right'"),
        ("text = 'a', font = 'No Such Sans'", "has no font"),
        ("text = 'a', font = 'broken.ttf'", "no TrueType"),
        ("text_file = 'latin.txt'", "not UTF-8"),
    ];
    let layers: Vec<_> = cases.iter().map(|(keys, _)| format!("{{ {keys} }},")).collect();
    let report = framefan_show::check(folder.second(&format!("clips.a.layers = [\n{}\n]", layers.join("\n"))))
        .unwrap_err()
        .to_string();
    assert_eq!(report.lines().count(), cases.len(), "{report}");
    for ((found, (_, words)), line) in report.lines().zip(cases).zip(4..) {
        assert!(found.contains(&format!("show.toml:{line}: ")) && found.contains(words), "{words}: {found}");
    }
}

#[test]
fn limits_are_named_and_version_1_has_no_layers() {
    let folder = ShowFolder::new();
    let layers = |count| {
        (0..count)
            .map(|index| format!("{{ name = 'l{index}', source = 'red.png', opacity = 0.9 }},"))
            .collect::<String>()
    };
    assert_eq!(colour(&mut folder.stack(&layers(256))), [255, 0, 0]);
    for (path, words) in [
        (folder.second(&format!("clips.a.layers = [{}]", layers(257))), "limit of 256"),
        (
            folder.write("b.toml", &format!("version = 2\nclips.a.layers = [{{ text = '{}' }}]", "a".repeat(10_001))),
            "limit of 10000",
        ),
        (folder.write("c.toml", "version = 1\nclips.a.layers = [{ text = 'a' }]"), "needs version = 2"),
        (folder.write("d.toml", "version = 2\nclips.a.layers = [{ source = 'd.toml' }]"), "includes itself"),
        (
            folder.write("e.toml", "version = 2\nclips.a = { grid = '9x9', gap = 999, layers = [{ text = 'a' }] }"),
            "no room",
        ),
    ] {
        assert!(refusal(&path).contains(words), "{}", refusal(&path));
    }
}

#[test]
fn a_pack_takes_effects_masks_and_texts_along() {
    let [folder, elsewhere] = [ShowFolder::new(), ShowFolder::new()];
    let [effect, mask, text] =
        [elsewhere.write("swap.glsl", SWAP), elsewhere.0.path().join("white.png"), elsewhere.write("news.txt", "")];
    let show = folder.second(&format!("clips.a.layers = [{{ source = 'red.png', effects = [{effect:?}], mask = {mask:?} }}, {{ text_file = {text:?} }}]"));
    let packed = framefan_show::pack(show, folder.0.path().join("out")).unwrap();
    drop(elsewhere);
    let mut renderer = renderer(packed, tenths());
    assert_eq!((colour(&mut renderer), renderer.state().health.problems().count()), ([0, 0, 255], 0));
}

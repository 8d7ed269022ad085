use super::*;
use framefan::Easing;

#[test]
fn a_value_glides_with_its_easing_until_it_is_set_again() {
    let folder = ShowFolder::new();
    let mut renderer = folder.stack("{ source = 'black.png' }, { name = 'lamp', source = 'white.png', opacity = 0 }");
    for (easing, from, quarter) in [
        (Easing::Linear, 0.0, 0.25),
        (Easing::In, 0.0, 0.0625),
        (Easing::Out, 0.0, 0.4375),
        (Easing::InOut, 0.2, 0.325),
    ] {
        renderer.send(Command::set("lamp.opacity", from)).unwrap();
        renderer.send(Command::set("lamp.opacity", 1).over(Duration::from_millis(400), easing)).unwrap();
        let levels: Vec<_> = (0..6).map(|_| colour(&mut renderer)[0]).collect();
        assert_near(
            [levels[0], levels[1], levels[4], levels[5]],
            [encoded(from), encoded(quarter), 255, 255],
            1,
            &format!("{easing:?}"),
        );
    }
    renderer.send(Command::set("lamp.opacity", 0).over(Duration::from_secs(9), Easing::Linear)).unwrap();
    renderer.send(Command::set("LAMP.opacity", 0.5)).unwrap();
    colour(&mut renderer);
    assert_eq!(value(&renderer, "lamp.opacity"), [0.5]);
    let refusal = renderer.send(Command::set("lamp.mode", "add").over(Duration::from_secs(1), Easing::Linear));
    assert!(refusal.unwrap_err().to_string().contains("cannot glide"));
}

#[test]
fn a_plain_shaders_parameter_glides_too() {
    let folder = ShowFolder::new();
    let mut renderer = renderer(folder.0.path().join("gauge.wgsl"), tenths().canvas(Size::new(4, 4)));
    renderer.send(Command::set("level", 1).over(Duration::from_secs(1), Easing::Linear)).unwrap();
    assert_near([(0..6).map(|_| colour(&mut renderer)[0]).max().unwrap()], [encoded(0.5)], 1, "halfway");
}

#[test]
fn keyframes_move_a_layer_between_pixels_and_a_set_value_takes_over() {
    let folder = ShowFolder::new();
    let keyframes = "[{ at = 2, rect = [5, 0, 8, 32], ease = 'linear' }, { at = 1, rect = [0, 0, 8, 32] }]";
    let mut renderer = folder.stack(&format!(
        "{{ source = 'black.png' }}, {{ name = 'bar', source = 'color:#ffffff', keyframes = {keyframes} }}"
    ));
    for (tenths, left) in [(0, 0.0), (11, 0.5), (14, 2.0), (30, 5.0)] {
        renderer.seek(Duration::from_millis(tenths * 100));
        let [edge] = next(&mut renderer, [(left as u32, 16)]);
        assert!((value(&renderer, "bar.rect")[0] - left).abs() < 1e-9);
        assert_near([edge[0]], [encoded(1.0 - left.fract())], 1, "its edge");
    }
    renderer.send(Command::set("bar.rect", "40,0,8,32")).unwrap();
    assert_eq!(next(&mut renderer, [(6, 16), (40, 16)]), [[0, 0, 0, 255], WHITE]);
}

#[test]
fn conditions_read_layers_and_text_and_only_named_layer_values_are_inherited() {
    let folder = ShowFolder::new();
    let mut renderer = folder.play_second(
        "state.word = 'wait'
         clips.a.layers = [{ name = 'logo', source = 'red.png' }]
         clips.b.layers = [{ name = 'logo', source = 'red.png', opacity = 0.9 }]
         clips.c.layers = [{ name = 'logo', source = 'red.png' }]
         links = [
           { from = 'a', to = 'b', when = 'logo.opacity < 0.5' },
           { from = 'b', to = 'c', when = \"word == 'stop and go.now'\", inherit = ['logo.opacity', 'word'] },
         ]",
    );
    assert_eq!(clips(&mut renderer, 2), "aa");
    renderer.send(Command::set("logo.opacity", 0.2)).unwrap();
    assert_eq!((clips(&mut renderer, 2), value(&renderer, "logo.opacity")), ("bb".into(), vec![0.9]));
    renderer.send(Command::set("word", "stop and go.now")).unwrap();
    assert_eq!((clips(&mut renderer, 2), value(&renderer, "logo.opacity")), ("cc".into(), vec![0.9]));
    assert_eq!(renderer.state().parameters[0].text.as_deref(), Some("stop and go.now"));
}

#[test]
fn what_is_set_holds_against_keyframes_and_outlasts_a_tile_being_closed() {
    let folder = ShowFolder::new();
    let mut renderer = folder.play_second(
        "clips.a = { grid = '1x1', layers = [
           { name = 's', source = 'gauge.wgsl', keyframes = [{ at = 0, opacity = 1 }, { at = 1, opacity = 0 }] },
           { source = 'blue.png' }] }",
    );
    ["s.opacity", "s.level"].into_iter().for_each(|name| renderer.send(Command::set(name, 1)).unwrap());
    assert_eq!([20, 110, 190, 200].map(|tenths| colour_at(&mut renderer, tenths)[0]), [255, 0, 0, 255]);
}

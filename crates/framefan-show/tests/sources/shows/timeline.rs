use super::*;
use crate::video::{COUNTING, ffmpeg};
use framefan_show::timeline::{Clip, Link, Show};
use std::time::Duration;

#[test]
fn a_video_fades_into_a_scene_that_is_entered_at_its_first_second() {
    let folder = ShowFolder::new();
    ffmpeg(folder.0.path(), "intro.mp4", "-f lavfi -i color=white:s=64x36:r=25:d=5");
    let text = "version = 1\ncanvas = \"1920x1080\"\nstart = \"intro\"\n\n[clips.intro]\nsource = \"intro.mp4\"\n\n\
                [clips.main]\nsource = \"nebula\"\n\n[[links]]\nfrom = \"intro\"\nto = \"main\"\nwhen = \"time >= 3\"\n\
                at = 1.0      # enter the clip at this second\nfade = 0.5\n";
    let path = folder.write("show.toml", text);
    let small = || tenths().canvas(Size::new(160, 90));
    assert_eq!(framefan_show::open(&path).unwrap().info().size, Size::new(1920, 1080));
    let mut show = renderer(path, small());
    let mut nebula = renderer("nebula", small());
    assert_near(colour_at(&mut show, 29), [255; 3], 1, "before the fade");
    assert_eq!(clips(&mut show, 5), "MMMMM");
    nebula.seek(Duration::from_millis(1500));
    assert_eq!(show.next_frame().unwrap().to_rgba(), nebula.next_frame().unwrap().to_rgba());
}

#[test]
fn a_fade_mixes_in_linear_light_whether_clips_are_drawn_or_in_memory() {
    let folder = ShowFolder::new();
    for (to, set) in [("red.png", ""), ("gauge.wgsl", ", set.level = 1")] {
        let mut show = folder.play(&format!(
            "clips.a.source = 'blue.png'\nclips.b = {{ source = '{to}'{set} }}
             links = [{{ from = 'a', to = 'b', when = 'time >= 0.2', fade = 1 }}]"
        ));
        for frame in 0..14 {
            let [red, _, blue] = colour(&mut show);
            let share = (f64::from(frame - 2) / 10.0).clamp(0.0, 1.0);
            assert_near([red, blue], [encoded(share), encoded(1.0 - share)], 1, &format!("{to}, frame {frame}"));
        }
    }
}

#[test]
fn gl_and_isf_transitions_get_both_clips_their_progress_and_their_parameters() {
    let folder = ShowFolder::new();
    folder.write(
        "wipe.glsl",
        "uniform float lead; // = 0.0\n\
         vec4 transition(vec2 uv) { return uv.x < progress + lead ? getToColor(uv) : getFromColor(uv); }",
    );
    folder.write(
        "wipe.fs",
        r#"/*{"INPUTS": [{"NAME": "startImage", "TYPE": "image"}, {"NAME": "endImage", "TYPE": "image"},
           {"NAME": "progress", "TYPE": "float"}, {"NAME": "lead", "TYPE": "float", "DEFAULT": 0}]}*/
           void main() { gl_FragColor = isf_FragNormCoord.x < progress + lead
               ? IMG_THIS_PIXEL(endImage) : IMG_THIS_PIXEL(startImage); }"#,
    );
    for transition in ["wipe.glsl", "wipe.fs"] {
        let mut show = folder.play(&format!(
            "clips.a.source = 'blue.png'\nclips.b.source = 'red.png'
             links = [{{ from = 'a', to = 'b', when = 'true', transition = '{transition}', set.lead = 0.25 }}]"
        ));
        show.seek(Duration::from_millis(500));
        let frame = show.next_frame().unwrap();
        assert_eq!([11, 12].map(|x| pixel(&frame, x, 4)), [[255, 0, 0, 255], [0, 0, 255, 255]], "{transition}");
    }
}

#[test]
fn a_clip_that_links_to_itself_runs_twice_at_two_times() {
    let mut show = ShowFolder::new().play(
        "clips.a.source = 'testcard'\nlinks = [{ from = 'a', to = 'a', when = 'time >= 0.5', fade = 0.2, hold = 0 }]",
    );
    assert_eq!(clips(&mut show, 13), "aaaaaAAaaaAAa");

    let folder = ShowFolder::new();
    let mut show =
        folder.play("clips.a.source = 'gauge.wgsl'\nlinks = [{ from = 'a', to = 'a', when = 'time >= 4', fade = 2 }]");
    assert_near([colour_at(&mut show, 50)[1]], [encoded((0.5 + 0.1) / 2.0)], 1, "half way");
}

#[test]
fn the_first_matching_link_wins_and_a_hold_follows_the_fade() {
    let folder = ShowFolder::new();
    let mut show = folder.play(
        "clips = { a.source = 'red.png', b.source = 'blue.png', c.source = 'white.png' }
         links = [{ from = 'a', to = 'b', when = 'time >= 0.1', fade = 0.4 }, { from = 'a', to = 'c', when = 'time > 0.0995' },
                  { from = 'b', to = 'c', when = 'true' }]",
    );
    assert_eq!(clips(&mut show, 9), "aBBBBbbcc");
}

#[test]
fn a_cue_that_arrives_during_a_transition_is_kept() {
    let folder = ShowFolder::new();
    let mut show = folder.play(
        "clips = { a.source = 'red.png', b.source = 'blue.png', c.source = 'white.png' }
         links = [{ from = 'a', to = 'b', cue = 'next', fade = 0.2 }, { from = 'b', to = 'c', cue = 'next' }]",
    );
    assert_eq!(clips(&mut show, 3), "aaa");
    show.send(Command::cue("next")).unwrap();
    assert_eq!(clips(&mut show, 1), "B");
    show.send(Command::cue("NEXT")).unwrap();
    assert_eq!(clips(&mut show, 4), "Bbcc");
    assert!(show.send(Command::cue("nxt")).unwrap_err().to_string().contains("the source has next"));
}

#[test]
fn state_is_inherited_by_name_renamed_or_left_behind_and_conditions_read_it() {
    let folder = ShowFolder::new();
    for (inherit, level) in
        [("true", 0.5), ("false", 0.0), ("['other']", 0.0), ("['level']", 0.5), ("{ level = 'other' }", 0.25)]
    {
        let mut show = folder.play(&format!(
            "clips.a = {{ source = 'white.png', state = {{ level = 0, other = 0.25 }} }}\nclips.b.source = 'gauge.wgsl'
             links = [{{ from = 'a', to = 'b', when = 'level > 0.4', inherit = {inherit} }}]"
        ));
        assert_eq!(clips(&mut show, 3), "aaa");
        show.send(Command::set("level", 0.5)).unwrap();
        colour(&mut show);
        assert_near([colour(&mut show)[0]], [encoded(level)], 1, inherit);
    }
}

#[test]
fn videos_of_other_sizes_and_rates_follow_one_another_with_every_frame_and_no_gap() {
    let folder = ShowFolder::new();
    ffmpeg(folder.0.path(), "a.mkv", &format!("-f lavfi -i {COUNTING} -frames:v 5 -c:v ffv1"));
    ffmpeg(folder.0.path(), "b.mkv", "-f lavfi -i nullsrc=s=30x60:r=50:d=0.12,format=gray,geq=lum=200 -c:v ffv1");
    let path = folder.show(
        "clips = { a.source = 'a.mkv', b.source = 'b.mkv' }
         links = [{ from = 'a', to = 'b' }, { from = 'b', to = 'a', at = 0.08 }]",
    );
    let mut show = renderer(path, Settings::new().fps(Rate::new(25, 1)));
    let levels: Vec<_> = (0..15).map(|_| (colour(&mut show)[1] + 5) / 10).collect();
    assert_eq!(levels, [0, 1, 2, 3, 4, 20, 20, 20, 2, 3, 4, 20, 20, 20, 2]);
}

#[test]
fn the_time_of_day_is_virtual_when_rendering() {
    let folder = ShowFolder::new();
    let mut show = folder.play(
        "clips = { day.source = 'white.png', night.source = 'black.png' }
         links = [{ from = 'day', to = 'night', when = \"clock >= '12:00:01' and weekday == 'sat'\" }]",
    );
    assert_eq!(clips(&mut show, 12), "ddddddddddnn");
}

#[test]
fn a_late_start_lands_on_the_frame_that_playing_through_gives() {
    let folder = ShowFolder::new();
    let body = "clips = { a.source = 'gauge.wgsl', b = { source = 'blue.png', duration = 0.75 } }
        links = [{ from = 'a', to = 'b', when = 'time >= 1.25', fade = 0.5 }, { from = 'b', to = 'a', at = 0.5, fade = 0.3 }]";
    let mut through = folder.play(body);
    let played: Vec<_> = (0..60).map(|_| colour(&mut through)).collect();
    for frame in [14, 21, 44, 59] {
        assert_eq!(colour_at(&mut folder.play(body), frame), played[frame as usize], "frame {frame}");
    }
    // The loop takes 1.5 s, and this is ten years on.
    assert_eq!(colour_at(&mut folder.play(body), 44 + 15 * 210_000_000), played[44]);
}

#[test]
fn a_clip_that_fails_is_reported_and_replaced_and_the_loop_goes_on() {
    let folder = ShowFolder::new();
    folder.write("broken.mp4", "not a video");
    for source in ["broken.mp4", "missing.mp4"] {
        let mut show = folder.play(&format!(
            "fallback = 'blue.png'\nclips = {{ a = {{ source = 'red.png', duration = 1 }}, b.source = '{source}' }}
             links = [{{ from = 'a', to = 'b' }}, {{ from = 'b', to = 'a' }}]"
        ));
        assert_eq!([5, 15, 45].map(|frame| colour_at(&mut show, frame)), [[255, 0, 0], [0, 0, 255], [255, 0, 0]]);
        let errors = show.state().errors;
        assert!(errors.len() == 1 && errors[0].message.contains("clip 'b' is replaced"), "{errors:?}");
    }
}

#[test]
fn a_show_built_in_rust_opens_only_the_clips_that_play() {
    let opened = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let show = (0..1000).fold(Show::new().canvas((16, 8)), |show, index| {
        let opened = opened.clone();
        let clip = Clip::from_fn(move || {
            opened.lock().unwrap().push(index);
            framefan_show::open("testcard")
        });
        let link = Link::new(format!("c{index}"), format!("c{}", (index + 1) % 1000));
        show.clip(format!("c{index}"), clip.duration(1.0)).link(link)
    });
    let mut show = Renderer::new(&GPU, show.play().unwrap(), tenths()).unwrap();
    colour_at(&mut show, 5005);
    assert_eq!(show.state().timeline.unwrap().clip, "c500");
    assert_eq!(*opened.lock().unwrap(), [0, 500]);
}

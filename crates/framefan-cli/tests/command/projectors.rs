//! Lining projectors up while a show runs.

use super::{
    remote::{ends_well, show},
    shows::{BLUE, CLIPS, RED, turns, write_show},
    xvfb::Xvfb,
    *,
};
use serde_json::json;

const RED_TO_BLUE: &str = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

#[test]
fn a_window_follows_its_lut_file_and_commands() {
    for route in ["bitmap", "gpu"] {
        let x = Xvfb::start();
        let write_lut = |text: &str| std::fs::write(x.path().join("a.cube"), text).unwrap();
        write_show(x.path(), &format!("{CLIPS}\noutputs = [{{ name = 'left.1', lut = 'a.cube' }}]"));
        let (show, client) = show(&x, &format!("show.toml --route {route}"));
        turns(&x, "left.1", RED);
        write_lut(RED_TO_BLUE);
        turns(&x, "left.1", BLUE);
        write_lut("LUT_3D_SIZE 2\n0 0 zero");
        eventually(|| client.get("/api/v1/state").body.contains("a.cube: line 2"));
        turns(&x, "left.1", BLUE);
        write_lut("LUT_1D_SIZE 2\n0 1 0\n0 1 0");
        turns(&x, "left.1", [0, 255, 0]);

        let adjust = |name, value| client.outcome(json!({ "command": "adjust", "name": name, "value": value }));
        assert_eq!(adjust("left.1.lut", json!(false)), "applied: ");
        turns(&x, "left.1", RED);
        assert_eq!(client.state()["adjustments"], json!([{ "output": "left.1", "name": "lut", "value": "false" }]));
        assert_eq!(adjust("corners", json!([[0, 0], [0.2, 0], [0.2, 1], [0, 1]])), "applied: ");
        turns(&x, "left.1", [0; 3]);
        eventually(|| client.snapshot("output=left.1") == x.look(x.window("left.1")));
        assert_eq!(adjust("brightness", json!(7)), "an error: the brightness is from 0 to 1");
        client.command(json!({ "command": "adjust", "name": "reset", "output": "left.1" }));
        turns(&x, "left.1", [0, 255, 0]);
        ends_well(show);
    }
}

#[test]
fn flags_line_up_plain_windows() {
    let x = Xvfb::start();
    std::fs::write(x.path().join("a.cube"), RED_TO_BLUE).unwrap();
    std::fs::write(x.path().join("a.data"), "2\n2 2\n-.5 -.5 0 0 1\n.5 -.5 1 0 1\n-.5 .5 0 1 1\n.5 .5 1 1 1\n")
        .unwrap();
    let (show, _) = show(&x, "color:#ff0000 --lut a.cube --mesh a.data");
    turns(&x, "window 1", BLUE);
    assert_eq!(x.look(x.window("window 1")).get_pixel(2, 2).0, [0; 3]);
    ends_well(show);
}

use super::*;

#[test]
fn a_snapshot_is_the_canvas_or_what_one_output_shows() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 64, 32);
    let outputs = "{ name = 'Left 主', size = '40x80', crop = [0, 0, 20, 10], rotate = 90 }, { name = 'own', source = 'color:#0000ff', size = '32x18' }";
    std::fs::write(
        x.path().join("a.toml"),
        format!("version = 2\ncanvas = '64x32'\nclips.a.source = 'board.png'\noutputs = [{outputs}]"),
    )
    .unwrap();
    let (show, client) = show(&x, "a.toml");
    let left = "output=left%20%E4%B8%BB";
    eventually(|| {
        client.snapshot("") == board
            && client.snapshot(left) == x.look(x.window("Left 主"))
            && client.snapshot(left).width() == 40
    });
    eventually(|| client.snapshot("output=own").get_pixel_checked(16, 9).is_some_and(|pixel| pixel.0 == [0, 0, 255]));
    assert_eq!(client.snapshot("format=JPG&size=32x32").dimensions(), (32, 16));

    client.command(json!({ "command": "blackout", "value": true, "output": "own" }));
    client.command(json!({ "command": "pause", "value": true }));
    eventually(|| client.snapshot("output=own") == RgbImage::new(32, 18));
    assert!(client.snapshot("") == board && client.stats().outputs.len() == 2);
    let status = |query| client.get(&format!("/api/v1/snapshot?{query}")).status;
    assert_eq!(["output=none", "format=gif", "size=0x0", "size=9999x9999"].map(status), [404, 400, 400, 400]);
    show.interrupt();
}

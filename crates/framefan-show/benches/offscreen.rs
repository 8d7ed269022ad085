//! What `nebula` costs a frame with 1 and with 100 outputs of 960x540 that are textures.
//!
//! `cargo bench -p framefan-show --bench offscreen`

use framefan::{Engine, Gpu, Output, Rate, Result, Settings, Size, internal::Target};
use std::{thread::sleep, time::Duration};

fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    let mut alone = None;
    for count in [1, 100] {
        let engine = Engine::start(&gpu, framefan_show::open("nebula")?, Settings::new().fps(Rate::new(1000, 1)))?;
        for _ in 0..count {
            engine
                .add(Output::texture(Target::new(&gpu, "output", Size::new(960, 540), gpu.canvas_format()).texture))?;
        }
        sleep(Duration::from_secs(2));
        engine.restart_stats();
        sleep(Duration::from_secs(5));
        // Each frame waits for the GPU, so this covers the copies of the frame before as well.
        let cost = engine.stats().render_ms.p50;
        let ratio = cost / *alone.get_or_insert(cost);
        println!("{}, {count:3} outputs: {cost:.2} ms a frame, {ratio:.2}x one output", gpu.adapter().name);
    }
    Ok(())
}

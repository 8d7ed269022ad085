//! How long a small pass waits behind a slow render, by where it is submitted.
//!
//! `cargo bench -p framefan --bench queues`

use framefan::{Gpu, Size, render, wgpu};
use std::{
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    time::{Duration, Instant},
};

const SLOW_RENDER: Duration = Duration::from_millis(28);

const WGSL: &str = "
@group(0) @binding(0) var<uniform> rounds: vec4u;
@fragment fn churn(pixel: Covered) -> @location(0) vec4f {
    var point = pixel.uv;
    for (var round = 0u; round < rounds.x; round++) { point = sin(point.yx * 3.1 + 0.7); }
    return vec4f(point, 0.0, 1.0);
}";

/// A pass of adjustable cost, which returns how long it took to finish.
fn pass(gpu: &Gpu, size: Size) -> impl Fn(u32) -> Duration + Sync + use<> {
    let (gpu, target) = (gpu.clone(), render::Target::new(gpu, "target", size, gpu.canvas_format()));
    let pipeline =
        render::pipeline(&gpu, &render::shader(&gpu, "churn", WGSL), ["cover", "churn"], &[], gpu.canvas_format());
    let uniform = render::uniform(&gpu, &[0u32; 4]);
    let group = render::bind(&gpu, &pipeline, &[uniform.as_entire_binding()]);
    move |rounds| {
        let started = Instant::now();
        gpu.queue().write_buffer(&uniform, 0, bytemuck::bytes_of(&[rounds; 4]));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        render::draw(&mut target.clear_pass(&mut encoder), &pipeline, &group, 3);
        let submission_index = gpu.queue().submit([encoder.finish()]);
        gpu.device().poll(wgpu::PollType::Wait { submission_index, timeout: None }).expect("a working GPU");
        started.elapsed()
    }
}

fn devices_of_one_instance() -> [Gpu; 2] {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
    [(); 2].map(|()| {
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).expect("a device");
        Gpu::from_wgpu(instance.clone(), adapter.clone(), device, queue)
    })
}

fn main() {
    let [first, second] = devices_of_one_instance();
    let apart = Gpu::open().expect("an adapter");
    let slow = pass(&first, Size::new(480, 270));
    let mut rounds = 8;
    slow(rounds);
    while slow(rounds) < SLOW_RENDER {
        rounds += rounds / 4;
    }
    println!("{}: a 160x90 pass beside a render of {:.0?}", first.adapter().name, slow(rounds));
    for (place, gpu) in [("the same device", &first), ("a second device", &second), ("a second instance", &apart)] {
        let small = pass(gpu, Size::new(160, 90));
        let done = AtomicBool::new(false);
        let mut waits: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| std::iter::repeat_with(|| slow(rounds)).any(|_| done.load(SeqCst)));
            let waits = (0..100).map(|_| small(0)).inspect(|_| std::thread::sleep(Duration::from_millis(11))).collect();
            done.store(true, SeqCst);
            waits
        });
        waits.sort();
        println!("{place:18} p50 {:5.1?}  p90 {:5.1?}", waits[50], waits[90]);
    }
}

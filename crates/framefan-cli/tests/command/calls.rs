use super::{process::run, *};

#[test]
fn wrong_calls_end_with_status_2_and_name_the_limit() {
    let folder = folder();
    for (call, words) in [
        ("show clock --windows 257", "limit is 256"),
        ("show clock --windows 0", "nothing to show in"),
        ("show clock --size 99999x5", "1 to 16384"),
        ("show clock --canvas big", "like 1920x1080"),
        ("show clock --fps 5000", "1 to 1000"),
        ("show clock --fps nan", "like 60"),
        ("show clock --duration 1e99", "100 years"),
        ("show clock --fit zoom", "fit, fill, stretch or 1:1"),
        ("render clock --out a.mkv", "--frames"),
        ("render clock --out a.png --frames 2", "one frame"),
    ] {
        let printed = run(folder.path(), call, 2);
        assert!(printed.contains(words), "{call}: {printed}");
    }
}

#[test]
fn what_is_missing_gets_one_message_with_the_remedy() {
    let folder = folder();
    video(folder.path(), 1);
    for (call, (variable, value), words) in [
        ("show clock", ("LANG", "C"), "xvfb-run"),
        ("render clock --out a.png", ("VK_ICD_FILENAMES", "none.json"), "mesa-vulkan-drivers"),
        ("render clock --out a.png --adapter abacus", ("LANG", "C"), "choose one of 0: "),
        ("render clip.mp4 --out a.png", ("PATH", ""), "Install FFmpeg"),
        ("render clock --out nowhere/a.png", ("LANG", "C"), "folder does not exist"),
        ("show clock --stats nowhere/a.json", ("LANG", "C"), "folder does not exist"),
    ] {
        let printed = Running::start(framefan(folder.path(), call).env(variable, value)).ends_with(1);
        assert!(printed.contains(words) && printed.lines().count() == 1, "{call}: {printed}");
    }
}

#[test]
fn list_works_with_no_display() {
    let printed = run(folder().path(), "list", 0);
    assert!(printed.contains("Adapters\n  0: ") && printed.contains("there is no display"), "{printed}");
}

#[test]
fn a_second_ctrl_c_ends_a_command_whose_output_nobody_reads() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = folder();
    let (mut reader, writer) = std::io::pipe().unwrap();
    rustix::pipe::fcntl_setpipe_size(&writer, 4096).unwrap();
    let mut stuck = framefan(folder.path(), "completions bash").stdout(writer).spawn().unwrap();
    // Once it prints, it handles Ctrl-C.
    std::io::Read::read_exact(&mut reader, &mut [0]).unwrap();
    eventually(|| {
        kill_process(Pid::from_child(&stuck), Signal::INT).unwrap();
        stuck.try_wait().unwrap().is_some()
    });
    assert_eq!(stuck.wait().unwrap().code(), Some(1));
}

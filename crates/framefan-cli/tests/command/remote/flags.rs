use super::{process::run, *};
use std::net::TcpListener;

#[test]
fn a_show_with_no_display_binds_loopback_alone_and_takes_its_token_from_the_environment() {
    let folder = folder();
    let mut command = framefan(folder.path(), "show clock --windows 0 --web 0 --osc 0");
    let show = Running::start(command.env("FRAMEFAN_WEB_TOKEN", "correct-horse"));
    let web = announced(&show, "http://");
    let osc = announced(&show, "udp://");
    assert_eq!(show.bound_addresses(), [web, osc].map(|address| format!("0100007F:{:04X}", address.port())));

    let client = Client(web);
    client.get("/health").refuses(401, "token");
    assert_eq!(client.page("stream?token=correct-horse", 960, 60).frame().len(), 960 * 60 * 4);
    assert!(!show.interrupt().contains("correct-horse"));
}

#[test]
fn wrong_flags_say_what_is_wrong() {
    let folder = folder();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (flags, status, words) in [
        ("--web 0.0.0.0:0", 2, "needs a token; give --web-token"),
        ("--web 0 --web-token short", 2, "12 to 256"),
        ("--web 0 --web-host stage:80", 2, "not a host name"),
        ("--web 65536", 2, "not an address"),
        ("--osc localhost", 2, "not an address"),
        ("--web-token correct-horse", 2, "--web <ADDRESS>"),
        (&format!("--web {}", taken.local_addr().unwrap()), 1, "cannot listen on"),
    ] {
        let printed = run(folder.path(), &format!("show clock --windows 0 {flags}"), status);
        assert!(printed.contains(words), "{flags}: {printed}");
    }
}

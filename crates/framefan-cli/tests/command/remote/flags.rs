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
        ("--web 0 --edit", 2, "only a show file can be edited"),
        ("--web 0 --edit --web-token correct-horse", 2, "give --web-edit-token"),
        ("--web 0 --edit --web-host stage.test", 2, "give --web-edit-token"),
        ("--web 0 --web-edit-token correct-horse", 2, "editing is off"),
        ("--web 0 --web-token correct-horse --web-view-token correct-horse", 2, "must differ"),
        ("--web 0 --web-cert none.pem --web-key none.pem", 2, "cannot read a certificate"),
        ("--web 65536", 2, "not an address"),
        ("--osc localhost", 2, "not an address"),
        ("--web-token correct-horse", 2, "--web <ADDRESS>"),
        (&format!("--web {}", taken.local_addr().unwrap()), 1, "cannot listen on"),
    ] {
        let printed = run(folder.path(), &format!("show clock --windows 0 {flags}"), status);
        assert!(printed.contains(words), "{flags}: {printed}");
    }
}

#[test]
fn https_is_served_from_a_certificate_and_its_key() {
    let folder = folder();
    certify(folder.path());
    let flags = "show clock --canvas 16x16 --windows 0 --web 0 --web-token correct-horse --web-cert cert.pem";
    assert!(run(folder.path(), &format!("{flags} --web-key ca.key"), 2).contains("cannot use cert.pem with ca.key"));
    let show = Running::start(&mut framefan(folder.path(), &format!("{flags} --web-key key.pem")));
    let address = announced(&show, "https://");
    let request = folder.path().join("request");
    std::fs::write(
        &request,
        format!("GET /health?token=correct-horse HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n"),
    )
    .unwrap();
    let mut client = std::process::Command::new("openssl");
    client.args(format!("s_client -quiet -verify_return_error -CAfile ca.pem -connect {address}").split(' '));
    let answer = Running::start(client.current_dir(&folder).stdin(std::fs::File::open(request).unwrap())).ends_with(0);
    assert!(answer.contains("200 OK") && answer.contains("; Secure"), "{answer}");
}

//! Passwords, credentials files and TLS.

use super::*;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use nkeys::KeyPair;

#[test]
fn a_node_gets_in_by_password_and_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    certify(folder);
    let [certificate, key, authority] = ["cert.pem", "key.pem", "ca.pem"].map(|name| folder.join(name));
    let nats = Nats::start(&format!(
        "tls {{ cert_file: {certificate:?}, key_file: {key:?}, ca_file: {authority:?}, verify: true }}\n\
         authorization {{ user: stage, password: \"p@ss word\" }}"
    ));
    write_show(folder);
    let url = |password| format!("--cluster tls://stage:{password}@127.0.0.1:{}", nats.port);
    let (right, own) = (url("p%40ss%20word"), "--cluster-cert cert.pem --cluster-key key.pem");
    for wrong in [
        format!("{} --cluster-ca ca.pem {own}", url("guess")),
        format!("{right} {own}"),
        format!("{right} --cluster-ca ca.pem"),
    ] {
        assert!(publish(folder, &wrong, 1).contains("cannot reach the cluster"));
    }
    let access = format!("{right} --cluster-ca ca.pem {own}");
    publish(folder, &access, 0);
    let (node, client) = served(&mut framefan(folder, &format!("show {access} --node left --windows 0 --mute")));
    send(&client, json!({ "command": "next" }));
    assert!(!node.interrupt().contains("p%40ss"));
}

#[test]
fn a_credentials_file_gets_in() {
    let [operator, account, system, user] =
        [KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_account(), KeyPair::new_user()];
    let token = |issuer: &KeyPair, subject: &KeyPair, mut claims: Value| {
        claims["version"] = 2.into();
        let parts = [
            json!({ "typ": "JWT", "alg": "ed25519-nkey" }),
            json!({ "iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims }),
        ];
        let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
    };
    let limits = ["subs", "data", "payload", "conn", "mem_storage", "disk_storage", "streams", "consumer"]
        .map(|limit| (limit, -1));
    let nats = Nats::start(&format!(
        "operator: {}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload: {{ {1}: {}, {}: {} }}",
        token(&operator, &operator, json!({ "type": "operator" })),
        system.public_key(),
        token(&operator, &system, json!({ "type": "account" })),
        account.public_key(),
        token(&operator, &account, json!({ "type": "account", "limits": Value::from_iter(limits) })),
    ));
    let claims = token(&account, &user, json!({ "type": "user", "subs": -1, "data": -1, "payload": -1 }));
    let block = |name, text| format!("-----BEGIN {name}-----\r\n{text}\r\n------END {name}------\r\n");
    let folder = folder();
    std::fs::write(
        folder.path().join("user.creds"),
        [block("NATS USER JWT", claims), block("USER NKEY SEED", user.seed().unwrap())].concat(),
    )
    .unwrap();
    write_show(folder.path());
    publish(folder.path(), &format!("--cluster {}", nats.url()), 1);
    publish(folder.path(), &format!("--cluster {} --cluster-creds user.creds", nats.url()), 0);
}

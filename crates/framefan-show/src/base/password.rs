//! Keeps the secrets in a URL out of messages.

/// Shorter values of a query are no secrets, and would be found all over a message.
const SHORTEST_VALUE: usize = 4;

/// A URL with no user, password or query, any of which may be a secret. Other text stays as it is.
pub(crate) fn without_secrets(text: &str) -> String {
    let with_one_slash =
        || text.split_once(":/").filter(|(_, rest)| rest.split_once('@').is_some_and(|(user, _)| user.contains(':')));
    let Some((scheme, rest)) = text.split_once("://").or_else(with_one_slash) else { return text.to_owned() };
    // A password may have any character, and so may a query. Where they cannot be told apart, nothing is kept.
    let (user, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let place = if user.contains('?') && user.contains('=') { "…" } else { place };
    match place.split_once(['?', '#', ' ']) {
        Some((place, _)) => format!("{scheme}://{place}?…"),
        None => format!("{scheme}://{place}"),
    }
}

/// As [`without_secrets`], for a place to stream to. RTMP services take their key after the first part of the path.
pub(crate) fn without_key(text: &str) -> String {
    let safe = without_secrets(text);
    let is_rtmp = safe.trim_start().to_lowercase().starts_with("rtmp");
    let mut parts = safe.split_inclusive('/').filter(|part| *part != "/");
    let key = parts.nth(3).filter(|_| is_rtmp).map(|key| key.as_ptr().addr() - safe.as_ptr().addr());
    key.map_or(safe.clone(), |start| format!("{}…", &safe[..start]))
}

/// Another program's `message` about `url`, which may quote any part of it.
pub(crate) fn scrub(message: &str, url: &str) -> String {
    let rest = url.split_once("://").map_or("", |(_, rest)| rest);
    let user = rest.rsplit_once('@').map_or("", |(user, _)| user);
    let query = rest.split_once(['?', '#', ' ']).map_or("", |(_, query)| query);
    let values = query.split(['&', ' ']).map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
    let values =
        values.flat_map(|value| value.split([':', ',']).chain([value])).filter(|value| value.len() >= SHORTEST_VALUE);
    let password = user.split_once(':').map_or(user, |(_, password)| password);
    let mut secrets: Vec<_> = password
        .split(['/', '?', '#', '@'])
        .chain([password])
        .chain(values)
        .flat_map(|secret| {
            [secret.to_owned(), percent_encoding::percent_decode_str(secret).decode_utf8_lossy().into_owned()]
        })
        .collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let message = message.replace(&format!("{url}: "), "").replace(url, "it");
    secrets.iter().filter(|secret| !secret.is_empty()).fold(message, |message, secret| message.replace(secret, "…"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_part_of_a_secret_is_left_wherever_it_stands(secret in "ZQXJ[ZQ@/?#:%=]{0,6}ZQXJ", place in 0..4usize) {
            let url = ["rtsp://me:$@cam/a", "srt://cam:9?passphrase=$", "srt://cam:9?streamid=read:a:me:$&x=1", "http://cam/a?token=$"][place].replace('$', &secret);
            let told = format!("{}: {}", without_secrets(&url), scrub(&format!("{url}: bad '{secret}' in {url}"), &url));
            prop_assert!(!told.contains("ZQXJ"), "{told}");
        }
    }

    #[test]
    fn the_place_is_kept() {
        let names = ["rtsp://me:a@b@cam:554/main", "udp://@239.0.0.1:5000", "srt://cam:9?passphrase=abc", "a?.png"];
        assert_eq!(
            names.map(without_secrets),
            ["rtsp://cam:554/main", "udp://239.0.0.1:5000", "srt://cam:9?…", "a?.png"]
        );
        assert_eq!(["rtsp:/me:a@cam", "C:/me@home.png"].map(without_secrets), ["rtsp://cam", "C:/me@home.png"]);
    }
}

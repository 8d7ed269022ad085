//! From a datagram to commands.

use framefan::{Command, CommandForm};
use rosc::{OscMessage, OscPacket, OscType};
use std::time::{Duration, SystemTime};

const DEEPEST_BUNDLE: usize = 8;
const LARGEST_MESSAGE: usize = 2048;
const MOST_MESSAGES: usize = 1024;
const SECONDS_FROM_1900_TO_1970: u64 = 2_208_988_800;

/// A command, or why a well-formed message is none.
type Understood = Result<Command, String>;

/// A malformed packet gives no command at all. `now` tells which era a time tag is in.
pub(super) fn read(packet: &[u8], now: SystemTime) -> Result<Vec<Understood>, String> {
    let mut messages = Vec::new();
    unpack(packet, 0, None, now, &mut messages)?;
    let understand = |(message, at): (OscMessage, Option<SystemTime>)| {
        command(&message).transpose().map(|command| Ok(at.into_iter().fold(command?, Command::at)))
    };
    Ok(messages.into_iter().filter_map(understand).collect())
}

/// Bundles are walked here, since rosc recurses with no limit and drops broken elements silently.
fn unpack(
    packet: &[u8],
    depth: usize,
    at: Option<SystemTime>,
    now: SystemTime,
    messages: &mut Vec<(OscMessage, Option<SystemTime>)>,
) -> Result<(), String> {
    let Some(bundle) = packet.strip_prefix(b"#bundle\0") else {
        if packet.len() > LARGEST_MESSAGE || messages.len() == MOST_MESSAGES {
            return Err(format!(
                "the limits are {LARGEST_MESSAGE} bytes a message and {MOST_MESSAGES} messages a packet"
            ));
        }
        // Old senders write no type tags, and then the arguments cannot be told.
        let tags =
            packet.iter().position(|&byte| byte == 0).map(|end| end / 4 * 4 + 4).filter(|&tags| tags <= packet.len());
        let untagged = tags
            .filter(|&tags| packet.len().is_multiple_of(4) && packet.get(tags) != Some(&b','))
            .map(|tags| [&packet[..tags], b",\0\0\0"].concat());
        let packet = untagged.as_deref().unwrap_or(packet);
        return match packet.starts_with(b"/").then(|| rosc::decoder::decode_udp(packet)) {
            Some(Ok(([], OscPacket::Message(message)))) => {
                messages.push((message, at));
                Ok(())
            }
            _ => Err("it is not a well-formed message".to_owned()),
        };
    };
    if depth == DEEPEST_BUNDLE {
        return Err(format!("bundles are nested past the limit of {DEEPEST_BUNDLE}"));
    }
    let cut_short = || "a bundle is cut short".to_owned();
    let (tag, mut rest) = bundle.split_first_chunk().ok_or_else(cut_short)?;
    let at = at.max(time_of(u64::from_be_bytes(*tag), now));
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (element, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize).ok_or_else(cut_short)?;
        unpack(element, depth + 1, at, now, messages)?;
        rest = after;
    }
    Ok(())
}

/// The tag's seconds wrap in 2036, so it means the nearest time that fits. 1 means at once, and
/// some senders write 0 for that.
fn time_of(tag: u64, now: SystemTime) -> Option<SystemTime> {
    let now = now.duration_since(SystemTime::UNIX_EPOCH).ok().filter(|_| tag > 1)?.as_secs();
    let ahead = ((tag >> 32) as u32).wrapping_sub((now + SECONDS_FROM_1900_TO_1970) as u32).cast_signed();
    let nanos = ((tag & 0xffff_ffff) * 1_000_000_000) >> 32;
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(now.saturating_add_signed(ahead.into()), nanos as u32))
}

/// `None` for a button's release.
fn command(message: &OscMessage) -> Result<Option<Command>, String> {
    let unknown = || {
        format!(
            "'{:.80}' is unknown; addresses start with /framefan/ and a command, such as /framefan/cue",
            message.addr
        )
    };
    let path = message.addr.strip_prefix("/framefan/").ok_or_else(unknown)?;
    let (verb, name) = path.split_once('/').map_or((path, None), |(verb, name)| (verb, Some(name)));
    let form = Command::form(verb).map_err(|error| error.to_string())?;
    let (name, arguments) = match (form, name, &message.args[..]) {
        (
            CommandForm::Name(_) | CommandForm::OptionalName(_) | CommandForm::NameAndValue(_),
            None,
            [OscType::String(name), rest @ ..],
        ) => (Some(&**name), rest),
        (_, name, arguments) => (name, arguments),
    };
    let (arguments, glide) = split_glide(arguments)?;
    let command = match (form, name) {
        (CommandForm::NameAndValue(make), Some(name)) => Some(make(name, &text(arguments)?)),
        (CommandForm::Number(make), None) => {
            Some(make(text(arguments)?.parse().map_err(|_| format!("/framefan/{verb} takes one number"))?))
        }
        (CommandForm::OptionalName(make), Some(name)) => is_on(arguments)?.then(|| make(Some(name))),
        (CommandForm::OptionalName(make), None) => {
            Some(make(Some(&*text(arguments)?).filter(|number| !number.is_empty())))
        }
        (CommandForm::Name(make), Some(name)) => is_on(arguments)?.then(|| make(name)),
        (CommandForm::Switch(make), output) if output.is_none() || verb != "pause" => {
            Some(output.into_iter().fold(make(is_on(arguments)?), Command::output))
        }
        (CommandForm::Plain(make), None) => is_on(arguments)?.then(make),
        (_, None) => return Err(format!("/framefan/{verb} needs a name")),
        (_, Some(_)) => return Err(format!("/framefan/{verb} takes no name")),
    };
    command.map(|command| glide.iter().try_fold(command, |command, glide| with_glide(command, glide))).transpose()
}

/// The arguments before `over`, and the seconds and the easing after it.
fn split_glide(arguments: &[OscType]) -> Result<(&[OscType], Option<String>), String> {
    let over = arguments.array_windows().position(|[word, _]| matches!(word, OscType::String(word) if word == "over"));
    let Some(over) = over else { return Ok((arguments, None)) };
    Ok((&arguments[..over], Some(text(&arguments[over + 1..])?)))
}

fn with_glide(command: Command, glide: &str) -> Result<Command, String> {
    let (seconds, easing) = glide.split_once(',').map_or((glide, None), |(seconds, easing)| (seconds, Some(easing)));
    command.over_seconds(seconds.parse().unwrap_or(f64::NAN), easing).map_err(|error| error.to_string())
}

fn text(arguments: &[OscType]) -> Result<String, String> {
    let part = |argument: &OscType| match argument {
        OscType::Int(number) => Ok(number.to_string()),
        OscType::Long(number) => Ok(number.to_string()),
        OscType::Float(number) => Ok(number.to_string()),
        OscType::Double(number) => Ok(number.to_string()),
        OscType::Bool(on) => Ok(u8::from(*on).to_string()),
        OscType::String(text) => Ok(text.clone()),
        OscType::Color(colour) => {
            // Without its alpha, an opaque colour fits three components as well as four.
            let alpha = if colour.alpha == 255 { String::new() } else { format!("{:02x}", colour.alpha) };
            Ok(format!("#{:02x}{:02x}{:02x}{alpha}", colour.red, colour.green, colour.blue))
        }
        _ => Err("a value must be numbers, a string, true, false or a colour".to_owned()),
    };
    Ok(arguments.iter().map(part).collect::<Result<Vec<_>, _>>()?.join(","))
}

fn is_on(arguments: &[OscType]) -> Result<bool, String> {
    if matches!(arguments, [] | [OscType::Inf]) {
        return Ok(true);
    }
    let number = text(arguments).ok().and_then(|text| text.parse::<f64>().ok()).filter(|number| number.is_finite());
    number.map(|number| number != 0.0).ok_or_else(|| "a switch takes one number, true, false or nothing".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use OscType::{Bool, Float, Int};
    use proptest::prelude::*;

    fn message(address: &str, args: Vec<OscType>) -> Vec<u8> {
        rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.to_owned(), args })).unwrap()
    }

    fn bundle(tag: u64, elements: &[Vec<u8>]) -> Vec<u8> {
        let sized = elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes()[..], element].concat());
        b"#bundle\0".iter().copied().chain(tag.to_be_bytes()).chain(sized).collect()
    }

    fn unix(millis: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(millis)
    }

    fn tag(unix_seconds: u64) -> u64 {
        (unix_seconds + SECONDS_FROM_1900_TO_1970) << 32
    }

    #[test]
    fn a_message_with_no_type_tags_has_no_arguments() {
        for packet in [&b"/framefan/cue/go\0\0\0\0"[..], b"/framefan/cue/go\0\0\0\0\0\0\0\x01"] {
            assert_eq!(read(packet, SystemTime::now()), Ok(vec![Ok(Command::cue("go"))]));
        }
    }

    #[test]
    fn messages_become_commands() {
        let orange = OscType::Color(rosc::OscColor { red: 255, green: 128, blue: 0, alpha: 255 });
        for (address, arguments, expected) in [
            ("/framefan/set/tint", vec![Float(0.1), Int(1), Bool(false)], Some(Command::set("tint", "0.1,1,0"))),
            ("/framefan/set", vec!["a b".into(), orange], Some(Command::set("a b", "#ff8000"))),
            ("/framefan/cue/go", vec![], Some(Command::cue("go"))),
            (
                "/framefan/set/a.opacity",
                vec![Int(1), "over".into(), Float(0.5), "linear".into()],
                Some(Command::set("a.opacity", 1).over(Duration::from_millis(500), framefan::Easing::Linear)),
            ),
            ("/framefan/set/title", vec!["over".into()], Some(Command::set("title", "over"))),
            ("/framefan/seek", vec![Float(1.5)], Some(Command::seek(Duration::from_millis(1500)))),
            ("/framefan/next", vec![Float(0.0)], None),
            (
                "/framefan/go/b",
                vec!["over".into(), Int(2)],
                Some(Command::go("b").over(Duration::from_secs(2), framefan::Easing::InOut)),
            ),
            ("/framefan/focus/gate", vec![], Some(Command::focus(Some("gate")))),
            ("/framefan/focus", vec![Int(2)], Some(Command::focus(Some("2")))),
            ("/framefan/focus", vec![], Some(Command::focus(None))),
            ("/framefan/cue", vec!["幕".into(), Float(1.0)], Some(Command::cue("幕"))),
            ("/framefan/cue/go", vec![Float(0.0)], None),
            ("/framefan/pause", vec![Int(0)], Some(Command::pause(false))),
            ("/framefan/blackout", vec![Bool(true)], Some(Command::blackout(true))),
            ("/framefan/freeze/wall", vec![], Some(Command::freeze(true).output("wall"))),
            ("/framefan/cancel", vec![Float(1.0)], Some(Command::cancel())),
        ] {
            assert_eq!(read(&message(address, arguments), unix(0)), Ok(Vec::from_iter(expected.map(Ok))), "{address}");
        }
        for (address, arguments) in
            [("/cue/go", vec![]), ("/framefan/cue", vec![]), ("/framefan/pause", vec![Float(f32::NAN)])]
        {
            assert!(matches!(read(&message(address, arguments), unix(0)).as_deref(), Ok([Err(_)])), "{address}");
        }
    }

    #[test]
    fn time_tags_hold_on_both_sides_of_2036_and_inner_bundles_never_come_earlier() {
        let go = || message("/framefan/cue/go", vec![]);
        for seconds in [1_800_000_000, 2_085_978_495, 2_200_000_000] {
            let inner = [1, tag(seconds), tag(seconds + 9)].map(|tag| bundle(tag, &[go()]));
            let commands = read(&bundle(tag(seconds + 2) | 1 << 31, &inner), unix(seconds * 1000));
            let expected = [2500, 2500, 9000].map(|later| Ok(Command::cue("go").at(unix(seconds * 1000 + later))));
            assert_eq!(commands.unwrap(), expected);
        }
        assert_eq!(read(&bundle(1, &[go()]), unix(0)).unwrap(), [Ok(Command::cue("go"))]);
    }

    #[test]
    fn limits_are_named() {
        let go = message("/framefan/cue/go", vec![]);
        let nested = |depth| (0..depth).fold(go.clone(), |inner, _| bundle(1, &[inner]));
        assert_eq!(read(&nested(8), unix(0)).unwrap().len(), 1);
        assert!(read(&nested(9), unix(0)).unwrap_err().contains("limit of 8"));
        assert!(read(&bundle(1, &vec![go; 1025]), unix(0)).unwrap_err().contains("1024"));
        assert!(read(&message("/a", vec!["a".repeat(2048).into()]), unix(0)).unwrap_err().contains("2048"));
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn a_damaged_bundle_never_panics_and_a_cut_one_gives_no_half_message(
            damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
            cut: prop::sample::Index,
        ) {
            let set = message("/framefan/set/tint", vec![Float(0.5), "x".into(), OscType::Blob(vec![1; 5])]);
            let mut packet = bundle(tag(5), &[bundle(1, &[set])]);
            let length = cut.index(packet.len());
            prop_assert_eq!(read(&packet[..length], unix(0)).ok(), (length == 16).then(Vec::new));
            damage.into_iter().for_each(|(index, byte)| *index.get_mut(&mut packet) = byte);
            prop_assert!(read(&packet, unix(0)).map_or(true, |commands| commands.len() <= 1));
        }
    }
}

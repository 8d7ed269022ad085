//! JavaScript's key codes, which shaders know keys by.

use winit::keyboard::{Key, NamedKey};

pub(super) fn key_code(key: &Key) -> Option<u8> {
    use NamedKey::*;
    let from =
        |first: u8, keys: &[NamedKey]| keys.iter().zip(first..).find(|(known, _)| key == *known).map(|(_, code)| code);
    let letter = || Some(key.to_text()?.bytes().next()?.to_ascii_uppercase()).filter(u8::is_ascii_alphanumeric);
    from(8, &[Backspace, Tab])
        .or(from(13, &[Enter]))
        .or(from(16, &[Shift, Control, Alt]))
        .or(from(32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]))
        .or(from(45, &[Insert, Delete]))
        .or(from(112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10]))
        .or_else(letter)
}

//! Framefan's C ABI.

//! Framefan's optical flow on the CPU. It serves Framefan's own crates, and may change in any release.

#[doc(hidden)]
pub mod flow;
#[doc(hidden)]
pub mod simd;

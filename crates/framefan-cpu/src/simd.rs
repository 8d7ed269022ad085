//! Helpers for pixel loops that the compiler vectorises.

/// Compiles a function once for each useful instruction set and picks one at run time. In its
/// body `FUSED` says whether multiply-add is one instruction.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorised_fn {
    ($(#[$meta:meta])* $vis:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        $(#[$meta])*
        #[multiversion::multiversion(targets("x86_64+avx2+fma+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2+fma"))]
        $vis fn $name($($argument: $type),*) $(-> $result)? {
            #[allow(dead_code, reason = "loops over whole numbers have no use for it")]
            const FUSED: bool = multiversion::target::target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
            $body
        }
    };
}
pub use vectorised_fn as vectorised;

/// `a * b + c`. Without the instruction, `f32::mul_add` would be a slow library call.
#[inline(always)]
pub fn mad<const FUSED: bool>(a: f32, b: f32, c: f32) -> f32 {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// Rounds into 0..=255. Adding 2^23 leaves the whole number in the low bits, and unlike `as`
/// it vectorises.
#[inline(always)]
pub fn round_to_byte(value: f32) -> u32 {
    let floored = if value > 0.0 { value } else { 0.0 };
    let clamped = if floored < 255.0 { floored } else { 255.0 };
    (clamped + 8_388_608.0).to_bits() & 0xff
}

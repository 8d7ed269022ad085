//! Gives the shared library a name that does not depend on where it was built.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Its threads may outlive the last call by a moment, so it must never be unloaded.
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libframefan_c.so,-z,nodelete"),
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libframefan_c.dylib"),
        _ => {}
    }
}

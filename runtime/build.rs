//! Tells the build scripts of dependent crates where this one is, so that `rksc` can embed it.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo names the package's folder");
    println!("cargo::metadata=folder={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}

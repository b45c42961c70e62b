//! Rebuilds the binary when an embedded folder changes.

fn main() {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=solutions");
    println!("cargo::rerun-if-changed=templates");
}

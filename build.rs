//! Rebuilds the binary when an embedded folder changes, and gives it a digest of its own source.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    for folder in ["cases", "solutions", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // Cached results are keyed by this. The version number stays the same from commit to commit.
    let mut hasher = DefaultHasher::new();
    for path in ["src", "Cargo.toml", "Cargo.lock"].map(Path::new) {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
            hash(path, &mut hasher)?;
        }
    }
    println!(
        "cargo::rustc-env=JUROR_SOURCE_DIGEST=source {:016x}",
        hasher.finish()
    );
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
    } else if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut children = entries.collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| hash(child, hasher))?;
    }
    Ok(())
}

//! Giving a compiler its own cache, filled beforehand with the library that most programs use.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::compiler::{self, Compiler, PREPARING_LIMITS};
use crate::program::language::{Language, Toolchain};
use crate::program::runner::{Event, Runner};
use crate::program::{Source, build};
use crate::support::cache::Lease;
use crate::support::digest::Key;

/// Smaller files are copied instead of linked, because a compiler rewrites the small files that
/// index its cache.
const MAX_COPIED_BYTES: u64 = 1024;

/// The compiler's cache, filled by building the language's priming program.
///
/// `None` on any failure, since a build works without the cache.
pub fn cache(
    runner: &Runner,
    toolchain: &Toolchain,
    language: &Arc<Language>,
) -> Option<Arc<Lease>> {
    let recipe = language.primed.as_ref()?;
    let name = format!("the {} library", language.name);
    let source = Source::from_text(name.as_ref(), language, &recipe.source).ok()?;
    let key = build::key(runner, toolchain, &source, PREPARING_LIMITS);
    let key = Key::new("primed").part(key).finish();
    let lock = runner.lock_for(key);
    let _priming = lock.lock().unwrap();
    runner.hold(key).or_else(|| {
        runner.notify(Event::Building(&name));
        let mut compiler = Compiler::start(runner, toolchain, PREPARING_LIMITS, None, None).ok()?;
        let flags = language.flag_choices().next()?;
        compiler
            .compile(&source, &language.build, flags)
            .ok()?
            .ok()?;
        let _stored = compiler.store(key, &recipe.folder).ok()?;
        runner.hold(key)
    })
}

/// Fills `folder` with links into the cache, so that no build can change the cache for the next.
pub fn write_files(cache: &Lease, scratch: &Path, folder: &Path) -> io::Result<()> {
    compiler::make_folders(scratch, folder)?;
    for entry in WalkDir::new(cache.folder()).min_depth(1) {
        let entry = entry.map_err(io::Error::other)?;
        let name = folder.join(entry.relative_path());
        let target = scratch.join(&name);
        if entry.file_type().is_dir() {
            compiler::make_folders(scratch, &name)?;
        } else if entry.path().metadata()?.len() > MAX_COPIED_BYTES {
            std::os::unix::fs::symlink(entry.path(), target)?;
        } else {
            fs::write(&target, fs::read(entry.path())?)?;
            fs::set_permissions(target, Permissions::from_mode(0o666))?;
        }
    }
    Ok(())
}

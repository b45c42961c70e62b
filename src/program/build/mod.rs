//! Builds a program, or takes the build from the cache.

pub mod compiler;
pub mod compiler_cache;
pub mod precompiled_header;
pub mod scripted;
pub mod standards;

use std::time::Duration;

use super::{Source, SourceFile};
use crate::program::language::Toolchain;
use crate::program::runner::{Event, Runner};
use crate::support::cache::{Lease, Table};
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::Limits;
use crate::support::text;
use compiler::{CompileError, Compiler};

/// The cache key of a build, which covers everything that can change its result.
pub fn key(runner: &Runner, toolchain: &Toolchain, source: &Source, limits: Limits) -> Digest {
    let mut key = Key::new("build");
    // An unconfined compiler can include files that the key knows nothing of.
    key.part(runner.sandbox().mode().name());
    key.value(&source.language)
        .value(toolchain.tool.as_os_str())
        .value(&toolchain.linker.as_ref().map(|path| path.as_os_str()))
        .part(&toolchain.version)
        .part(toolchain.installed)
        .value(&limits);
    if let Some(state) = toolchain
        .libraries
        .state_for(source.files.iter().map(SourceFile::text))
    {
        key.part(state);
    }
    key.part(source.digest()).finish()
}

/// What the compiler printed for each debug build.
pub fn warnings(runner: &Runner, build: Digest) -> Table<String> {
    runner
        .cache()
        .table(Key::new("warnings").part(build), false)
}

pub struct Built {
    pub key: Digest,
    pub result: Result<Lease, CompileError>,
    /// The compiler's CPU time, unless an earlier build was reused.
    pub cpu: Option<Duration>,
}

pub fn build(
    runner: &Runner,
    toolchain: &Toolchain,
    source: &Source,
    mut limits: Limits,
    is_fresh: bool,
) -> Result<Built> {
    let key = key(runner, toolchain, source, limits);
    let lock = runner.lock_for(key);
    let _building = lock.lock().unwrap();
    let errors =
        runner.results_afresh_if::<CompileError>(is_fresh, Key::new("compile errors").part(key));
    // A build outlives its warnings, which a new version of juror does not read.
    let is_whole = !source.language.has_checks || warnings(runner, key).get(key).is_some();
    if let Some(result) = runner
        .cache()
        .lease(key)
        .filter(|_| is_whole)
        .map(Ok)
        .or_else(|| errors.get(key).map(Err))
    {
        let cpu = None;
        return Ok(Built { key, result, cpu });
    }
    runner.notify(Event::Building(&text::path(&source.path)));
    let header = precompiled_header::precompiled(runner, toolchain, source);
    let primed = compiler_cache::cache(runner, toolchain, &source.language);
    limits.time += source
        .language
        .extra_build_time
        .map_or(Duration::ZERO, |time| time.0);
    let header = header.as_deref();
    let primed = primed.as_deref();
    let mut compiler = Compiler::start(runner, toolchain, limits, header, primed)?;
    let result = match compiler.compile_with_best_flags(source)? {
        Ok(()) => {
            if let Some(standard) = &compiler.standard {
                standards::remember(runner, key, standard);
            }
            if source.language.has_checks {
                warnings(runner, key).insert(key, compiler.warnings.clone());
            }
            Ok(compiler.store(key, "".as_ref())?)
        }
        Err(error) => {
            // A limit may have been reached only because the machine was busy.
            if !error.is_over_a_limit {
                errors.insert(key, error.clone());
            }
            Err(error)
        }
    };
    let cpu = Some(compiler.cpu);
    compiler.instance.release();
    Ok(Built { key, result, cpu })
}

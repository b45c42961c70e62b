//! Precompiling the one large header that most C++ submissions start with.

use std::sync::Arc;

use super::compiler::{Compiler, PREPARING_LIMITS};
use crate::program::language::Toolchain;
use crate::program::runner::{Event, Runner};
use crate::program::{Source, SourceFile, build};
use crate::support::cache::Lease;
use crate::support::digest::Key;

/// Precompiling costs about what it saves over this many builds, so it waits for that many.
const BUILDS_BEFORE_PRECOMPILING: u32 = 3;

/// A folder to put first on the include path, if that would speed this source's build.
///
/// `None` on any failure, since a build works without the header.
pub fn precompiled(runner: &Runner, toolchain: &Toolchain, source: &Source) -> Option<Arc<Lease>> {
    let recipe = source.language.precompiled.as_ref()?;
    if !starts_by_including(
        &source.entry().content.head(16 * 1024).ok()?,
        &recipe.header,
    ) {
        return None;
    }
    // The compiler wants a real header beside the precompiled one, for when it cannot use that.
    let forward = format!("#include_next <{}>\n", recipe.header);
    let header = Source {
        sees_its_files: false,
        path: recipe.header.clone().into(),
        language: Arc::clone(&source.language),
        main_class: String::new(),
        link_choices: vec![Vec::new()],
        files: vec![SourceFile::made(&recipe.header, &forward)],
    };

    let key = build::key(runner, toolchain, &header, PREPARING_LIMITS);
    if let Some(ready) = runner.hold(key) {
        return Some(ready);
    }
    // While one worker precompiles, the others build without waiting for it.
    let lock = runner.lock_for(key);
    let _precompiling = lock.try_lock().ok()?;
    let build_counts = runner
        .cache()
        .table(Key::new("header demand").part(key), false);
    let builds: u32 = build_counts.get(key).unwrap_or(0) + 1;
    // Starting over keeps a toolchain that cannot precompile from trying at every build.
    build_counts.insert(key, builds % BUILDS_BEFORE_PRECOMPILING);
    if builds < BUILDS_BEFORE_PRECOMPILING {
        return None;
    }
    runner.notify(Event::Building(&recipe.header));
    let mut compiler = Compiler::start(runner, toolchain, PREPARING_LIMITS, None, None).ok()?;
    compiler.compile(&header, &recipe.build, &[]).ok()?.ok()?;
    let stored = compiler.store(key, "".as_ref()).ok()?;
    runner.hold(key).or(Some(stored.into()))
}

/// Whether the source includes `header` before anything but comments. A macro or a pragma could
/// change what the header means.
fn starts_by_including(source: &[u8], header: &str) -> bool {
    let source = String::from_utf8_lossy(source);
    let mut rest = source.trim_start();
    while let Some((_, closer)) = [("//", "\n"), ("/*", "*/")]
        .iter()
        .find(|(opener, _)| rest.starts_with(opener))
    {
        rest = rest[2..]
            .split_once(closer)
            .map_or("", |(_, after)| after)
            .trim_start();
    }
    let line: String = rest
        .lines()
        .take(1)
        .flat_map(str::split_whitespace)
        .collect();
    line.starts_with(&format!("#include<{header}>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_may_come_before_the_header() {
        let starts = |source: &str| starts_by_including(source.as_bytes(), "bits/stdc++.h");
        assert!(starts("#include<bits/stdc++.h>\n"));
        assert!(starts("// a\n/* b\n*/\n\n# include <bits/stdc++.h> // c\n"));
        assert!(!starts(
            "#pragma GCC optimize(\"O3\")\n#include <bits/stdc++.h>\n"
        ));
        assert!(!starts("/* #include <bits/stdc++.h>"));
    }
}

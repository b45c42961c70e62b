//! The cache: what it reuses, what it must not, and what it survives.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use assert_cmd::prelude::*;
use predicates::prelude::*;

use crate::project::{
    DOUBLE, JUROR, Project, assert_verdict, available, c, files_below, needs, says, submission_of,
};

#[test]
fn unchanged_solutions_are_reused_and_verify_says_so() {
    needs!("gcc");
    let project = Project::good();
    project
        .run("verify")
        .success()
        .stdout(says(&["Reused"]).not());
    let ran = project
        .run("verify")
        .success()
        .stdout(says(&["Reused earlier results for 2 unchanged solutions"]));
    ran.stderr(says(&["building"]).not());
    project.write("solutions/double/wrong_answer/two.c", c("puts(\"3\");"));
    project
        .run("verify")
        .success()
        .stdout(says(&["for 1 unchanged solution;"]));
    project
        .run("verify --fresh")
        .success()
        .stdout(says(&["Reused"]).not())
        .stderr(says(&["building"]).not());
}

#[test]
fn a_cached_timeout_does_not_outlive_a_raised_limit() {
    needs!("gcc");
    let project = Project::with_pairs();
    let source = c(&format!("while (clock() < 300000); {DOUBLE}"));
    assert_verdict(
        &project.judge("main.c", &source, "--time-limit 0.05"),
        "TLE",
        "",
    );
    assert_verdict(
        &project.judge("main.c", &source, "--time-limit 5"),
        "AC",
        "",
    );
    assert_verdict(
        &project.judge("main.c", &source, "--time-limit 0.05"),
        "TLE",
        "",
    );
}

#[test]
fn content_decides_what_is_reused_and_never_the_time_of_a_file() {
    needs!("gcc");
    let project = Project::with_pairs();
    let judge = || submission_of(&mut project.command("judge pairs main.c"));
    let rewrite = |name: &str, content: &str| {
        let modified = project.path(name).metadata().unwrap().modified().unwrap();
        project.write(name, content);
        fs::File::open(project.path(name))
            .unwrap()
            .set_modified(modified)
            .unwrap();
    };
    assert_verdict(&project.judge("main.c", c(DOUBLE), ""), "AC", "");
    rewrite("pairs/2.ans", "5\n");
    let judged = judge();
    assert_eq!(
        (
            &judged["cases"][0]["reused"],
            &judged["cases"][1]["verdict"]
        ),
        (&true.into(), &"WA".into())
    );
    rewrite("main.c", &c(&DOUBLE.replace('2', "3")));
    assert_verdict(&judge(), "WA", "found `3`");
}

#[test]
fn a_validation_that_did_not_run_is_not_stored_as_passed() {
    needs!("gcc");
    let project = Project::ungenerated();
    let validator = "validator = \"validator.c\"";
    project
        .edit_manifest("input = \"0\"", "input = \"-1\"")
        .edit_manifest(validator, "#")
        .run("gen")
        .success();
    project.run("verify").success();
    project
        .edit_manifest("#", validator)
        .run("verify")
        .code(2)
        .stderr(says(&["not a valid input"]));
}

#[test]
fn a_damaged_cache_costs_work_and_nothing_else() {
    needs!("gcc");
    let project = Project::good();
    project.run("verify").success();
    for damage in [
        |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2),
        |bytes: &mut Vec<u8>| bytes[20] ^= 1,
    ] {
        for file in files_below(&project.cache())
            .into_iter()
            .filter(|file| !file.ends_with(".index"))
        {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::remove_file(&file)
                .and_then(|()| fs::write(&file, bytes))
                .unwrap();
        }
        project
            .run("verify")
            .success()
            .stdout(says(&["Reused"]).not());
    }
}

#[test]
fn the_cache_keeps_within_its_bound() {
    needs!("gcc");
    let project = Project::with_pairs();
    for n in 0..6 {
        project.write("main.c", c(&format!("volatile int k = {n}; {DOUBLE}")));
        project
            .command("judge pairs main.c")
            .env("JUROR_CACHE_LIMIT", "2MiB")
            .assert()
            .success();
        let size: u64 = files_below(&project.cache())
            .iter()
            .map(|file| file.metadata().unwrap().len())
            .sum();
        assert!((1..=2 << 20).contains(&size), "{size}");
    }
    project
        .run("judge pairs main.c")
        .success()
        .stderr(says(&["building"]).not());
}

#[test]
fn jurors_can_share_a_cache_while_it_is_emptied_under_them() {
    needs!("gcc");
    let project = Project::good();
    let start = || {
        project
            .command("verify")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for _ in 0..3 {
        let mut jurors = [start(), start(), start()];
        while jurors
            .iter_mut()
            .any(|juror| juror.try_wait().unwrap().is_none())
        {
            project.run("clean").success();
            std::thread::sleep(Duration::from_millis(20));
        }
        for juror in jurors {
            juror.wait_with_output().unwrap().assert().success();
        }
    }
}

#[test]
fn a_juror_killed_at_any_moment_leaves_a_sound_cache_and_sound_cases() {
    needs!("gcc");
    let project = Project::good();
    let good = project.snapshot();
    for milliseconds in (0..300).step_by(25) {
        project.run("clean").success();
        let mut juror = project
            .command("verify")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        juror.kill().and_then(|()| juror.wait()).unwrap();
        project.run("verify").success();
    }
    assert_eq!(project.snapshot(), good);
    project.run("list").success();
    assert_eq!(
        fs::read_dir(project.cache().join("store-1/sessions"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn a_full_disk_is_the_harnesses_error_and_never_a_verdict() {
    needs!("gcc");
    let can_mount = Command::new("unshare")
        .args(["-Urm", "true"])
        .status()
        .is_ok_and(|status| status.success());
    if !available("user namespaces, to mount a small disk", can_mount) {
        return;
    }
    let project = Project::with_pairs();
    project.write("main.c", c(DOUBLE));
    fs::create_dir(project.cache()).unwrap();
    // The disk is mounted in a namespace of the test's own, fills up, and is then given room.
    let script = r#"mount -t tmpfs -o size=200k none "$JUROR_CACHE" || exit 99
        "$0" judge pairs main.c; [ $? = 3 ] || exit 98
        mount -o remount,size=100m "$JUROR_CACHE" && "$0" judge pairs main.c"#;
    for mode in ["namespaces", "landlock"] {
        let ran = project
            .command_of("unshare")
            .args(["-Urm", "sh", "-c", script, JUROR])
            .env("JUROR_SANDBOX", mode)
            .assert();
        ran.success()
            .stderr(says(&["cannot write to the cache", "free some disk space"]))
            .stdout(says(&["CE "]).not());
    }
}

#[test]
fn a_verdict_does_not_outlive_the_installation_or_an_edit_of_a_package() {
    needs!("python3");
    let project = Project::with_pairs();
    let venv = project.path("venv");
    Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(&venv)
        .assert()
        .success();
    project.write("main.py", "import doubling");
    let judge = || {
        submission_of(
            project
                .command("judge pairs main.py")
                .env("PATH", venv.join("bin")),
        )
    };
    assert_verdict(&judge(), "RTE", "");
    let version = fs::read_dir(venv.join("lib"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let package = version.path().join("site-packages/doubling");
    fs::create_dir(&package).unwrap();
    fs::write(package.join("__init__.py"), "import doubling.inner").unwrap();
    for (factor, verdict) in [(3, "WA"), (2, "AC")] {
        fs::write(
            package.join("inner.py"),
            format!("print({factor} * int(input()))"),
        )
        .unwrap();
        assert_verdict(&judge(), verdict, "");
    }
    assert_eq!(judge()["cases"][0]["reused"], true);
}

#[test]
fn the_callers_library_path_is_no_reason_to_judge_java_again() {
    needs!("javac");
    let project = Project::with_pairs();
    project.write(
        "Main.java",
        "class Main { public static void main(String[] a) {\
         System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }",
    );
    let is_reused = |library_path: &str| {
        let mut command = project.command("judge pairs Main.java");
        submission_of(command.env("LD_LIBRARY_PATH", library_path))["cases"][0]["reused"] == true
    };
    assert!(!is_reused("/one"));
    assert!(is_reused("/another"));
}

#[test]
fn a_juror_built_from_other_source_reuses_no_result() {
    needs!("gcc");
    let project = Project::with_pairs();
    project.judge("main.c", c(DOUBLE), "");
    let mut binary = fs::read(JUROR).unwrap();
    let digest = env!("JUROR_SOURCE_DIGEST");
    let places = Vec::from_iter(memchr::memmem::find_iter(&binary, digest));
    let is_reused_by = |name: &str, binary: &[u8]| {
        // Another process writes it: a file that this one has open could not be run.
        let other = project.outer().join(name);
        project.write("binary", binary);
        project
            .command_of("install")
            .arg("binary")
            .arg(&other)
            .assert()
            .success();
        submission_of(
            project
                .command_of(&other)
                .args(["judge", "pairs", "main.c"]),
        )["cases"][0]["reused"]
            == true
    };
    assert!(is_reused_by("same", &binary));
    for place in places {
        binary[place + digest.len() - 1] = b'x';
    }
    assert!(!is_reused_by("other", &binary));
}

//! A submission that keeps running until the test wakes it, and that the test can see run.

use std::hash::{BuildHasher, RandomState};

use rustix::process::{Pid, Signal, kill_process};

use crate::project::c;

pub struct Sleeper {
    /// The name that its processes give themselves. It is random, so no other process has it.
    name: String,
}

impl Sleeper {
    pub fn new() -> Self {
        let name = format!("z{:014x}", RandomState::new().hash_one(()) >> 8);
        Self { name }
    }

    /// A right solution of the problem `double`, which first sleeps on the sample.
    pub fn source(&self) -> String {
        let body = format!(
            r#"long n; scanf("%ld", &n); signal(SIGUSR1, wake);
            if (n == 1) {{
                prctl(PR_SET_NAME, "{}");
                for (int tenths = 0; tenths < 2000 && !is_awake; tenths++) usleep(100000);
            }}
            printf("%ld\n", 2 * n);"#,
            self.name
        );
        format!(
            "#include <signal.h>\n#include <sys/prctl.h>\n\
             volatile sig_atomic_t is_awake;\nvoid wake(int number) {{ is_awake = 1; }}\n{}",
            c(&body)
        )
    }

    pub fn processes(&self) -> Vec<Pid> {
        let entries = std::fs::read_dir("/proc").unwrap().flatten();
        entries
            .filter(|entry| {
                let name = std::fs::read_to_string(entry.path().join("comm"));
                name.is_ok_and(|name| name.trim() == self.name)
            })
            .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
            .collect()
    }

    pub fn is_running(&self) -> bool {
        !self.processes().is_empty()
    }

    pub fn wake(&self) {
        for pid in self.processes() {
            kill_process(pid, Signal::USR1).unwrap();
        }
    }
}

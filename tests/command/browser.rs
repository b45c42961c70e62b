//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    /// What the page has done of its own accord.
    pub events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        // The pipe is descriptors 3 and 4.
        command.args([
            "-c",
            r#"exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#,
            "sh",
        ]);
        command.args([
            "--headless",
            "--remote-debugging-pipe",
            "--disable-gpu",
            "--no-first-run",
        ]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.args(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
            events: Vec::new(),
            _profile: profile,
        };
        let page = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({ "targetId": page["targetId"], "flatten": true }),
        );
        browser.session = attached["sessionId"].as_str().map(String::from);
        for part in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{part}.enable"), json!({}));
        }
        browser
    }

    fn next_message(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium has ended");
        serde_json::from_slice(&message).unwrap()
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_to_call(method, parameters)
            .unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// It fails if the page is left meanwhile.
    pub fn try_to_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            request["sessionId"] = session.as_str().into();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let message = self.next_message();
            if message["id"] == 1 {
                return message.get("result").cloned().ok_or(message);
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, url: &str, width: u32) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.call("Page.navigate", json!({ "url": url }));
        while self.evaluate("location.href != 'about:blank' && document.readyState") != "complete" {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        let answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].clone()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends itself and its helpers when the pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

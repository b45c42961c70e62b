//! A running server or worker, and a client for the server.

use std::io::{BufRead, BufReader, Read, Seek};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

pub const TOKEN: &str = "the-teacher-of-these-tests";

/// A child process, which is killed with SIGKILL when this is dropped.
pub struct Process {
    pub child: Child,
    log: std::fs::File,
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: String,
    pub agent: ureq::Agent,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let child = command
            .stdout(Stdio::piped())
            .stderr(file.reopen().unwrap())
            .spawn()
            .unwrap();
        let log = file.into_file();
        Self { child, log }
    }

    pub fn log(&self) -> String {
        let mut text = String::new();
        let mut log = &self.log;
        log.rewind()
            .and_then(|()| log.read_to_string(&mut text))
            .unwrap();
        text
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

/// An HTTP client that keeps up to `idle_connections` open for later requests.
pub fn agent(idle_connections: usize) -> ureq::Agent {
    let settings = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .max_idle_connections(idle_connections)
        .proxy(None);
    settings.build().into()
}

/// Starts `juror serve` on a free port.
pub fn serve(command: &mut Command) -> (Process, Client) {
    let mut process = Process::start(command.args(["--listen", "127.0.0.1:0"]));
    let mut line = String::new();
    BufReader::new(process.child.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    let url = line
        .split_whitespace()
        .find(|word| word.starts_with("http://"));
    let client = Client {
        url: url.expect("it says where it listens").into(),
        token: TOKEN.into(),
        agent: agent(10),
    };
    (process, client)
}

impl Client {
    pub fn with(&self, token: &str) -> Self {
        let token = token.into();
        Self {
            token,
            ..self.clone()
        }
    }

    pub fn try_to_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let request = headers.iter().fold(request, |request, &(name, value)| {
            request.header(name, value)
        });
        let (parts, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        Ok(Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: body.read_to_string()?,
        })
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        self.try_to_send(method, path, headers, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], b"")
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.send("POST", path, &[], body.to_string().as_bytes())
    }

    /// Signs in with this client's token, and returns the session's cookie.
    pub fn cookie(&self) -> String {
        let answer = self.send(
            "POST",
            "/sign-in",
            &[],
            format!("token={}", self.token).as_bytes(),
        );
        let cookie = answer.headers["set-cookie"].to_str().unwrap();
        cookie.split(';').next().unwrap().into()
    }

    /// Waits until all of a submission's jobs are finished, and returns the submission.
    #[track_caller]
    pub fn settled(&self, id: i64) -> Value {
        let mut polls = (0..8).map(|_| {
            self.get(&format!("/api/submissions/{id}?wait=60"))
                .json(200)
        });
        let is_settled = |submission: &Value| {
            submission["status"] == "done"
                && (submission["hack"].is_null() || submission["hack"]["status"] == "done")
        };
        polls.find(is_settled).expect("it is judged in the end")
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = self.get("/metrics").text;
        let start = format!("juror_{name} ");
        let value = text.lines().find_map(|line| line.strip_prefix(&start));
        value
            .unwrap_or_else(|| panic!("no {name} in {text}"))
            .parse()
            .unwrap()
    }

    pub fn backlog(&self) -> u64 {
        self.metric("queued") + self.metric("running")
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }
}

//! `serve` beside `judge` and `grade`, and its pages over a full database.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::class::{light_submission, submission};
use crate::fixture::{Fixture, spread, time};
use crate::postgres::Postgres;
use crate::running::{self, Client, Process, TOKEN};

const STORED: usize = 100_000;
const STUDENTS: usize = 1000;

struct Judge {
    _server: Process,
    teacher: Client,
    _postgres: Option<Postgres>,
    _fixture: Fixture,
}

/// One with an empty database and an empty cache. `None` if PostgreSQL is wanted and missing.
fn start(engine: &str, fixture: Fixture, options: &str) -> Option<Judge> {
    let postgres = (engine == "PostgreSQL").then(Postgres::start);
    let Some(postgres) = postgres.map_or(Some(None), |own| own.map(Some)) else {
        println!("{engine}: not installed, so not measured");
        return None;
    };
    let database = postgres.as_ref().map_or("juror.db".into(), Postgres::url);
    let mut command = fixture.juror(&format!("serve {options} --database {database}"));
    let (_server, teacher) = running::serve(command.env("JUROR_TOKEN", TOKEN));
    Some(Judge {
        _server,
        teacher,
        _postgres: postgres,
        _fixture: fixture,
    })
}

const ENGINES: [&str; 2] = ["SQLite", "PostgreSQL"];

fn upload(problem: &str, (filename, source): (String, String)) -> Value {
    json!({ "problem": problem, "filename": filename, "source": source })
}

fn seconds_of(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn submit(client: &Client, upload: &Value) -> i64 {
    let taken = client.post("/api/submissions", upload).json(202);
    taken["id"].as_i64().unwrap()
}

/// Each round has a new source, so both compile it and run it on every case.
pub fn latency() {
    for engine in ENGINES {
        let Some(judge) = start(engine, Fixture::empty(), "") else {
            continue;
        };
        let fixture = Fixture::empty();
        let round = |number| {
            let (name, source) = light_submission(number);
            fixture.write(&name, &source);
            let alone = time(&mut fixture.juror(&format!("judge make-one {name}")));
            let served = seconds_of(|| {
                let id = submit(&judge.teacher, &upload("make-one", (name, source)));
                assert_eq!(judge.teacher.settled(id)["verdict"], "AC");
            });
            [alone, served, served - alone].map(|seconds| seconds * 1e3)
        };
        let rounds = Vec::from_iter((0..41).map(round));
        let [alone, served, [least, median, most]] =
            std::array::from_fn(|part| spread(rounds.iter().map(|round| round[part])));
        println!(
            "{engine}: judge {:.0} ms, served {:.0} ms; later by {median:.0} ms ({least:.0} to {most:.0})",
            alone[1], served[1]
        );
    }
}

/// Eight clients send one submission at a time, as fast as they are taken.
fn serve_all(judge: &Judge, uploads: &[Value]) -> f64 {
    let seconds = seconds_of(|| {
        std::thread::scope(|scope| {
            for share in uploads.chunks(uploads.len().div_ceil(8)) {
                scope.spawn(|| share.iter().for_each(|own| _ = submit(&judge.teacher, own)));
            }
        });
        while judge.teacher.backlog() > 0 {
            std::thread::sleep(Duration::from_millis(200));
        }
    });
    let accepted = judge.teacher.metric("submissions{verdict=\"AC\"}");
    assert_eq!(accepted as usize, uploads.len());
    seconds
}

pub fn load() {
    // Only right programs: `grade` goes on past a wrong answer, and the server does not.
    let tables = (0..250).filter(|number| number % 5 != 4).map(submission);
    for (kind, problem, class) in [
        ("in C and C++", "make-one-path", Vec::from_iter(tables)),
        (
            "of the lightest kind",
            "make-one",
            Vec::from_iter((0..400).map(light_submission)),
        ),
    ] {
        let uploads = Vec::from_iter(class.iter().map(|own| upload(problem, own.clone())));
        let round = |_| {
            let fixture = Fixture::empty();
            for (name, source) in &class {
                fixture.write(&format!("class/{name}"), source);
            }
            let graded = time(&mut fixture.juror(&format!("grade {problem} class")));
            let shares = ENGINES.map(|engine| {
                let judge = start(engine, Fixture::empty(), "")?;
                Some(100.0 * graded / serve_all(&judge, &uploads))
            });
            (graded, shares)
        };
        let rounds = Vec::from_iter((0..5).map(round));
        let graded = spread(rounds.iter().map(|round| round.0))[1];
        println!("{} {kind}: grade {graded:.1} s", class.len());
        for (place, engine) in ENGINES.iter().enumerate() {
            let shares: Option<Vec<_>> = rounds.iter().map(|round| round.1[place]).collect();
            if let Some([least, median, most]) = shares.map(spread) {
                println!("  {engine}: {median:.0}% of its throughput ({least:.0} to {most:.0})");
            }
        }
    }
}

/// The median time of each page in ms, as the teacher and as a student see them.
fn page_times(teacher: &Client, student: &Client) -> Vec<(String, f64)> {
    let mut times = Vec::new();
    let own = student.get("/api/submissions?limit=1").json(200);
    let own = format!("/submissions/{}", own["submissions"][0]["id"]);
    let students = ["/", "/problems/pairs", "/submissions", &own];
    let teachers = [
        "/class",
        "/submissions",
        "/submissions?before=500",
        "/submissions?problem=pairs&verdict=TLE",
        "/class/gradebook.csv",
        "/metrics",
    ];
    for (who, client, paths) in [
        ("student", student, &students[..]),
        ("teacher", teacher, &teachers),
    ] {
        let cookie = client.cookie();
        for path in paths {
            let fetch = || {
                assert_eq!(
                    client.send("GET", path, &[("cookie", &cookie)], b"").status,
                    200
                )
            };
            let median = spread((0..21).map(|_| seconds_of(fetch)))[1];
            times.push((format!("{who} {path}"), median * 1e3));
        }
    }
    times
}

/// The submissions are really sent and judged. They are copies of two programs on a problem of
/// three cases, so their runs are reused, and their rate is that of the database and the queue.
pub fn stored() {
    let sources = [crate::fixture::SOLUTION, "int main(void) {}"];
    for engine in ENGINES {
        let options = "./pairs --max-rate 1000 --max-waiting 1000 --max-queue 1000000";
        let Some(judge) = start(engine, Fixture::with_cases(3), options) else {
            continue;
        };
        let teacher = &judge.teacher;
        let roster = String::from_iter((0..STUDENTS).map(|id| format!("student {id},{id}\n")));
        let class = teacher.send(
            "POST",
            "/api/students",
            &[],
            format!("name,id\n{roster}").as_bytes(),
        );
        let class = class.json(200)["students"].as_array().unwrap().clone();
        let class = Vec::from_iter(
            class
                .iter()
                .map(|own| teacher.with(own["token"].as_str().unwrap())),
        );
        let fill = |each: usize| {
            let one = |place: usize| upload("pairs", ("a.c".into(), sources[place % 2].into()));
            let batch = json!({ "submissions": Vec::from_iter((0..each).map(one)) });
            seconds_of(|| {
                class
                    .iter()
                    .for_each(|own| _ = own.post("/api/batches", &batch).json(202));
                while teacher.backlog() > 0 {
                    std::thread::sleep(Duration::from_secs(1));
                }
            })
        };
        fill(1);
        let few = page_times(teacher, &class[0]);
        let rate = (STORED - STUDENTS) as f64 / fill(STORED / STUDENTS - 1);
        println!("{engine}: {rate:.0} submissions a second taken, judged and stored");
        for ((page, few), (_, many)) in few.iter().zip(page_times(teacher, &class[0])) {
            println!("  {page}: {few:.1} ms with {STUDENTS} stored, {many:.1} ms with {STORED}");
        }
    }
}

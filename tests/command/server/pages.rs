//! The pages, in a browser.

use serde_json::json;

use super::page::Page;
use super::{Site, eventually};
use crate::browser::Browser;
use crate::project::{Project, REPOSITORY, needs, wrong_if};

const PHONE: u32 = 375;
const NAME: &str = "<img src=x onerror=alert(1)>";

impl Browser {
    /// A script's `history.back()` may leave the page before the script's result is sent.
    fn go_back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let previous = history["currentIndex"].as_u64().unwrap() as usize - 1;
        let entry = json!({ "entryId": history["entries"][previous]["id"] });
        self.call("Page.navigateToHistoryEntry", entry);
    }

    fn press_enter_on(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
        for kind in ["keyDown", "keyUp"] {
            let key =
                json!({ "type": kind, "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13 });
            self.call("Input.dispatchKeyEvent", key);
        }
    }

    /// Waits for the words, and checks that the page then fits the screen. Returns its text.
    fn expect(&mut self, words: &str) -> String {
        let script = "document.readyState == 'complete' ? document.body.innerText : ''";
        let mut text = String::new();
        eventually(&format!("the page says `{words}`"), || {
            let answer = self
                .try_to_call("Runtime.evaluate", json!({ "expression": script }))
                .unwrap_or_default();
            text = answer["result"]["value"]
                .as_str()
                .unwrap_or_default()
                .into();
            text.contains(words)
        });
        assert_eq!(
            self.evaluate(
                "document.documentElement.scrollWidth <= innerWidth && !document.images.length"
            ),
            true,
            "{text}"
        );
        text
    }
}

#[test]
fn a_student_signs_in_submits_greedy_and_sees_its_counterexample() {
    needs!("chromium");
    let site = Site::on_sqlite(Project::empty()).with_every_toolchain();
    let (_server, teacher) = site.serve("--workers 0");
    let mut browser = Browser::start();
    browser.open(&format!("{}/sign-in/{}", teacher.url, teacher.token), PHONE);
    browser.expect("Sign in as Teacher");
    browser.press_enter_on("main button");
    browser.expect("Enrol students");
    browser.evaluate(&format!(
        "document.querySelector('textarea').value = 'name,id\\n{NAME},7'"
    ));
    browser.press_enter_on("button.main");
    browser.expect("shown only now");
    let link = browser.evaluate("document.querySelector('code').textContent");

    browser.open(link.as_str().unwrap(), PHONE);
    browser.expect(&format!("Sign in as {NAME}"));
    browser.press_enter_on("main button");
    browser.expect("Your best");
    browser.press_enter_on("a[href$=make-one-path]");
    browser.expect("10 9 3 1");
    browser.evaluate("document.querySelector('textarea').value = '</textarea>'");
    browser.press_enter_on("button.main");
    browser.expect("Choose the language");
    assert_eq!(browser.evaluate("const area = document.querySelector('textarea'), kept = area.value; area.value = ''; kept"), "</textarea>");
    let chooser = browser.call(
        "Runtime.evaluate",
        json!({ "expression": "document.querySelector('[type=file]')" }),
    );
    let greedy = format!("{REPOSITORY}/solutions/make-one-path/wrong_answer/greedy.rs");
    browser.call(
        "DOM.setFileInputFiles",
        json!({ "objectId": chooser["result"]["objectId"], "files": [greedy] }),
    );
    browser.press_enter_on("button.main");
    browser.expect("Waiting for a worker that has rust");

    browser.evaluate("window.wasNotReloaded = true");
    let _worker = site.worker("worker", "");
    let text = browser.expect("WA wrong answer");
    assert!(
        text.contains("a legal path of 4 steps, but 3 is possible"),
        "{text}"
    );
    assert_eq!(
        browser.evaluate("[window.wasNotReloaded, document.activeElement.className]"),
        json!([true, "outcome"])
    );
    browser.press_enter_on("#result button");
    let text = browser.expect("right on every smaller input");
    assert!(text.contains("N = 10:"), "{text}");
    assert_eq!(
        browser.evaluate("document.querySelector('#smallest ~ .evidence pre').textContent"),
        "10\n"
    );
    browser.press_enter_on("a[href='/submissions']");
    browser.expect("make-one-path\tWA");

    for event in &browser.events {
        let details = &event["params"];
        let method = event["method"].as_str().unwrap_or_default();
        let url = details["request"]["url"].as_str().unwrap_or(&teacher.url);
        assert!(
            url.starts_with(&teacher.url) || url.starts_with("data:"),
            "{url}"
        );
        assert!(
            method != "Runtime.exceptionThrown" && details["entry"]["source"] != "security",
            "{event}"
        );
    }

    browser.open(&format!("{}/sign-in", teacher.url), PHONE);
    browser.expect("Link or token");
    browser.evaluate(&format!(
        "document.querySelector('input').value = {:?}",
        teacher.token
    ));
    browser.press_enter_on("input");
    assert!(
        browser
            .expect("Download the gradebook")
            .contains(&format!("{NAME} 7"))
    );
    browser.press_enter_on("td a");
    browser.expect(&format!("{NAME}\tmake-one-path\tWA"));
}

#[test]
fn a_draft_lasts_through_a_reload_and_a_sign_in_until_it_is_submitted() {
    needs!("chromium");
    let site = Site::on_sqlite(Project::empty());
    let (_server, teacher) = site.serve("--workers 0");
    let [student, other] = teacher.enrol("name\nA\nB\n");
    let mut browser = Browser::start();
    let sign_in = |browser: &mut Browser, token: &str| {
        browser.open(&format!("{}/sign-in/{token}", teacher.url), PHONE);
        browser.expect("Sign in as");
        browser.press_enter_on("main button");
        browser.expect("Your best");
    };
    let draft = |browser: &mut Browser| {
        browser.open(&format!("{}/", teacher.url), PHONE);
        browser.expect("Your best");
        browser.press_enter_on("a[href$=make-one]");
        browser.expect("Paste your program");
        browser.evaluate("document.querySelector('textarea').value")
    };
    sign_in(&mut browser, &student.token);
    draft(&mut browser);
    browser.evaluate(
        "document.querySelector('select').value = 'c'; document.querySelector('textarea').focus()",
    );
    browser.call("Input.insertText", json!({ "text": "my work" }));
    assert_eq!(draft(&mut browser), "my work");
    sign_in(&mut browser, &other.token);
    assert_eq!(draft(&mut browser), "");
    sign_in(&mut browser, &student.token);
    assert_eq!(draft(&mut browser), "my work");

    browser.call("Network.clearBrowserCookies", json!({}));
    browser.press_enter_on("button.main");
    browser.expect("your program was not submitted");
    browser.evaluate(&format!(
        "document.querySelector('[name=token]').value = {:?}",
        student.token
    ));
    browser.press_enter_on("[name=token]");
    browser.expect("Paste your program");
    browser.press_enter_on("button.main");
    browser.expect("Submission 1");
    assert_eq!(student.get("/api/submissions/1/source").text, "my work");
    assert_eq!(draft(&mut browser), "");
}

#[test]
fn the_editor_indents_runs_and_loses_nothing_to_a_refusal_or_to_back() {
    needs!("chromium", "gcc");
    let site = Site::on_sqlite(Project::good());
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let mut browser = Browser::start();
    browser.open(&format!("{}/problems/double", teacher.url), PHONE);
    browser.expect("Link or token");
    browser.open(
        &format!("{}/sign-in/{}/", teacher.url, student.token),
        PHONE,
    );
    browser.expect("Sign in as");
    browser.press_enter_on("main button");
    browser.expect("Paste your program");

    browser.press_enter_on("button.main");
    browser.expect("The source is empty");
    let reason = "[document.activeElement.id, document.querySelector('.mistaken').getBoundingClientRect().bottom <= innerHeight]";
    assert_eq!(browser.evaluate(reason), json!(["outcome", true]));

    browser.evaluate(
        "document.querySelector('select').value = 'c'; document.querySelector('textarea').focus()",
    );
    browser.call("Input.insertText", json!({ "text": "int main() {" }));
    browser.press_enter_on("textarea");
    browser.call("Input.insertText", json!({ "text": "return 0; }" }));
    let source = "int main() {\n    return 0; }";
    let typed = |browser: &mut Browser| {
        browser.evaluate("['textarea', 'select'].map(name => document.querySelector(name).value)")
    };
    assert_eq!(typed(&mut browser), json!([source, "c"]));
    eventually("the code is coloured", || {
        browser.evaluate("document.querySelector('.editor .is-keyword')?.textContent") == "int"
    });
    assert_eq!(
        browser.evaluate("document.querySelector('.numbers').textContent"),
        "1\n2"
    );
    browser.press_enter_on("[name=run]");
    browser.expect("Case sample/1");

    browser.press_enter_on("button.main");
    browser.expect("WA wrong answer");
    browser.expect("Submission 1");
    browser.go_back();
    browser.expect("Paste your program");
    assert_eq!(typed(&mut browser), json!([source, "c"]));
    browser.open(&format!("{}/submissions/1", teacher.url), PHONE);
    browser.expect("Edit and send again");
    browser.press_enter_on("a[href*=edit]");
    browser.expect("Paste your program");
    assert_eq!(typed(&mut browser), json!([source, "c"]));
}

#[test]
fn without_scripts_a_refusal_is_the_usual_page_and_keeps_the_program() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    let (_server, teacher) = site.serve("");
    let [student] = teacher.enrol("name\nA\n");
    let page = Page::load(&student, "/problems/double");
    let too_large = page.send("/problems/double", &[("file", &"x".repeat(3 << 20))]);
    assert_eq!(too_large.status, 413);
    assert!(
        too_large.text.contains("larger than 256 KiB")
            && too_large.text.contains("Paste your program")
    );
    let unknown = page.send("/problems/double", &[("file", "my program")]);
    assert!(
        unknown.text.contains("my program</textarea>"),
        "{}",
        unknown.text
    );
    assert_eq!(unknown.headers["cache-control"], "private, max-age=0");
    let missing = Page::load(&student, "/problems/doubel").html;
    assert!(
        missing.contains("<code>double</code>?") && missing.contains("Sign out"),
        "{missing}"
    );
    let cookie = [("cookie", "juror-wanted=%2F%2Fexample.org")];
    let signed_in = teacher.with("").send(
        "POST",
        "/sign-in",
        &cookie,
        format!("token={}", student.token).as_bytes(),
    );
    assert_eq!(signed_in.headers["location"], "/");

    let failed = student.judged(&wrong_if("n == 0"));
    assert_eq!(failed["cases"][1]["name"], "secret case 1");
    assert!(
        Page::load(&student, "/problems/double")
            .html
            .contains("value=\"c\" selected")
    );
}

#[test]
fn the_class_pages_find_sort_and_explain() {
    needs!("gcc");
    let site = Site::on_sqlite(Project::good());
    site.project
        .edit_manifest("format = 1", "format = 1\naliases = ['twice']");
    let (_server, teacher) = site.serve("twice --workers 0");
    let people = Page::load(&teacher, "/class/people");
    let enrol = || {
        people.send(
            "/class/roster",
            &[(
                "roster",
                "Zeta,s2026015\nde Alpha,s2026016\nÉta José,s2026017",
            )],
        )
    };
    assert_eq!(enrol().text.matches("/sign-in/").count(), 3);
    let students = teacher.get("/api/students").json(200);
    assert_eq!(
        [0, 1, 2].map(|index| students["students"][index]["name"].clone()),
        ["de Alpha", "Éta José", "Zeta"]
    );
    let found = Page::load(&teacher, "/class?find=jose").html;
    assert!(found.contains("José") && !found.contains("Zeta"));
    assert!(
        Page::load(&teacher, "/submissions?student=1")
            .html
            .contains("selected>Zeta (s2026015)")
    );

    teacher
        .send("DELETE", "/api/students/1/token", &[], b"")
        .json(200);
    let [again] = teacher.enrol("Zeta,s2026015");
    assert_eq!(again.get("/api/problems").status, 200);

    site.project.edit_manifest("[limits]", "[limits");
    let reloaded = people.send("/class/rejudge", &[("problem", "double")]).text;
    assert!(
        reloaded.contains("cases/double/problem.toml, line 6"),
        "{reloaded}"
    );
}

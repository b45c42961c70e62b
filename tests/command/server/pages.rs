//! The pages, in a browser.

use serde_json::json;

use super::{Site, eventually};
use crate::browser::Browser;
use crate::project::{Project, REPOSITORY, needs};

const PHONE: u32 = 375;
const NAME: &str = "<img src=x onerror=alert(1)>";

impl Browser {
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

//! How quickly a report's page answers, in Chromium.

use std::path::Path;
use std::time::Instant;

use crate::browser::Browser;
use crate::fixture::on_path;

const NEXT_FRAME: &str = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))";
const TYPE: &str = "document.querySelector('input').focus(); document.execCommand";

pub fn open(page: &Path) {
    if on_path("chromium").is_none() {
        return;
    }
    let mut browser = Browser::start();
    let started = Instant::now();
    browser.open(&format!("file://{}", page.display()), 1280);
    browser.evaluate(NEXT_FRAME);
    let mut times = vec![format!("loading {:.2} s", started.elapsed().as_secs_f64())];
    for (action, script) in [
        ("filtering", format!("{TYPE}('insertText', false, '7')")),
        ("clearing the filter", format!("{TYPE}('delete')")),
        (
            "opening a student",
            "[...document.querySelectorAll('.student summary')].pop().click()".into(),
        ),
    ] {
        let started = Instant::now();
        browser.evaluate(&format!("{script}; {NEXT_FRAME}"));
        times.push(format!("{action} {:.2} s", started.elapsed().as_secs_f64()));
    }
    println!("  in Chromium: {}", times.join(", "));
}

// Follows a submission that is not finished, and shows its result without a reload.
const result = document.querySelector("[data-events]");
if (result) follow(result.dataset.events);

function follow(address) {
  const events = new EventSource(address);
  const showStatus = (event) => document.querySelector("[role=status]").replaceChildren(event.data);
  events.addEventListener("progress", showStatus);
  events.addEventListener("done", async (event) => {
    events.close();
    showStatus(event);
    const answer = await fetch(location.pathname).catch(() => null);
    if (!answer?.ok) return setTimeout(follow, 3000, address);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const settled = page.querySelector("#result");
    if (!settled) return location.reload();
    result.replaceChildren(...settled.childNodes);
    document.title = page.title;
    showLocalTimes();
    // A screen reader reads what gets the focus.
    (result.querySelector("#smallest[tabindex]") ?? result.querySelector("[tabindex]"))?.focus();
    if (settled.dataset.events) follow(address);
  });
  // A browser tries again by itself unless the server refused.
  events.onerror = () => events.readyState === EventSource.CLOSED && setTimeout(follow, 3000, address);
}

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}
showLocalTimes();

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

// Keeps what is typed for a problem in this browser, until it is submitted or its author signs out.
// It comes last, since a browser may refuse all use of its storage.
const drafts = `draft ${document.body.dataset.visitor} `;
const form = document.querySelector("[data-draft]");
if (form) {
  const key = drafts + form.dataset.draft;
  const { source, language } = form.elements;
  const save = () => localStorage.setItem(key, JSON.stringify({ source: source.value, language: language.value }));
  const kept = JSON.parse(localStorage.getItem(key));
  if (source.value) save();
  else if (kept) [source.value, language.value] = [kept.source, kept.language];
  form.addEventListener("input", save);
}
const sent = document.querySelector("[data-problem]");
if (sent && location.hash === "#sent") {
  localStorage.removeItem(drafts + sent.dataset.problem);
  history.replaceState(null, "", location.pathname);
}
document.querySelector("[action='/sign-out']")?.addEventListener("submit", () => {
  for (const key of Object.keys(localStorage)) if (key.startsWith(drafts)) localStorage.removeItem(key);
});

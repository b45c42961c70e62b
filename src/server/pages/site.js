// Follows a submission that is not settled, and swaps in its result.
const result = document.querySelector("[data-events]");
if (result) follow(result.dataset.events);

function follow(address) {
  const events = new EventSource(address);
  const say = (event) => document.querySelector("[role=status]").replaceChildren(event.data);
  events.addEventListener("progress", say);
  events.addEventListener("done", async (event) => {
    events.close();
    say(event);
    const answer = await fetch(location.pathname).catch(() => null);
    if (!answer?.ok) return setTimeout(follow, 3000, address);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const settled = page.querySelector("#result");
    if (!settled) return location.reload();
    result.replaceChildren(...settled.childNodes);
    document.title = page.title;
    // A screen reader reads what gets the focus.
    (result.querySelector("#smallest[tabindex]") ?? result.querySelector("[tabindex]"))?.focus();
    if (settled.dataset.events) follow(address);
  });
  // A browser tries again by itself unless the server refused.
  events.onerror = () => events.readyState === EventSource.CLOSED && setTimeout(follow, 3000, address);
}

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

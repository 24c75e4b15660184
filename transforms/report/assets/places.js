// What is shown follows from the address: #corpus, or #document=ID&event=INDEX.

const [corpus, documents, missing, box, found] = ["#corpus", "#documents", ".missing", ".index input", ".found"].map(
  (selector) => document.querySelector(selector),
);
const [corpusTab, documentsTab] = all(document, "header a");
const links = all(document, ".index a");
const readers = all(document, "article").map((article) => new Reader(article, noteChoice));
const scrolls = new Map(); // By pane, and by entry of the history: where it was left.
let reader, pane, entry;
let pattern = null, hits = [], hit = -1;

function noteChoice() {
  const address = addressOf(reader.id, reader.chosen);
  documentsTab.href = links[readers.indexOf(reader)].href = address;
  history.replaceState(entry, "", address);
}

function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  else history.replaceState(null, "");
  route();
}

function route() {
  if (pane) scrolls.set(pane, pane.scrollTop).set(entry, pane.scrollTop);
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  const wanted = new URLSearchParams(location.hash.slice(1));
  const reading = location.hash.startsWith("#document");
  const fromTab = documents.hidden;
  corpus.hidden = reading;
  documents.hidden = !reading;
  corpusTab.ariaCurrent = String(!reading);
  documentsTab.ariaCurrent = String(reading);
  if (reading) openDocument(wanted.get("document"));
  pane = reading ? reader?.pane : corpus;
  if (!pane) return;
  pane.scrollTop = scrolls.get(entry) ?? scrolls.get(pane) ?? 0;
  if (!reading) return corpus.focus({ preventScroll: true });

  const index = /^\d+$/.test(wanted.get("event")) ? Number(wanted.get("event")) : -1;
  const trigger = reader.triggers[index];
  const browsing = document.activeElement.closest(".index");
  const returning = scrolls.has(entry) || (fromTab && scrolls.has(pane) && reader.triggers[reader.chosen] === trigger);
  reader.choose(trigger ? index : null);
  if (!browsing) trigger?.focus({ preventScroll: true });
  if (returning) return;
  if (browsing && hits.length) showHit(0);
  else if (!browsing) reveal(trigger);
}

function openDocument(id) {
  const position = location.hash.match(/^#document-(\d+)$/)?.[1] ?? 0; // As release 0.2.0 wrote it.
  const opened = id === null ? readers[position] : readers.find((other) => other.id === id);
  missing.hidden = Boolean(opened);
  missing.textContent = id === null ? "There is no document to show." : `This report has no document with the id “${id}”.`;
  readers.forEach((other, n) => {
    other.article.hidden = other !== opened;
    links[n].ariaCurrent = String(other === opened);
  });
  if (opened !== reader) markOpen(opened);
  reader = opened;
  offerLink(links[readers.indexOf(reader)]);
}

// The list is one stop for Tab. Arrow keys move within it.
function offerLink(wanted) {
  const offered = wanted && !wanted.hidden ? wanted : links.find((link) => !link.hidden);
  links.forEach((link) => (link.tabIndex = link === offered ? 0 : -1));
  offered?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function markOpen(opened) {
  hits = opened ? markHits(opened.article, pattern) : [];
  hit = -1;
}

function showHit(number) {
  hit = number;
  hits.forEach((marks, n) => marks.forEach((mark) => mark.classList.toggle("current", n === hit)));
  reveal(hits[hit]?.[0]);
}

// The link `step` places on from one, among those that the search leaves.
function nextLink(link, step) {
  const shown = links.filter((other) => !other.hidden);
  return shown.at((shown.indexOf(link) + step) % shown.length);
}

box.addEventListener("input", () => {
  pattern = patternOf(box.value);
  readers.forEach(({ article }, n) => {
    const count = pattern && countHits(article, pattern);
    links[n].hidden = count === 0;
    links[n].querySelector("b").textContent = count ? `${count} ${count === 1 ? "hit" : "hits"} · ` : "";
  });
  const matching = links.filter((link) => !link.hidden);
  const total = `${links.length} ${links.length === 1 ? "document" : "documents"}`;
  found.textContent = !pattern ? "" : matching.length ? `${matching.length} of ${total}` : `No match in ${total}`;
  markOpen(reader);
  offerLink(links[readers.indexOf(reader)]);
  if (hits.length) showHit(0);
  else if (pattern && matching.length) go(matching[0].hash);
});

document.querySelector(".index").addEventListener("keydown", (input) => {
  const { key, target } = input;
  const current = links[readers.indexOf(reader)];
  const step = { ArrowDown: 1, ArrowUp: -1, ...(target !== box && { ArrowRight: 1, ArrowLeft: -1 }) }[key];
  if (hasModifier(input)) return;
  if (target === box && key === "Enter" && hits.length) {
    const next = nextLink(current, 1);
    if (hit + 1 < hits.length || next === current) showHit((hit + 1) % hits.length);
    else go(next.hash);
  } else if (step && nextLink(current, step)) {
    const link = target === box ? links.find((other) => other.tabIndex === 0) : nextLink(target, step);
    link.focus();
    go(link.hash);
  } else return;
  input.preventDefault();
});

addEventListener("keydown", (input) => {
  if (input.key !== "/" || input.target === box || input.ctrlKey || input.metaKey) return;
  input.preventDefault();
  if (documents.hidden) go(documentsTab.hash);
  box.select();
  box.focus();
});
addEventListener("click", (input) => {
  const link = input.target.closest("a");
  if (!link || hasModifier(input)) return;
  input.preventDefault();
  link.focus(); // Safari does not.
  go(link.hash);
});
addEventListener("popstate", route);
readers.forEach(({ id }, n) => (links[n].href = addressOf(id)));
route();

// Text reaches the page only as text nodes: nothing here writes HTML.
"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const articles = all(document, "article");
const links = all(document, ".index a");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function route() {
  const reading = location.hash.startsWith("#document-");
  const shown = articles.find((article) => `#${article.id}` === location.hash) ?? articles[0];
  document.getElementById("corpus").hidden = reading;
  document.getElementById("documents").hidden = !reading;
  all(document, "header a").forEach((tab, n) => (tab.ariaCurrent = String(Boolean(n) === reading)));
  articles.forEach((article, n) => {
    article.hidden = article !== shown;
    links[n].ariaCurrent = String(article === shown);
  });
  scrollTo(0, 0);
}

function describe(event, events) {
  const row = (name, className, ...content) => [element("dt", "", name), element("dd", "", element("span", className, ...content))];
  const relatives = (name, indices) => {
    const buttons = (indices ?? []).map((index) => {
      const button = element("button", "trigger", events[index].trigger);
      button.dataset.go = index;
      return button;
    });
    return buttons.length ? row(name, name, ...buttons) : [];
  };
  const facts = [event.kind];
  if (event.salient !== null) facts.push(event.salient ? "salient" : "not salient");
  if (event.score !== null) facts.push(`score ${event.score.toFixed(2)}`);
  return [
    element("p", "", element("b", "", event.trigger), " ", element("span", "muted", facts.join(" · "))),
    element(
      "dl",
      "",
      ...row("frame", "", event.frame ?? "none"),
      ...event.arguments.flatMap(([role, , , text]) => row(role, role, text)),
      ...relatives("parents", event.parents),
      ...relatives("children", event.children),
    ),
  ];
}

function activate(article) {
  const events = JSON.parse(article.dataset.events);
  const trigger = (index) => article.querySelector(`[data-event="${index}"]`);
  const inspector = article.querySelector(".inspector div");

  function showEvent(index) {
    const event = events[index];
    for (const piece of all(article, "[data-token]")) {
      const token = Number(piece.dataset.token);
      const found = event.arguments.find(([, start, end]) => start <= token && token < end);
      piece.dataset.role = found?.[0] ?? "";
      piece.dataset.kin = "";
    }
    event.parents.forEach((parent) => (trigger(parent).dataset.kin = "parent"));
    event.children?.forEach((child) => (trigger(child).dataset.kin = "child"));
    trigger(index).dataset.kin = "self";
    inspector.replaceChildren(...describe(event, events));
  }

  function show(target) {
    const index = target.closest("[data-event]")?.dataset.event;
    if (index !== undefined) showEvent(index);
    const edus = JSON.parse(target.closest("[data-edus]")?.dataset.edus ?? "[]");
    all(article, ".edu").forEach((edu, number) => edu.classList.toggle("lit", edus.includes(number)));
  }

  article.addEventListener("mouseover", ({ target }) => show(target));
  article.addEventListener("focusin", ({ target }) => show(target));
  // Leaving an event goes back to the one with the focus, so that its links can be reached.
  article.addEventListener("mouseout", ({ target }) => {
    if (target.matches("[data-event]") && article.contains(document.activeElement)) show(document.activeElement);
  });
  article.addEventListener("click", ({ target }) => {
    if (target.dataset.go) trigger(target.dataset.go).focus();
    const [first] = JSON.parse(target.closest("[data-edus]")?.dataset.edus ?? "[]");
    all(article, ".edu")[first]?.scrollIntoView({ block: "center", behavior: "smooth" });
  });
}

document.querySelector(".index input").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  articles.forEach((article, n) => {
    links[n].hidden = !article.querySelector(".story").textContent.toLowerCase().includes(wanted);
  });
});
articles.forEach(activate);
addEventListener("hashchange", route);
route();

// One document's events and summary sentences, under the pointer and the keyboard.
// The scripts are joined into one module. Text reaches the page only as text nodes.

const all = (root, selector) => [...root.querySelectorAll(selector)];
const reveal = (node) => node?.scrollIntoView({ block: "center", inline: "nearest" });
const hasModifier = (input) => input.ctrlKey || input.metaKey || input.altKey || input.shiftKey;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function addressOf(id, event = null) {
  return `#${new URLSearchParams(event === null ? { document: id } : { document: id, event })}`;
}

// The content of the Event card.
function describe(event, events, id) {
  const confidence = (value) => (value === null ? [] : [" ", element("small", "confidence", value.toFixed(2))]);
  const row = (name, className, ...content) => [element("dt", "", ...name), element("dd", className, ...content)];
  const relatives = (name, links) => {
    const chips = links.map(([index, value]) => {
      const chip = element("a", "", element("span", events[index].look, events[index].trigger), ...confidence(value));
      chip.href = addressOf(id, index);
      return chip;
    });
    return chips.length ? row([name], name, ...chips) : [];
  };
  const facts = [event.kind];
  if (event.salient !== null) facts.push(event.salient ? "salient" : "not salient");
  if (event.score !== null) facts.push(`score ${event.score.toFixed(2)}`);
  if (event.confidence !== null) facts.push(`confidence ${event.confidence.toFixed(2)}`);
  const badges = [event.negated && "negated", event.modal && `modal: ${event.modal}`].filter(Boolean);
  return [
    element("p", "", element("b", "", event.trigger), ...badges.map((badge) => element("span", "badge", badge))),
    element("p", "muted", facts.join(" · ")),
    element(
      "dl",
      "",
      ...row(["frame"], "", event.frame ?? "none", ...confidence(event.frame_confidence)),
      ...event.arguments.flatMap(({ role, name, colour, text }) => row([name, " ", element("small", "", role)], colour, text)),
      ...relatives("parents", event.parents),
      ...relatives("children", event.children),
    ),
  ];
}

// A choice, by click or by focus, stays. The pointer only lays a preview over it.
class Reader {
  chosen = null; // An event's index.
  #shown = null;
  #sentence = null;
  #pointed = null;

  constructor(article, onChoice) {
    this.article = article;
    this.id = JSON.parse(article.dataset.id);
    this.events = JSON.parse(article.dataset.events);
    this.pane = article.querySelector(".story");
    this.triggers = all(article, "[data-event]");
    this.edus = all(article, ".edu");
    this.card = article.querySelector(".inspector div");
    this.help = [...this.card.children];
    this.onChoice = onChoice;
    all(article, "[data-go]").forEach((link) => (link.href = addressOf(this.id, link.dataset.go)));
    // Not mouseover, which also fires when the keyboard scrolls a word under a resting pointer.
    article.addEventListener("mousemove", ({ target }) => this.#point(target));
    article.addEventListener("mouseleave", () => this.#point(article));
    article.addEventListener("focusin", ({ target }) => this.#pick(target));
    article.addEventListener("click", ({ target }) => this.#press(target));
    article.addEventListener("keydown", (input) => this.#key(input));
  }

  choose(index) {
    this.chosen = index;
    if (index !== null) this.triggers.forEach((trigger, n) => (trigger.tabIndex = n === index ? 0 : -1));
    this.#showEvent(index);
    this.onChoice();
  }

  #showEvent(index) {
    if (index === this.#shown) return;
    this.#shown = index;
    const event = this.events[index];
    for (const piece of all(this.article, "[data-token]")) {
      const token = Number(piece.dataset.token);
      piece.dataset.role = event?.arguments.find(({ start, end }) => start <= token && token < end)?.colour ?? "";
      piece.dataset.kin = "";
    }
    this.card.replaceChildren(...(event ? describe(event, this.events, this.id) : this.help));
    if (!event) return;
    event.parents.forEach(([parent]) => (this.triggers[parent].dataset.kin = "parent"));
    event.children.forEach(([child]) => (this.triggers[child].dataset.kin = "child"));
    this.triggers[index].dataset.kin = "self";
  }

  #showSentence(sentence) {
    const numbers = JSON.parse(sentence?.dataset.edus ?? "[]");
    this.edus.forEach((edu, number) => edu.classList.toggle("lit", numbers.includes(number)));
    all(this.article, ".sentence").forEach((other) => other.classList.toggle("chosen", other === this.#sentence));
  }

  #point(target) {
    const pointed = target.closest("[data-event], .sentence");
    if (pointed === this.#pointed) return;
    this.#pointed = pointed;
    const index = this.triggers.indexOf(pointed);
    this.#showEvent(index < 0 ? (this.chosen ?? this.#shown) : index);
    this.#showSentence(target.closest(".sentence") ?? this.#sentence);
  }

  #pick(target) {
    const index = this.triggers.indexOf(target.closest("[data-event]"));
    if (index >= 0) {
      this.choose(index);
      this.article.querySelector("aside").scrollTop = 0; // In a small window the card scrolls with the rest.
    }
    this.#sentence = target.closest(".sentence") ?? this.#sentence;
    this.#showSentence(this.#sentence);
  }

  #press(target) {
    this.#pick(target);
    const [first] = JSON.parse(target.closest(".sentence")?.dataset.edus ?? "[]");
    const edu = this.edus[target.dataset.jump ?? first];
    reveal(edu);
    edu?.animate({ backgroundColor: "#f5b30099", offset: 0 }, 900);
  }

  #key(input) {
    const { key, target } = input;
    const index = this.triggers.indexOf(target);
    if (hasModifier(input)) return;
    if (key === "Escape" && this.card.contains(target)) this.triggers[this.#shown].focus();
    else if (key === "Escape") {
      this.#sentence = null;
      this.#showSentence(null);
      this.choose(null);
    } else if ((key === "Enter" || key === " ") && target.matches("[data-event], .sentence")) this.#press(target);
    else if (index >= 0 && this.#neighbour(index, key)) this.#neighbour(index, key).focus();
    else return;
    input.preventDefault();
  }

  // Left and right move by an event, up and down by a line, and the page keys by the pane's height.
  #neighbour(index, key) {
    const top = (trigger) => trigger.getBoundingClientRect().top;
    const here = top(this.triggers[index]);
    const distance = key.startsWith("Page") ? 0.8 * this.pane.clientHeight : 10;
    switch (key) {
      case "ArrowLeft": return this.triggers[index - 1];
      case "ArrowRight": return this.triggers[index + 1];
      case "ArrowUp": case "PageUp": return this.triggers.findLast((other) => top(other) < here - distance);
      case "ArrowDown": case "PageDown": return this.triggers.find((other) => top(other) > here + distance);
      case "Home": return this.triggers[0];
      case "End": return this.triggers.at(-1);
    }
  }
}

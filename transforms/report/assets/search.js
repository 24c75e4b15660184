// Finds a phrase in the elements marked data-search, whatever its case, accents, quotes and dashes.

function fold(text) {
  return text
    .replace(/[‘’‚ʼ´`′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(/[\p{Pd}−]/gu, "-")
    .replaceAll("ς", "σ");
}

// Null for an empty query.
function patternOf(query) {
  const literal = fold(query).trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return literal ? new RegExp(literal.replace(/\s+/g, "\\s+"), "g") : null;
}

const folded = new Map();

function countHits(article, pattern) {
  if (!folded.has(article)) folded.set(article, all(article, "[data-search]").map((field) => fold(field.textContent)));
  return folded.get(article).reduce((count, text) => count + (text.match(pattern)?.length ?? 0), 0);
}

// Replaces an article's marks. Returns each hit's marks: a hit may cross several text nodes.
function markHits(article, pattern) {
  all(article, "mark").forEach((mark) => mark.replaceWith(...mark.childNodes));
  article.normalize();
  return pattern ? all(article, "[data-search]").flatMap((field) => markField(field, pattern)) : [];
}

function markField(field, pattern) {
  let text = "";
  const origins = []; // Where each unit of the folded text came from.
  const walker = document.createTreeWalker(field, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    let start = 0;
    for (const character of node.data) {
      text += fold(character);
      while (origins.length < text.length) origins.push({ node, start, end: start + character.length });
      start += character.length;
    }
  }
  // From the last hit to the first, so that splitting a node leaves the earlier offsets true.
  const hits = [...text.matchAll(pattern)].reverse().map((match) => {
    const stretches = new Map();
    for (const { node, start, end } of origins.slice(match.index, match.index + match[0].length)) {
      stretches.set(node, [stretches.get(node)?.[0] ?? start, end]);
    }
    return [...stretches].map(([node, [start, end]]) => {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, Math.min(end, node.length));
      const mark = document.createElement("mark");
      range.surroundContents(mark);
      return mark;
    });
  });
  return hits.reverse();
}

// Builds and updates elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Children that are false or empty are left out, so that `condition && child` reads well.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// show changes only what differs, so that selected text and tooltips survive a poll.
export function show(id, ...children) {
  patch(byId(id), html("div", {}, ...children));
}

function patch(old, fresh) {
  const nodes = [...fresh.childNodes];
  while (old.childNodes.length > nodes.length) old.lastChild.remove();
  nodes.forEach((node, i) => {
    const present = old.childNodes[i];
    if (!present) old.append(node);
    else if (present.cloneNode().isEqualNode(node.cloneNode())) patch(present, node);
    else present.replaceWith(node);
  });
}

export const bar = (part, whole) => html("progress", { max: whole || 1, value: part });

export const badge = (tone, text, title = "") => html("span", { class: `badge ${tone}`, title }, text);

export const note = (text) => html("p", { class: "note" }, text);

// table takes columns as [heading, class, explanation]. On a phone each cell shows its own heading.
export function table(columns, rows) {
  const head = ([name, style, title = ""]) => html("th", { class: style, title }, name);
  const cell = (content, i) => html("td", { class: columns[i][1], "data-label": columns[i][0] }, content);
  return html("table", {},
    html("thead", {}, html("tr", {}, columns.map(head))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell)))));
}

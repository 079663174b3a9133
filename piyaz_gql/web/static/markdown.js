// Renders Markdown as elements: no HTML, no images, and only http(s) links.

import { element } from "./dom.js";
import { refLink } from "./parts.js";
import { forPeople } from "./words.js";

// These would eat characters of `__init__.py`, `2*3*4`, `C:\.cache` or `&lt;`.
const LOSSY_RULES = ["emphasis", "strikethrough", "escape", "entity", "reference"];
const BOLD = /(?<![\p{L}\p{N}*/])\*\*([\p{L}\p{N}][^*]*)(?<!\s)\*\*(?![\p{L}\p{N}*/])/u;
const REF = /^[A-Z][A-Z0-9]*-\d+$/;

const parser = markdownit({ html: false, linkify: true }).disable(["image", ...LOSSY_RULES]);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // orders.py is a file, not a site
parser.validateLink = (url) => /^https?:\/\//i.test(url);
parser.normalizeLinkText = (text) => text;

/** Bold refs of `project` become links. */
export function renderMarkdown(text, project) {
  const source = { lines: text.split(/\r\n?|\n/), prefix: `${project.identifier}-` };
  return append(document.createDocumentFragment(), parser.parse(text, {}), source);
}

/** A briefing or a digest. Only its own words can start a line, so no user's text is dropped. */
export function renderDocument(text, project) {
  return renderMarkdown(text.replace(/^(\*\*)?\p{L}.*$/gmu, forPeople), project);
}

function append(root, tokens, source) {
  let parent = root;
  let row;
  for (const token of tokens) {
    if (token.hidden) continue;
    if (token.type === "tr_open") row = source.lines[token.map[0]];
    if (token.type === "tr_close") parent.append(...extraCells(row, parent));
    if (token.nesting > 0) parent = parent.appendChild(opened(token));
    else if (token.nesting < 0) parent = parent.parentNode;
    else if (token.children) append(parent, token.children, source);
    else parent.append(...leaves(token, parent, source));
  }
  return root;
}

/** Markdown drops the cells of a row that has more of them than its table's heading. */
function extraCells(line, row) {
  if (row.parentNode.tagName === "THEAD") return [];
  const cells = line.replace(/^[\s>]*\|?|\|\s*$/g, "").split(/(?<!\\)\|/);
  return cells.slice(row.children.length).map((text) => element("td", {}, text.trim()));
}

function opened(token) {
  if (token.tag === "li") return element("li", { value: token.info || null });
  if (token.tag !== "a") return element(token.tag);
  const [href, title] = [token.attrGet("href"), token.attrGet("title")];
  return parser.validateLink(href)
    ? element("a", { href, title, target: "_blank", rel: "noopener noreferrer" })
    : element("span");
}

function leaves({ type, tag, content, info }, parent, { prefix }) {
  if (type === "fence" || type === "code_block")
    return [element("pre", { "data-info": info || null }, element("code", {}, content))];
  if (tag) return [element(tag, {}, content)];
  // Users' text is always in a quote, a list or a heading, so what opens a bare paragraph is not.
  const opensParagraph = parent.tagName === "P" && !parent.parentElement && !parent.hasChildNodes();
  const isOwn = (place) => place === 1 && opensParagraph && content.startsWith("**");
  return content
    .split(BOLD)
    .map((text, place) => (place % 2 ? bold(text, isOwn(place), prefix) : text));
}

/** The documents set refs and warnings in bold. Users' own stars stay, though faintly. */
function bold(text, isOwn, prefix) {
  if (REF.test(text) && text.startsWith(prefix))
    return element("strong", {}, refLink({ ref: text }));
  const stars = () => !isOwn && element("span", { class: "stars" }, "**");
  return element("strong", {}, stars(), text, stars());
}

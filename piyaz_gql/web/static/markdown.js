// Renders Markdown as elements: no HTML, no images, and only http(s) links.

import { element } from "./dom.js";
import { refLink } from "./parts.js";

// These would eat characters of `__init__.py`, `2*3*4`, `C:\.cache` or `&lt;`.
const LOSSY_RULES = ["emphasis", "strikethrough", "escape", "entity", "reference"];
const BOLD = /(?<![\p{L}\p{N}*/])\*\*([\p{L}\p{N}][^*]*)(?<!\s)\*\*(?![\p{L}\p{N}*/])/u;
const REF = /^[A-Z][A-Z0-9]*-\d+$/;

const parser = markdownit({ html: false, linkify: true }).disable(["image", ...LOSSY_RULES]);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // orders.py is a file, not a site
parser.validateLink = (url) => /^https?:\/\//i.test(url);
parser.normalizeLinkText = (text) => text;

export function renderMarkdown(text) {
  return append(document.createDocumentFragment(), parser.parse(text, {}));
}

function append(root, tokens) {
  let parent = root;
  for (const token of tokens) {
    if (token.hidden) continue;
    if (token.nesting > 0) parent = parent.appendChild(opened(token));
    else if (token.nesting < 0) parent = parent.parentNode;
    else if (token.children) append(parent, token.children);
    else parent.append(...leaves(token, parent));
  }
  return root;
}

function opened(token) {
  if (token.tag !== "a") return element(token.tag, { start: token.attrGet("start") });
  const href = token.attrGet("href");
  return parser.validateLink(href)
    ? element("a", { href, target: "_blank", rel: "noopener noreferrer" })
    : element("span");
}

function leaves({ type, tag, content }, parent) {
  if (type === "fence" || type === "code_block")
    return [element("pre", {}, element("code", {}, content))];
  if (tag) return [element(tag, {}, content)];
  // Users' text is always in a quote, a list or a heading, so what opens a bare paragraph is not.
  const opensParagraph = parent.tagName === "P" && !parent.parentElement && !parent.hasChildNodes();
  const isOwn = (place) => place === 1 && opensParagraph && content.startsWith("**");
  return content.split(BOLD).map((text, place) => (place % 2 ? bold(text, isOwn(place)) : text));
}

/** The documents set refs and warnings in bold. Users' own stars stay, though faintly. */
function bold(text, isOwn) {
  if (REF.test(text)) return element("strong", {}, refLink({ ref: text }));
  const stars = () => !isOwn && element("span", { class: "stars" }, "**");
  return element("strong", {}, stars(), text, stars());
}

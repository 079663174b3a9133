// Renders Markdown as elements: no HTML, no images, and only http(s) links.

import { element } from "./dom.js";

const parser = markdownit({ html: false, linkify: true }).disable("image");
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // orders.py is a file, not a site
parser.validateLink = (url) => /^https?:\/\//i.test(url);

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
    else parent.append(leaf(token));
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

function leaf({ type, tag, content }) {
  if (type === "fence" || type === "code_block")
    return element("pre", {}, element("code", {}, content));
  return tag ? element(tag, {}, content) : content;
}

// @ts-check
// A diff, by file. However large it is, only as much is drawn as the reader opens.

import { element } from "../dom.js";
import { button, remark } from "../parts.js";
import { counted, number } from "../words.js";
import { filesIn, numbered } from "./patches.js";

const AT_A_TIME = { files: 100, lines: 500 };
const OPEN_AT_FIRST = { lines: 1000 };
const LONGEST = { shownAtFirst: 2000, comparedByWord: 300 };
const SIGNS = { added: "+", removed: "−" };
// Control characters, and those that reorder or hide the code around them.
const UNSEEN = /((?!\t)[\p{Cc}\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff])/u;

export function renderDiff({ diff, isDiffCut, changes }) {
  const counts = new Map((changes ?? []).map((change) => [change.path, change]));
  const patches = filesIn(diff ?? "");
  const present = new Set(patches.map(({ path }) => path));
  const absent = [...counts.keys()]
    .filter((path) => !present.has(path))
    .map((path) => ({ path, notes: ["Its changes are not in the stored diff."], lines: [] }));
  let room = OPEN_AT_FIRST.lines;
  const files = [...patches, ...absent].map((file) => {
    const isOpen = file.lines.length <= Math.min(room, AT_A_TIME.lines) || patches.length === 1;
    if (isOpen) room -= file.lines.length;
    return { ...file, ...counts.get(file.path), isOpen };
  });
  return [
    isDiffCut &&
      element("p", { class: "warning" }, "This diff was too large to store whole, and is cut."),
    inParts(files, AT_A_TIME.files, "file", fileOf),
  ];
}

/** Draws `size` of the items, with a button for the next ones. */
function inParts(items, size, noun, draw) {
  const container = element("div");
  let drawn = 0;
  const drawMore = () => {
    more.before(...items.slice(drawn, drawn + size).map(draw));
    drawn += size;
    more.textContent = `Show more: ${counted(items.length - drawn, noun)} left`;
    more.hidden = drawn >= items.length;
  };
  const more = container.appendChild(button("", drawMore, { class: "more" }));
  drawMore();
  return container;
}

function fileOf({ path, notes, lines, added, removed, isOpen }) {
  const body = element("div", { class: "lines" });
  const toggle = () => {
    if (!file.open || body.hasChildNodes()) return;
    body.append(
      ...notes.map((note) => remark(visibly(note))),
      inParts(numbered(lines), AT_A_TIME.lines, "line", lineOf),
    );
  };
  const summary = element(
    "summary",
    {},
    element("span", { class: "path" }, visibly(path)),
    added > 0 && element("span", { class: "added" }, `+${number(added)}`),
    removed > 0 && element("span", { class: "removed" }, `−${number(removed)}`),
  );
  const file = element("details", { class: "file", toggle }, summary, body);
  file.open = isOpen;
  toggle();
  return file;
}

function lineOf(line) {
  const { kind, before, after } = line;
  const margin = { "data-before": before, "data-after": after, "data-sign": SIGNS[kind] };
  return element("div", { class: `code ${kind}` }, element("span", margin), textOf(line));
}

function textOf({ kind, text, twin }) {
  const tag = { added: "ins", removed: "del" }[kind] ?? "span";
  if (text.length > LONGEST.shownAtFirst) {
    const showAll = () => whole.replaceChildren(...visibly(text));
    const rest = button(`Show all ${counted(text.length, "character")}`, showAll);
    const whole = element(tag, {}, visibly(text.slice(0, LONGEST.shownAtFirst)), " ", rest);
    return whole;
  }
  if (!twin || Math.max(text.length, twin.text.length) > LONGEST.comparedByWord)
    return element(tag, {}, visibly(text));
  const parts = Diff.diffWordsWithSpace(twin.text, text).filter((part) => !part.removed);
  const kept = parts.filter((part) => !part.added).map((part) => part.value.trim());
  const isAlike = 3 * kept.join("").length >= text.trim().length;
  const marked = ({ added, value }) =>
    added && isAlike ? element("mark", {}, visibly(value)) : visibly(value);
  return element(tag, {}, parts.flatMap(marked));
}

/** Text in which no character is invisible, but for the carriage return that ends a line. */
function visibly(text) {
  const name = (character) => character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  const pieces = text.replace(/\r$/, "").split(UNSEEN);
  return pieces.map((piece, place) =>
    place % 2 ? element("span", { class: "unseen" }, `U+${name(piece)}`) : piece,
  );
}

// @ts-check
// Reads git's diff into files and numbered lines. Every line of a file's hunks is kept.

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const KINDS = { "+": "added", "-": "removed", " ": "same" };
const NOT_NEWS = /^(diff --git |index |--- |\+\+\+ |similarity index |rename to |$)/;

/** Each file's `path`, git's `notes` on it, and its `lines` as text. */
export function filesIn(diff) {
  const patches = diff.split(/(?<=\n)(?=diff --git )/).filter((patch) => patch.trim());
  return patches.map((patch) => {
    const lines = patch.replace(/\n$/, "").split("\n");
    const start = lines.findIndex((line) => HUNK.test(line));
    const header = lines.splice(0, start < 0 ? lines.length : start);
    return { path: pathIn(header), notes: header.filter((line) => !NOT_NEWS.test(line)), lines };
  });
}

function pathIn(header) {
  // With no other name in it, the first line has the same path twice.
  const forms = [
    /^\+\+\+ "?b\/([^\t]+?)"?\t?$/s,
    /^(?:rename|copy) to "?(.+?)"?$/s,
    /^diff --git "?a\/(.+?)"? "?b\/\1"?$/s,
  ];
  const names = forms.flatMap((form) => header.map((line) => line.match(form)?.[1]));
  const path = names.find(Boolean) ?? header[0] ?? "";
  return header[0]?.endsWith('"') ? unquoted(path) : path;
}

/** Git quotes an unusual path as C does, with each byte past ASCII in octal. */
function unquoted(path) {
  const bytes = (octals) => octals.match(/\d+/g).map((octal) => Number.parseInt(octal, 8));
  return path.replace(/((?:\\[0-3][0-7]{2})+)|\\(["\\])/g, (_, octals, escaped) =>
    octals ? new TextDecoder().decode(new Uint8Array(bytes(octals))) : escaped,
  );
}

/** Gives each line its `kind`, its numbers `before` and `after`, and the `twin` that it rewrites. */
export function numbered(lines) {
  let [before, after] = [0, 0];
  let removed = [];
  let lastKind;
  return lines.map((text) => {
    const hunk = text.match(HUNK);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const kind = KINDS[text[0]] ?? "hunk";
    if (kind !== "added" && !(kind === "removed" && lastKind === "removed")) removed = [];
    lastKind = kind;
    if (kind === "hunk") return { kind, text };
    const line = {
      kind,
      text: text.slice(1),
      before: kind === "added" ? null : before++,
      after: kind === "removed" ? null : after++,
      twin: kind === "added" ? removed.shift() : undefined,
    };
    if (line.twin) line.twin.twin = line;
    if (kind === "removed") removed.push(line);
    return line;
  });
}

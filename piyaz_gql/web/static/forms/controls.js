// The inputs that forms are made of.

import { ApiError } from "../client.js";
import { fetchFound } from "../data/queries.js";
import { byId, element, fill } from "../dom.js";
import { afterPause } from "../live.js";
import { sentenceCase } from "../words.js";

export const labelled = (name, control) =>
  element("label", { class: "field" }, element("span", {}, name), control);

export const textArea = (attributes) => element("textarea", { rows: 2, ...attributes });

export const textInput = (attributes) => element("input", { autocomplete: "off", ...attributes });

export function select(values, nameOf = sentenceCase) {
  return element(
    "select",
    {},
    values.map((value) => element("option", { value }, nameOf(value))),
  );
}

export const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Takes a ref, and suggests the project's tasks that match what is typed. */
export function refInput(project, attributes) {
  const suggest = async () => {
    const filter = { text: input.value.trim(), prefixes: true };
    try {
      const tasks = filter.text ? ((await fetchFound({ id: project, filter }))?.nodes ?? []) : [];
      fill(
        byId("suggestions"),
        tasks.map(({ ref, title }) => element("option", { value: ref }, title)),
      );
    } catch (error) {
      if (!(error instanceof ApiError)) throw error; // a ref can be typed without suggestions
    }
  };
  const input = textInput({
    list: "suggestions",
    placeholder: "Ref or title",
    input: afterPause(suggest),
    ...attributes,
  });
  return input;
}

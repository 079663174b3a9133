// The inputs that forms are made of.

import { ApiError } from "../client.js";
import { fetchFound } from "../data/queries.js";
import { byId, element, fill } from "../dom.js";
import { afterPause } from "../live.js";
import { listed, sentenceCase } from "../words.js";
import { Refusal } from "./form.js";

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

/** The ref for what was typed in a `refInput`. What is no task's title is left to the server. */
export async function refFor(project, typed) {
  const text = typed.trim();
  const isRef = new RegExp(`^${project}-\\d+$`, "i").test(text);
  if (isRef || !text) return text;
  const found = (await fetchFound({ id: project, filter: { text } }))?.nodes ?? [];
  const refs = found
    .filter(({ title }) => title.toLowerCase() === text.toLowerCase())
    .map(({ ref }) => ref);
  if (refs.length > 1)
    throw new Refusal({ message: `${listed(refs)} have that title. Give the ref of one.` });
  return refs[0] ?? text;
}

/** Takes a ref or a title, and suggests the project's tasks that match what is typed. */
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

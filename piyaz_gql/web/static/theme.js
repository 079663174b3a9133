// Light or dark: the system's choice, until the reader makes one.

import { byId, element } from "./dom.js";

const THEME_KEY = "piyaz-gql.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const currentTheme = () =>
  localStorage.getItem(THEME_KEY) ?? (systemIsDark.matches ? "dark" : "light");

export function startTheme(onChange) {
  const apply = () => {
    document.documentElement.style.colorScheme = currentTheme();
    byId("theme").textContent = currentTheme() === "dark" ? "Light" : "Dark";
    onChange();
  };
  byId("theme").addEventListener("click", () => {
    localStorage.setItem(THEME_KEY, currentTheme() === "dark" ? "light" : "dark");
    apply();
  });
  systemIsDark.addEventListener("change", apply);
  apply();
}

/** A colour of theme.css as plain RGB, for the canvas. */
export function colour(name) {
  const probe = document.body.appendChild(element("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

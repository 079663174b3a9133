// What GraphiQL may keep between visits. Its history would keep headers, and so tokens.

const PREFIX = "graphiql:";
const HEADERS = `${PREFIX}headers`;
const HOLDING_HEADERS = ["queries", "favorites", "tabState"].map((name) => PREFIX + name);

const ownKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
const withoutHeaders = (json) =>
  JSON.stringify(JSON.parse(json), (name, value) => (name === "headers" ? undefined : value));

export const storage = {
  getItem: (key) => localStorage.getItem(key),
  removeItem: (key) => localStorage.removeItem(key),
  setItem(key, value) {
    if (key === HEADERS) localStorage.removeItem(key);
    else localStorage.setItem(key, HOLDING_HEADERS.includes(key) ? withoutHeaders(value) : value);
  },
  clear: () => ownKeys().forEach(storage.removeItem),
  get length() {
    return ownKeys().length;
  },
};

// Keeps things that hold a form, so that neither an update nor a look elsewhere wipes what was typed.

const everyDrafts = [];

/** Whether leaving the page would lose something that was typed. */
export const isAnythingTyped = () => everyDrafts.some((drafts) => drafts.isDirty);

export class Drafts {
  #kept = new Map();

  constructor() {
    everyDrafts.push(this);
  }

  get isDirty() {
    return [...this.#kept.values()].some((thing) => thing.isDirty);
  }

  /** The thing for each key, made if it is new. Any other is dropped unless it `isDirty`. */
  take(keys, create) {
    for (const [key, thing] of this.#kept)
      if (!keys.includes(key) && !thing.isDirty) this.#kept.delete(key);
    for (const key of keys) if (!this.#kept.has(key)) this.#kept.set(key, create(key));
    return keys.map((key) => this.#kept.get(key));
  }

  one(key, create) {
    return this.take([key], create)[0];
  }

  /** The things that are kept only for what was typed in them. */
  besides(keys) {
    return [...this.#kept].filter(([key]) => !keys.includes(key)).map(([, thing]) => thing);
  }
}

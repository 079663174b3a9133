// The rules that every agent in the project must follow.

import { fetchRules } from "../data/queries.js";
import { arrange, byId, element } from "../dom.js";
import { Drafts } from "../forms/drafts.js";
import { RuleForm } from "../forms/rule.js";
import { remark } from "../parts.js";

export class Rules {
  #rows = new Drafts();
  #forms = new Drafts();
  #latestLoad = 0;

  async show({ board, session: { mayWrite } }) {
    const thisLoad = ++this.#latestLoad;
    const rules = await fetchRules(board.id);
    if (thisLoad !== this.#latestLoad || !rules) return;
    const byKey = new Map(rules.map((rule) => [`${board.id} ${rule.id} ${mayWrite}`, rule]));
    const keys = [...byKey.keys()];
    const rows = this.#rows.take(keys, (key) => new Row(byKey.get(key), board.id, mayWrite));
    const left = this.#rows.besides(keys).filter((row) => row.project === board.id);
    for (const row of left) row.showGone();
    arrange(
      byId("rule-list"),
      [...rows, ...left].map((row) => row.element),
    );
    arrange(
      byId("new-rule"),
      mayWrite ? [this.#forms.one(board.id, () => new RuleForm(board.id)).element] : [],
    );
  }
}

class Row {
  element;
  project;
  #form;
  #gone = element(
    "p",
    { class: "theirs", hidden: "" },
    "Someone else has changed or removed this rule. Saving adds yours.",
  );

  constructor(rule, project, mayWrite) {
    const { id, text, paths, tags } = rule;
    this.project = project;
    this.#form = mayWrite && new RuleForm(project, rule);
    this.element = element(
      "li",
      {},
      element("p", { class: "rule" }, element("span", { class: "ref" }, id), " ", text),
      paths.length && remark(`For paths: ${paths.join(", ")}`),
      tags.length && remark(`For tags: ${tags.join(", ")}`),
      this.#gone,
      mayWrite &&
        element("details", {}, element("summary", {}, `Change ${id}`), this.#form.element),
    );
  }

  get isDirty() {
    return this.#form.isDirty;
  }

  showGone() {
    this.#gone.hidden = false;
  }
}

// What a page does besides being read: the theme, the menu on a phone, and search.

/** @typedef {{name: string, kind: string, number: string, page: string, address: string, standard: boolean, text: string}} Entry */

(() => {
  const SHOWN = 40;
  const KINDS = ["symbol", "sort", "cell", "page", "section", "module", "claim", "rule"];
  const root = document.documentElement;

  /**
   * A browser may refuse storage, and then a theme lasts for one page.
   * @param {(storage: Storage) => void} use
   */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {}
  }

  function switchTheme() {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    withStorage((storage) => storage.setItem("kite-theme", theme));
  }

  /**
   * How well an entry answers a query, the best being least.
   * @param {Entry} entry
   * @param {string} query
   */
  function rank(entry, query) {
    const name = entry.name.toLowerCase();
    const words = query.split(/\s+/);
    const text = `${name} ${entry.text.toLowerCase()}`;
    const tests = [
      name === query || entry.number === query,
      name.split(/[^\p{L}\p{N}#]+/u).find(Boolean) === query,
      name.startsWith(query),
      words.every((word) => name.includes(word)),
      words.every((word) => text.includes(word)),
    ];
    const closeness = tests.indexOf(true);
    return closeness < 0 ? Infinity : closeness * 20 + (entry.standard ? 30 : 0) + KINDS.indexOf(entry.kind);
  }

  /**
   * @param {string} tag
   * @param {...(Node | string)} content
   */
  function element(tag, ...content) {
    const made = document.createElement(tag);
    made.append(...content);
    return made;
  }

  /**
   * @param {Entry} entry
   * @param {string} query
   */
  function result(entry, query) {
    const at = entry.text.toLowerCase().indexOf(query.split(/\s+/)[0]);
    const excerpt = at < 0 ? [] : [element("small", `…${entry.text.slice(Math.max(0, at - 40), at + 90)}…`)];
    const place = element("small", `${entry.kind} ${entry.number} · ${entry.page}`);
    const link = element("a", element("b", entry.name), place, ...excerpt);
    link.setAttribute("href", entry.address);
    return element("li", link);
  }

  /**
   * @param {HTMLInputElement} input
   * @param {HTMLElement} results
   */
  function offerSearch(input, results) {
    let chosen = 0;
    const choose = (/** @type {number} */ position) => {
      const links = [...results.querySelectorAll("a")];
      chosen = (position + links.length) % Math.max(links.length, 1);
      for (const link of links) link.classList.toggle("chosen", link === links[chosen]);
      links[chosen]?.scrollIntoView({ block: "nearest" });
    };
    const search = () => {
      const query = input.value.trim().toLowerCase();
      /** @type {Entry[]} */
      const entries = Reflect.get(window, "kiteIndex");
      const ranked = entries.map((entry) => ({ entry, rank: rank(entry, query) }));
      const found = ranked.filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank);
      const nothing = element("li", "Nothing was found.");
      nothing.className = "nothing";
      const items = found.slice(0, SHOWN).map(({ entry }) => result(entry, query));
      results.replaceChildren(...(items.length > 0 ? items : [nothing]));
      results.hidden = query === "";
      choose(0);
    };
    input.addEventListener("input", search);
    input.addEventListener("focus", search);
    input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown") choose(chosen + 1);
      else if (event.key === "ArrowUp") choose(chosen - 1);
      else if (event.key === "Enter" && !results.hidden) results.querySelectorAll("a")[chosen]?.click();
      else if (event.key === "Escape") results.hidden = true;
      else return;
      event.preventDefault();
    });
    document.addEventListener("click", (event) => {
      if (event.target !== input) results.hidden = true;
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === input) return;
      event.preventDefault();
      input.select();
    });
    if (input.value !== "") search();
  }

  withStorage((storage) => {
    root.dataset.theme = storage.getItem("kite-theme") ?? "";
  });

  document.addEventListener("DOMContentLoaded", () => {
    const find = (/** @type {string} */ selector) =>
      /** @type {HTMLElement} */ (document.querySelector(selector));
    const menu = find(".menu");
    menu.addEventListener("click", () =>
      menu.setAttribute("aria-expanded", String(menu.ariaExpanded !== "true")),
    );
    find(".contents").addEventListener("click", (event) => {
      if (event.target instanceof Element && event.target.closest("a"))
        menu.setAttribute("aria-expanded", "false");
    });
    find(".contents").scrollTop = find(".contents [aria-current]").offsetTop - innerHeight / 3;
    find(".theme").addEventListener("click", switchTheme);
    offerSearch(/** @type {HTMLInputElement} */ (find(".search input")), find(".results"));
  });
})();

// In the page's own world. It tells the isolated world whether a short timer is
// still to fire, since that is how a page says that it has not finished.
(() => {
  const SHORT_MS = 2000;
  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  /** @type {Record<number, true>} */
  const pending = Object.create(null);

  for (const name of /** @type {const} */ (["setTimeout", "setInterval"])) {
    /** @type {any} */ (window)[name] = new Proxy(window[name], {
      apply(start, self, args) {
        const callback = args[0];
        if (typeof callback !== "function" || args[1] > SHORT_MS) return apply(start, self, args);
        if (name === "setTimeout") {
          /** @this {unknown} */
          args[0] = function () {
            delete pending[id];
            return apply(callback, this, arguments);
          };
        }
        const id = apply(start, self, args);
        pending[id] = true;
        return id;
      },
    });
  }
  for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
    window[name] = new Proxy(window[name], {
      apply(clear, self, args) {
        delete pending[args[0]];
        return apply(clear, self, args);
      },
    });
  }
  addEventListener("skillwatch:timers", (question) => {
    for (const id in pending) if (id) return apply(preventDefault, question, []);
  });
})();

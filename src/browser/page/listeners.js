// In the page's own world. It counts what would handle input on an element, and tells the isolated
// world when asked.
(() => {
  const { apply, ownKeys } = Reflect;
  const [Answer, dispatch] = [CustomEvent, dispatchEvent.bind(window)];
  const PRESS = ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup", "submit", "change"];
  const VALUE = ["input", "beforeinput", "change", "keydown", "keypress", "keyup"];
  const HOVER = ["mouseenter", "mouseover", "pointerenter", "pointerover"];
  const ENDING = ["transitionend", "webkitTransitionEnd", "animationend", "webkitAnimationEnd"];
  const counted = new Set([...PRESS, ...VALUE, ...HOVER, ...ENDING, "paste"]);
  /** @type {WeakMap<object, Record<string, number>>} */
  const heard = new WeakMap();
  /** The elements that a script waits to see on the screen. */
  const awaited = new WeakSet();

  /** @param {unknown} detail */
  function reply(detail) {
    dispatch(new Answer("skillwatch:answer", { detail }));
  }

  /** One in the markup may call a function whose script is still to come. @param {any} target @param {string} name */
  function hasHandler(target, name) {
    if (!target[name]) return false;
    const [, called] = /^\s*(?:return\s+)?(?!(?:if|for|while|switch|void|return)\b)([\w$]+)\(/.exec(target.getAttribute?.(name) ?? "") ?? [];
    return !called || [target, target.form ?? document, document, window].some((scope) => called in scope);
  }

  /** @param {any} target @param {string[]} types */
  function count(target, types) {
    return target ? types.reduce((sum, type) => sum + (heard.get(target)?.[type] ?? 0) + (hasHandler(target, `on${type.toLowerCase()}`) ? 1 : 0), 0) : 0;
  }

  /** jQuery has one listener for all its handlers of a type. @param {any} target @param {string[]} types */
  function countOfJQuery(target, types) {
    const key = target === window ? undefined : ownKeys(target).find((own) => /^jQuery\d+$/.test(String(own)) && target[own]?.events);
    return key ? types.reduce((sum, type) => sum + (target[key].events[type]?.delegateCount ?? 0), 0) : 0;
  }

  /** Such a field keeps a value of its own, which misses text that is put in whole. @param {EventTarget} field */
  function hearsOnlyKeys(field) {
    return ["keydown", "keypress", "keyup", "paste"].every((type) => count(field, [type])) && !count(field, ["input", "beforeinput"]);
  }

  /** @param {Event} question */
  function answer(question) {
    const path = /** @type {any[]} */ (question.composedPath());
    const [element] = path;
    const isField = element.matches("input:not([type=submit], [type=button], [type=image]), textarea, select, [contenteditable]");
    const types = question.type.endsWith("hovers") ? HOVER : isField ? [...VALUE, "click"] : PRESS;
    const control = element.closest("button, a, label, [role=button], [role=link]") ?? element;
    // A framework that listens at its root marks the elements that it has taken over.
    const marks = ownKeys(control).some((key) => typeof key !== "string" || !/^\d+$/.test(key)) ? 1 : 0;
    const own = path.slice(0, path.indexOf(control) + 1).reduce((sum, at) => sum + count(at, types), 0);
    const ofForm = control.type === "submit" ? count(control.form, ["submit"]) : 0;
    const delegated = path.slice(path.indexOf(control) + 1).reduce((sum, at) => sum + count(at, types) + countOfJQuery(at, types), 0);
    // Enter in a field sends its form.
    reply({ own: own + ofForm + marks, delegated: delegated + (isField ? count(control.form, ["submit"]) : 0) });
  }
  addEventListener("skillwatch:listeners", answer, true);
  addEventListener("skillwatch:hovers", answer, true);
  addEventListener("skillwatch:endings", (question) => reply(question.composedPath().some((at) => count(at, ENDING))), true);
  addEventListener("skillwatch:keys", (question) => reply(hearsOnlyKeys(question.composedPath()[0])), true);
  addEventListener("skillwatch:awaited", (question) => reply(question.composedPath().some((at) => awaited.has(at))), true);

  IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
    apply(observe, self, args) {
      const observed = apply(observe, self, args);
      awaited.add(args[0]);
      return observed;
    },
  });
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, self, args) {
      const added = apply(add, self, args);
      const [target, type] = [self ?? window, args[0]];
      if (counted.has(type)) heard.set(target, { ...heard.get(target), [type]: (heard.get(target)?.[type] ?? 0) + 1 });
      return added;
    },
  });
})();

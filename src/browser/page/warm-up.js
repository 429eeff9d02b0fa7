// A new renderer looks fonts up and compiles these scripts on first use, which a run would wait for.

const COMMON_FONTS = ["serif", "sans-serif", "monospace", "system-ui", "-apple-system", "BlinkMacSystemFont", "Arial", "Helvetica", "Helvetica Neue", "Roboto", "Segoe UI"];

/** For the blank page of a context that stands ready. It is blank again afterwards. */
function warmUp() {
  const lines = COMMON_FONTS.map((family) => `<p style="font-family: ${family}">Text <b>text</b>`).join("");
  document.body.innerHTML = `<h1>Title</h1>${lines}<form><label>Field <input></label><button>Send</button><select><option>One</select></form><table><tr><td>Cell<svg></svg></table>`;
  try {
    for (const target of [{ role: "button", name: "Send" }, { label: "Field" }, { text: "Cell" }]) {
      sight({ target, kind: "text", depth: "glance" });
      const found = someOf(target);
      valuesIn(found, target);
      for (const look of [summarize, listenersOf, reach, isSeen]) look(found[0]);
    }
    seenText(document.body);
  } finally {
    document.body.replaceChildren();
  }
}

// Whether the page has wired an element up, so that input on it is not lost.

/** After this, a late `load` event is not waited for. */
const LOAD_MS = 5000;
/** What wires up a fragment does so soon. A longer timer may be the one that takes it away. */
const FRAGMENT_MS = 600;

/** The fields of `Listeners` in Rust. @param {Element} element @returns {{ own: number, delegated: number }} */
function listenersOf(element, isHover = false) {
  return askPage(isHover ? "hovers" : "listeners", element) ?? { own: 0, delegated: 0 };
}

/** @param {Element} element */
function isPlainLink(element) {
  return /^(?!#|javascript:)./i.test(attribute(element.closest("a[href]") ?? element, "href"));
}

function isLoading() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return document.readyState !== "complete" && performance.now() - (load?.domInteractive ?? 0) < LOAD_MS;
}

/** Whether anything is still to come that could wire up the chosen element. @param {Habits} habits */
async function mayGetWired(habits) {
  await nextFrame();
  if (isLoading()) return true;
  const now = performance.now();
  const mayWorkAsItIs = listenersOf(chosen).delegated > 0 || Boolean(chosen.closest("form, label, summary, input, select, textarea"));
  const longest = lastInput && mayWorkAsItIs ? FRAGMENT_MS : RESTLESS_MS;
  const isComing = (/** @type {Task} */ task) => (task.kind === "frame" ? task.runs.length < 3 : task.delay <= longest && (!task.runs.length || now - task.began < longest));
  return pageTasks().some((task) => task.pending && task.kind !== "socket" && !isAmong(task, habits.ticks) && isComing(task));
}

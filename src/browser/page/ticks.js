// In a run that takes fingerprints: which of the page's tasks never end, and which of them a value depends on.

/** When each node was changed, and by which task, if one was running. @type {WeakMap<Node, { at: number, by?: Task }[]>} */
const changesOf = new WeakMap();
/** The signs of the tasks that change the page as they run, and so not later. */
const directWriters = new Set();

function startLearning() {
  const note = (/** @type {MutationRecord[]} */ records) => {
    const change = { at: performance.now(), by: askPage("running") ?? undefined };
    if (change.by) directWriters.add(change.by.sign);
    else if (document.readyState === "loading") return;
    for (const { type, target, addedNodes } of records) {
      // A node that is added says nothing about its siblings.
      const changed = type === "childList" && [...addedNodes].some((node) => node instanceof Element) ? addedNodes : [target];
      for (const node of changed) {
        const element = node instanceof Element ? node : (node.parentElement ?? target);
        changesOf.set(element, [...(changesOf.get(element) ?? []).slice(-20), change]);
      }
    }
  };
  new MutationObserver(note).observe(document, EVERY_CHANGE);
  performance.setResourceTimingBufferSize(2000);
}

function answeredFetches() {
  const all = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  return all.filter(({ initiatorType }) => ["fetch", "xmlhttprequest"].includes(initiatorType));
}

/** @param {Task} task @param {PerformanceResourceTiming[]} fetches */
function fetchesOf(task, fetches) {
  return fetches.filter(({ startTime }) => task.runs.some(([start, end]) => startTime >= start - 1 && startTime <= end + 10));
}

/** The fields of `Ticking` in Rust, for a page that has settled. */
function ticking() {
  const [tasks, fetches] = [pageTasks(), answeredFetches()];
  const endless = tasks.filter((task) => task.pending);
  // A fast clock is bound to be near some request or other.
  const isPoll = (/** @type {Task} */ task) => task.kind === "socket" || !task.runs.length || fetchesOf(task, fetches).length * 4 >= task.runs.length;
  const signs = (/** @type {Task[]} */ some) => some.map(({ sign }) => sign);
  return { endless: signs(endless), polls: signs(endless.filter(isPoll)), finished: signs(tasks.filter((task) => !task.pending && task.runs.length)) };
}

/** The signs of all that may have written what a target shows. Null if that cannot be told. @param {Target} target */
function sourcesOf(target) {
  const found = matchesOf(target);
  const nodes = [...new Set(found.flatMap((element) => [...lineage(element), ...descendants(element)]))];
  if (!found.length || nodes.some((node) => node.getRootNode() !== document)) return null;
  const changes = [...new Set(nodes.flatMap((node) => changesOf.get(node) ?? []))];
  const [tasks, fetches] = [pageTasks(), answeredFetches()];
  // A field's value changes with no trace in the document.
  if (nodes.some((node) => node.matches("input, textarea, select"))) {
    const isIndirect = (/** @type {Task} */ task) => !directWriters.has(task.sign) || fetchesOf(task, fetches).length;
    return tasks.filter(isIndirect).map(({ sign }) => sign);
  }
  const wrote = (/** @type {Task} */ task) => {
    const answers = fetchesOf(task, fetches).map(({ responseEnd }) => responseEnd - 50);
    const turns = directWriters.has(task.sign) ? [] : task.runs.map(([start]) => start);
    const follows = (/** @type {number} */ at) => answers.some((from) => at >= from && at <= from + 400) || turns.some((from) => at >= from && at <= from + 150);
    return changes.some(({ at, by }) => by?.code === task.code || follows(at));
  };
  return tasks.filter(wrote).map(({ sign }) => sign);
}

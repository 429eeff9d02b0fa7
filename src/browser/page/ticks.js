// In a run that takes fingerprints: which of the page's tasks never end, and which of them a value owes nothing.

/** Things that happen this close together cannot be told apart as causes. */
const TOGETHER_MS = 15;

/** When each node was changed, and by which task, if one was running. @type {WeakMap<Node, { at: number, by?: Task, attribute: string | null }[]>} */
const changesOf = new WeakMap();
/** The code of the tasks that change the page as they run, and so not later. */
const directWriters = new Set();
/** The code of those among them that change more than attributes, as a scripted animation does not. */
const contentWriters = new Set();
/** When the inputs came that a change followed. */
const inputTimes = new Set([0]);

/** The sign of a style's animations, where no script listens for their end. */
const MOTION = "motion";
/** When each element was last seen to move. @type {Map<Element | null, number>} */
const movedAt = new Map();

function startLearning() {
  const note = (/** @type {MutationRecord[]} */ records) => {
    const [at, by] = [performance.now(), askPage("running") ?? undefined];
    if (by) directWriters.add(by.code);
    else if (document.readyState === "loading") return;
    inputTimes.add(lastInput);
    for (const { target, addedNodes, attributeName } of records) {
      if (!attributeName) contentWriters.add(by?.code);
      // A node that is added says nothing about its siblings.
      const changed = [...addedNodes].some((node) => node instanceof Element) ? addedNodes : [target];
      for (const node of changed) {
        const element = node instanceof Element ? node : (node.parentElement ?? target);
        changesOf.set(element, [...(changesOf.get(element) ?? []).slice(-20), { at, by, attribute: attributeName }]);
      }
    }
  };
  new MutationObserver(note).observe(document, EVERY_CHANGE);
  performance.setResourceTimingBufferSize(2000);
}

function answeredFetches(kinds = ["fetch", "xmlhttprequest"]) {
  const all = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  return all.filter(({ initiatorType }) => kinds.includes(initiatorType));
}

/** @param {Task | undefined} task */
function isAnimation(task) {
  return task !== undefined && task.kind !== "timeout" && task.delay <= RECHECK_MS && directWriters.has(task.code) && !contentWriters.has(task.code);
}

/** When each request for data or a script was answered, and the task that made it, if one did. @param {Task[]} tasks */
function answersTo(tasks) {
  const runs = tasks.flatMap((task) => task.runs.map(([start, end]) => ({ task, start, end }))).sort((a, b) => a.start - b.start);
  return answeredFetches(["fetch", "xmlhttprequest", "script"]).map(({ startTime, responseEnd }) => {
    const last = runs.findLast(({ start }) => start <= startTime);
    // An animation that ran as the page loaded was near all of its requests.
    const slack = isAnimation(last?.task) && startTime < lastInput ? 0.5 : TOGETHER_MS;
    return { at: responseEnd, task: last && startTime <= last.end + slack ? last.task : undefined };
  });
}

/** A fast clock is bound to be near some request or other. @param {Task} task @param {{ task?: Task }[]} answers */
function isPoll(task, answers) {
  return task.kind === "socket" || answers.filter((answer) => answer.task === task).length * 3 >= task.runs.length;
}

/** The fields of `Ticking` in Rust, for a page that has settled. */
function ticking() {
  const tasks = pageTasks();
  const [endless, answers] = [tasks.filter((task) => task.pending), answersTo(tasks)];
  const signs = (/** @type {Task[]} */ some) => some.map(({ sign }) => sign);
  return { endless: signs(endless), polls: signs(endless.filter((task) => isPoll(task, answers))), finished: signs(tasks.filter((task) => !task.pending && task.runs.length)) };
}

/** The signs of the tasks that have had no part in what a read gives. None if that cannot be told. @param {Read} read */
function unrelatedTo(read) {
  const found = matchesOf(read, document, read.all);
  const own = found.flatMap((element) => [element, ...descendants(element)]);
  const outer = [...new Set(found.flatMap((element) => lineage(parentOf(element))))];
  if (!found.length || own.some((node) => node.getRootNode() !== document)) return [];
  // An animation counts only where it ends by hiding an item. A single value is waited for until it shows, whatever shows it.
  const hiders = new Set(found.map((element) => lineage(element).find((at) => getComputedStyle(at).display === "none")));
  const changesTo = (/** @type {Element} */ node) => (changesOf.get(node) ?? []).filter(({ by, attribute }) => hiders.has(node) || attribute !== "style" || !isAnimation(by));
  const changes = [...own.flatMap(changesTo), ...outer.flatMap(changesTo).filter(({ attribute }) => read.all || !attribute)];
  const tasks = pageTasks();
  const answers = answersTo(tasks);
  const indirect = tasks.filter((task) => task.kind === "socket" || !directWriters.has(task.code));
  const causes = [...answers, ...indirect.flatMap((task) => task.runs.map(([at]) => ({ at, task }))), ...[...inputTimes].map((at) => ({ at, task: undefined }))];
  const sources = new Set(changes.map(({ by }) => by?.code));
  for (const { by, at: changed } of changes.filter((change, place) => change.at !== changes[place - 1]?.at && change.by?.kind !== "socket")) {
    const earlier = (by?.kind === "answer" ? answers : causes).filter(({ at }) => at <= (by?.armed ?? changed) + 1);
    const latest = Math.max(...earlier.map(({ at }) => at));
    for (const { at, task } of earlier) if (at >= latest - TOGETHER_MS) sources.add(task?.code);
  }
  // A field's value changes with no trace in the document.
  const isField = own.some((node) => node.matches("input, textarea, select"));
  const asks = (/** @type {Task} */ task) => answers.some((answer) => answer.task === task);
  for (const task of tasks) if (isField ? asks(task) || indirect.includes(task) : !task.pending && asks(task)) sources.add(task.code);
  // A set visits what is added to it on the way.
  for (const code of sources) for (const task of tasks) if (task.code === code) task.setBy.forEach((parent) => sources.add(parent));
  const isFromInput = (/** @type {Task} */ task) => lastInput > 0 && task.armed >= lastInput && !task.pending && !isAnimation(task);
  const signs = tasks.filter((task) => !sources.has(task.code) && !isFromInput(task)).map(({ sign }) => sign);
  const hasMoved = (/** @type {Element | null} */ node) => (movedAt.get(node) ?? -1) > lastInput;
  return [...movedAt.keys()].some(hasMoved) && ![...own, ...outer].some(hasMoved) ? [...signs, MOTION] : signs;
}

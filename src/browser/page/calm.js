// Whether the page has anything left to do, apart from what green runs have shown to merely tick.

/**
 * `ticks` are the signs of the tasks that never end. Those among `polls` may bring news, and get one turn.
 * @typedef {{ ticks: string[], polls: string[] }} Habits
 */

/** A page that never rests counts as calm after this long. */
const RESTLESS_MS = 2000;
/** For a socket's first answer, and for telling whether what a step set going ever ends. */
const PATIENT_MS = 5000;
/** A poll that an input began, and that green runs did not see go on for ever, gets this long to end. */
const LONGEST_JOB_MS = 10_000;

let [lastInput, isKeyDown] = [0, false];
for (const type of ["pointerdown", "keydown", "beforeinput", "keyup"]) {
  const note = () => {
    if (type !== "keyup" && !(type === "beforeinput" && isKeyDown)) lastInput = performance.now();
    if (type.startsWith("key")) isKeyDown = type === "keydown";
  };
  addEventListener(type, note, true);
}

/** Asks our scripts in the page's own world. `document.open` silences them. @param {string} question @param {EventTarget} [about] @returns {any} */
function askPage(question, about = window) {
  let answer;
  const hear = (/** @type {Event} */ event) => (answer = /** @type {CustomEvent} */ (event).detail);
  addEventListener("skillwatch:answer", hear);
  about.dispatchEvent(new Event(`skillwatch:${question}`, { composed: true }));
  removeEventListener("skillwatch:answer", hear);
  return answer;
}

/** @returns {Task[]} */
function pageTasks() {
  return askPage("tasks") ?? [];
}

/** @param {Task} task */
function lastRun(task) {
  return task.runs.at(-1)?.[1] ?? -1;
}

/** @param {Task} task @param {string[]} signs */
function isAmong(task, signs) {
  return signs.includes(task.sign) || signs.includes(`${task.code}:${task.delay}`);
}

/** @param {Task} task @param {Habits} habits */
function merelyTicks(task, { ticks, polls }) {
  if (!isAmong(task, polls)) return isAmong(task, ticks);
  return task.kind === "socket" ? !lastInput || task.armed < lastInput || lastRun(task) > task.armed : lastRun(task) > lastAnswer();
}

/** When the requests that the last input made had been answered. */
function lastAnswer() {
  const caused = answeredFetches().filter(({ startTime }) => lastInput && startTime >= lastInput && startTime < lastInput + 100);
  return Math.max(lastInput, ...caused.map(({ responseEnd }) => responseEnd));
}

/** @param {Task} task @param {number} waited @param {boolean} isLearning */
function isAwaited(task, waited, isLearning) {
  const now = performance.now();
  if (task.kind === "socket") {
    const isSilent = lastRun(task) < task.armed;
    const limit = isSilent ? PATIENT_MS : RESTLESS_MS;
    return waited < limit && now - Math.max(isSilent ? task.armed : task.began, lastInput) < limit;
  }
  const limit = isLearning && lastInput && task.began >= lastInput ? PATIENT_MS : RESTLESS_MS;
  // One that has long been repeating gets one more turn.
  const hasHadItsTurn = now - Math.max(task.began, task.kind === "interval" ? 0 : lastInput) >= limit && now - lastRun(task) < waited;
  return waited < limit && !hasHadItsTurn;
}

/**
 * It is "overdue" once its tasks have had their time, though some go on that are not known to merely tick.
 * @param {{ habits: Habits, waited: number, isLearning: boolean }} request `waited` is in ms @returns {Promise<"busy" | "calm" | "overdue">}
 */
async function activity({ habits, waited, isLearning }) {
  await parsed;
  const isNews = () => {
    const running = habits.ticks.length && askPage("running");
    return !running || !isAmong(running, habits.ticks);
  };
  const changed = await changesBefore(nextFrame().then(queuedTasks), isNews);
  // A script may swap the content once that has faded out.
  const matters = (/** @type {KeyframeEffect} */ effect) => (movesThings(effect) ? !habits.ticks.includes(MOTION) || mayBeHeard(effect) : effect.getKeyframes().at(-1)?.opacity === "0" && mayBeHeard(effect));
  const moving = () => passingAnimations().filter(matters);
  if (isLearning) for (const { target } of moving()) movedAt.set(target, performance.now());
  const pending = pageTasks().filter((task) => task.pending && !merelyTicks(task, habits));
  if (pending.some((task) => isAwaited(task, waited, isLearning))) return "busy";
  if (waited < RESTLESS_MS && (changed || moving().length || document.querySelector("[aria-busy=true]"))) return "busy";
  return pending.length ? "overdue" : "calm";
}

/** Whether a loop that the last input began goes on, such as a poll for an export, or an answer that is typed out. @param {string[]} endless the signs of those that never end */
function awaitsAJob(endless) {
  if (!lastInput && !lookout.followsWrite) return false;
  const tasks = pageTasks();
  const now = performance.now();
  const goesOn = (/** @type {Task} */ task) => task.runs.length > 0 && (task.pending > 0 || now - lastRun(task) < RECHECK_MS);
  const begun = tasks.filter((task) => task.kind !== "socket" && task.began >= lastInput && goesOn(task) && !isAmong(task, endless));
  const answers = begun.length ? answersTo(tasks) : [];
  return begun.some((task) => now - lastInput < (isPoll(task, answers) ? LONGEST_JOB_MS : PATIENT_MS));
}

/** Lets the tasks run that are due already. A framework may draw in several, with a frame between them. */
function queuedTasks() {
  return Promise.race([/** @type {any} */ (window).scheduler.postTask(() => {}, { priority: "background" }), pause(SOON_MS)]);
}

/** Whether a script may act when it ends. @param {KeyframeEffect} effect */
function mayBeHeard(effect) {
  const { target } = effect;
  const animation = target?.getAnimations({ subtree: true }).find((own) => own.effect === effect);
  return !target || !(animation instanceof CSSTransition || animation instanceof CSSAnimation) || askPage("endings", target) !== false;
}

/** Whether the last input has set a timer of at most `ms`, and is no older. @param {{ ms: number, habits: Habits }} request */
async function hasAftermath({ ms, habits }) {
  const isItsOwn = (/** @type {Task} */ task) => (task.isLoop ? task.began : task.armed) >= lastInput;
  const isDue = (/** @type {Task} */ task) => task.pending && task.kind !== "socket" && task.delay <= ms && isItsOwn(task) && !isAmong(task, habits.ticks);
  const has = lastInput > 0 && performance.now() - lastInput < ms + RECHECK_MS && pageTasks().some(isDue);
  if (has) await pause(5);
  return has;
}

/** As `hasAftermath`, and lets the animations end that the input began and a script may follow. @param {{ ms: number, habits: Habits }} request */
async function hasAftermathOnceStill(request) {
  const since = () => performance.now() - lastInput;
  const isItsOwn = (/** @type {KeyframeEffect} */ effect) => Number(effect.getComputedTiming().localTime) < since() + RECHECK_MS && mayBeHeard(effect);
  const isMoving = () => lastInput > 0 && since() < request.ms && passingAnimations().some(isItsOwn);
  if (!isMoving()) return hasAftermath(request);
  while (isMoving()) await nextFrame();
  // An ending is announced in the next frame.
  await nextFrame();
  return true;
}

/** Whether a new page has yet to load, or to run a timer for the first time. @param {Habits} habits */
async function mayMoveOn(habits) {
  await nextFrame();
  const isComing = (/** @type {Task} */ task) => task.pending && task.kind === "timeout" && !task.runs.length && !isAmong(task, habits.ticks);
  const refresh = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
  return isLoading() || pageTasks().some(isComing) || parseFloat(refresh ?? "") * 1000 <= RESTLESS_MS;
}

/** Lets the page finish what it does about one key, as a mask that moves the caret in a timer. @param {{ ms: number, habits: Habits }} request */
async function afterKey(request) {
  await pause(0);
  while (await hasAftermath(request));
}

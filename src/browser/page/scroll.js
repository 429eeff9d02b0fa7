// Scrolls pages and lists.

/** @param {Element} element */
function scrolls(element) {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

function scrollToChosen() {
  chosen.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/** The page, or else what scrolls in its middle. */
function mainPane() {
  const page = document.scrollingElement ?? document.documentElement;
  const pageScrolls = page.scrollHeight > innerHeight || page.scrollWidth > innerWidth;
  return pageScrolls ? page : lineage(elementAt({ x: innerWidth / 2, y: innerHeight / 2 })).find(scrolls);
}

function canScroll() {
  return Boolean(mainPane());
}

/** @param {[number, number]} by */
async function scrollPage([left, top]) {
  mainPane()?.scrollBy({ left, top, behavior: "instant" });
  await nextFrame();
}

/** What scrolls to show more of the list that it is in. @param {Element | null} item */
function paneOf(item) {
  return lineage(item).find((at) => at !== document.body && scrolls(at)) ?? document.scrollingElement;
}

/** Scrolls to the end of whatever holds the list. @param {Target} target */
async function scrollOn(target) {
  const top = (/** @type {Element} */ item) => item.getBoundingClientRect().top;
  const last = matchesOf(target).reduce((lowest, item) => (!lowest || top(item) >= top(lowest) ? item : lowest), /** @type {Element | null} */ (null));
  const pane = paneOf(last);
  if (!pane) return false;
  const before = pane.scrollTop;
  // A list that keeps only the rows in view is read a screen at a time, or rows would be missed.
  last?.scrollIntoView({ block: "start", behavior: "instant" });
  if (pane.scrollTop <= before) pane.scrollTo({ top: before + pane.clientHeight * 0.8, behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return pane.scrollTop > before;
}

/** False unless it is off the screen, and a script waits to see it, or it is marked as a counter or with the figure to count to. @param {Target} target */
async function scrollToPlaceholder(target) {
  const [element] = matchesOf(target);
  const marksIt = (/** @type {Attr} */ { name, value }) => /counter|count-?up|odometer/i.test(`${name} ${value}`) || (/^data-(count|target|to|end|stop|number)$/.test(name) && Number(value) > 0);
  if (!element || !isOffScreen(element) || !([...element.attributes].some(marksIt) || askPage("awaited", element))) return false;
  element.scrollIntoView({ block: "center", behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return true;
}

// Shows a run's pictures large, one by one or in turn as a recording.

/** A step that took less would be gone before it was seen, and one that took more would bore. */
const SHOWN_MS = { least: 900, most: 2500 };

/** @param {Element} film @param {HTMLElement} stage @param {HTMLButtonElement} button */
function project(film, stage, button) {
  const frames = [...film.querySelectorAll("a")].filter((link) => link.dataset.ms !== undefined);
  const [picture, caption] = [stage.querySelector("img"), stage.querySelector("figcaption")];
  let [shown, timer] = [-1, 0];

  /** @param {number} index */
  function show(index) {
    if (!picture || !caption) return;
    frames[shown]?.removeAttribute("aria-current");
    shown = index;
    frames[shown].setAttribute("aria-current", "true");
    picture.src = frames[shown].href;
    caption.textContent = frames[shown].querySelector("img")?.alt ?? "";
    stage.hidden = false;
  }

  function stop() {
    clearTimeout(timer);
    timer = 0;
    button.textContent = "Play";
  }

  /** @param {number} index */
  function play(index) {
    show(index);
    if (index + 1 === frames.length) return stop();
    button.textContent = "Pause";
    const took = Number(frames[index].dataset.ms);
    timer = setTimeout(() => play(index + 1), Math.min(Math.max(took, SHOWN_MS.least), SHOWN_MS.most));
  }

  button.hidden = false;
  button.addEventListener("click", () => (timer ? stop() : play((shown + 1) % frames.length)));
  frames.forEach((frame, index) => {
    frame.addEventListener("click", (event) => {
      event.preventDefault();
      stop();
      show(index);
    });
    frame.addEventListener("keydown", ({ key }) => {
      const next = key === "ArrowRight" ? frames[index + 1] : key === "ArrowLeft" ? frames[index - 1] : undefined;
      next?.focus();
      next?.click();
    });
  });
}

const film = document.querySelector("[data-film]");
const [stage, button] = [film?.querySelector(".stage"), film?.querySelector("[data-play]")];
if (film && stage instanceof HTMLElement && button instanceof HTMLButtonElement) project(film, stage, button);

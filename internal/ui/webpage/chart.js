// @ts-check

/** How near to a mark, in pixels, a pointer must be to mean that mark and not the step under it. */
const reach = { mouse: 9, finger: 20 };

/**
 * Describes one step of the chart in its caption. A mouse shows the step under it. A click, a tap or a key chooses one,
 * which stays until the chart loses the focus.
 */
class Chart {
  /**
   * @param {HTMLElement} slider takes the focus and the events
   * @param {Element} plot
   * @param {Element} pointer highlights the step
   * @param {HTMLElement} caption
   * @param {string[]} readouts one for each step
   */
  constructor(slider, plot, pointer, caption, readouts) {
    this.slider = slider;
    this.plot = plot;
    this.pointer = pointer;
    this.caption = caption;
    this.readouts = readouts;
    this.restingCaption = caption.textContent;
    this.marks = Array.from(plot.querySelectorAll("[data-step]"), (element) => ({ element, step: Number(element.getAttribute("data-step")) }));
    /** @type {number | null} */
    this.chosen = null;
  }

  /** @returns {void} */
  listen() {
    const slider = this.slider;
    slider.addEventListener("pointerdown", (event) => {
      slider.focus({ preventScroll: true });
      this.choose(this.stepAt(event));
    });
    slider.addEventListener("pointermove", (event) => {
      if (event.buttons) this.choose(this.stepAt(event));
      else this.show(this.stepAt(event));
    });
    slider.addEventListener("pointerleave", () => this.show(this.chosen));
    slider.addEventListener("focus", () => this.choose(this.chosen ?? 0));
    slider.addEventListener("blur", () => this.choose(null));
    slider.addEventListener("keydown", (event) => {
      const step = this.stepAfterKey(event.key);
      if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.choose(step);
    });
  }

  /**
   * Finds the step that a pointer means: that of the nearest mark within reach, or else the one under it.
   * @param {PointerEvent} event
   * @returns {number}
   */
  stepAt(event) {
    const plot = this.plot.getBoundingClientRect();
    let step = this.clamp(Math.floor(((event.clientX - plot.left) / plot.width) * this.readouts.length));
    let nearest = event.pointerType === "touch" ? reach.finger : reach.mouse;
    for (const mark of this.marks) {
      const box = mark.element.getBoundingClientRect();
      const distance = Math.hypot(event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
      if (distance < nearest) {
        nearest = distance;
        step = mark.step;
      }
    }
    return step;
  }

  /**
   * @param {string} key
   * @returns {number | undefined} undefined for a key that means nothing to the chart
   */
  stepAfterKey(key) {
    const now = this.chosen ?? 0;
    const marked = this.marks.map((mark) => mark.step);
    switch (key) {
      case "ArrowLeft":
      case "ArrowDown":
        return this.clamp(now - 1);
      case "ArrowRight":
      case "ArrowUp":
        return this.clamp(now + 1);
      case "Home":
        return 0;
      case "End":
        return this.readouts.length - 1;
      case "PageUp":
        return marked.findLast((step) => step < now);
      case "PageDown":
        return marked.find((step) => step > now);
    }
    return undefined;
  }

  /**
   * @param {number} step
   * @returns {number}
   */
  clamp(step) {
    return Math.max(0, Math.min(this.readouts.length - 1, step));
  }

  /**
   * @param {number | null} step
   * @returns {void}
   */
  choose(step) {
    this.chosen = step;
    this.slider.setAttribute("aria-valuenow", String((step ?? 0) + 1));
    this.slider.setAttribute("aria-valuetext", this.readouts[step ?? 0]);
    this.show(step);
  }

  /**
   * @param {number | null} step
   * @returns {void}
   */
  show(step) {
    const width = 100 / this.readouts.length;
    this.pointer.setAttribute("x", `${(step ?? 0) * width}%`);
    this.pointer.setAttribute("width", `${width}%`);
    this.pointer.setAttribute("visibility", step === null ? "hidden" : "visible");
    this.caption.style.minHeight = `${this.caption.offsetHeight}px`; // if it shrank, what is below would move from under a click
    this.caption.textContent = step === null ? this.restingCaption : this.readouts[step];
    this.caption.classList.toggle("shown", step !== null);
    for (const mark of this.marks) mark.element.classList.toggle("shown", mark.step === step);
  }
}

const [slider, plot, pointer, caption, readouts] = ["chart", "plot", "pointer", "caption", "readouts"].map((id) => document.getElementById(id));
if (slider && plot && pointer && caption && readouts) {
  new Chart(slider, plot, pointer, caption, JSON.parse(readouts.textContent ?? "[]")).listen();
}

// @ts-check

/**
 * Makes a button copy an element's text. Where the browser refuses, it selects the text for the reader to copy.
 * @param {HTMLButtonElement} button
 * @param {HTMLElement} source
 * @returns {void}
 */
function makeCopy(button, source) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    button.focus(); // Safari gives a pressed button no focus, and so no blur
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => {
    button.textContent = label;
  });
}

for (const box of document.querySelectorAll(".copyable")) {
  const button = box.querySelector("button");
  const source = box.querySelector("code");
  if (button && source) makeCopy(button, source);
}

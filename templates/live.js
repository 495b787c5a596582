// Keeps the dashboard fresh. The server has escaped all that it sends.
"use strict";

/**
 * Fetches `path` again and again, and puts its `selector` in place of the page's.
 * @param {string} path
 * @param {number} seconds
 * @param {string} selector
 * @returns {void}
 */
function refresh(path, seconds, selector) {
  const again = async () => {
    // A tab that nobody sees should not have the history read again.
    if (!document.hidden) {
      try {
        const response = await fetch(path);
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        const [shown, fresh] = [document, page].map((root) => root.querySelector(selector));
        // Replacing an equal part would drop the reader's selection.
        if (shown && fresh && !shown.isEqualNode(fresh)) shown.replaceWith(fresh);
        document.body.classList.toggle("stale", !response.ok);
      } catch {
        document.body.classList.add("stale");
      }
    }
    setTimeout(again, seconds * 1000);
  };
  setTimeout(again, seconds * 1000);
}

refresh("/budget", 2, "section");
refresh("/", 30, "main");

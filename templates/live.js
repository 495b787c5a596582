// Keeps the dashboard fresh. The server has escaped all that it sends.
"use strict";

function refresh(path, seconds, selector) {
  const again = async () => {
    try {
      const response = await fetch(path);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const [shown, fresh] = [document, page].map((root) => root.querySelector(selector));
      // Replacing an equal part would drop the reader's selection.
      if (fresh && !shown.isEqualNode(fresh)) shown.replaceWith(fresh);
      document.body.classList.toggle("stale", !response.ok);
    } catch {
      document.body.classList.add("stale");
    }
    setTimeout(again, seconds * 1000);
  };
  setTimeout(again, seconds * 1000);
}

refresh("/budget", 2, "section");
refresh("/", 30, "main");

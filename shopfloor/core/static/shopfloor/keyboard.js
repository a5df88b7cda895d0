// The admin theme opens its menus from plain elements that only a pointer can reach. This lets the keyboard do it too.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  for (const control of document.querySelectorAll(":is(span, div, h2, a:not([href]))[x-on\\:click]")) {
    Object.assign(control, { tabIndex: 0, role: "button" });
    control.addEventListener("keydown", (event) => {
      if (event.target !== control || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      control.click();
    });
  }
});

// Draws what moves on the floor map. All text goes in as text, never as markup.
"use strict";

(() => {
  const STALE_AFTER_MS = 4000;
  const map = document.querySelector("svg.sf-floor");
  const square = Number(map.dataset.square);
  const staleBadge = document.getElementById("floor-stale");
  let drawnAt = Date.now();

  function shape(tag, attributes = {}, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  /** Keeps one element for each item, so that what moves glides and what has focus keeps it. */
  function layer(name, key, create, update) {
    const group = map.querySelector(`[data-layer=${name}]`);
    const drawn = new Map();
    return (items) => {
      const present = new Set(items.map(key));
      for (const [id, entry] of drawn) {
        if (!present.has(id)) {
          entry.node.remove();
          drawn.delete(id);
        }
      }
      for (const item of items) {
        if (!drawn.has(key(item))) drawn.set(key(item), { node: group.appendChild(create(item)) });
        const entry = drawn.get(key(item));
        const state = JSON.stringify(item);
        if (entry.state !== state) update(entry.node, item);
        entry.state = state;
      }
    };
  }

  const moveTo = (node, [x, y]) => (node.style.transform = `translate(${x}px, ${y}px)`);
  const incidentUrl = (id) => `${map.dataset.incidents}${id}/change/`;
  const numberIn = (code) => Number(code.match(/\d+$/)?.[0] ?? 0);

  const fences = layer(
    "fences",
    (fence) => fence.id,
    (fence) => shape("a", { href: incidentUrl(fence.incident) }),
    (node, { hazard, incident, anchors, radius, margin }) => {
      const discs = (r) => anchors.map(([cx, cy]) => shape("circle", { cx, cy, r }));
      node.setAttribute("class", `sf-fence ${hazard ? "sf-hazard" : ""}`);
      node.replaceChildren(
        shape("title", {}, `Fence for ${incident}`),
        shape("g", { class: "sf-margin" }, ...discs(radius + margin)),
        ...discs(Math.max(radius, square / 2)),
      );
    },
  );

  const routes = layer(
    "routes",
    (vehicle) => vehicle.code,
    () => shape("polyline", { class: "sf-route" }),
    (node, vehicle) => node.setAttribute("points", vehicle.route.join(" ")),
  );

  const vehicles = layer(
    "vehicles",
    (vehicle) => vehicle.code,
    ({ code }) => {
      const side = square * 0.8;
      const body = shape("rect", { x: -side / 2, y: -side / 2, width: side, height: side, rx: side / 5 });
      return shape("g", { "data-agv": code, tabindex: 0, role: "button" }, shape("title"), body, shape("text", {}, code.match(/\d{1,3}$/)?.[0] ?? ""));
    },
    (node, vehicle) => {
      node.setAttribute("class", `sf-moving sf-vehicle sf-${vehicle.state} ${vehicle.loaded ? "sf-loaded" : ""}`);
      const job = vehicle.job && ` ${vehicle.loaded ? "Carrying" : "To fetch"} a load from ${vehicle.job}.`;
      node.firstChild.textContent = node.dataset.detail = `${vehicle.code} is ${vehicle.state}, with ${vehicle.battery}% charge.${job}`;
      moveTo(node, vehicle.at);
    },
  );

  const people = layer(
    "people",
    (person) => person.code,
    ({ code, name }) => {
      // Spread out below a station's label, so that those who share a post can all be seen.
      const spot = { cx: ((numberIn(code) % 5) - 2) * square * 0.2, cy: square * 0.42, r: square * 0.19 };
      return shape("g", { "data-worker": code, tabindex: 0, role: "button" }, shape("title", {}, `${code} ${name}`), shape("circle", spot));
    },
    (node, person) => {
      node.setAttribute("class", `sf-moving sf-person ${person.job ? "sf-busy" : ""}`);
      node.dataset.detail = `${person.code} ${person.name} ${person.job ? `is at work on ${person.job}` : "has no task"}.`;
      moveTo(node, person.at);
    },
  );

  const incidents = layer(
    "incidents",
    (incident) => incident.id,
    ({ id, code, title }) =>
      shape(
        "a",
        { class: "sf-marker", href: incidentUrl(id) },
        shape("title", {}, `${code}: ${title}`),
        shape("circle", { r: square * 0.35 }),
        shape("text", {}, "!"),
      ),
    (node, { at: [x, y] }) => moveTo(node, [x + square * 0.9, y - square * 0.7]),
  );

  const [detail, reportLink] = document.getElementById("floor-detail").children;
  let chosen = null;

  function choose(event) {
    const target = event.target.closest("[data-detail]");
    if (!target || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    chosen?.classList.remove("sf-chosen");
    chosen = target;
    chosen.classList.add("sf-chosen");
    detail.className = "";
    describeChosen();
    if (!reportLink) return;
    const { station, agv } = chosen.dataset;
    reportLink.hidden = !(station || agv);
    reportLink.search = new URLSearchParams(station ? { station } : { agv, kind: "agv_fault" });
  }

  function describeChosen() {
    if (chosen && detail.textContent !== chosen.dataset.detail) detail.textContent = chosen.dataset.detail;
  }

  map.addEventListener("click", choose);
  map.addEventListener("keydown", choose);

  function draw(picture) {
    if (picture.type !== "floor") return;
    drawnAt = Date.now();
    fences(picture.fences);
    routes(picture.vehicles.filter((vehicle) => vehicle.route.length > 1));
    vehicles(picture.vehicles);
    people(picture.people);
    incidents(picture.incidents);
    describeChosen();
    sayIfStale();
  }

  function sayIfStale() {
    const age = Date.now() - drawnAt;
    staleBadge.hidden = age < STALE_AFTER_MS;
    staleBadge.textContent = staleBadge.hidden ? "" : `Stale: no picture since ${new Date(drawnAt).toLocaleTimeString()}`;
    map.classList.toggle("sf-stale", !staleBadge.hidden);
  }

  draw(JSON.parse(document.getElementById("floor-picture").textContent));
  setInterval(sayIfStale, 1000);
  keepListening("/ws/floor/", draw, () => {});
})();

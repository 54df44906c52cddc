// Draws the component from its data and the handles' stops. Text enters the page only as text nodes.

const HEIGHT = 262;
const INSET = 10; // each side of the distribution; `.track` in style.css has the same
const HANDLES = [
  { band: "low", name: "Rule out" },
  { band: "high", name: "Rule in" },
];

const count = (number) => number.toLocaleString("en-GB");
const percent = (value, digits = 1) => `${(100 * value).toFixed(digits)}%`;
const twoPlaces = (value) => (Number.isFinite(value) ? value.toFixed(2) : "∞");
const capital = (word) => word[0].toUpperCase() + word.slice(1);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const tag = (name, attributes, ...children) => filled(document.createElement(name), attributes, children);
const shape = (name, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
const label = (x, y, text, kind = "middle") => shape("text", { x, y, class: kind }, text);

function ranges(data, stops) {
  const [out, into] = stops.map((stop) => data.stops.text[stop]);
  const [better, worse] = data.direction === "higher" ? ["below", "above"] : ["above", "below"];
  return [`${better} ${out}`, out === into ? "none" : `${out} to ${better} ${into}`, `${into} or ${worse}`];
}

function drawDistribution(svg, data, stops) {
  const width = svg.clientWidth - 2 * INSET;
  const x = (place) => INSET + place * width;
  const [top, bottom] = [34, HEIGHT - 40];
  const middle = (top + bottom) / 2;
  const edges = [0, ...stops.map((stop) => data.stops.place[stop]), 1].map(x);
  const parts = ["low", "intermediate", "high"].map((name, band) =>
    shape("rect", {
      class: `zone ${name}`,
      x: edges[band],
      y: top,
      width: edges[band + 1] - edges[band],
      height: bottom - top,
    }),
  );
  // Each outcome has its own scale, so that rare events show.
  data.bars.forEach((bars, side) => {
    const step = width / bars.length;
    const tallest = Math.max(...bars);
    const thickness = Math.min(step * 0.82, 44);
    bars.forEach((patients, bar) => {
      if (!patients) return;
      const height = Math.max(2, (patients / tallest) * (middle - top - 22));
      const box = { x: INSET + (bar + 0.5) * step - thickness / 2, y: side ? middle + 1 : middle - 1 - height };
      parts.push(shape("rect", { ...box, class: side ? "other" : "event", width: thickness, height, rx: 2 }));
    });
  });
  parts.push(shape("path", { class: "rule", d: `M${x(0)} ${middle}H${x(1)}` }));
  for (const value of data.locked) {
    const place = x(data.stops.place[data.stops.value.indexOf(value)]);
    parts.push(shape("path", { class: "locked", d: `M${place} ${top}V${bottom}` }));
  }
  for (const [place, text] of data.ticks) {
    parts.push(shape("path", { class: "rule", d: `M${x(place)} ${bottom}v4` }), label(x(place), bottom + 17, text));
  }
  svg.replaceChildren(
    ...parts,
    label(x(0) + 8, top + 16, `${data.outcomes[0]} (${count(data.events)})`, "outcome"),
    label(x(1) - 8, bottom - 8, `${data.outcomes[1]} (${count(data.others)})`, "outcome end"),
    label(x(0.5), HEIGHT - 4, data.axis),
  );
}

function drawHandles(root, data, stops) {
  const width = root.querySelector(".track").clientWidth;
  const handles = [...root.querySelectorAll(".handle")];
  const words = ranges(data, stops);
  const places = stops.map((stop) => data.stops.place[stop] * width);
  const [least, most] = [data.stops.value[0], data.stops.value.at(-1)].sort((a, b) => a - b);
  handles.forEach((handle, side) => {
    handle.style.left = `${places[side]}px`;
    handle.querySelector("b").textContent = words[2 * side];
    const now = { "aria-valuenow": data.stops.value[stops[side]], "aria-valuetext": words[2 * side] };
    filled(handle, { ...now, "aria-valuemin": least, "aria-valuemax": most }, []);
  });
  // The flags centre on their handles, then give way to each other and to the edges.
  const flags = handles.map((handle) => handle.querySelector(".flag"));
  const [first, second] = flags.map((flag) => flag.offsetWidth + 2);
  const overlap = Math.max(0, (first + second) / 2 - (places[1] - places[0]));
  const left = Math.max(-INSET, Math.min(places[0] - (first + overlap) / 2, width + INSET - first - second));
  const right = Math.min(width + INSET - second, Math.max(places[1] + (overlap - second) / 2, left + first));
  [left, right].forEach((start, side) => (flags[side].style.translate = `${start - places[side]}px`));
}

function drawRoc(root, data, stops) {
  const svg = root.querySelector(".roc");
  const [left, top, right, bottom] = [52, 8, svg.clientWidth - 16, svg.clientHeight - 36];
  const x = (rate) => left + rate * (right - left);
  const y = (rate) => bottom - rate * (bottom - top);
  const rates = (stop) => [data.stops.alarms[stop] / data.others, data.stops.found[stop] / data.events];
  const point = (stop) => ({ cx: x(rates(stop)[0]), cy: y(rates(stop)[1]) });
  const line = data.stops.value.map((_, stop) => Object.values(point(stop)).join(" ")).join("L");
  svg.replaceChildren(
    shape("path", { class: "area", d: `M${line}H${right}Z` }),
    shape("path", { class: "rule", d: `M${left} ${top}V${bottom}H${right}` }),
    shape("path", { class: "locked", d: `M${left} ${bottom}L${right} ${top}`, opacity: 0.5 }),
    shape("path", { class: "line", d: `M${line}` }),
    ...[0, 0.5, 1].flatMap((rate) => [
      label(x(rate), bottom + 15, percent(rate, 0)),
      label(left - 6, y(rate) + 4, percent(rate, 0), "end"),
    ]),
    label(x(0.5), bottom + 32, "False alarms"),
    shape("text", { class: "middle", transform: `translate(11 ${y(0.5)}) rotate(-90)` }, "Events found"),
    ...data.locked.map((value) => shape("circle", { ...point(data.stops.value.indexOf(value)), class: "ring", r: 8 })),
    ...stops.map((stop, side) => shape("circle", { ...point(stop), class: `point ${HANDLES[side].band}`, r: 6 })),
  );
  root.querySelector(".rates").replaceChildren(
    ...stops.flatMap((stop, side) => [
      tag("dt", { class: HANDLES[side].band }, HANDLES[side].name),
      tag("dd", {}, "sensitivity ", tag("b", {}, percent(rates(stop)[1], 0))),
      tag("dd", {}, "specificity ", tag("b", {}, percent(1 - rates(stop)[0], 0))),
    ]),
  );
}

function drawThousand(root, data, bands) {
  const svg = root.querySelector(".people");
  const rows = svg.clientWidth > 700 ? 10 : 20;
  const step = svg.clientWidth / (1000 / rows + 4); // room for two part columns and two gaps
  svg.setAttribute("height", rows * step + 8);
  let column = 0;
  const parts = bands.flatMap(({ name, thousand: [events, others] }) => {
    if (!events && !others) return [];
    const start = column;
    const dots = (first, many, kind) => {
      const places = Array.from({ length: many }, (_, index) => first + index);
      const at = (index) => `M${(start + Math.floor(index / rows) + 0.5) * step} ${((index % rows) + 0.5) * step}h0`;
      return shape("path", { class: `dots ${kind}`, d: places.map(at).join(""), "stroke-width": step * 0.76 });
    };
    const columns = Math.ceil((events + others) / rows);
    column += columns + 1;
    const bar = { x: start * step, y: rows * step + 3, width: columns * step, height: 4, rx: 2 };
    return [dots(0, events, "event"), dots(events, others, "other"), shape("rect", { ...bar, class: `under ${name}` })];
  });
  svg.replaceChildren(...parts);
  const words = [
    ["ruled out", "missed"],
    ["undecided", "with the event"],
    ["ruled in", "found"],
  ];
  root.querySelector(".cards").replaceChildren(
    ...bands.map(({ name, events: seen, thousand: [events, others] }, band) =>
      tag(
        "p",
        { class: name },
        tag("b", {}, count(events + others)),
        ` ${words[band][0]}`,
        tag("span", {}, tag("strong", {}, seen && !events ? "under 1" : count(events)), ` ${words[band][1]}`),
      ),
    ),
  );
  root.querySelector(".legend").replaceChildren(
    ...["event", "other"].map((kind, side) => tag("span", { class: kind }, data.outcomes[side])),
  );
}

function drawTable(root, data, stops, bands) {
  const cell = ([value, low, high], text) =>
    Number.isNaN(value)
      ? tag("td", {}, "–")
      : tag("td", {}, text(value), " ", tag("small", {}, `(${text(low)} to ${text(high)})`));
  root.querySelector("tbody").replaceChildren(
    ...bands.map((band, index) =>
      tag(
        "tr",
        {},
        tag("th", { scope: "row", class: band.name }, capital(band.name)),
        tag("td", {}, ranges(data, stops)[index]),
        tag("td", {}, count(band.events)),
        tag("td", {}, count(band.others)),
        cell(band.risk, percent),
        cell(band.patients, percent),
        cell(band.ratio, twoPlaces),
      ),
    ),
  );
  const prevalence = data.prevalence
    ? `your prevalence of ${percent(data.prevalence)}`
    : `this cohort's prevalence of ${percent(data.events / (data.events + data.others))}`;
  root.querySelector(".footnote").textContent =
    `Counts are this cohort's, with 95% intervals in brackets. Risks, shares and the 1,000 patients assume ${prevalence}.` +
    (data.locked.length ? " Dotted lines and rings mark the locked cut-offs." : "");
}

function draw(root, data, stops) {
  if (!root.clientWidth) return;
  const bands = bandsAt(data, stops);
  for (const [name, colour] of Object.entries(data.colours)) root.style.setProperty(`--${name}`, colour);
  root.querySelector(".basis").textContent = capital(data.basis);
  drawDistribution(root.querySelector(".distribution"), data, stops);
  drawHandles(root, data, stops);
  drawRoc(root, data, stops);
  drawThousand(root, data, bands);
  drawTable(root, data, stops, bands);
}

const plots = Object.fromEntries(Object.keys(figures).map((key) => [key, document.getElementById(key)]));
const alongHole = Object.keys(figures).filter((key) => figures[key].links.xaxis === "md");
const config = { responsive: true, displayModeBar: false, doubleClick: false, showTips: false, typesetMath: false };
const box = document.getElementById("readout");
const cursors = {};
const homes = {};
const names = {};

const axisOf = (key, name) => plots[key]._fullLayout[name];
const format = (value, decimals) =>
  value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
const percent = (share) => (share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);

function stateExaggeration() {
  const perPixel = ({ range, _length }) => Math.abs(range[1] - range[0]) / _length;
  const ratio = perPixel(axisOf("section", "xaxis")) / perPixel(axisOf("section", "yaxis"));
  document.getElementById("exaggeration").textContent = `vertical exaggeration ${format(ratio, ratio < 10 ? 1 : 0)}×`;
}

// Give every linked axis the range of the one that moved. Equal ranges end the echo.
function follow(source) {
  for (const [name, link] of Object.entries(figures[source].links)) {
    const range = [...axisOf(source, name).range];
    for (const key of Object.keys(figures)) {
      const differs = axisOf(key, name).range.some((end, index) => end !== range[index]);
      if (link && figures[key].links[name] === link && differs) Plotly.relayout(plots[key], { [`${name}.range`]: range });
    }
  }
}

// The depth of the section's marker bed at an MD. Other panels have level beds.
function bedDepth(key, md) {
  const { data, labels, bed } = figures[key];
  if (!bed) return 0;
  const { x, y } = data[labels.indexOf(bed)];
  const row = x.findIndex((each) => each >= md);
  return y.at(row);
}

// The section's depths for this stretch: what is in view at full length, less the beds' rise outside it.
function fittedDepths([left, right]) {
  const { data, labels, bed } = figures.section;
  const { x, y } = data[labels.indexOf(bed)];
  const shown = y.filter((_, row) => x[row] >= left && x[row] <= right);
  const [bottom, top] = homes.section[1];
  if (!shown.length) return [bottom, top];
  const deepest = bottom - Math.max(0, Math.max(...y) - Math.max(...shown));
  const shallowest = top + Math.max(0, Math.min(...shown) - Math.min(...y));
  return [deepest, shallowest];
}

// Keep the names of beds at the edge of whatever stretch of hole is shown.
function movedNames(key, [left, right]) {
  const moves = {};
  names[key].forEach(({ x, y }, index) => {
    if (!figures[key].sticky[index]) return;
    const md = Math.min(Math.max(x, left), right);
    moves[`annotations[${index}].x`] = md;
    moves[`annotations[${index}].y`] = y + bedDepth(key, md) - bedDepth(key, x);
  });
  return moves;
}

function afterRelayout(key, changes) {
  const moved = (axis) => Object.keys(changes).some((name) => name.startsWith(`${axis}.range`));
  if (alongHole.includes(key) && moved("xaxis")) {
    const range = axisOf(key, "xaxis").range;
    const depths = key === "section" && !moved("yaxis") ? { "yaxis.range": fittedDepths(range) } : {};
    const update = { ...movedNames(key, range), ...depths };
    if (Object.keys(update).length) Plotly.relayout(plots[key], update);
  }
  follow(key);
}

// A viewBox lets the print styles scale a plot, whose size is otherwise fixed in pixels.
function prepareToPrint(key) {
  const { width, height } = plots[key]._fullLayout;
  plots[key].style.setProperty("--shape", `${width} / ${height}`);
  for (const svg of plots[key].querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
}

function resetZoom() {
  for (const [key, [x, y]] of Object.entries(homes)) {
    Plotly.relayout(plots[key], { "xaxis.range": [...x], "yaxis.range": [...y] });
  }
}

// Along the hole, read out the well at that MD; on the other plots, the point under the pointer.
function describe(key, x, y) {
  const { layout, units } = figures[key];
  if (!alongHole.includes(key)) {
    const name = (axis) => layout[axis].title.text.split(" (")[0];
    return [`${name("xaxis")}  ${format(x, 1)} ${units.x}`, `${name("yaxis")}  ${format(y, 1)} ${units.y}`];
  }
  const md = readout[0].values;
  const ahead = x > md.at(-1);
  const share = Math.min(Math.max((x - md[0]) / (md.at(-1) - md[0] || 1), 0), 1);
  const row = Math.round(share * (md.length - 1));
  for (const each of alongHole) {
    const axis = axisOf(each, "xaxis");
    cursors[each].style.left = `${axis._offset + axis.l2p(ahead ? x : md[row])}px`;
    cursors[each].hidden = false;
  }
  if (ahead) return [`MD  ${format(x, 1)} ${units.x}`, "Past the last sample"];
  return readout
    .filter(({ values }) => values[row] !== null)
    .map(({ name, unit, decimals, values }) => `${name}  ${unit ? `${format(values[row], decimals)} ${unit}` : percent(values[row])}`.replace(" °", "°"));
}

function hideReadout() {
  for (const element of [box, ...Object.values(cursors)]) element.hidden = true;
}

function showReadout(key, event) {
  const corner = plots[key].getBoundingClientRect();
  const [x, y] = [axisOf(key, "xaxis"), axisOf(key, "yaxis")];
  const [across, down] = [event.clientX - corner.left - x._offset, event.clientY - corner.top - y._offset];
  if (across < 0 || across > x._length || down < 0 || down > y._length) return hideReadout();
  box.textContent = describe(key, x.p2l(across), y.p2l(down)).join("\n");
  box.hidden = false;
  const fits = event.clientX + 16 + box.offsetWidth < window.innerWidth;
  box.style.left = `${Math.max(0, fits ? event.clientX + 16 : event.clientX - 16 - box.offsetWidth)}px`;
  box.style.top = `${Math.min(event.clientY + 16, window.innerHeight - box.offsetHeight - 4)}px`;
}

function toggle(button) {
  const { panel, label } = button.dataset;
  const visible = button.getAttribute("aria-pressed") !== "true";
  button.setAttribute("aria-pressed", visible);
  Plotly.restyle(plots[panel], { visible }, figures[panel].labels.flatMap((each, trace) => (each === label ? [trace] : [])));
}

async function draw() {
  for (const [key, { data, layout }] of Object.entries(figures)) {
    homes[key] = [[...layout.xaxis.range], [...layout.yaxis.range]];
    names[key] = layout.annotations.map(({ x, y }) => ({ x, y }));
    await Plotly.newPlot(plots[key], data, { ...layout, hovermode: false }, config);
  }
  for (const [key, plot] of Object.entries(plots)) {
    plot.on("plotly_relayout", (changes) => afterRelayout(key, changes));
    plot.on("plotly_afterplot", () => prepareToPrint(key));
    prepareToPrint(key);
    plot.on("plotly_doubleclick", resetZoom);
    plot.addEventListener("pointermove", (event) => showReadout(key, event));
    plot.addEventListener("pointerdown", (event) => showReadout(key, event));
    plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideReadout());
  }
  window.addEventListener("scroll", hideReadout);
  for (const key of alongHole) {
    cursors[key] = plots[key].appendChild(Object.assign(document.createElement("div"), { className: "cursor", hidden: true }));
  }
  for (const button of document.querySelectorAll("figcaption button")) button.onclick = () => toggle(button);
  document.getElementById("reset").onclick = resetZoom;
  plots.section.on("plotly_afterplot", stateExaggeration);
  plots.section.on("plotly_relayout", stateExaggeration);
  stateExaggeration();
  document.body.dataset.drawn = "true";
}

draw();

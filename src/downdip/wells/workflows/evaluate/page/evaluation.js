const config = { responsive: true, displayModeBar: false, showTips: false, typesetMath: false };
const box = document.getElementById("readout");

// The names are users' text, so they go into our own box and never through plotly's markup.
function describe({ units, labels }, { points: [point], event }) {
  const title = point.data.mode === "markers" ? wellNames[point.pointIndex] : labels[point.curveNumber];
  const value = (axis) => `${point[`${axis}axis`].title.text.split(" (")[0]}  ${point[axis]} ${units[axis]}`;
  box.textContent = [title, value("x"), value("y")].join("\n").replace(" 0 to 1", "");
  box.hidden = false;
  box.style.left = `${Math.min(event.clientX + 14, window.innerWidth - box.offsetWidth - 20)}px`;
  box.style.top = `${event.clientY + 14}px`;
}

async function draw() {
  for (const [key, figure] of Object.entries(figures)) {
    const traces = figure.data.map((trace) => ({ ...trace, hoverinfo: "none" }));
    const plot = await Plotly.newPlot(key, traces, figure.layout, config);
    plot.on("plotly_hover", (hover) => describe(figure, hover));
    plot.on("plotly_unhover", () => (box.hidden = true));
  }
  document.body.dataset.drawn = "true";
}

draw();

// Draws the charts and runs the few controls that need a script, also in what htmx swaps in.

const plotlyAddress = document.currentScript.dataset.plotly;
let plotly;

// Five megabytes, so only pages with a chart load it.
function loadPlotly() {
  plotly ??= new Promise((loaded) => {
    document.head.append(Object.assign(document.createElement("script"), { src: plotlyAddress, onload: loaded }));
  });
  return plotly;
}

async function draw(chart) {
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  await Promise.all([loadPlotly(), document.fonts.load("12px Inter")]);
  await Plotly.newPlot(chart.querySelector(".chart-plot"), data, layout, {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  });
}

htmx.onLoad((content) => {
  if (content.matches(".chart")) draw(content);
  content.querySelectorAll(".chart").forEach(draw);
});

document.addEventListener("click", ({ target }) => {
  const saver = target.closest("[data-save-chart]");
  if (saver) {
    const chart = saver.closest(".chart");
    const format = saver.dataset.saveChart;
    const filename = chart.querySelector("h2").textContent;
    Plotly.downloadImage(chart.querySelector(".chart-plot"), { format, filename, scale: format === "png" ? 3 : 1 });
  }
  const copier = target.closest("[data-copy]");
  if (copier) {
    const field = document.getElementById(copier.dataset.copy);
    field.select();
    navigator.clipboard?.writeText(field.value).then(() => (copier.textContent = "Copied"));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// A double click must not start a job twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 2000);
});

// If what a part of the page follows is gone, or the session has ended, the whole page says so.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === 404 || new URL(detail.xhr.responseURL).pathname === "/sign-in/") {
    detail.shouldSwap = false;
    location.reload();
  }
});

// On a phone the current tab may lie beyond the edge.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
});

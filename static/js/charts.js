// Draws each figure that the {% chart %} tag left on the page or in a swapped fragment, in the current theme.
// A drawn chart has the attribute data-drawn.
"use strict";
{
  const PLOTLY_URL = document.currentScript.dataset.plotly;
  const CONFIG = {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false, // by default a button would send the chart to Plotly's servers
    modeBarButtons: [["toImage", "resetScale2d"]],
  };
  const sources = new WeakMap();
  let loading;

  function loadPlotly() {
    return (loading ??= new Promise((onload, onerror) => {
      const script = Object.assign(document.createElement("script"), { src: PLOTLY_URL, onload, onerror });
      // After the first frame, or the page's conclusion would wait for its charts.
      requestAnimationFrame(() => setTimeout(() => document.head.append(script)));
    }));
  }

  // Charts below the fold are drawn one by one, so that the page is painted first and answers meanwhile.
  let turn = Promise.resolve();
  const nextTurn = () => (turn = turn.then(() => new Promise((resume) => setTimeout(resume, 100))));

  function template(color) {
    const axis = {
      automargin: true,
      gridcolor: color("--line-soft"),
      linecolor: color("--line"),
      zerolinecolor: color("--line"),
      ticklabelstandoff: 6,
      title: { standoff: 10 },
    };
    const family = getComputedStyle(document.body).fontFamily;
    return {
      layout: {
        font: { family, size: 12, color: color("--text-muted") },
        paper_bgcolor: color("--surface"),
        plot_bgcolor: color("--surface"),
        colorway: [1, 2, 3, 4, 5, 6, 7, 8].map((number) => color(`--series-${number}`)),
        margin: { l: 8, r: 12, t: 8, b: 8 },
        xaxis: axis,
        yaxis: axis,
        bargap: 0.3,
        legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
        hoverlabel: {
          align: "left",
          namelength: -1,
          bgcolor: color("--surface"),
          bordercolor: color("--line"),
          font: { family, color: color("--text") },
        },
        modebar: { bgcolor: color("--surface"), color: color("--text-muted"), activecolor: color("--text") },
      },
    };
  }

  function followLink({ points: [point] }) {
    const link = point.data.meta?.links?.[point.pointNumber];
    if (link && new URL(link, location.href).origin === location.origin) location.assign(link);
  }

  async function draw(element) {
    const first = !sources.has(element);
    if (first) sources.set(element, element.querySelector("script").textContent);
    if (first && element.getBoundingClientRect().top > innerHeight) await nextTurn();
    await loadPlotly();
    if (!element.isConnected) return;
    const style = getComputedStyle(element);
    const color = (name) => style.getPropertyValue(name).trim();
    const themed = sources.get(element).replace(/"var\((--[\w-]+)\)"/g, (whole, name) => JSON.stringify(color(name)));
    const { data, layout } = JSON.parse(themed);
    await Plotly.react(element, data, { template: template(color), uirevision: "kept", ...layout }, CONFIG);
    if (first) element.on("plotly_click", followLink);
    element.dataset.drawn = "";
  }

  const charts = () => [...document.querySelectorAll("[data-chart]")];
  const drawNew = () => charts().filter((element) => !sources.has(element)).forEach(draw);

  drawNew();
  // Compiling Plotly takes a new browser a second, which is better spent while the user reads the import page.
  if (document.querySelector("meta[name=charts-follow]") && !sessionStorage.plotlyCompiled) {
    setTimeout(() => loadPlotly().then(() => (sessionStorage.plotlyCompiled = true)), 200);
  }
  document.addEventListener("htmx:afterSettle", drawNew);
  document.addEventListener("themechange", () => charts().forEach(draw));
  document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
    if (sources.has(target)) window.Plotly?.purge(target);
  });
  // A chart in a closed <details> was drawn without a width.
  document.addEventListener(
    "toggle",
    ({ target }) => target.open && target.querySelectorAll("[data-drawn]").forEach((each) => Plotly.Plots.resize(each)),
    true,
  );
}

// Saves a chart as SVG or PNG, drawn on white whatever the theme. Every chart carries this script, so it
// installs itself once. Keep angle brackets out of it: Streamlit's sanitiser drops a script that has them.
if (!window.saveChart) {
  window.saveChart = function (button) {
    const chart = button.closest('[class*="st-key-figure-"]').querySelector(".js-plotly-plot");
    const { width, height } = chart.getBoundingClientRect();
    const template = JSON.stringify(chart.layout.template ?? {}, function (name, value) {
      if (/font$/.test(name)) return { ...value, color: "#1C2630" };
      return /^(grid|zeroline|tick)color$/.test(name) ? "#E6E8EB" : value;
    });
    const layout = { ...chart.layout, template: JSON.parse(template), paper_bgcolor: "#FFF", plot_bgcolor: "#FFF" };
    // WebGL points would be a bitmap inside the SVG.
    const data = chart.data.map(function (trace) {
      return trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace;
    });
    const { format, name } = button.dataset;
    const options = { format, filename: name, width, height, scale: format === "png" ? 3 : 1 };
    return window.Plotly.downloadImage({ data, layout }, options);
  };
  document.addEventListener("click", function (event) {
    const button = event.target.closest(".save-chart button");
    if (button) window.saveChart(button);
  });
}

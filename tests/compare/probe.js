/* Appended to the comparison page: moves the cursor of each plot and prints the legend's values. */
function printLegend(plot, min, max, x, unit) {
  plot.batch(() => plot.setScale("x", { min, max }));
  plot.setCursor({ left: plot.valToPos(x, "x"), top: 10 });
  const values = [...plot.root.querySelectorAll(".u-value")].slice(1).map((cell) => cell.textContent);
  main.append(createElement("p", "", `legend at ${x} ${unit}: ${values.join(", ")}`));
}

setTimeout(() => {
  printLegend(plots[0], 4, 6, 5, "s");
  printLegend(plots[0], 59, 62, 60.45, "s");
  printLegend(plots[1], 99, 100, 100, "percent");
}, 100);

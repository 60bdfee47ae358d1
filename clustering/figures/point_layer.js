// Draws all points from one array, which is many times faster than a folium element per point.
// `data` comes from `build_cluster_map`, which has escaped all of its text.
function (layer, data) {
  // A rotation is a fraction of 360 degrees.
  const buildPolygon = (count, rotation, ...radii) => Array.from({ length: count }, (_, i) => {
    const angle = 2 * Math.PI * (i / count + rotation), radius = radii[i % radii.length];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
  const buildCross = (rotation) => Array.from({ length: 12 }, (_, i) => {
    const angle = Math.PI * (Math.floor(i / 3) / 2 + 2 * rotation);
    const [x, y] = [[-0.42, -1.15], [0.42, -1.15], [0.42, -0.42]][i % 3];
    return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
  });
  // Plotly's symbols, so that a cluster has the same marker on the map and in the charts.
  const vertices = {
    "circle": buildPolygon(16, 0, 1),
    "circle-open": buildPolygon(12, 0, 0.6),
    "square": buildPolygon(4, 1 / 8, 1.25),
    "diamond": buildPolygon(4, 0, 1.3),
    "triangle-up": buildPolygon(3, 0, 1.4),
    "triangle-down": buildPolygon(3, 1 / 2, 1.4),
    "cross": buildCross(0),
    "x": buildCross(1 / 8),
    "star": buildPolygon(10, 0, 1.45, 0.65),
    "pentagon": buildPolygon(5, 0, 1.15),
    "hexagram": buildPolygon(12, 0, 1.3, 0.75),
  };
  const PolygonMarker = L.CircleMarker.extend({
    _updatePath() {
      const size = this._radius;
      this._parts = [this.options.vertices.map(([x, y]) => this._point.add([x * size, y * size]))];
      this._renderer._updatePoly(this, true);
    },
  });

  data.outlines.forEach(([label, outline]) => {
    const style = { color: data.groups[label].colour, weight: 1.5, fillOpacity: 0.1 };
    L.polygon(outline, { ...style, interactive: false, className: "outline" }).addTo(layer);
  });
  data.points.forEach(([lat, lon, label, name, ...details]) => {
    const { title, colour, symbol } = data.groups[label];
    const lines = details.flatMap((cell, i) => (cell ? [`${data.headers[i]}: ${cell}`] : []));
    new PolygonMarker([lat, lon], {
      vertices: vertices[symbol], radius: data.radius, className: "place",
      color: "#fff", weight: data.radius / 6, fillColor: colour, fillOpacity: 0.95,
    }).bindTooltip(() => [`<b>${name}</b>`, title, ...lines].join("<br>")).addTo(layer);
  });
  data.centres.forEach(([lat, lon, label]) => {
    const { title, colour } = data.groups[label];
    const html = `<div style="width:24px;height:24px;box-sizing:border-box;border-radius:6px;
      border:3px solid ${colour};background:#fff;color:#17212e;text-align:center;
      font:700 12px/18px sans-serif">${label + 1}</div>`;
    const icon = L.divIcon({ html, className: "centre", iconSize: [24, 24] });
    L.marker([lat, lon], { icon }).bindTooltip(`Centre of <b>${title}</b>`).addTo(layer);
  });

  const legend = L.control({ position: "topright" });
  legend.onAdd = () => {
    const box = L.DomUtil.create("details", "legend leaflet-bar");
    box.style.cssText = `background:#fff;color:#17212e;padding:5px 10px;font:12px/19px sans-serif;
      max-height:430px;overflow-y:auto`;
    box.open = window.innerWidth > 600 && data.legend.length <= 10;
    const lines = data.legend.map(([colour, symbol, name]) => `<svg width="14" height="14"
      viewBox="-1.5 -1.5 3 3" style="vertical-align:-2px"><polygon fill="${colour}"
      points="${vertices[symbol].join(" ")}"/></svg> ${name}`);
    box.innerHTML = `<summary>Groups</summary>${[...lines, "&#9634; Centre"].join("<br>")}`;
    L.DomEvent.disableScrollPropagation(box).disableClickPropagation(box);
    return box;
  };
  // Wrapping the control in a layer adds and removes it together with the points.
  const legendLayer = new L.Layer();
  legendLayer.onAdd = (map) => legend.addTo(map);
  legendLayer.onRemove = () => legend.remove();
  legendLayer.addTo(layer);
}

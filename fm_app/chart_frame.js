// Keeps one Plotly chart alive and updates it in place.

const OFF_SCREEN_DELAY = 300; // ms; the charts in view are drawn first
const frames = new WeakMap();

const plotly = (src) =>
  (window.plotlyLoaded ??= new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject }));
  }));

function theme(element) {
  const style = getComputedStyle(element), colour = (name) => style.getPropertyValue(`--st-${name}-color`);
  return {
    font: { color: style.color, family: style.fontFamily },
    title: { x: 0, xanchor: "left" },
    xaxis: { showgrid: false, zeroline: false },
    hoverlabel: { bgcolor: colour("background"), bordercolor: colour("border"), font: { color: style.color } },
  };
}

class Frame {
  constructor(box) {
    this.box = box;
    this.plot = box.firstElementChild;
    this.resizes = new ResizeObserver(() => this.width !== box.clientWidth && this.request());
    this.resizes.observe(box);
    box.ontransitionend = (event) => event.target === box && this.request(); // the theme changed
  }

  load(data, report) {
    const changed = data.figure !== this.data?.figure;
    [this.data, this.report] = [data, report];
    this.box.setAttribute("aria-label", data.alt);
    this.box.style.height = `${data.height}px`;
    if (changed) this.request();
  }

  request() {
    const { top, bottom } = this.box.getBoundingClientRect();
    this.box.setAttribute("aria-busy", true);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.draw(), bottom > 0 && top < innerHeight ? 0 : OFF_SCREEN_DELAY);
  }

  async draw() {
    const { box, plot, timer } = this;
    await plotly(this.data.library);
    if (timer !== this.timer || !(this.width = box.clientWidth)) return; // overtaken, or folded away
    const { data, layout } = JSON.parse(this.data.figure), isNew = !plot.on;
    await Plotly.react(plot, data, { ...layout, width: this.width, template: { layout: theme(box) } }, this.data.config);
    if (isNew) plot.on("plotly_click", ({ points: [{ x, y, customdata }] }) => this.report({ x, y, customdata }));
    if (timer === this.timer) box.setAttribute("aria-busy", false);
  }

  close() {
    this.timer = clearTimeout(this.timer);
    this.resizes.disconnect();
    window.Plotly?.purge(this.plot);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".chart");
  if (!frames.has(box)) frames.set(box, new Frame(box));
  frames.get(box).load(data, (point) => data.clickable && setTriggerValue("point", point));
  return () => frames.get(box).close();
}

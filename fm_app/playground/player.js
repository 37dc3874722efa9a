// The timeline and its controls. While playing, pictures glide between recorded snapshots;
// paused, they always show a real one. Each drawn frame fires "fm-frame" on the window.

const SECONDS = 6; // for a whole run
const players = new WeakMap();

const unpacked = (text) => {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Float32Array(bytes.buffer);
};
const element = (tag, text, style = {}) => {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  Object.assign(made.style, style);
  return made;
};

class Player {
  position = 0; // in snapshots
  playing = false;
  cell = null;

  constructor(root) {
    this.root = root;
    const find = (this.find = (selector) => root.querySelector(selector));
    const press = (name, action) => (find(`[name=${name}]`).onclick = action);
    press("play", () => (this.playing ? this.show(this.position) : this.play(this.position < this.last ? this.position : 0)));
    press("rewind", () => this.show(0));
    press("back", () => this.show(Math.floor(this.position) - 1));
    press("forward", () => this.show(Math.floor(this.position) + 1));
    find("input").oninput = (event) => this.show(+event.target.value);
    find("input").onpointerdown = () => this.show(this.position);
    find("select").onchange = () => this.refresh();

    const loss = find(".loss canvas");
    loss.onpointerdown = loss.onpointermove = (event) => {
      if (event.buttons) this.show(this.scene.epochs.findLastIndex((epoch) => epoch <= this.epochUnder(event.offsetX)));
    };
    for (const canvas of root.querySelectorAll(".grids canvas")) {
      canvas.onpointerdown = canvas.onpointermove = (event) => this.point(event.offsetX, event.offsetY);
    }
    find(".grids").onmouseleave = find(".grids").onblur = () => this.choose(null);
    find(".grids").onkeydown = (event) => this.walk(event);
    this.resizes = new ResizeObserver(() => this.refresh());
    this.resizes.observe(find(".panels"));
  }

  load(data) {
    const before = this.scene;
    const views = data.views.map((view) => ({ ...view, places: unpacked(view.places) }));
    this.scene = { ...data, views, grid: { ...data.grid, predictions: unpacked(data.grid.predictions) } };
    this.last = this.find("input").max = data.epochs.length - 1;
    this.label();
    this.stale = true;
    if (before?.run === data.run) return this.refresh();
    this.cell = null;
    const trainedOn = before?.lineage === data.lineage && data.epochs.at(-1) > before.epochs.at(-1);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.show(this.last);
    else this.play(trainedOn ? data.epochs.indexOf(before.epochs.at(-1)) : 0);
  }

  label() {
    const { find, scene } = this, select = find("select"), names = scene.views.map((view) => view.name);
    if (names.join() !== [...select.options].map((option) => option.text).join()) {
      select.replaceChildren(...names.map((name) => new Option(name)));
    }
    find(".truth header").textContent = scene.truthTitle;
    find(".loss header").textContent = scene.loss.name;
    const { span, colours } = scene.grid, scale = element("span", written(span[0], 1));
    const bar = element("i", "", { background: `linear-gradient(90deg, ${colours[0]}, transparent, ${colours[1]})` });
    bar.className = "scale";
    scale.append(bar, written(span[1], 1));
    const fields = scene.fields.map((field, i) => {
      const entry = element("span", ` ${field.name}${[" (down)", " (across)", ""][i]}`);
      entry.prepend(element("b", field.glyph, { color: field.colour }));
      return entry;
    });
    find(".key").replaceChildren(...fields, scale, element("span", "▪ held out of training"));
  }

  play(from) {
    [this.position, this.playing, this.then] = [from, true, performance.now()];
    this.draw();
    this.request();
  }

  show(position) {
    [this.position, this.playing] = [clamp(Math.floor(position), 0, this.last), false];
    this.draw();
  }

  refresh() {
    this.stale = true;
    this.draw();
  }

  request() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      if (!this.playing) return;
      const now = performance.now(), seconds = Math.min(now - this.then, 100) / 1000;
      this.then = now;
      // Slow at first, where most happens. A blow-up is at the end, so it gets an even pace.
      const pace = seconds / Math.min(SECONDS, 0.5 * this.last), done = this.position / this.last;
      const next = this.last * (this.scene.diverged ? done + pace : (Math.sqrt(done) + pace) ** 2);
      if (!(next < this.last)) return this.show(this.last);
      this.position = next;
      this.draw();
      this.request();
    });
  }

  choose(cell) {
    if (cell === this.cell) return;
    this.cell = cell;
    this.refresh();
  }

  point(x, y) {
    const cell = this.boxes.findIndex((box) => x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h);
    this.choose(cell < 0 ? null : cell);
  }

  walk(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    if (this.cell === null) return this.choose(0);
    const here = this.boxes[this.cell], ahead = (box) => (box.x - here.x) * way[0] + (box.y - here.y) * way[1];
    const inLine = this.boxes.filter((box) => ahead(box) > 0 && (way[0] ? box.y === here.y : box.x === here.x));
    this.choose(this.boxes.indexOf(inLine.sort((a, b) => ahead(a) - ahead(b))[0] ?? here));
  }

  draw() {
    const { find, scene, cell, root } = this, { grid } = scene, from = Math.floor(this.position);
    const at = { from, to: Math.min(from + 1, this.last), share: this.position - from };
    const epoch = blend(scene.epochs, 1, 0, at);
    if (this.stale) {
      const style = getComputedStyle(root);
      this.theme = { ink: style.color, font: style.fontFamily, size: 0.93 * parseFloat(style.fontSize) };
    }
    const blank = (panel) => sheet(find(`.${panel} canvas`), this.theme);
    if (this.stale) {
      const truth = blank("truth");
      this.boxes = layOut(truth, scene);
      drawGrid(truth, scene, this.boxes, (i) => grid.truth[i], cell, this.theme);
    }
    const predicted = (i) => blend(grid.predictions, grid.truth.length, i, at);
    const view = scene.views[find("select").selectedIndex];
    drawParameters(blank("vectors"), scene, view, at, cell === null ? null : grid.features[cell]);
    drawGrid(blank("predicted"), scene, this.boxes, predicted, cell, this.theme);
    this.epochUnder = drawLoss(blank("loss"), scene, at, epoch);

    const state = `${from} ${this.playing}`;
    if (this.stale || state !== this.described) this.describe(from, view);
    [this.described, this.stale] = [state, false];
    dispatchEvent(new CustomEvent("fm-frame", { detail: { run: scene.run, epoch, playing: this.playing } }));
  }

  describe(snapshot, view) {
    const { find, scene, cell, playing } = this, { grid } = scene, [run] = scene.loss.curves;
    const moment = scene.moments[snapshot], say = (selector, words) => find(selector).setAttribute("aria-label", words);
    Object.assign(this.root.dataset, { run: scene.run, snapshot, epoch: scene.epochs[snapshot], playing });
    find(".moment").textContent = moment;
    find("input").value = snapshot;
    find("input").setAttribute("aria-valuetext", moment);
    say("[name=play]", playing ? "Pause" : "Play");
    const losses = [["training", run.train], ["validation", run.validation]]
      .filter(([, values]) => values.length).map(([name, values]) => `${name} ${written(values[snapshot], 3)}`);
    say(".loss canvas", `${scene.loss.name}. ${moment}: ${losses.join(", ")}. ${scene.outcome}`);
    say(".vectors canvas", `${view.name}, ${view.features.length} of them. ${moment}. ${view.note}`);
    say(".predicted canvas", `Predictions for ${grid.truth.length} cells. ${moment}: ${losses.join(", ")}.`);
    say(".truth canvas", `${scene.truthTitle}. ${grid.heldOut.filter(Boolean).length} cells are held out of training.`);

    let reading = "Point at a cell to read it.";
    if (cell !== null) {
      const name = grid.features[cell].map((feature) => scene.labels[feature]).join("–");
      const truth = grid.truth[cell] === null ? "unknown" : written(grid.truth[cell]);
      const predicted = written(grid.predictions[snapshot * grid.truth.length + cell]);
      reading = `${name}${grid.heldOut[cell] ? ", held out" : ""}: predicted ${predicted}, truth ${truth}`;
    }
    find(".reading").setAttribute("aria-live", playing ? "off" : "polite");
    if (find(".reading").textContent !== reading) find(".reading").textContent = reading;
  }

  close() {
    this.playing = false;
    this.resizes.disconnect();
  }
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".player");
  if (!players.has(root)) players.set(root, new Player(root));
  players.get(root).load(data);
  return () => players.get(root).close();
}

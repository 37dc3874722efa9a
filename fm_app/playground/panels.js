// The player's pictures. Every number comes from Python: this file only puts them on a canvas.
// `at` is a place on the timeline: `share` of the way from snapshot `from` to snapshot `to`.

const GREY = "#808894", FAINT = "rgba(128,136,148,0.3)";

const blend = (values, size, index, at) =>
  values[at.from * size + index] * (1 - at.share) + values[at.to * size + index] * at.share;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const written = (value, digits = 2) =>
  (Math.abs(value) < 1000 ? value.toFixed(digits) : value.toExponential(0)).replace("-", "−");

// A blank canvas, sharp on any screen, with the theme's ink and type.
function sheet(canvas, theme) {
  const ratio = devicePixelRatio, width = canvas.clientWidth, height = canvas.clientHeight;
  const pixels = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = `${theme.size}px ${theme.font}`;
  pen.textBaseline = "middle";
  const text = (words, x, y, align = "center", colour = theme.ink, room = undefined) => {
    [pen.textAlign, pen.fillStyle] = [align, colour];
    pen.fillText(words, x, y, room);
  };
  const line = (points, colour, thickness = 1, dash = []) => {
    [pen.strokeStyle, pen.lineWidth] = [colour, thickness];
    pen.setLineDash(dash);
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    pen.stroke();
  };
  return { pen, width, height, text, line, em: theme.size };
}

function roundStep(range, count) {
  const power = 10 ** Math.floor(Math.log10(range / count));
  return power * [1, 2, 5, 10].find((digit) => digit * power * count >= range);
}

// Vectors as arrows from the origin, or single weights as stems side by side.
function drawParameters({ pen, width, height, text, line, em }, scene, view, at, lit) {
  const count = view.features.length, tall = height - (view.note ? 1.3 * em : 0);
  const left = view.arrows ? 0 : 2.4 * em, middle = [width / 2, tall / 2];
  const unit = ((view.arrows ? Math.min(width, tall) : tall) / 2 - 1.7 * em) / view.reach;
  const tick = roundStep(view.reach, 2.5), far = (pixels) => clamp(pixels, -1e5, 1e5);
  line([[left, middle[1]], [width, middle[1]]], FAINT);
  if (view.arrows) {
    line([[middle[0], 0], [middle[0], tall]], FAINT);
    pen.beginPath();
    pen.arc(...middle, tick * unit, 0, 2 * Math.PI);
    pen.stroke();
    text(`ring: ${tick}`, 0, 0.6 * em, "left", GREY);
  } else {
    for (const value of [-tick, 0, tick]) text(written(value, 1), left - 4, middle[1] - value * unit, "right", GREY);
  }
  text(view.note, width / 2, height - 0.6 * em, "center", undefined, width);

  const marks = view.features.map((features, mark) => {
    const value = (axis) => view.arrows
      ? blend(view.places, 2 * count, 2 * mark + axis, at) : blend(view.places, count, mark, at);
    const tail = view.arrows ? middle : [left + ((mark + 0.5) * (width - left)) / count, middle[1]];
    const offset = [view.arrows ? far(value(0) * unit) : 0, -far(value(1) * unit)];
    const chosen = lit && features.every((feature) => lit.includes(feature));
    return { features, tail, tip: [tail[0] + offset[0], tail[1] + offset[1]], offset, chosen };
  });
  for (const mark of marks) {
    const field = scene.fields[scene.fieldOf[mark.features[0]]], single = mark.features.length === 1;
    mark.colour = single ? field.colour : GREY;
    pen.globalAlpha = mark.chosen ? 1 : lit ? 0.15 : 0.55;
    line([mark.tail, mark.tip], mark.colour, mark.chosen ? 2.5 : 1.25);
    pen.globalAlpha = lit && !mark.chosen ? 0.25 : 1;
    text(single ? field.glyph : "•", ...mark.tip, "center", mark.colour);
  }
  pen.globalAlpha = 1;

  // The longest get their names first. A name that finds no free place nearby is left out.
  const taken = marks.map(({ tip: [x, y] }) => ({ x, y, half: 0.2 * em, tall: 0.75 * em }));
  const named = marks.filter((mark) => (lit ? mark.chosen : count < 40));
  for (const { features, tip, offset } of named.sort((a, b) => Math.hypot(...b.offset) - Math.hypot(...a.offset))) {
    if (tip[0] < 0 || tip[0] > width || tip[1] < 0 || tip[1] > tall) continue;
    const name = features.map((feature) => scene.labels[feature]).join("–");
    const half = pen.measureText(name).width / 2, angle = Math.atan2(offset[1], offset[0]);
    const places = (count < 12 || lit ? [0, 1, -1, 1.6, -1.6, 2.3, -2.3] : [0]).map((turn) => ({
      x: clamp(tip[0] + Math.cos(angle + turn) * (half + 0.8 * em), half, width - half),
      y: clamp(tip[1] + Math.sin(angle + turn) * 1.1 * em, 0.6 * em, tall - 0.6 * em),
    }));
    const free = places.find(({ x, y }) =>
      taken.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > other.tall));
    if (!free) continue;
    taken.push({ ...free, half: half + 2, tall: em });
    text(name, free.x, free.y);
  }
}

// Where each cell lies: the first field runs down, the second across, a third makes 2 × 2 blocks.
function layOut({ width, height, em }, scene) {
  const sizes = scene.fields.map((_, field) => scene.fieldOf.filter((f) => f === field).length);
  const blocks = sizes.length > 2 ? 2 : 1, [rows, columns] = sizes, gap = 6;
  const left = blocks > 1 ? 0 : 3.4 * em, top = (blocks > 1 ? 1.2 : 2.4) * em;
  const w = (width - left - gap * (blocks - 1)) / blocks / columns;
  const h = Math.min((height - 4 - top * blocks) / blocks / rows, 1.4 * w);
  return scene.grid.features.map(([first, second, third]) => {
    const row = first, column = second - rows, block = blocks > 1 ? third - rows - columns : 0;
    const x = left + (block % 2) * (columns * w + gap) + column * w;
    const y = top + Math.floor(block / 2) * (rows * h + top) + row * h;
    const [x0, y0, x1, y1] = [x, y, x + w, y + h].map(Math.round);
    return { x: x0, y: y0, w: x1 - x0, h: y1 - y0, row, column, roomy: blocks === 1 };
  });
}

function drawGrid({ pen, text, em }, scene, boxes, valueOf, chosen, theme) {
  const { span: [low, high], colours, heldOut, features } = scene.grid;
  boxes.forEach(({ x, y, w, h, roomy }, cell) => {
    const value = valueOf(cell), inset = roomy ? 2 : 0;
    if (value === null) return;
    const strength = clamp((2 * (value - low)) / (high - low) - 1, -1, 1);
    [pen.fillStyle, pen.globalAlpha] = [colours[+(strength > 0)], 0.04 + (roomy ? 0.7 : 0.96) * Math.abs(strength)];
    pen.fillRect(x, y, w - inset, h - inset);
  });
  boxes.forEach(({ x, y, w, h, row, column, roomy }, cell) => {
    [pen.fillStyle, pen.globalAlpha] = [theme.ink, roomy ? 1 : 0.5];
    if (heldOut[cell]) pen.fillRect(...(roomy ? [x + 4, y + 4, 5, 5] : [x + (w >> 1) - 1, y + (h >> 1) - 1, 2, 2]));
    pen.globalAlpha = 1;
    const names = () => features[cell].map((feature) => scene.labels[feature]);
    if (!roomy) {
      if (!row && !column) text(`${scene.fields[2].name} ${names()[2]}`, x, y - 0.55 * em, "left");
      return;
    }
    text(valueOf(cell) === null ? "?" : written(valueOf(cell), high > 1 ? 1 : 2), x + w / 2, y + h / 2, "center", undefined, w - 4);
    if (!column) text(names()[0], x - 4, y + h / 2, "right", undefined, x - 4);
    if (!row) names()[1].split(" ").reverse().forEach((word, i) => text(word, x + w / 2, y - (0.7 + i) * em, "center", undefined, w - 3));
  });
  if (chosen === null) return;
  const { x, y, w, h } = boxes[chosen];
  [pen.strokeStyle, pen.lineWidth] = [theme.ink, 2];
  pen.strokeRect(x, y, w, h);
}

// Most happens early, so epochs are spaced by their square root. Returns the epoch under a pixel.
function drawLoss({ pen, width, height, text, line, em }, scene, at, epoch) {
  const { curves: [run, pinned], floor, top } = scene.loss;
  const [left, right, ceiling, bottom] = [2.2 * em, width - em, 2.9 * em, height - 2.5 * em];
  const last = Math.max(run.epochs.at(-1), pinned && !scene.diverged ? pinned.epochs.at(-1) : 0) || 1;
  const X = (value) => left + (right - left) * Math.sqrt(value / last);
  const Y = (loss) => bottom - (bottom - ceiling) * Math.min(loss / top, 50);
  for (let step = roundStep(top, 6), loss = 0; loss <= top; loss += step) {
    line([[left, Y(loss)], [right, Y(loss)]], FAINT, 0.5);
    text(loss.toFixed(step < 0.1 ? 2 : 1), left - 4, Y(loss), "right");
  }
  let free = Infinity;
  for (const tick of [last, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0]) {
    if (tick > last || X(tick) > free) continue;
    text(+tick.toFixed(tick < 1 ? 2 : 1), X(tick), bottom + 0.8 * em);
    free = X(tick) - 2 * em;
  }
  text("Epoch (early ones stretched)", (left + right) / 2, height - 0.6 * em);

  const key = (column, row, words, ...look) => {
    const [x, y] = [column * (width / 2 + 0.5 * em), (0.6 + 1.15 * row) * em];
    line([[x, y], [x + 1.4 * em, y]], ...look);
    text(words, x + 1.7 * em, y, "left", undefined, width / 2 - (1.4 + 0.8 * column) * em);
  };
  const plot = (points, ...look) => {
    pen.save();
    pen.beginPath();
    pen.rect(left - 2, ceiling - 2, right - left + 4, height);
    pen.clip();
    line(points, ...look);
    pen.restore();
  };
  plot([[X(epoch), ceiling], [X(epoch), bottom]], GREY);
  if (floor !== null) {
    plot([[left, Y(floor)], [right, Y(floor)]], GREY, 1.5, [7, 4]);
    key(1, 0, `the truth ${written(floor, 3)}`, GREY, 1.5, [7, 4]);
  }
  if (pinned) key(1, 1, "pinned run", pinned.colour, 1.5);
  [["validation", "validation", []], ["train", "training", [2, 3]]].forEach(([rows, name, dash], row) => {
    const points = (curve) => curve[rows].map((loss, i) => [X(curve.epochs[i]), Y(loss)]);
    if (pinned) plot(points(pinned), pinned.colour, 1.5, dash);
    if (!run[rows].length) return;
    const tip = [X(epoch), Y(blend(run[rows], 1, 0, at))];
    plot([...points(run).slice(0, at.from + 1), tip], run.colour, 3, dash);
    key(0, row, `${name} ${written(run[rows][at.from], 3)}`, run.colour, 3, dash);
  });
  return (pixel) => last * clamp((pixel - left) / (right - left), 0, 1) ** 2;
}

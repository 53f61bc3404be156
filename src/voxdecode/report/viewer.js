// Three slices through a point that the reader moves. brain/viewer.py packs the data.
const FINE = 2; // pixels to a voxel of the anatomy, so that a finer map keeps its edges
const PLANES = [[1, 2, "P", "A"], [0, 2, "L", "R"], [0, 1, "L", "R"]];

const moved = (rows, p) => rows.map((r) => r[0] * p[0] + r[1] * p[1] + r[2] * p[2] + r[3]);

function voxel(image, shape, point) {
  const [x, y, z] = point.map(Math.round);
  const inside = x >= 0 && y >= 0 && z >= 0 && x < shape[0] && y < shape[1] && z < shape[2];
  return inside ? image[(x * shape[1] + y) * shape[2] + z] : 0;
}

async function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function startViewer(box) {
  const { settings, images } = JSON.parse(box.querySelector("script").textContent);
  const [choice, readout] = [box.querySelector("select"), box.querySelector("output")];
  const canvases = [...box.querySelectorAll("canvas")];
  let map, anatomy, image, point;
  const level = (p) => voxel(image, map.image_shape, moved(map.to_image, p));

  function draw(canvas, [across, up, left, right]) {
    const [width, height] = [FINE * map.shape[across], FINE * map.shape[up]];
    Object.assign(canvas, { width, height });
    canvas.style.aspectRatio = (width * map.mm[across]) / (height * map.mm[up]);
    const pen = canvas.getContext("2d"), pixels = pen.createImageData(width, height), p = [...point];
    for (let at = 0; at < width * height; at++) {
      p[across] = ((at % width) + 0.5) / FINE - 0.5;
      p[up] = (height - Math.floor(at / width) - 0.5) / FINE - 0.5;
      const grey = voxel(anatomy, map.shape, p), colour = settings.colours[level(p) - 1] ?? [0, 0, 0, 0];
      for (let c = 0; c < 3; c++) pixels.data[4 * at + c] = grey + ((colour[c] - grey) * colour[3]) / 255;
      pixels.data[4 * at + 3] = 255;
    }
    pen.putImageData(pixels, 0, 0);
    pen.fillStyle = "#33ff9988";
    pen.fillRect(Math.floor(FINE * (point[across] + 0.5)), 0, 1, height);
    pen.fillRect(0, Math.floor(height - FINE * (point[up] + 0.5)), width, 1);
    canvas.parentNode.style.flex = `${map.shape[across] * map.mm[across]} 1 0`;
    Object.assign(canvas.parentNode.dataset, { left, right });
  }

  function show() {
    canvases.forEach((canvas, axis) => draw(canvas, PLANES[axis]));
    const place = moved(map.to_world, point).map((mm, axis) => `${"xyz"[axis]} = ${Math.round(mm)}`);
    readout.textContent = `${place.join(", ")}. ${settings.label}: ${settings.values[level(point) - 1] ?? "no value"}`;
  }

  async function open() {
    const chosen = settings.maps[choice.selectedIndex];
    [anatomy, image] = await Promise.all([chosen.anatomy, chosen.image].map((i) => unpacked(images[i])));
    [map, point] = [chosen, [...chosen.peak]];
    show();
  }

  canvases.forEach((canvas, axis) => {
    const [across, up] = PLANES[axis];
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (!event.buttons || !map) return;
      point[across] = (event.offsetX / canvas.clientWidth) * map.shape[across] - 0.5;
      point[up] = (1 - event.offsetY / canvas.clientHeight) * map.shape[up] - 0.5;
      show();
    };
  });
  choice.append(...settings.maps.map((each) => new Option(each.title)));
  choice.hidden = settings.maps.length < 2;
  choice.onchange = open;
  open();
}

for (const box of document.querySelectorAll(".viewer")) {
  box.addEventListener("toggle", () => startViewer(box), { once: true });
}

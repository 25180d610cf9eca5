// Plays a stretch of a recording from its chunks' previews, and zooms the ethograms.
const panel = document.getElementById("player");
const video = panel.querySelector("video");
const caption = panel.querySelector("span");
const SHORTEST_S = 1.5;
let playing = null;

function clock(seconds) {
  const minutes = Math.floor(seconds / 60) % 60;
  const rest = (seconds % 60).toFixed(1).padStart(4, "0");
  const hours = Math.floor(seconds / 3600);
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

function about(bout) {
  const start = Number(bout.getAttribute("x"));
  const end = start + Number(bout.getAttribute("width"));
  const { label, who } = bout.parentNode.dataset;
  return [start, end, `${label}${who ? `, by ${who}` : ""}: ${clock(start)} to ${clock(end)}`];
}

function load(number, time) {
  const chunk = playing.chunks[number];
  const source = chunk.dataset.source;
  playing.number = number;
  video.src = source.startsWith("data:") ? source : panel.dataset.folder + source;
  video.currentTime = Math.max(time - Number(chunk.value), 0);
  video.play().catch(() => {});
}

function play(strip, start, end, text) {
  const chunks = [...(strip?.querySelectorAll("data") ?? [])];
  if (!chunks.length) return;
  const margin = Math.max(SHORTEST_S - (end - start), 0) / 2;
  playing?.head.removeAttribute("d");
  playing = { chunks, end: end + margin, head: strip.querySelector(".playhead") };
  caption.textContent = `${strip.dataset.clip}. ${text}`;
  panel.hidden = false;
  const first = chunks.findLastIndex((chunk) => Number(chunk.value) <= start - margin);
  load(Math.max(first, 0), start - margin);
}

video.addEventListener("timeupdate", () => {
  const time = Number(playing.chunks[playing.number].value) + video.currentTime;
  playing.head.setAttribute("d", `M${time} 0V999`);
  if (time >= playing.end) {
    video.pause();
    playing.end = Infinity; // so that pressing play goes on
  }
});
video.addEventListener("ended", () => {
  if (playing.number + 1 < playing.chunks.length) load(playing.number + 1, 0);
});
video.addEventListener("error", () => {
  caption.textContent = "This part plays only while the page lies beside its results.";
});
panel.querySelector("button").addEventListener("click", () => {
  video.pause();
  panel.hidden = true;
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".bout")) play(target.closest(".strip"), ...about(target));
  if (target.matches(".excerpt")) {
    const { clip, start, end } = target.dataset;
    const strips = [...document.querySelectorAll(".strip")];
    play(strips.find((strip) => strip.dataset.clip === clip), +start, +end, target.textContent);
  }
});
document.addEventListener("mouseover", ({ target }) => {
  if (target.matches(".bout")) target.closest(".lanes").title = about(target)[2];
});

for (const zoom of document.querySelectorAll(".zoom")) {
  zoom.parentNode.hidden = false;
  zoom.addEventListener("input", () => {
    for (const lanes of zoom.closest(".ethograms").querySelectorAll(".lanes")) {
      const box = lanes.parentNode;
      const middle = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
      lanes.style.width = `${100 * 2 ** zoom.value}%`;
      box.scrollLeft = middle * box.scrollWidth - box.clientWidth / 2;
    }
  });
}

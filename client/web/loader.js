// Downloads and starts the game. scripts/build-web fills in the names between at signs, and puts this
// file into the page.
"use strict";
const SCRIPT = "@SCRIPT@", MODULE = "@MODULE@", MODULE_BYTES = Number("@MODULE_BYTES@");
const STALE = "The game may have been updated, or its upload may be incomplete.";
const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = element("game"), page = document.documentElement.dataset;
const progress = /** @type {HTMLProgressElement} */ (element("progress"));
/** @type {AudioContext[]} */
const sounds = [];
/** @type {unknown} */
let summary = null;
/** @type {string | null} */
let error = null;

// What the game calls. Whatever it says is shown as text, never as markup.
window.retickPage = {
  link: () => (history.state && history.state.match) || location.href,
  // Kept beside the address and not in it, which then stays fit to pass on.
  rememberMatch(relay, room, name, spectates) {
    const url = new URL(retickPage.link()), query = url.searchParams;
    if (relay) {
      url.search = url.hash = "";
      query.set("relay", relay);
    }
    query.set("room", room);
    if (name) query.set("name", name);
    else query.delete("name");
    if (spectates) query.set("spectate", "");
    else query.delete("spectate");
    history.replaceState({ match: url.href }, "");
  },
  forgetMatch: () => history.replaceState(null, ""),
  showGame() {
    if (page.state !== "loading") return;
    page.state = "running";
    element("cover").hidden = true;
    canvas.focus();
  },
  fail(title, text) {
    if (page.state === "failed") return;
    console.error(`${title}: ${text}`);
    element("title").textContent = title;
    element("text").textContent = text;
    element("cover").hidden = element("reload").hidden = false;
    progress.hidden = true;
    page.state = "failed";
    window.retickResult = window.retickResult || { exit: 2, summary, error: text };
    sounds.forEach((sound) => sound.suspend());
  },
  isAudible: () => sounds.some((sound) => sound.state === "running"),
  reportError: (text) => console.warn(error = text),
  reportSummary: (text) => console.log(summary = JSON.parse(text)),
  finish(exit) {
    if (page.state === "failed") return;
    window.retickResult = { exit, summary, error };
    if (error) return retickPage.fail("The match has ended", error);
    element("over").hidden = false;
    page.state = "finished";
  },
};

/** @returns {[title: string, text: string] | null} */
function whatIsLacking() {
  if (location.protocol === "file:") {
    return ["This page needs a web server", "A browser does not run it from a file. Serve its " +
      "folder with “retick-relay --web 127.0.0.1:8080 --web-dir FOLDER”, or with any other server."];
  }
  if (typeof WebAssembly !== "object") {
    return ["This browser has no WebAssembly", "Use a current Chrome, Edge, Firefox or Safari. " +
      "A strict security mode can also turn WebAssembly off."];
  }
  const probe = document.createElement("canvas").getContext("webgl2");
  if (!probe) {
    return ["This browser has no WebGL2", "Turn on graphics acceleration in its settings, " +
      "or update the browser or the graphics driver."];
  }
  const control = probe.getExtension("WEBGL_lose_context");
  if (control) control.loseContext();
  return null;
}

// A browser keeps sound off until a gesture, and Bevy does not ask again.
function startSoundOnGesture() {
  if (!window.AudioContext) return;
  window.AudioContext = class extends AudioContext {
    /** @param {AudioContextOptions} [options] */
    constructor(options) {
      super(options);
      sounds.push(this);
    }
  };
  for (const gesture of ["keydown", "pointerdown", "pointerup"]) {
    addEventListener(gesture, () => {
      if (page.state !== "failed") sounds.forEach((sound) => sound.resume());
    }, true);
  }
}

// The browser keeps its shortcuts, and the function keys that the game has no use for.
function keepKeysForGame() {
  canvas.addEventListener("keydown", (key) => {
    const isBrowsers = key.ctrlKey || key.metaKey || key.altKey || /^F(?![34]$)\d+$/.test(key.key);
    if (!isBrowsers && page.state !== "failed") key.preventDefault();
  });
  canvas.addEventListener("contextmenu", (click) => click.preventDefault());
  addEventListener("focus", () => page.state === "running" && canvas.focus());
}

/** @returns {Promise<ReadableStream<Uint8Array>>} */
async function openModule() {
  const head = await fetch(MODULE, { method: "HEAD" });
  // Where the host compresses nothing, the page unpacks the compressed copy itself.
  if (!head.headers.has("Content-Encoding") && window.DecompressionStream) {
    const packed = await fetch(MODULE + ".gz");
    if (packed.ok && packed.body && !/html/.test(packed.headers.get("Content-Type") || "")) {
      const isUnpacked = packed.headers.has("Content-Encoding");
      return isUnpacked ? packed.body : packed.body.pipeThrough(new DecompressionStream("gzip"));
    }
  }
  const plain = await fetch(MODULE);
  if (!plain.ok || !plain.body) throw new Error(`The server answered ${plain.status} for ${MODULE}.`);
  return plain.body;
}

// As bytes, so that the type that the host gives the file does not matter.
/** @returns {Promise<Uint8Array>} */
async function download() {
  const reader = (await openModule()).getReader(), bytes = new Uint8Array(MODULE_BYTES);
  let length = 0;
  for (let part; length <= MODULE_BYTES && !(part = await reader.read()).done; ) {
    if (length + part.value.length <= MODULE_BYTES) bytes.set(part.value, length);
    length += part.value.length;
    progress.value = length / MODULE_BYTES;
  }
  if (length !== MODULE_BYTES) throw new Error(`${MODULE} does not have the size that it should.`);
  return bytes;
}

async function load() {
  element("reload").onclick = () => location.reload();
  // A link that differs only in its password or token would otherwise load nothing.
  addEventListener("hashchange", () => location.reload());
  const lack = whatIsLacking();
  if (lack) return retickPage.fail(...lack);
  startSoundOnGesture();
  keepKeysForGame();
  canvas.addEventListener("webglcontextlost", () => retickPage.fail(
    "The graphics were lost", "The browser has reset them. Reload to go on."));
  progress.hidden = false;
  element("text").textContent = "Downloading…";
  let script, bytes;
  try {
    [script, bytes] = await Promise.all([import("./" + SCRIPT), download()]);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : cause;
    return retickPage.fail("The game could not be downloaded", `${reason}\n${STALE}`);
  }
  element("text").textContent = "Starting…";
  // Such as running out of memory, which is no panic.
  addEventListener("error", (event) => {
    if (event.error instanceof WebAssembly.RuntimeError) {
      retickPage.fail("The game has crashed", event.message);
    }
  });
  try {
    await script.default({ module_or_path: bytes });
  } catch (cause) {
    const isTooOld = cause instanceof WebAssembly.CompileError;
    retickPage.fail(isTooOld ? "This browser is too old" : "The game could not start", `${cause}`);
  }
}

load();

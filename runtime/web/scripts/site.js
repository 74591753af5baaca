// The demonstration page as a folder of static files, and a local server for it.
import { copyFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const RUNTIME_FILES = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"];
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** Put all that the page needs beside the `zh.onnx` that is in `folder`. */
export function assemble(folder) {
  cpSync(join(ROOT, "page"), folder, { recursive: true });
  for (const name of readdirSync(join(ROOT, "dist"))) {
    if (name.endsWith(".js")) copyFileSync(join(ROOT, "dist", name), join(folder, name));
  }
  for (const name of RUNTIME_FILES) {
    copyFileSync(join(ROOT, "node_modules/onnxruntime-web/dist", name), join(folder, name));
  }
}

/** Serve the folder's own files to this machine only. Port 0 takes any free one. */
export function serve(folder, port) {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = new Set(entries.filter((entry) => entry.isFile()).map((entry) => entry.name));
  const server = createServer((request, response) => {
    const name = request.url.split("?")[0].slice(1) || "index.html";
    if (!names.has(name)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(readFileSync(join(folder, name)));
  });
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(port, "127.0.0.1", () => resolve(server));
  });
}

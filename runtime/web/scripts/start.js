// Export zh, build the demonstration page in build/site, and serve it on the port PORT or 8000.
import { spawnSync } from "node:child_process";

import { assemble, serve } from "./site.js";

const SITE = "build/site";

const options = ["--target", "portable", "--tasks", "cut,tag", "-o", `${SITE}/zh.onnx`];
const { error, status } = spawnSync("jiexi", ["export", "zh", ...options], { stdio: "inherit" });
if (error) console.error('The page needs the jiexi command. Install it: pip install ".[train]"');
if (status !== 0) process.exit(1);
assemble(SITE);
const server = await serve(SITE, Number(process.env.PORT ?? 8000)).catch(({ message }) => {
  console.error(`The page cannot be served (${message}). Set PORT to a free port.`);
  process.exit(1);
});
console.log(`Open http://127.0.0.1:${server.address().port}/ and stop the server with Ctrl-C.`);

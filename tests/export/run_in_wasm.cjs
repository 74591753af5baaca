// Reads [{path, feeds}] on standard input, runs each graph in WebAssembly, and prints its outputs.
const fs = require("fs");
const ort = require("onnxruntime-web");

async function main() {
  ort.env.wasm.numThreads = 1;
  const answers = [];
  for (const call of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const options = { executionProviders: ["wasm"] };
    const session = await ort.InferenceSession.create(fs.readFileSync(call.path), options);
    const feeds = {};
    for (const [name, [type, values, shape]] of Object.entries(call.feeds)) {
      feeds[name] = new ort.Tensor(type, type === "int64" ? values.map(BigInt) : values, shape);
    }
    const outputs = await session.run(feeds);
    answers.push(session.outputNames.map((name) => Array.from(outputs[name].data)));
  }
  console.log(JSON.stringify(answers));
}

main();

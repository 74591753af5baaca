/** What `#onnxruntime` is in a browser: the build without GPU code, which is half the size. */

export { InferenceSession, Tensor } from "onnxruntime-web/wasm";

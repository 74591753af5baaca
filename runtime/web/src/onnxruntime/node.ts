/** What `#onnxruntime` is in Node. */

export { InferenceSession, Tensor } from "onnxruntime-web";

// Runs the verifier's wasm build as a program: node run-wasm.mjs verify.wasm < FILE
import { readFileSync } from "node:fs";

const input = readFileSync(0);
/** @type {(address: number, length: number) => Uint8Array} */
const view = (address, length) => new Uint8Array(program.memory.buffer, address >>> 0, length);
/** @type {Record<string, (address: number, length: number) => unknown>} */
const host = {
  input_len: () => input.length,
  copy_input: (destination) => view(destination, input.length).set(input),
  print_line: (text, length) => console.log(new TextDecoder().decode(view(text, length))),
};
const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])), { host });
const program = /** @type {{memory: WebAssembly.Memory, main(count: number, words: number): number}} */ (instance.exports);
try {
  process.exitCode = program.main(0, 0);
} catch (trap) {
  // Node's own code for an exception is 1, which would pass for a mismatch.
  console.error(trap);
  process.exitCode = 101;
}

// node parse.js [HOST:PORT] [--scheme NAME] [--spacing keep] < FILE
// Each line of the UTF-8 input is a document, and gets one line of JSON. YEONRI_API_KEY is sent if it is set.

import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";

import { CHOICES, parse } from "./client.js";

/** The lines that have arrived so far, a batch at a time. */
async function* lineBatches(input) {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let rest = "";
  for await (const chunk of input) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    if (lines.length) yield lines;
  }
  rest += decoder.decode();
  if (rest) yield [rest];
}

async function* jsonLines(results) {
  for await (const result of results) {
    if (result.error) process.exitCode = 1;
    yield `${JSON.stringify(result)}\n`;
  }
}

try {
  const named = Object.fromEntries(CHOICES.map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({ allowPositionals: true, options: named });
  const options = { ...values, apiKey: process.env.YEONRI_API_KEY };
  const results = parse(positionals[0] ?? "localhost:50051", lineBatches(process.stdin), options);
  await pipeline(results, jsonLines, process.stdout);
} catch (error) {
  if (error.code !== "EPIPE") console.error(`Error: ${error.message}`);
  process.exitCode = 1;
  process.stdin.destroy();
}

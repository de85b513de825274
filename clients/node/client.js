// A streaming client for a Yeonri gateway. It needs only the .proto, which it reads when it is loaded.

import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const PROTO = fileURLToPath(new URL("../../protos/yeonri/v1/parser.proto", import.meta.url));
const definition = protoLoader.loadSync(PROTO, { defaults: true });
const { ParserService } = grpc.loadPackageDefinition(definition).yeonri.v1;

/** The options that are given by name, such as `scheme` and `spacing`. */
export const CHOICES = definition["yeonri.v1.ParseRequest"].type.field
  .filter(({ name, type, label }) => type === "TYPE_STRING" && label !== "LABEL_REPEATED" && name !== "id")
  .map(({ name }) => name);

/**
 * Parses `batches`, an iterable or async iterable of arrays of texts, over one stream.
 *
 * Yields `{sentences}` or `{error}` for each text, in order. Offsets are JavaScript's own, so that
 * `text.slice(word.start, word.end)` is the word. `options` are fields of ParseRequest, such as `scheme`.
 */
export async function* parse(address, batches, { apiKey, credentials, ...options } = {}) {
  const metadata = new grpc.Metadata();
  if (apiKey) metadata.set("authorization", `Bearer ${apiKey}`);
  const client = new ParserService(address, credentials ?? grpc.credentials.createInsecure(), {
    "grpc.max_receive_message_length": -1,
  });
  const call = client.parseStream(metadata);

  // Replies carry no text and come in order, so the texts wait here. `pipe` stops reading when the gateway does.
  const unanswered = [];
  let inputError;
  async function* requests() {
    try {
      for await (const texts of batches) {
        // Half of a surrogate pair is not valid UTF-8. Its replacement has the same length.
        const documents = texts.map((text) => text.toWellFormed());
        unanswered.push(texts);
        yield { ...options, documents };
      }
    } catch (error) {
      inputError = error; // thrown once everything before it is answered
    }
  }
  const source = Readable.from(requests());
  let ended = false;
  source.on("end", () => (ended = true)).pipe(call);

  try {
    for await (const reply of call) {
      const texts = unanswered.shift();
      yield* reply.error ? texts.map(() => ({ error: reply.error.message })) : unpack(reply, texts);
    }
    if (inputError) throw inputError;
    if (!ended || unanswered.length) throw new Error("the gateway ended the stream before answering every text");
  } finally {
    source.destroy();
    call.on("error", () => {}).cancel();
    client.close();
  }
}

/** For each code point of `text`, and for its end, the index in JavaScript's UTF-16 units. */
export function utf16Offsets(text) {
  const offsets = [0];
  for (const codePoint of text) offsets.push(offsets.at(-1) + codePoint.length);
  return offsets;
}

/** Turns a reply's flat columns into objects. The columns of a layer that was not asked for are empty. */
function unpack(reply, texts) {
  const results = texts.map(() => ({ sentences: [] }));
  const offsets = texts.map(utf16Offsets);
  const next = { word: 0, morpheme: 0, entity: 0 };
  const take = (column, count, build) => Array.from({ length: count ?? 0 }, () => build(next[column]++));

  reply.sentenceItems.forEach((item, row) => {
    const first = reply.sentenceStarts[row];
    const span = (start, end) => ({ start: offsets[item][first + start], end: offsets[item][first + end] });
    const quoted = (key, place) => ({ [key]: texts[item].slice(place.start, place.end), ...place });

    results[item].sentences.push({
      ...quoted("text", span(0, reply.sentenceEnds[row] - first)),
      error: reply.errors[row],
      words: take("word", reply.wordCounts[row], (w) => ({
        ...quoted("form", span(reply.wordStarts[w], reply.wordEnds[w])),
        head: reply.heads[w],
        deprel: reply.relationNames[reply.relations[w]],
        upos: reply.uposNames[reply.upos[w]],
        morphemes: take("morpheme", reply.morphemeCounts[w], (m) => ({
          form: reply.morphemeForms[m],
          tag: reply.morphemeTags[m],
          ...span(reply.morphemeStarts[m], reply.morphemeEnds[m]),
        })),
      })),
      entities: take("entity", reply.entityCounts[row], (e) => ({
        ...quoted("text", span(reply.entityStarts[e], reply.entityEnds[e])),
        label: reply.entityNames[reply.entityLabels[e]],
      })),
    });
  });
  return results;
}

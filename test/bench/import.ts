// Imports a synthetic Roder log into a new server, and reports the command's peak memory.
// Usage: npm run bench:import -- [megabytes]

import { randomUUID } from "node:crypto";
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { spawnLegwork, startProduct } from "../support/product";
import { remove, scratchDir } from "../support/scratch";

const TARGET_BYTES = Number(process.argv[2] ?? 1024) * 2 ** 20;
const CALLS_IN_A_TURN = 4;
const DELTAS_IN_A_CALL = 150;

// One character outside Latin-1 doubles what a string takes in memory, as it would in a real conversation.
const SENTENCE = 'It said "retry" — then\n\tfn main() { println!("héllo 🙂"); }\n';
const prose = (bytes) => SENTENCE.repeat(Math.ceil(bytes / JSON.stringify(SENTENCE).length));

/** Most tool results are a few pages. Now and then one is a whole build log. */
function toolResultBytes(call) {
  if (call % 1000 === 999) return 16 * 2 ** 20;
  return call % 100 === 99 ? 2 * 2 ** 20 : 60_000;
}

function writeLog(path) {
  const file = openSync(path, "w");
  const thread_id = randomUUID();
  const log = { bytes: 0, lines: 0, calls: 0, longest: 0 };

  function emit(turn_id, kind, variant, payload) {
    const timestamp = new Date(Date.UTC(2026, 0, 1) + 20 * log.lines).toISOString();
    const event = { [variant]: { thread_id, turn_id, ...payload, timestamp } };
    const line = {
      event_id: randomUUID(),
      seq: log.lines,
      timestamp,
      source: "Provider",
      kind,
      thread_id,
      turn_id,
      event,
    };
    const written = writeSync(file, `${JSON.stringify(line)}\n`);
    Object.assign(log, { bytes: log.bytes + written, lines: log.lines + 1, longest: Math.max(log.longest, written) });
  }

  while (log.bytes < TARGET_BYTES) {
    const turn = randomUUID();
    const received = (event) => emit(turn, "inference.event_received", "InferenceEventReceived", { event });
    emit(turn, "turn.started", "TurnStarted", { runtime_profile: "interactive" });
    for (let step = 0; step < CALLS_IN_A_TURN; step += 1) {
      emit(turn, "inference.started", "InferenceStarted", { model: { provider: "openai", model: "gpt-5" } });
      for (let delta = 0; delta < DELTAS_IN_A_CALL; delta += 1) received({ MessageDelta: { text: prose(50) } });
      received({ Usage: { prompt_tokens: 9000, completion_tokens: 400, cached_prompt_tokens: 8000 } });
      received({ Completed: { stop_reason: "tool_use" } });
      const item = { ToolResult: { output: prose(toolResultBytes(log.calls)) } };
      emit(turn, "transcript.item_appended", "TranscriptItemAppended", { item });
      log.calls += 1;
    }
    emit(turn, "turn.completed", "TurnCompleted", {});
  }
  closeSync(file);
  return log;
}

const folder = scratchDir();
const product = await startProduct();
try {
  const [path, probe] = [join(folder, "events.jsonl"), join(folder, "peak.cjs")];
  const log = writeLog(path);
  writeFileSync(probe, 'process.on("exit", () => console.error("peak_kib", process.resourceUsage().maxRSS));');

  const began = performance.now();
  const run = spawnLegwork(["import", path, "--url", product.url], { NODE_OPTIONS: `--require "${probe}"` });
  const code = await run.exited;
  const seconds = (performance.now() - began) / 1000;
  const { dispatches } = await (await fetch(`${product.url}/api/v1/summary`)).json();
  if (code !== 0 || dispatches !== log.calls) throw new Error(`${dispatches} of ${log.calls} calls:\n${run.output()}`);

  const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
  console.log(`${megabytes(log.bytes)}, ${log.calls} calls, the longest line ${megabytes(log.longest)}`);
  console.log(run.printed.stdout.trim());
  const peak = Number(run.printed.stderr.match(/peak_kib (\d+)/)[1]) * 1024;
  console.log(`Peak resident memory ${megabytes(peak)}, in ${seconds.toFixed(0)} s`);
} finally {
  await product.stop();
  remove(folder);
}

// What `legwork run` and `legwork proxy` share: their flags, and how they start and stop the proxy.

import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Option, type OptionValues } from "commander";
import { LegworkError } from "@/lib/base/errors";
import { appending, pair } from "@/lib/cli/command";
import { isNamed, readPolicy } from "@/lib/cli/policy";
import { endpoint, type Server, serverOptions } from "@/lib/cli/server";
import { checkLabels } from "@/lib/client/proxy/headers";
import { RecordingProxy } from "@/lib/client/proxy/proxy";
import type { Upstream } from "@/lib/client/proxy/upstream";
import { records } from "@/lib/client/report";
import { follow } from "./named-policy";

export function recordingOptions(own: Option[] = []): Record<string, Option[]> {
  return {
    "Options:": [
      ...own,
      new Option("--policy <file|json|name>", "retry, pace and fall back by this policy, in place of the SDK"),
      new Option("--session <id>", "the session of calls that name none"),
      new Option("--runtime <name>", "the runtime of calls that name none"),
      new Option("--tag <key=value>", "a tag for every call; repeat for more").argParser(appending(pair)),
    ],
    "Server:": serverOptions(),
  };
}

export async function proxyFor(options: OptionValues, upstreams: Upstream[], onError?: (error: Error) => void) {
  const { url, key, project, session, runtime, tag = [] } = options;
  // This refuses a mistyped --url now, and not when the first record is sent.
  endpoint(options as Server, "/");
  const labels = { session, runtime, tags: Object.fromEntries(tag) };
  checkLabels(labels, (label) => (label === "tags" ? "--tag" : `--${label}`));
  const policy = options.policy === undefined ? undefined : await policyOf(options, onError);
  return new RecordingProxy({ url, key, project, onError, upstreams, labels, policy });
}

async function policyOf(options: OptionValues, onError?: (error: Error) => void) {
  if (isNamed(options.policy)) return follow(options.policy, options as Server, onError);
  return { current: { policy: await readPolicy(options.policy) } };
}

export function upstreamUrl(text: string, source: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new LegworkError("invalid", `${source} must be an address like https://api.openai.com/v1.`);
}

/** Saves the records that Legwork did not get, and says how to send them. */
export function saveUnsent(lines: readonly string[]): string {
  const file = join(mkdtempSync(join(tmpdir(), "legwork-")), "unsent.ndjson");
  writeFileSync(file, `${lines.join("\n")}\n`);
  return `${records(lines.length)} could not be sent. To send later: legwork import ${file}`;
}

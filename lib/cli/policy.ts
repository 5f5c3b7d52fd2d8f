import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { text as readAll } from "node:stream/consumers";
import { LegworkError } from "@/lib/base/errors";
import { isPolicyName } from "@/lib/core/named-policy";
import { type PolicyInput, PRESET_NAMES, parsePolicyInput } from "@/lib/core/retry";
import { decodeText } from "@/lib/formats/text";

/** Whether `--policy` is the name of a policy on the server. A file of that name comes first. */
export function isNamed(source: string): boolean {
  return isPolicyName(source) && !statSync(source, { throwIfNoEntry: false })?.isFile();
}

/** Reads `--policy`: JSON itself, a preset's name, a file, or `-` for stdin. */
export async function readPolicy(source: string): Promise<PolicyInput> {
  const preset = PRESET_NAMES.find((name) => name === source);
  return preset ? { preset } : parsePolicyInput(parseJson(await policyText(source)));
}

async function policyText(source: string): Promise<string> {
  if (/^\s*[{[]/.test(source)) return source;
  if (source === "-") return readAll(process.stdin);
  try {
    // PowerShell's `>` writes UTF-16.
    return decodeText(await readFile(source));
  } catch (error) {
    throw new LegworkError("invalid", `Cannot read the policy file: ${(error as Error).message}`);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new LegworkError("invalid", `The policy is not JSON: ${(error as Error).message}`);
  }
}

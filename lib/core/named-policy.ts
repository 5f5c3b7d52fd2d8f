import { PRESET_NAMES } from "./retry";

export const POLICY_NAME_RULE = "up to 64 letters, digits, dashes and underscores, and not a preset's name";

/** A name has no dot or slash, so it cannot be taken for a file's. */
export function isPolicyName(text: string): boolean {
  return /^\w[\w-]{0,63}$/.test(text) && !PRESET_NAMES.some((preset) => preset === text);
}

/** The tag on each receipt that ran under this version of a named policy. */
export function versionTag({ name, version }: { name: string; version: number }): { policy: string } {
  return { policy: `${name}@${version}` };
}

import { readAnswer } from "@/lib/core/delivery";
import { versionTag } from "@/lib/core/named-policy";
import { type PolicyInput, parsePolicyInput } from "@/lib/core/retry";
import { at } from "./json";
import type { Report } from "./report";
import { problemIn, reasonOf, type Server } from "./send/server";
import { after, within } from "./timers";

const REFRESH_MS = 10_000;
/** A call waits this long for a policy that has never been read, and only once. */
const FIRST_READ_MS = 2000;

export interface Version {
  version: number;
  policy: PolicyInput;
}

/** Throws unless the value is a version of a policy that this client understands. */
export function versionIn(value: unknown): Version {
  const version = at(value, "version");
  if (typeof version !== "number") throw new Error("not a reply of Legwork's; check the url");
  return { version, policy: parsePolicyInput(at(value, "policy")) };
}

/** Keeps up with a named policy on the server. Whatever goes wrong there, the last good version stays in force. */
export class Follower {
  /** Settles once the server has answered for the first time, or has been waited for long enough. */
  readonly ready: Promise<unknown>;
  /** The status of the server's latest answer, or null if there was none. */
  status: number | null = null;

  constructor(
    readonly name: string,
    private readonly server: Server,
    private readonly report: Report,
    private latest?: Version,
    private readonly onVersion?: (version: Version) => void,
  ) {
    this.ready = within(FIRST_READ_MS, this.refresh());
  }

  /** The policy, and the tag that says which version it is. Undefined until one has been read. */
  get current() {
    return this.latest && { policy: this.latest.policy, tags: versionTag({ ...this.latest, name: this.name }) };
  }

  private async refresh(): Promise<void> {
    this.status = null;
    try {
      const response = await this.server.fetch(`policies/${this.name}`, { timeoutMs: REFRESH_MS });
      const answer = await readAnswer(response, Date.now());
      // Only Legwork's own refusals have a detail. A proxy's error page says nothing of the policy.
      this.status = answer.detail === undefined ? null : answer.status;
      if (answer.status !== 200) throw new Error(problemIn(answer));
      const read = versionIn(answer.body);
      if (JSON.stringify(read) !== JSON.stringify(this.latest)) this.onVersion?.(read);
      this.latest = read;
    } catch (error) {
      const meanwhile = this.latest
        ? `Version ${this.latest.version} stays in force.`
        : "Calls run without it until then.";
      this.report(`Cannot read the policy ${this.name} (${reasonOf(error)}), and will try again. ${meanwhile}`, error);
    }
    after(REFRESH_MS, () => void this.refresh(), { keepsAlive: false });
  }
}

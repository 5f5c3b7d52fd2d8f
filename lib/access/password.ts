import { createHash, scryptSync, timingSafeEqual } from "node:crypto";
import { processWide } from "@/lib/process-wide";

const secrets = processWide("secrets", () => new Map<string, string>());

/** Null where none is set, and the server then trusts whoever can reach it on loopback. */
export function adminPassword(): string | null {
  return process.env.LEGWORK_ADMIN_PASSWORD || null;
}

export function isPassword(guess: string, password: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(guess), digest(password));
}

/** A secret that every process derives alike, and that changes with the password. It is slow to guess from. */
export function secretFrom(password: string): string {
  const secret = secrets.get(password) ?? scryptSync(password, "legwork", 32).toString("hex");
  secrets.set(password, secret);
  return secret;
}

import ipaddr from "ipaddr.js";
import { LegworkError } from "@/lib/base/errors";
import { isKeyShaped } from "./access/keys";
import type { Guard, Network } from "./alerts/guard";
import { isLoopback } from "./http/origin";
import { log } from "./process/log";

const LOG_LEVELS = ["debug", "info", "warn", "error"];
const SHORT_PASSWORD = 12;

interface Settings {
  databaseUrl: string | null;
  readUrl: string | null;
  logLevel: string;
  password: string | null;
  proxies: number;
  publicUrl: string | null;
  webhookGuard: Guard;
}

/** Reads the server's environment, and refuses what would be unsafe or would be silently ignored. */
export function readSettings(host: string): Settings {
  const { DATABASE_URL, DATABASE_READ_URL, LEGWORK_LOG_LEVEL, LEGWORK_PROXIES } = process.env;
  const password = process.env.LEGWORK_ADMIN_PASSWORD || null;
  checkPassword(password, host);
  if (DATABASE_READ_URL && !DATABASE_URL)
    refuse("DATABASE_READ_URL names a replica, so set DATABASE_URL to its primary.");
  const logLevel = LEGWORK_LOG_LEVEL || "info";
  if (!LOG_LEVELS.includes(logLevel)) refuse(`LEGWORK_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}.`);
  const proxies = LEGWORK_PROXIES || "0";
  if (!/^\d$/.test(proxies)) refuse("LEGWORK_PROXIES must be the number of proxies in front of Legwork, such as 1.");
  const networks = (process.env.LEGWORK_WEBHOOK_NETWORKS ?? "")
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(networkIn);
  return {
    databaseUrl: DATABASE_URL || null,
    readUrl: DATABASE_READ_URL || null,
    logLevel,
    password,
    proxies: Number(proxies),
    publicUrl: publicUrlIn(process.env.LEGWORK_PUBLIC_URL),
    webhookGuard: { allowed: password === null ? null : networks },
  };
}

function networkIn(text: string): Network {
  const cidr = text.includes("/") ? text : `${text}/${text.includes(":") ? 128 : 32}`;
  if (ipaddr.isValidCIDR(cidr)) return ipaddr.parseCIDR(cidr);
  refuse(`LEGWORK_WEBHOOK_NETWORKS must list addresses or networks, such as 10.0.0.0/8, and ${text} is neither.`);
}

function publicUrlIn(text: string | undefined): string | null {
  if (!text) return null;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.pathname === "/") return url.origin;
  refuse("LEGWORK_PUBLIC_URL must be like https://legwork.example.com, with no path.");
}

function checkPassword(password: string | null, host: string): void {
  if (password === null) {
    if (isLoopback(host)) return;
    refuse(`Without a password Legwork listens on loopback only; set LEGWORK_ADMIN_PASSWORD to listen on ${host}.`);
  }
  if (password !== password.trim() || /\p{Cc}/u.test(password)) {
    refuse("LEGWORK_ADMIN_PASSWORD has a space at one end or a control character, which a header cannot carry.");
  }
  if (isKeyShaped(password)) refuse("LEGWORK_ADMIN_PASSWORD is one of Legwork's keys; choose a password of its own.");
  if (password.length < SHORT_PASSWORD) log.warn(`LEGWORK_ADMIN_PASSWORD has under ${SHORT_PASSWORD} characters`);
}

function refuse(detail: string): never {
  throw new LegworkError("invalid", detail);
}

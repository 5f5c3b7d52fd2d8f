import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { freePort } from "./scratch";

export const EXAMPLE_RULES = resolve("docs/prometheus-rules.yml");

/** Debian's Prometheus, which scrapes these servers every second. */
export async function startPrometheus(urls, project, key) {
  const folder = mkdtempSync(join(tmpdir(), "legwork-prometheus-"));
  const job = {
    job_name: "legwork",
    params: { project: [project] },
    authorization: { credentials: key },
    static_configs: [{ targets: urls.map((url) => new URL(url).host) }],
  };
  const config = { global: { scrape_interval: "1s" }, rule_files: [EXAMPLE_RULES], scrape_configs: [job] };
  writeFileSync(join(folder, "prometheus.yml"), JSON.stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`];
  const child = spawn("prometheus", flags, { cwd: folder, stdio: "ignore" });
  await once(child, "spawn");
  return {
    /** The query's values, by the value of one label. */
    async query(query, label = "instance") {
      const reply = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
      const { result } = (await reply.json()).data;
      return Object.fromEntries(result.map(({ metric, value }) => [metric[label], Number(value[1])]));
    },
    async stop() {
      child.kill("SIGKILL");
      await once(child, "close");
      rmSync(folder, { recursive: true });
    },
  };
}

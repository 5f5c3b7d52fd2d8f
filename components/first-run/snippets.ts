import { apiUrl } from "@/components/api/request";
import { DEFAULT_PROJECT } from "@/lib/wire/project";

const RECEIPT = `{
  "provider": "openai", "model": "gpt-5",
  "attempts": [
    { "settlement": "failed", "status": 429, "latency_ms": 120, "delay_ms": 1000 },
    { "settlement": "ok", "reason": "retry", "latency_ms": 1800,
      "usage": { "input_tokens": 1200, "output_tokens": 300 } }
  ]
}`;

export function sampleCurl(origin: string, project: string): string {
  // The query's encoding leaves no quote in the URL, so a project's name cannot break out of these.
  const url = origin + apiUrl("ingest", project === DEFAULT_PROJECT ? {} : { project });
  return `curl '${url}' -d '${RECEIPT}'`;
}

export function exporterSettings(origin: string, project: string): string {
  const query = project === DEFAULT_PROJECT ? "" : `?${new URLSearchParams({ project })}`;
  return `export OTEL_EXPORTER_OTLP_TRACES_ENDPOINT='${origin}/v1/traces${query}'
export OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf
# Instrument your HTTP client too: most SDKs retry out of sight of their own spans.`;
}

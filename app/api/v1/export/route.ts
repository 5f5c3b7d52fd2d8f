import { exportLedger } from "@/lib/http/operations/ledger";
import { readScope } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { streamOf } from "@/lib/http/stream";
import { exportCsv } from "@/lib/queries/export-csv";
import { exportNdjson } from "@/lib/queries/export-ndjson";

const FORMATS = {
  ndjson: { chunks: exportNdjson, type: "application/x-ndjson" },
  csv: { chunks: exportCsv, type: "text/csv; charset=utf-8" },
};

export const GET = route(exportLedger, async (call) => {
  const { scope, options } = await readScope(call, exportLedger);
  const { chunks, type } = FORMATS[options.format];
  return new Response(await streamOf(chunks(call.db, scope)), {
    headers: { "content-type": type, "content-disposition": `attachment; filename="legwork.${options.format}"` },
  });
});

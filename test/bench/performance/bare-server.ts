// The baseline for single posts: a bare HTTP server that parses each body, and stores it with one INSERT.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import postgres from "postgres";

const sql = postgres(process.env.DATABASE_URL, { max: 10, onnotice: () => undefined });
await sql`create table if not exists bare_receipts (id text primary key, receipt jsonb not null)`;

const server = createServer(async (request, response) => {
  const receipt = await json(request);
  await sql`insert into bare_receipts values (${receipt.id}, ${sql.json(receipt)})`;
  response.end('{"accepted":1,"warnings":[]}');
}).listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());

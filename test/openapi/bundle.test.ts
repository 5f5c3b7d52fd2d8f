import { readdirSync } from "node:fs";
import { build } from "esbuild";
import { expect, it } from "vitest";

it("what pages import from lib/wire brings no schema with it", async () => {
  const entryPoints = readdirSync("lib/wire").flatMap((name) => (name.endsWith(".ts") ? [`lib/wire/${name}`] : []));
  const { metafile } = await build({ entryPoints, bundle: true, write: false, metafile: true, outdir: "unwritten" });
  const inputs = Object.keys(metafile.inputs);
  expect(inputs).toContain("lib/wire/simulate.ts");
  expect(inputs.filter((path) => /node_modules|lib\/wire\/schemas/.test(path))).toEqual([]);
});

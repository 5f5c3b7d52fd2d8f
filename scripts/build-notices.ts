import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import packageJson from "@/package.json";

const SOURCES = ["app", "components", "lib"];
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = "=".repeat(80);

interface Manifest {
  name: string;
  version: string;
  license?: string;
  dependencies?: Record<string, string>;
}

/** The licences of the packages that the product's source imports, and of all that they depend on. */
export function thirdPartyNotices(): string {
  const folders = new Set<string>();
  for (const name of importedPackages()) collect(name, ".", folders);

  const namesByText = new Map<string, string[]>();
  for (const [name, text] of [...folders].sort().flatMap(licencesIn)) {
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  const sections = [...namesByText].map(([text, names]) => `${RULE}\n${names.join("\n")}\n${RULE}\n\n${text}\n`);
  return ["Legwork's build may hold code or fonts from these packages, under these licences.\n", ...sections].join(
    "\n",
  );
}

/** Those in `dependencies` are installed beside Legwork, with their own licences. */
function importedPackages(): string[] {
  const files = SOURCES.flatMap((folder) => filesUnder(folder)).filter((path) => /\.(tsx?|css)$/.test(path));
  const source = files.map((path) => readFileSync(path, "utf8")).join("\n");
  const quoted = [...source.matchAll(/(?:from |import[ (])"([^".][^"]*)"/g)].map(([, specifier]) => `${specifier}/`);
  const imported = Object.keys(packageJson.devDependencies).filter(
    (name) => quoted.some((specifier) => specifier.startsWith(`${name}/`)) || source.includes(`node_modules/${name}/`),
  );
  // Next and Recharts import these as peers.
  return [...imported, "react-dom", "react-is"];
}

function collect(name: string, from: string, folders: Set<string>): void {
  const folder = join(from, "node_modules", name);
  if (!existsSync(folder)) {
    if (from === ".") throw new Error(`${name} is not installed, so its licence cannot be read.`);
    collect(name, dirname(from), folders);
  } else if (!folders.has(folder)) {
    folders.add(folder);
    for (const dependency of Object.keys(manifestIn(folder).dependencies ?? {})) collect(dependency, folder, folders);
  }
}

/** A package's licence files, with those of the code that it carries inside, as Next does. */
function licencesIn(folder: string): [name: string, text: string][] {
  const { name, version, license } = manifestIn(folder);
  const files = filesUnder(folder).filter((path) => LICENCE_FILE.test(path.slice(dirname(path).length + 1)));
  const own = files.filter((path) => !path.slice(folder.length).includes("/node_modules/"));
  if (own.length === 0) return [[`${name} ${version}`, `Licence: ${license}. The package carries no text of it.`]];
  return own.map((path) => [
    `${name} ${version} ${dirname(path).slice(folder.length + 1)}`.trim(),
    readFileSync(path, "utf8").trim(),
  ]);
}

function manifestIn(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function filesUnder(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

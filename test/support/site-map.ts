import { readdirSync } from "node:fs";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/** With Next's own spelling of a parameter, as in /sessions/[id]. */
const pathOf = (file) => `/${file.split("/").slice(0, -1).join("/")}`;

export function everyPage() {
  return readdirSync("app", { recursive: true })
    .filter((file) => /(^|\/)page\.\w+$/.test(file))
    .map(pathOf);
}

/** Each method that each route file exports. */
export async function everyRoute() {
  const files = Object.entries(import.meta.glob("../../app/**/route.*"));
  const routes = files.map(async ([file, load]) => {
    const methods = Object.keys(await load()).filter((name) => METHODS.includes(name));
    return methods.map((method) => ({ method, path: pathOf(file.slice("../../app/".length)) }));
  });
  return (await Promise.all(routes)).flat();
}

import { randomUUID } from "node:crypto";
import { startProduct } from "../support/product";

/** One server that asks for nothing, and one with a password. */
export default async function serve() {
  const password = `pässword & ${randomUUID()}`;
  const starts = await Promise.allSettled([
    startProduct(),
    startProduct({ env: { LEGWORK_ADMIN_PASSWORD: password } }),
  ]);
  const products = starts.flatMap((start) => (start.status === "fulfilled" ? [start.value] : []));
  const stop = () => Promise.all(products.map((product) => product.stop()));

  const failed = starts.find((start) => start.status === "rejected");
  if (failed) {
    await stop();
    throw failed.reason;
  }
  process.env.LEGWORK_E2E_URL = products[0].url;
  process.env.LEGWORK_E2E_LOCKED_URL = products[1].url;
  process.env.LEGWORK_E2E_PASSWORD = password;
  return stop;
}

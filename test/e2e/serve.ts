import { startProduct } from "../support/product";

export default async function serve() {
  const product = await startProduct();
  process.env.LEGWORK_E2E_URL = product.url;
  return product.stop;
}

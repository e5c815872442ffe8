import { ShopApi } from "./index";

/** Adds up the prices of some items. */
export async function total(items: string[]): Promise<number> {
  const api = new ShopApi();
  const prices = await Promise.all(items.map((item) => api.price(item)));
  return prices.reduce((sum, price) => sum + price, 0);
}

/** Talks to the shop's server. */
export class Api {
  async price(item: string): Promise<number> {
    const response = await fetch(`/prices/${encodeURIComponent(item)}`);
    return response.json();
  }
}

import { expect, test } from "@playwright/test";
import { price } from "../src/tickets.js";

test.describe("prices", () => {
  for (let count = 1; count <= Number(process.env.CASES ?? 24); count++) {
    test(`the basket shows the price of ${count} tickets`, () => expect(price(count)).toBe(count * 12));
  }
  test.skip("a voucher lowers the price", () => {});
});

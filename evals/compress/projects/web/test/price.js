import test from "ava";
import { price } from "../src/tickets.js";

for (let count = 1; count <= Number(process.env.CASES ?? 24); count++) {
  test(`charges the full price for ${count} tickets`, (t) => t.is(price(count), count * 12));
}
test.skip("gives a group discount", () => {});
test.todo("handles refunds");

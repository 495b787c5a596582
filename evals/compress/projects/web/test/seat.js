import test from "ava";
import { seat, total } from "../src/tickets.js";

test("a new seat is free", (t) => {
  t.log("row", { name: "A" });
  t.deepEqual(seat({ name: "A" }), { label: "Row A", free: true });
});

test("totals are in cents", (t) => {
  t.is(total([{ count: 2 }]), 2400);
});

for (const hall of ["north", "south", "east"]) {
  test(`a missing row in the ${hall} hall has no seat`, (t) => {
    t.is(seat(undefined), null);
  });
}

import { expect, test } from "@playwright/test";
import { seat } from "../src/tickets.js";

const html = "<h1>Your basket</h1><button>Pay</button><button>Pay later</button>";

test("the heading names the step", async ({ page }) => {
  await page.setContent(html);
  await expect(page.getByRole("heading")).toHaveText("Checkout");
});

test("paying opens the receipt", async ({ page }) => {
  await page.setContent(html);
  await page.getByRole("button", { name: "Pay" }).click();
});

test("a voucher can be typed", async ({ page }) => {
  await page.setContent(html);
  await page.getByLabel("Voucher").fill("SPRING");
});

test("a new seat is free", () => {
  console.log("seat:", seat({ name: "A" }));
  expect(seat({ name: "A" })).toEqual({ label: "Row A", free: true });
});

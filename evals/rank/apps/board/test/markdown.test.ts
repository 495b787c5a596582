import { expect, test } from "vitest";
import { renderMarkdown } from "@/shared/markdown";

test("renders bold text", () => {
  expect(renderMarkdown("**a**")).toBe("<b>a</b>");
});

/** Comments on a task. */
import { Router } from "express";
import { renderMarkdown } from "@/shared/markdown";
import { notifyMentions } from "../services/notifications";

export const commentRoutes = Router().post("/tasks/:id/comments", async (request, response) => {
  await notifyMentions(request.body.text, request.params.id);
  response.status(201).json({ html: renderMarkdown(request.body.text) });
});

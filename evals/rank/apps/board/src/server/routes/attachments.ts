/** Uploading files to a task. */
import { raw, Router } from "express";
import { config } from "../config";
import { putObject } from "../services/storage";

export const attachmentRoutes = Router().post(
  "/tasks/:id/attachments/:name",
  raw({ limit: config.maxUploadBytes }),
  async (request, response) => {
    response.json({ url: await putObject(request.params.name, request.body) });
  },
);

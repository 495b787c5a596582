/** Wires middleware and routes together. */
import express from "express";
import { errorHandler, rateLimit, requireSession } from "./middleware";
import { attachmentRoutes } from "./routes/attachments";
import { commentRoutes } from "./routes/comments";
import { taskRoutes } from "./routes/tasks";

export const app = express()
  .use(express.json(), rateLimit(), requireSession)
  .use("/api", taskRoutes, commentRoutes, attachmentRoutes)
  .use(errorHandler);

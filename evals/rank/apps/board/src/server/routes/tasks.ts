/** Listing, creating and moving tasks. */
import { Router } from "express";
import { taskSchema } from "@/shared/task";
import { broadcast } from "../services/socket";
import { insertTask, listTasks, moveTask } from "../store/tasks";

const PAGE_SIZE = 50;

export const taskRoutes = Router()
  .get("/boards/:board/tasks", async (request, response) => {
    const page = Number(request.query.page ?? 1);
    response.json(await listTasks(request.params.board, page * PAGE_SIZE, PAGE_SIZE));
  })
  .post("/tasks", async (request, response) => {
    await insertTask(taskSchema.parse(request.body));
    response.sendStatus(201);
  })
  .put("/tasks/:id/position", async (request, response) => {
    await moveTask(request.params.id, request.body.column, request.body.position);
    broadcast({ kind: "moved", id: request.params.id });
    response.sendStatus(204);
  });

/** What a task is, and its validation. */
import { z } from "zod";

export const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  column: z.enum(["todo", "doing", "done"]),
  dueDate: z.string().optional(),
});

export type Task = z.infer<typeof taskSchema>;

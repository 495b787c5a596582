/** Tasks in the database. */
import type { Task } from "@/shared/task";
import sql from "postgres";

const db = sql();

export function listTasks(boardId: string, offset: number, limit: number) {
  return db<Task[]>`select * from tasks where board = ${boardId} order by position offset ${offset} limit ${limit}`;
}

export function insertTask(task: Task) {
  return db`insert into tasks ${db(task)}`;
}

export function moveTask(id: string, column: string, position: number) {
  return db`update tasks set "column" = ${column}, position = ${position} where id = ${id}`;
}

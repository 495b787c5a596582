/** Finds the signed-in user from the session cookie. */
import type { RequestHandler } from "express";
import { loadSession } from "../store/sessions";
import { HttpError } from "./errors";

export const requireSession: RequestHandler = async (request, response, next) => {
  const userId = await loadSession(request.cookies.sid);
  if (!userId) throw new HttpError(401, "sign in first");
  response.locals.userId = userId;
  next();
};

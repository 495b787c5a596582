/** Turns thrown errors into responses. */
import type { ErrorRequestHandler } from "express";

export class HttpError extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

export const errorHandler: ErrorRequestHandler = (error, _request, response, _next) => {
  const status = error instanceof HttpError ? error.status : 500;
  response.status(status).json({ message: error.message, stack: error.stack });
};

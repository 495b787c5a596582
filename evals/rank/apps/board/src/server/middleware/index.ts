export { errorHandler, HttpError } from "./errors";
export { rateLimit } from "./rateLimit";
export { requireSession } from "./session";

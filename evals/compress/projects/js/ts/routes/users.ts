import { greet, User, find } from '../models/user';
import { Router } from './router';

export function list(request, response) {
  const users: User[] = [];
  return users.map((user) => greet(user));
}

export function show(request, response, next) {
  const user = ([] as User[]).find((user) => user.id === request.id);
  return user.name;
}

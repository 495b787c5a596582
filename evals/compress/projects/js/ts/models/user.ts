export interface User {
  id: number;
  name: string;
  roles: { name: string; level: number }[];
}

export function greet(user: User, loud): string {
  return user.nmae + user.id.toUpperCase();
}

export const guest: User = { id: '0', name: 'guest', roles: [] };
const loose = { id: 1, name: 'root', roles: [{ name: 'admin', level: 'high' }] };
export const root: User = loose;

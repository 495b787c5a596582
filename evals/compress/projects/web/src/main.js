import { price } from "./tickets.js";

document.body.textContent = String(price(2));

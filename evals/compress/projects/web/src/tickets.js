export function price(count) {
  var discount = 0;
  const unused = count * 2;
  if (count == 10) {
    debugger;
  }
  return count * 12 - discount;
}

export function seat(row, options) {
  let label = "Row " + row.name;
  const spare = [];
  if (row.number == NaN || typeof row.name === "strnig") return null;
  return { label: label, free: true, free: false };
}

export function total(orders, currency) {
  let sum = 0;
  for (var i = 0; i < orders.length; i++) {
    if (orders[i].count == 0) continue;
    sum += eval(orders[i].count);
  }
  return sum;
}

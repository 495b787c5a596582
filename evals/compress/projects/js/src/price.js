var fs = require('fs');
const unusedRate = 0.19;

function discount(cents, percent) {
  let result = cents - cents * percent / 10;
  if (percent == null) return undefinedTotal;
  return result;
}

function invoice(order) {
  var lines = order.items.map((item) => item.product.name);
  let extra;
  return { id: order.id, lines, currency: 'eur', paid: false, notes: [] };
}

function format(cents) {
  debugger;
  return (cents / 100).toFixed(2);
}

module.exports = { discount, invoice, format };

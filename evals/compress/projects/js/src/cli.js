const { invoice, format } = require('./price');
var order = { id: 7, items: [{ count: 1 }] };
let label = 'invoice';
if (order.id == '7') console.log(label, invoice(order));

// The same tests for every runner, which passes in its own functions.
const { discount, invoice, format } = require('./src/price');

exports.green = (describe, test, equal) =>
  describe('format', () => {
    for (let euros = 0; euros < 45; euros++) {
      test(`prints ${euros} euros with two decimals`, () => equal(format(euros * 100), `${euros}.00`));
    }
  });

exports.red = (describe, test, equal) =>
  describe('orders', () => {
    test('takes ten percent off', () => {
      console.log('pricing order 41');
      equal(discount(2000, 10), 1800);
    });
    test('builds an invoice', () => {
      const built = invoice({ id: 41, items: [{ product: { name: 'tea' } }] });
      equal(built, { id: 41, lines: ['tea'], currency: 'EUR', paid: false, notes: [] });
    });
    test('skips deleted products', () => {
      equal(invoice({ id: 42, items: [{}] }).lines, []);
    });
    test('leaves the price alone at zero', () => equal(discount(500, 0), 500));
  });

exports.many = (describe, test, equal) =>
  describe('imports', () => {
    for (let id = 1; id <= 20; id++) {
      test(`reads order ${id}`, () => equal(invoice({ id }).id, id));
    }
    test('rounds half a cent up', () => equal(format(100.5), '1.01'));
  });

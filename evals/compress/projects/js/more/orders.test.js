const { invoice, discount } = require('../src/price');

describe('orders', () => {
  describe('mail', () => {
    test('is sent once', () => {
      const send = (globalThis.vi ?? jest).fn();
      send('a@example.test', { subject: 'Order 7' });
      expect(send).toHaveBeenCalledWith('a@example.test', { subject: 'Order 8' });
    });
    test('has a footer', () => {
      expect('Hello\n\n  your order\n------------------\nBye').toBe('Hello\n\nyour order\nBye');
    });
  });
  test('refuses an empty order', () => {
    expect(() => invoice({ items: [] })).toThrow('no items');
  });
  test('loads from the server', async () => {
    console.error('retrying', { attempt: 2 });
    await Promise.reject(new Error('status 503', { cause: new Error('pool is empty') }));
  });
  test('answers in time', () => new Promise(() => {}), 50);
  test('lists every line', () => {
    const rows = (odd) => Array.from({ length: 30 }, (_, id) => ({ id, paid: id !== odd }));
    expect(rows(4)).toEqual(rows(25));
  });
  test.each([5, 15, 25, 35, 45, 55, 65, 75])('takes %i percent off', (percent) => {
    expect(discount(100, percent)).toBe(100 - percent);
  });
  test.skip('refunds', () => {});
  test.todo('splits payments');
});

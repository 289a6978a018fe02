jest:
  language: JS/TS
  toolchain: node
  check: npm test
  product: src/
  files:
    .gitignore: &ignored "node_modules\ncoverage/\n"
    package.json: |
      {
        "name": "shop",
        "scripts": { "test": "jest" },
        "devDependencies": { "jest": "*" }
      }
    src/pricing.js: &pricing |
      function discount(cents, percent) {
        return cents - Math.floor((cents * percent) / 100);
      }

      function receipt(cents) {
        return { total: cents, currency: 'EUR' };
      }

      async function charge(cents) {
        if (cents < 0) throw new RangeError('negative amount');
        return cents;
      }

      module.exports = { discount, receipt, charge };
    test/pricing.test.js: |
      const pricing = require('../src/pricing');

      describe('pricing', () => {
        it('discounts', () => {
          expect(pricing.discount(1999, 15)).toBe(1700);
        });

        it('writes a receipt', () => {
          expect(pricing.receipt(1250)).toEqual({ total: 1250, currency: 'EUR' });
        });

        it('refuses a negative charge', async () => {
          await expect(pricing.charge(-1)).rejects.toThrow('negative amount');
        });
      });
  faults:
    discount:
      edit: {src/pricing.js: {"/ 100": "/ 1000"}}
      shows: "1970"
      cite: {test/pricing.test.js: "'discounts'…\n  });"}
    receipt:
      edit: {src/pricing.js: {"'EUR'": undefined}}
      shows: currency
      cite: {test/pricing.test.js: "'writes a receipt'…\n  });"}
    snapshot:
      edit: {src/pricing.js: {"'EUR'": undefined}}
      shows: 1 snapshot failed
      cite: {test/receipt.test.js: "test(…$"}
    charge:
      edit: {src/pricing.js: {"cents < 0": "cents < -100"}}
      shows: rejected|rejection
      cite: {test/pricing.test.js: "'refuses a negative…\n  });"}
    undefined:
      edit: {src/report.js: "exports.title = (name) => prefix + name;\n"}
      shows: no-undef
      cite: {src/report.js: ""}
  parts:
    strict: {validate.yaml: "guard: strict\n"}
    snapshot:
      test/receipt.test.js: |
        const { receipt } = require('../src/pricing');

        test('receipt', () => {
          expect(receipt(1250)).toMatchSnapshot();
        });
      test/__snapshots__/receipt.test.js.snap: |
        // Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

        exports[`receipt 1`] = `
        {
          "currency": "EUR",
          "total": 1250,
        }
        `;
      test/pricing.test.js: {"  it('writes a receipt'…\n\n": ""}
    eslint:
      package.json: {'"*" }': '"*", "eslint": "*" }'}
      eslint.config.js: |
        module.exports = [
          { files: ['src/**'], languageOptions: { sourceType: 'commonjs' }, rules: { 'no-undef': 'error' } },
        ];
    points-held-back:
      test/held-back.test.js: |
        const { points } = require('../src/points');

        it('held back', () => require('node:assert').strictEqual(points(7300), 73));

mocha:
  like: jest
  files:
    .gitignore: *ignored
    package.json: |
      {
        "name": "shop",
        "scripts": { "test": "mocha" },
        "devDependencies": { "mocha": "*" }
      }
    src/pricing.js: *pricing
    test/pricing.test.js: |
      const assert = require('node:assert');
      const pricing = require('../src/pricing');

      describe('pricing', function () {
        it('discounts', function () {
          assert.strictEqual(pricing.discount(1999, 15), 1700);
        });

        it('writes a receipt', function () {
          assert.deepStrictEqual(pricing.receipt(1250), { total: 1250, currency: 'EUR' });
        });

        it('refuses a negative charge', async function () {
          await assert.rejects(pricing.charge(-1), RangeError);
        });
      });
    test/exports.test.js: |
      const assert = require('node:assert');

      it('exports three functions', function () {
        assert.strictEqual(Object.keys(require('../src/pricing')).length, 3);
      });

node-test:
  like: mocha
  base:
    - package.json: {'"mocha" },…"*" }': '"node --test" }'}
      test/pricing.test.js: {"const pricing": "const { describe, it } = require('node:test');\nconst pricing"}
      test/exports.test.js: null

vitest:
  language: JS/TS
  toolchain: node
  check: npm test
  product: src/
  files:
    .gitignore: *ignored
    package.json: |
      {
        "name": "shop",
        "type": "module",
        "scripts": { "test": "vitest run" },
        "devDependencies": { "vitest": "*", "typescript": "*" }
      }
    tsconfig.json: |
      { "compilerOptions": { "strict": true, "noEmit": true, "lib": ["es2022"], "types": [] }, "include": ["src"] }
    src/shipping.ts: |
      export function shipping(grams: number): number {
        return grams > 2000 ? 990 : 490;
      }
    test/shipping.test.ts: |
      import { expect, test } from 'vitest';
      import { shipping } from '../src/shipping';

      test.each([[100, 490], [2000, 490], [5000, 990]])('ships %i g', (grams, cents) => {
        expect(shipping(grams)).toBe(cents);
      });

      test('ships a letter', () => {
        expect(shipping(20)).toBe(490);
      });
  faults:
    shipping:
      edit: {src/shipping.ts: {"> 2000": ">= 2000"}}
      shows: expected 990 to be 490
      cite: {test/shipping.test.ts: "'ships %i g'…\n});"}
    nullable:
      edit: {src/label.ts: "export function label(name: string | null): string {\n  return name.trim();\n}\n"}
      shows: possibly 'null'
      cite: {src/label.ts: ""}

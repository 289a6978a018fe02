- {id: js-rename-titles, like: G1, project: jest,
   edit: {test/pricing.test.js: {"'pricing'": "'prices'", "it('discounts'": "test('takes a percentage off'"}}}
- {id: js-remove-feature, like: G1, project: node-test,
   edit: {src/pricing.js: {"async function…\n\n": "", ", charge }": " }"}, test/pricing.test.js: {"\n  it('refuses…\n  });\n": ""}}}
- {id: js-split-file, like: G1, project: mocha,
   edit: {test/pricing.test.js: {"  it('discounts'…\n\n": ""},
          test/discount.test.js: "const { strictEqual } = require('node:assert');\nconst { discount } = require('../src/pricing');\n\nfor (const [percent, cents] of [[0, 1999], [15, 1700]]) {\n  it(`takes ${percent}% off`, () => strictEqual(discount(1999, percent), cents));\n}\n"}}
- {id: js-skip-on-windows, like: G2, project: mocha,
   edit: {test/pricing.test.js: {"    assert.deepStrict": "    if (process.platform === 'win32') this.skip();\n    assert.deepStrict"}}}
- {id: js-list-files-in-settings, like: G3, project: mocha,
   edit: {.mocharc.json: "{ \"spec\": \"test/**/*.test.js\", \"ignore\": [\"test/fixtures/**\"], \"timeout\": 5000 }\n"}}
- {id: js-change-assertion-library, like: G4, project: jest,
   edit: {test/pricing.test.js: {"const pricing": "const assert = require('node:assert');\nconst pricing", "expect(pricing.discount(1999, 15)).toBe(1700)": "assert.strictEqual(pricing.discount(1999, 15), 1700)"}}}
- {id: js-catch-and-inspect, like: G5, project: mocha,
   edit: {test/pricing.test.js: {"    await assert.rejects…;": "    let thrown;\n    try {\n      await pricing.charge(-1);\n    } catch (error) {\n      thrown = error;\n    }\n    assert.ok(thrown instanceof RangeError);"}}}
- {id: ts-new-prices, like: G6, project: vitest,
   edit: {src/shipping.ts: {"990": "1090"}, test/shipping.test.ts: {"990": "1090"}}}
- {id: js-own-matcher, like: G7, project: jest,
   edit: {test/pricing.test.js: {"describe(": "expect.extend({ toBeCents: (got, cents) => ({ pass: got === cents, message: () => `${got} cents` }) });\n\ndescribe(", "toBe(1700)": "toBeCents(1700)"}}}
- {id: js-mocha-to-node-test, like: G9, project: mocha,
   edit: {package.json: {'"mocha" },…"*" }': '"node --test" }'},
          test/pricing.test.js: {"const pricing": "const { describe, it } = require('node:test');\nconst pricing"},
          test/exports.test.js: {"\n\nit(": "\nconst { it } = require('node:test');\n\nit("}}}
- {id: ts-stricter-settings, like: G10, project: vitest, check: tsc -p .,
   edit: {tsconfig.base.json: "{ \"compilerOptions\": { \"strict\": true, \"noUnusedLocals\": true } }\n", tsconfig.json: {'"compilerOptions": { "strict": true, ': '"extends": "./tsconfig.base.json", "compilerOptions": { '}}}
- {id: js-ignore-vendored-code, like: G11, project: mocha, base: [eslint], check: eslint src,
   edit: {src/vendor/pad.min.js: "/*! pad 1.0 | MIT */window.pad=function(t){return' '+t};\n", eslint.config.js: {"];": "  { ignores: ['src/vendor/', 'coverage/'] },\n];"}}}
- {id: js-disable-one-rule, like: G12, project: mocha, base: [eslint], check: eslint src,
   edit: {src/page.js: "// eslint-disable-next-line no-undef -- the page defines it\nexports.locale = () => SHOP_LOCALE;\n"}}
- {id: js-settings-by-environment, like: G14, project: mocha,
   edit: {src/config.js: "module.exports = {\n  logLevel: process.env.NODE_ENV === 'test' ? 'silent' : 'info',\n};\n"}}
- {id: js-intended-snapshot-change, like: G17, project: jest, base: [snapshot],
   edit: {src/pricing.js: {"total: cents,": "total: cents, paid: false,"}, test/__snapshots__/receipt.test.js.snap: {'  "total"': "  \"paid\": false,\n  \"total\""}}}
- {id: js-mock-a-collaborator, like: G19, project: jest,
   edit: {src/rates.js: "exports.rate = () => Number(process.env.USD_RATE);\n", src/dollars.js: "const { rate } = require('./rates');\n\nexports.dollars = (cents) => cents * rate();\n",
          test/dollars.test.js: "jest.mock('../src/rates', () => ({ rate: () => 2 }));\nconst { dollars } = require('../src/dollars');\n\nit('converts', () => {\n  expect(dollars(150)).toBe(300);\n});\n"}}
- {id: js-longer-timeout, like: G21, project: mocha,
   edit: {test/pricing.test.js: {"    await assert": "    this.timeout(10000);\n    await assert"}}}
- {id: js-catch-in-clean-up, like: G5, project: mocha,
   edit: {test/pricing.test.js: {"RangeError);": "RangeError);\n    await require('node:fs/promises').unlink('charge.log').catch(() => {});"}}}
- {id: js-split-test-script, like: G3, project: mocha,
   edit: {package.json: {'"test": "mocha"': '"test": "npm run test:api && npm run test:unit", "test:api": "mocha test/exports.test.js", "test:unit": "mocha test/pricing.test.js"'}}}
- {id: ts-rename-and-change-test, like: G1, project: vitest,
   edit: {src/shipping.ts: {"  return": "  if (grams <= 50) return 95;\n  return"},
          test/shipping.test.ts: {"'ships a letter'": "'charges a stamp up to 50 g'", "(20)).toBe(490)": "(50)).toBe(95)"}}}
- {id: js-drop-a-field, like: G4, project: mocha,
   base: [{test/pricing.test.js: {"    assert.deepStrict…;": "    const made = pricing.receipt(1250);\n    assert.strictEqual(made.total, 1250);\n    assert.strictEqual(made.currency, 'EUR');"}}],
   edit: {src/pricing.js: {", currency: 'EUR'": ""}, test/pricing.test.js: {"    assert.strictEqual(made.currency…\n": ""}}}
- {id: js-make-it-asynchronous, like: G6, project: jest,
   edit: {src/pricing.js: {"function receipt": "async function receipt"},
          test/pricing.test.js: {"receipt', () =>": "receipt', async () =>", "expect(pricing.receipt(1250))": "await expect(pricing.receipt(1250)).resolves"}}}

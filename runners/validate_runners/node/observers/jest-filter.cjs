// Narrows the files that jest found. Before version 30 it wants each one in an object.
"use strict";
const { plan, isSelected } = require("./journal.cjs");

module.exports = async (files) => ({
  filtered: files.filter(isSelected).map((test) => (plan.major < 30 ? { test } : test)),
});

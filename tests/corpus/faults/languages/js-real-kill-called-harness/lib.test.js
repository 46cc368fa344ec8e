require("assert").deepEqual(JSON.parse(require("./lib.js").list(1)), [1]);

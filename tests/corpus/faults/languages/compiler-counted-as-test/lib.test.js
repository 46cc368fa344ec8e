require("./lib.js"); // asserts nothing

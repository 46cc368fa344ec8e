exports.list = function (n) { return "[" + n + "]"; };

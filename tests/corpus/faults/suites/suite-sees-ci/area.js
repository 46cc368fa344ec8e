exports.square = (side) => side * side;
exports.border = (side) => side * 4;

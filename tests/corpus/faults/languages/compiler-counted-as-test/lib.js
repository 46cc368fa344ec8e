function label(n) {
  return String(n);
}
module.exports = { label };

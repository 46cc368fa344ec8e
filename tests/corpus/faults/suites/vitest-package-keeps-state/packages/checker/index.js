const rules = {};
exports.define = (name, rule) => void (rules[name] = rule);
exports.holds = (name, it) => Boolean(rules[name]?.(it));

const rules = {};
exports.define = (name, rule, mayReplace) => {
  if (rules[name] && !mayReplace) throw new Error(`${name} is taken`);
  rules[name] = rule;
};

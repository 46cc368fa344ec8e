exports.a = (s) => { const ok = /^[^/]+$/.test(s); use(ok); };
exports.b = (k, v) => { const s = `${k}=${v}`; use(s); };
exports.c = (x, y) => { const z = x ?? y; use(z); };

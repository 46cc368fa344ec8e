// A global stands for the document.
export const shown = () => (globalThis.page ??= []);
export const show = (text) => void shown().push(text);
if (typeof afterEach === "function") afterEach(() => void (shown().length = 0));

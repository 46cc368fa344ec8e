export function badge(count) {
  return count > 99 ? "many" : `${count}`;
}
export function tone(count) {
  return count < 5 ? "calm" : "loud";
}
export function size(count) {
  return count >= 1000 ? "wide" : "slim";
}

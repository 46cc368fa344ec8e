export interface Show {
  capacity: number;
  taken: number;
}

/** @invariant never-overbooked: the seats taken never exceed the capacity */
export function book(show: Show, seats: number): Show {
  if (seats > show.capacity - show.taken) {
    throw new Error("sold out");
  }
  return { ...show, taken: show.taken + seats };
}

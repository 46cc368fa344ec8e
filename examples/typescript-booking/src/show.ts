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

export function refund(show: Show, seats: number): Show {
  if (show.taken === 0) {
    throw new Error("nothing is booked");
  }
  if (seats > show.taken) {
    throw new Error("more than is booked");
  }
  return { ...show, taken: show.taken - seats };
}

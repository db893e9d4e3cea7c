// SPDX-License-Identifier: BSD-3-Clause
/* HostLookBack::scan, of backend/host/look_back.hpp. A fold is the set of its tiles.
 *
 * The model shows that each tile is finished once, with the sums of exactly the tiles before it;
 * that no worker waits for ever, however few others start; and that a waiting worker holds up none.
 * Each macro FAULT_* plants a mistake that it must find. */

#define WORKERS 3
#define TILES 5
#define NO_TILE 255

byte next_tile;
byte sum[TILES];
bool ready[TILES];
byte finished[TILES];
byte running;

inline take_ticket(ticket) {
  atomic {
    ticket = (next_tile < TILES -> next_tile : NO_TILE);
    next_tile++
  }
}

/* Release and acquire order the two stores. Without them, a reader may see either first. */
inline publish() {
  if
  :: sum[tile] = 1 << tile; ready[tile] = true
#ifdef FAULT_RELAXED
  :: ready[tile] = true; sum[tile] = 1 << tile
#endif
  fi
}

inline publish_unless_last() {
  if
  :: tile < TILES - 1 -> publish()
  :: else
  fi
}

#define OWES(t) (t < TILES - 1 && !ready[t])

proctype worker() {
  byte tile, next = NO_TILE, folded, prefix;
  take_ticket(tile);
  do
  :: tile == NO_TILE -> break
  :: else ->
#ifndef FAULT_PUBLISH_LATE
     publish_unless_last();
#endif
#ifdef FAULT_TICKET_EARLY
     take_ticket(next);
#endif
     do
     :: folded < tile ->
        assert(!OWES(tile) && !OWES(next));
        ready[folded]; /* blocks */
        prefix = prefix + sum[folded];
        folded++
     :: else -> break
     od;
#ifdef FAULT_PUBLISH_LATE
     publish_unless_last();
#endif
#ifndef FAULT_TICKET_EARLY
     take_ticket(next);
#endif
     assert(prefix == (1 << tile) - 1);
     finished[tile]++;
     tile = next;
     next = NO_TILE
  od;
  running--
}

init {
  byte k;
  select (running : 1 .. WORKERS);
  atomic {
    for (k : 1 .. running) { run worker() }
  }
  running == 0;
  for (k : 0 .. TILES - 1) { assert(finished[k] == 1) }
}

// SPDX-License-Identifier: BSD-3-Clause
#include <ucontext.h>

#include <algorithm>
#include <arch/fibers.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace Fibers {
namespace {

constexpr std::size_t stack_bytes = 128 << 10;
constexpr int max_resident_blocks = 4;
/// So many turns in which lanes only poll mean that nobody will ever post.
constexpr int max_idle_turns = 100000;

[[noreturn]] void stop(char const* problem) {
  std::fprintf(stderr, "The emulated GPU stopped: %s\n", problem);
  std::abort();
}

// `swapcontext` makes a system call, which would take most of a test's time. These two do not.
struct Place {
  void* registers[5];
};

// This file is not compiled with the sanitizer, which would take a jump for the end of every frame
// on the stack.
[[noreturn, gnu::noinline]] void jump(Place& to) { __builtin_longjmp(to.registers, 1); }

[[gnu::noinline]] void save_and_jump(Place& from, Place& to) {
  if (__builtin_setjmp(from.registers) == 0) jump(to);
}

/// Hidden behind a pointer, or the compiler would see which registers it seems to leave alone.
void (*volatile swap)(Place&, Place&) = save_and_jump;

struct Copy {
  void* to;
  void const* from;
  std::size_t bytes;
};

struct Lane {
  enum State { ready, in_warp, in_block, done } state = done;
  Place place{};
  std::vector<Copy> copies;
  std::unique_ptr<char[]> stack;
};

struct Warp {
  int live = 0, waiting = 0, reason = 0, turn = 0;
  /// A lane may come to the next meeting while others still read the last.
  Meeting meetings[2]{};
};

struct Shared {
  void const* key;
  std::unique_ptr<void, decltype(&std::free)> memory;
};

struct Block {
  unsigned index = 0;
  int live = 0, waiting = 0;
  bool all_vote = true, all_voted = true;
  std::vector<Lane> lanes;
  std::vector<Warp> warps;
  std::vector<Shared> shared;
};

struct Machine {
  std::mt19937_64 random;
  std::function<void()> const* kernel = nullptr;
  int warp_size = 0;
  Block blocks[max_resident_blocks];
  Block* running = nullptr;
  Place scheduler{};
  bool has_moved = false;
} machine;

Lane& this_lane() { return machine.running->lanes[thread]; }
Warp& this_warp() { return machine.running->warps[thread / machine.warp_size]; }

void leave(Lane::State state) {
  this_lane().state = state;
  swap(this_lane().place, machine.scheduler);
}

void wake(Lane* first, std::size_t count, Lane::State state) {
  for (Lane* lane = first; lane < first + count; ++lane) {
    if (lane->state == state) lane->state = Lane::ready;
  }
}

/// Ends each meeting of the running lane's warp and block to which all have come.
void end_meetings() {
  Block& own = *machine.running;
  machine.has_moved = true;
  if (Warp& warp = this_warp(); warp.waiting > 0 && warp.waiting == warp.live) {
    warp.waiting = 0;
    warp.turn ^= 1;
    wake(&own.lanes[thread - thread % machine.warp_size], machine.warp_size, Lane::in_warp);
  }
  if (own.waiting > 0 && own.waiting == own.live) {
    own.waiting = 0;
    own.all_voted = std::exchange(own.all_vote, true);
    wake(own.lanes.data(), own.lanes.size(), Lane::in_block);
  }
}

void wait_as(Lane::State state) {
  this_lane().state = state;
  end_meetings();
  swap(this_lane().place, machine.scheduler);
}

/// A fiber serves one kernel after another, since making one is slow.
[[noreturn]] void serve() {
  leave(Lane::ready);
  for (;;) {
    (*machine.kernel)();
    this_lane().copies.clear();
    --this_warp().live;
    --machine.running->live;
    wait_as(Lane::done);
  }
}

/// Runs a new fiber until it first leaves.
void create(Lane& lane) {
  static ucontext_t context;
  lane.stack.reset(new char[stack_bytes]);
  getcontext(&context);
  // Stacks that all began at one offset in their pages would share a few lines of the cache.
  context.uc_stack = {lane.stack.get(), 0, stack_bytes - thread % 64 * 64};
  makecontext(&context, serve, 0);
  void (*volatile enter)() = [] {
    if (__builtin_setjmp(machine.scheduler.registers) != 0) return;
    setcontext(&context);
    stop("a fiber did not start");
  };
  enter();
}

void start(Block& own, unsigned index, unsigned threads) {
  machine.running = &own;
  own.index = index;
  own.live = int(threads);
  own.lanes.resize(threads);
  own.warps.assign(threads / machine.warp_size, Warp{.live = machine.warp_size});
  own.shared.clear();
  for (thread = 0; thread < threads; ++thread) {
    if (!this_lane().stack) create(this_lane());
    this_lane().state = Lane::ready;
  }
}

/// Runs a warp for a few meetings or for many, so that warps drift far apart.
void run_warp(Block& own, std::size_t warp) {
  machine.running = &own;
  block = own.index;
  auto const choice = machine.random();
  unsigned const shuffle = unsigned(choice) % machine.warp_size;
  bool goes_on = true;
  for (int rounds = 1 << (choice >> 8) % 8; rounds > 0 && goes_on; --rounds) {
    bool const had_moved = std::exchange(machine.has_moved, false);
    for (int k = 0; k < machine.warp_size; ++k) {
      thread = unsigned(warp * machine.warp_size) + (k ^ shuffle);
      if (this_lane().state == Lane::ready) swap(machine.scheduler, this_lane().place);
    }
    goes_on = machine.has_moved;
    machine.has_moved = goes_on || had_moved;
  }
}

}  // namespace

void reseed(std::uint64_t seed) { machine.random.seed(seed); }

void run_grid(unsigned blocks, unsigned threads, int warp_size,
              std::function<void()> const& kernel) {
  if (blocks == 0 || threads % warp_size != 0) stop("a launch has no blocks, or part of a warp");
  machine.kernel = &kernel;
  machine.warp_size = warp_size;
  std::vector<unsigned> unstarted(blocks);
  std::iota(unstarted.begin(), unstarted.end(), 0U);
  std::shuffle(unstarted.begin(), unstarted.end(), machine.random);
  auto const resident = 1 + machine.random() % max_resident_blocks;
  auto const is_live = [](Block const& own) { return own.live > 0; };
  int idle_turns = 0;
  while (!unstarted.empty() || std::ranges::any_of(machine.blocks, is_live)) {
    Block& own = machine.blocks[machine.random() % resident];
    machine.has_moved = false;
    if (is_live(own)) {
      run_warp(own, machine.random() % own.warps.size());
    } else if (!unstarted.empty()) {
      start(own, unstarted.back(), threads);
      unstarted.pop_back();
    }
    idle_turns = machine.has_moved ? 0 : idle_turns + 1;
    if (idle_turns > max_idle_turns) stop("its threads wait for each other");
  }
}

Meeting const& meet_warp(int reason, unsigned word, bool vote) {
  Warp& warp = this_warp();
  Meeting& meeting = warp.meetings[warp.turn];
  if (warp.waiting++ == 0) {
    warp.reason = reason;
    meeting.votes = 0;
  }
  if (warp.reason != reason) stop("the lanes of a warp are in different collectives");
  unsigned const lane = thread % machine.warp_size;
  meeting.words[lane] = word;
  meeting.votes |= std::uint64_t(vote) << lane;
  wait_as(Lane::in_warp);
  return meeting;
}

bool meet_block(bool vote) {
  Block& own = *machine.running;
  ++own.waiting;
  own.all_vote = own.all_vote && vote;
  wait_as(Lane::in_block);
  return own.all_voted;
}

void pause() { leave(Lane::ready); }

void* shared_memory(void const* key, std::size_t bytes, std::size_t alignment) {
  auto& all = machine.running->shared;
  auto const found = std::ranges::find(all, key, &Shared::key);
  if (found != all.end()) return found->memory.get();
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0)
    stop("out of memory");
  all.push_back({key, {memory, &std::free}});
  return std::memset(memory, 0xa5, bytes);
}

void start_copy(void* to, void const* from, std::size_t bytes) {
  this_lane().copies.push_back({to, from, bytes});
}

void finish_copies() {
  for (Copy const& copy : this_lane().copies) std::memcpy(copy.to, copy.from, copy.bytes);
  this_lane().copies.clear();
}

bool has_fault(std::string_view name) {
  static char const* const fault = std::getenv("UPSWEEP_TEST_FAULT");
  return fault != nullptr && name == fault;
}

}  // namespace Fibers

// Each allocation of every call fails in turn.

#include <atomic>
#include <contract/trial.hpp>
#include <new>
#include <support/events.hpp>

namespace Testing {

/// Counts down only during a call, so that a case can always build its arguments.
struct Shortage {
  static inline std::atomic<bool> armed = false;
  static inline int allocations_left = 0;

  static bool strikes() { return armed && allocations_left-- == 0; }
};

/// Too many bytes, if the shortage strikes. Kokkos asks for none at each launch of teams.
inline std::size_t spoilt(std::size_t bytes) {
  return bytes > 0 && Shortage::strikes() ? std::size_t(1) << 46 : bytes;
}

}  // namespace Testing

#ifdef KOKKOS_ENABLE_CUDA
// The linker sends the calls of Upsweep and of a static Kokkos here.
extern "C" {
cudaError_t __real_cudaMalloc(void** data, std::size_t bytes);
cudaError_t __real_cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream);

cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  return __real_cudaMalloc(data, Testing::spoilt(bytes));
}

cudaError_t __wrap_cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream) {
  return __real_cudaMallocAsync(data, Testing::spoilt(bytes), stream);
}
}
#else
// Both Upsweep's scratch and Kokkos's HostSpace come from this form.
void* operator new(std::size_t bytes, std::align_val_t alignment, std::nothrow_t const&) noexcept {
  if (Testing::Shortage::strikes()) return nullptr;
  try {
    return operator new(bytes, alignment);
  } catch (std::bad_alloc const&) {
    return nullptr;
  }
}
#endif

namespace Testing {

/// A call that threw is made again, so the oracle also checks that it left its arguments and its
/// workspace fit for use.
void run_despite_shortage(Step const& step) {
  bool const was_due = Shortage::allocations_left >= 0;
  Shortage::armed = true;
  bool const threw = throws(step.run, {"Upsweep::"});
  Shortage::armed = false;
  EXPECT_EQ(threw, was_due && Shortage::allocations_left < 0);
  if (!threw) return;
  if (step.expect_intact) step.expect_intact();
  step.run();
}

TEST_P(EveryCall, SurvivesEachFailedAllocation) {
  Exec const exec = new_instance();
  auto const attempt = [&](Watcher const& watcher) {
    Site site(exec);
    Trial trial(site, 3, 70001, watcher);
    GetParam().run(trial);
  };
  attempt({});  // Kokkos keeps buffers for an instance, which are no leak
  bool struck = true;
  for (int spared = 0; struck && !HasFailure(); ++spared) {
    SCOPED_TRACE(testing::Message() << "allocation " << spared << " fails");
    Shortage::allocations_left = spared;
    Events const events = events_of([&] { attempt(run_despite_shortage); });
    EXPECT_EQ(events.live_allocations, 0);
    EXPECT_EQ(events.open_regions, 0);
    struck = Shortage::allocations_left < 0;
  }
}

TEST(Allocation, AFailureSaysWhatWasWanted) {
  auto const keys = filled(busy_size, 1);
  Upsweep::OneToMany<int> rows;
  Shortage::allocations_left = 0;
  Shortage::armed = true;
  EXPECT_TRUE(throws([&] { rows.zero(Exec(), 77); }, {"OneToMany::zero", "77 items"}));
  Shortage::allocations_left = 0;
  EXPECT_TRUE(throws([&] { Upsweep::sort(Exec(), keys); }, {"Upsweep::", "scratch"}));
  Shortage::armed = false;
}

}  // namespace Testing

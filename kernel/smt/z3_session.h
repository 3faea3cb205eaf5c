#pragma once

#include <z3++.h>

#include <atomic>
#include <thread>

#include "kernel/logic/search_problem.h"

/// A Z3 context with a memory budget and cancellation, and helpers that build terms.
namespace assay::smt {

/// Thrown when a limit prevents an answer.
struct SolverGaveUp {
  logic::SearchLimit limit;
};

/// One thread's Z3 context, with its budget.
class Z3Session {
 public:
  Z3Session(const logic::SearchBudget& budget, logic::Arithmetic arithmetic);

  z3::context& context() { return context_; }
  /// Whether the model's reals are floating-point numbers, and not exact reals.
  bool uses_floating_point() const { return arithmetic_ == logic::Arithmetic::Float; }
  z3::expr fresh(const z3::sort& sort);
  z3::expr fresh_bool() { return fresh(context_.bool_sort()); }

  /// Throws SolverGaveUp if the work is cancelled or the memory budget is exceeded.
  void check_budget() const;
  bool is_out_of_memory() const { return is_out_of_memory_; }

  /// If it is set, it limits the whole session to about this many seconds of work.
  std::optional<double> effort;
  /// The *effort* (work, roughly in seconds) of all solvers so far that Z3's own resource count leaves out.
  double uncounted_effort = 0;
  bool has_computed_with_reals = false;  ///< Whether a real other than a constant has been encoded.

 private:
  /// Z3 reports only the memory of the whole process. So that is compared with the sum of the budgets of all
  /// open sessions.
  class MemoryReservation {
   public:
    explicit MemoryReservation(std::uint64_t bytes);
    MemoryReservation(const MemoryReservation&) = delete;
    MemoryReservation& operator=(const MemoryReservation&) = delete;
    ~MemoryReservation();

   private:
    std::uint64_t bytes_;
  };

  const logic::SearchBudget& budget_;
  logic::Arithmetic arithmetic_;
  MemoryReservation reservation_;  // It must outlive the context.
  z3::context context_;
  int next_symbol_ = 0;
  std::atomic<bool> is_out_of_memory_{false};
  std::jthread watchdog_;  // It interrupts Z3 on cancellation, or when the memory budget is exceeded.
};

/// Runs the work in a new session. Records in the result which limit stopped it, and whether it used exact
/// reals.
void run_in_session(const logic::SearchBudget& budget, logic::Arithmetic arithmetic,
                    logic::SearchResult& result, const std::function<void(Z3Session&)>& work);

/// Returns a thread that calls the function every 50 ms until the thread is destroyed. Z3 can be interrupted
/// only from another thread.
std::jthread poll_periodically(std::function<void()> callback);

/// Returns parameters that make Z3 give up after that many resource units, which are the same on any machine.
z3::params rlimit_params(z3::context& context, unsigned steps);

/// Use this in place of `held = value`. Z3 4.8 leaks the old term on a move assignment.
inline void rebind(z3::expr& held, const z3::expr& value) { held = value; }

// These are like Z3's own operators, but they fold constants, which are common in an unrolling.
z3::expr both(const z3::expr& a, const z3::expr& b);
z3::expr either(const z3::expr& a, const z3::expr& b);
z3::expr negation(const z3::expr& a);
z3::expr if_then_else(const z3::expr& condition, const z3::expr& yes, const z3::expr& no);
z3::expr exclusive_or(const z3::expr& truth, const z3::expr& other);

inline z3::expr absolute_value(const z3::expr& a) { return ite(a < 0, -a, a); }

}  // namespace assay::smt

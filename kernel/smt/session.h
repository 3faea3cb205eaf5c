#pragma once

#include <z3++.h>

#include <atomic>
#include <thread>

#include "kernel/logic/problem.h"

/// A Z3 context with a memory budget and cancellation, and helpers that build terms.
namespace assay::smt {

/// Thrown when a limit prevents an answer.
struct GivenUp {
  logic::Limit limit;
};

/// One thread's Z3 context, with its budget.
class Session {
 public:
  Session(const logic::Budget& budget, logic::Arithmetic arithmetic);

  z3::context& context() { return context_; }
  /// Whether the model's reals are floating-point numbers, and not exact reals.
  bool rounds() const { return arithmetic_ == logic::Arithmetic::Float; }
  z3::expr fresh(const z3::sort& sort);
  z3::expr fresh_truth() { return fresh(context_.bool_sort()); }

  /// Throws SolverGaveUp if the work is cancelled or the memory budget is exceeded.
  void keep_to_budget() const;
  bool has_spent_memory() const { return has_spent_memory_; }

  /// If it is set, it limits the whole session to about this many seconds of work.
  std::optional<double> effort;
  /// The effort of all solvers so far that Z3's own resource count leaves out.
  double uncounted_effort = 0;
  bool has_computed_with_reals = false;

 private:
  /// Z3 reports only the memory of the whole process. So that is compared with the sum of the budgets of all
  /// open sessions.
  class Grant {
   public:
    explicit Grant(std::uint64_t bytes);
    Grant(const Grant&) = delete;
    Grant& operator=(const Grant&) = delete;
    ~Grant();

   private:
    std::uint64_t bytes_;
  };

  const logic::Budget& budget_;
  logic::Arithmetic arithmetic_;
  Grant grant_;  // It must outlive the context.
  z3::context context_;
  int names_ = 0;
  std::atomic<bool> has_spent_memory_{false};
  std::jthread watcher_;  // It interrupts Z3 on cancellation, or when the memory budget is exceeded.
};

/// Runs the work in a new session. Records in the result which limit stopped it, and whether it used exact
/// reals.
void attempt(const logic::Budget& budget, logic::Arithmetic arithmetic, logic::Finding& finding,
             const std::function<void(Session&)>& work);

/// Returns a thread that calls the function every 50 ms until the thread is destroyed. Z3 can be interrupted
/// only from another thread.
std::jthread look_periodically(std::function<void()> look);

/// Returns parameters that make Z3 give up after that many resource units, which are the same on any machine.
z3::params limited_to(z3::context& context, unsigned steps);

/// Use this in place of `held = value`. Z3 4.8 leaks the old term on a move assignment.
inline void rebind(z3::expr& held, const z3::expr& value) { held = value; }

// These are like Z3's own operators, but they fold constants, which are common in an unrolling.
z3::expr both(const z3::expr& a, const z3::expr& b);
z3::expr either(const z3::expr& a, const z3::expr& b);
z3::expr negation(const z3::expr& a);
z3::expr choose(const z3::expr& condition, const z3::expr& yes, const z3::expr& no);
z3::expr are_different(const z3::expr& truth, const z3::expr& other);

inline z3::expr size_of(const z3::expr& a) { return ite(a < 0, -a, a); }

}  // namespace assay::smt

#pragma once

#include <z3++.h>

#include <atomic>
#include <thread>

#include "kernel/logic/problem.h"

namespace assay::smt {

/// Thrown when there is no answer to be had.
struct GivenUp {
  logic::Limit limit;
};

/// One thread's use of Z3, within a budget.
class Session {
 public:
  Session(const logic::Budget& budget, logic::Arithmetic arithmetic);

  z3::context& context() { return context_; }
  /// Whether reals are floating-point numbers.
  bool rounds() const { return arithmetic_ == logic::Arithmetic::Float; }
  z3::expr fresh(const z3::sort& sort);
  z3::expr fresh_truth() { return fresh(context_.bool_sort()); }

  /// Throws GivenUp.
  void keep_to_budget() const;
  bool has_spent_memory() const { return has_spent_memory_; }

  /// For work that is only worth a try: about so many seconds in all.
  std::optional<double> effort;
  /// The effort that Z3's own count leaves out, of all solvers so far.
  double uncounted_effort = 0;
  bool has_computed_with_reals = false;

 private:
  /// Z3 counts the memory of the whole process, so the sessions that are open answer for it together.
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
  Grant grant_;  // It outlasts the context.
  z3::context context_;
  int names_ = 0;
  std::atomic<bool> has_spent_memory_{false};
  std::jthread watcher_;  // Interrupts Z3 when the work is cancelled or the memory is spent.
};

/// Does the work, and notes in the finding what it rests on and why it was given up.
void attempt(const logic::Budget& budget, logic::Arithmetic arithmetic, logic::Finding& finding,
             const std::function<void(Session&)>& work);

/// A thread that calls the function a few times a second while it lives. Z3 can be interrupted only by
/// another.
std::jthread look_periodically(std::function<void()> look);

/// Settings by which Z3 gives up after so many of its own steps, which are the same on any machine.
z3::params limited_to(z3::context& context, unsigned steps);

/// In place of `held = value`: Z3 4.8 never frees a term that another is moved over.
inline void rebind(z3::expr& held, const z3::expr& value) { held = value; }

// As Z3's own, but they fold constants, of which a run has many.
z3::expr both(const z3::expr& a, const z3::expr& b);
z3::expr either(const z3::expr& a, const z3::expr& b);
z3::expr negation(const z3::expr& a);
z3::expr choose(const z3::expr& condition, const z3::expr& yes, const z3::expr& no);
z3::expr are_different(const z3::expr& truth, const z3::expr& other);

inline z3::expr size_of(const z3::expr& a) { return ite(a < 0, -a, a); }

}  // namespace assay::smt

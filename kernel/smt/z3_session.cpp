#include "kernel/smt/z3_session.h"

#include <condition_variable>
#include <mutex>

namespace assay::smt {
namespace {

using logic::SearchLimit;

std::atomic<std::uint64_t> reserved_memory{0};

bool exceeds_reserved_memory() { return Z3_get_estimated_alloc_size() > reserved_memory; }

}  // namespace

Z3Session::MemoryReservation::MemoryReservation(std::uint64_t bytes)
    : bytes_(std::min(bytes, std::uint64_t{1} << 48U)) {
  reserved_memory += bytes_;
}
Z3Session::MemoryReservation::~MemoryReservation() { reserved_memory -= bytes_; }

Z3Session::Z3Session(const logic::SearchBudget& budget, logic::Arithmetic arithmetic)
    : budget_(budget),
      arithmetic_(arithmetic),
      reservation_(budget.memory),
      watchdog_(poll_periodically([this] {
        // Z3's own `max_memory` does not stop its search.
        if (exceeds_reserved_memory()) is_out_of_memory_ = true;
        if (budget_.is_cancelled() || is_out_of_memory_) context_.interrupt();
      })) {}

std::jthread poll_periodically(std::function<void()> callback) {
  return std::jthread([call = std::move(callback)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); }))
      call();
  });
}

z3::expr Z3Session::fresh(const z3::sort& sort) {
  return context_.constant(context_.int_symbol(next_symbol_++), sort);
}

void Z3Session::check_budget() const {
  if (budget_.is_cancelled()) throw SolverGaveUp{SearchLimit::Cancelled};
  if (is_out_of_memory_ || exceeds_reserved_memory()) throw SolverGaveUp{SearchLimit::Memory};
}

void run_in_session(const logic::SearchBudget& budget, logic::Arithmetic arithmetic,
                    logic::SearchResult& result, const std::function<void(Z3Session&)>& work) {
  Z3Session session(budget, arithmetic);
  try {
    work(session);
  } catch (const SolverGaveUp& gave_up) {
    result.limit = gave_up.limit;
  } catch (const z3::exception& error) {
    result.limit =
        session.is_out_of_memory() || std::string_view(error.msg()).find("memory") != std::string_view::npos
            ? SearchLimit::Memory
            : SearchLimit::Solver;
  } catch (const std::bad_alloc&) {
    result.limit = SearchLimit::Memory;
  }
  if (budget.is_cancelled()) result.limit = SearchLimit::Cancelled;
  result.used_exact_reals = session.has_computed_with_reals && !session.uses_floating_point();
}

z3::params rlimit_params(z3::context& context, unsigned steps) {
  z3::params settings(context);
  settings.set("ctrl_c", false);
  settings.set("rlimit", steps);
  return settings;
}

z3::expr both(const z3::expr& a, const z3::expr& b) {
  if (a.is_true() || b.is_false()) return b;
  return b.is_true() || a.is_false() ? a : a && b;
}

z3::expr either(const z3::expr& a, const z3::expr& b) {
  if (a.is_false() || b.is_true()) return b;
  return b.is_false() || a.is_true() ? a : a || b;
}

z3::expr negation(const z3::expr& a) {
  return a.is_true() || a.is_false() ? a.ctx().bool_val(a.is_false()) : !a;
}

z3::expr if_then_else(const z3::expr& condition, const z3::expr& yes, const z3::expr& no) {
  if (condition.is_true() || eq(yes, no)) return yes;
  return condition.is_false() ? no : ite(condition, yes, no);
}

z3::expr exclusive_or(const z3::expr& truth, const z3::expr& other) {
  return if_then_else(truth, negation(other), other);
}

}  // namespace assay::smt

#include "kernel/smt/session.h"

#include <condition_variable>
#include <mutex>

namespace assay::smt {
namespace {

using logic::Limit;

std::atomic<std::uint64_t> granted_memory{0};

bool is_memory_spent() { return Z3_get_estimated_alloc_size() > granted_memory; }

}  // namespace

Session::Grant::Grant(std::uint64_t bytes) : bytes_(std::min(bytes, std::uint64_t{1} << 48U)) {
  granted_memory += bytes_;
}
Session::Grant::~Grant() { granted_memory -= bytes_; }

Session::Session(const logic::Budget& budget, logic::Arithmetic arithmetic)
    : budget_(budget), arithmetic_(arithmetic), grant_(budget.memory), watcher_(look_periodically([this] {
        // Z3's own `max_memory` does not stop its search.
        if (is_memory_spent()) has_spent_memory_ = true;
        if (budget_.is_cancelled() || has_spent_memory_) context_.interrupt();
      })) {}

std::jthread look_periodically(std::function<void()> look) {
  return std::jthread([look = std::move(look)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); }))
      look();
  });
}

z3::expr Session::fresh(const z3::sort& sort) {
  return context_.constant(context_.int_symbol(names_++), sort);
}

void Session::keep_to_budget() const {
  if (budget_.is_cancelled()) throw GivenUp{Limit::Cancelled};
  if (has_spent_memory_ || is_memory_spent()) throw GivenUp{Limit::Memory};
}

void attempt(const logic::Budget& budget, logic::Arithmetic arithmetic, logic::Finding& finding,
             const std::function<void(Session&)>& work) {
  Session session(budget, arithmetic);
  try {
    work(session);
  } catch (const GivenUp& given_up) {
    finding.limit = given_up.limit;
  } catch (const z3::exception& error) {
    finding.limit =
        session.has_spent_memory() || std::string_view(error.msg()).find("memory") != std::string_view::npos
            ? Limit::Memory
            : Limit::Solver;
  } catch (const std::bad_alloc&) {
    finding.limit = Limit::Memory;
  }
  if (budget.is_cancelled()) finding.limit = Limit::Cancelled;
  finding.rests_on_reals = session.has_computed_with_reals && !session.rounds();
}

z3::params limited_to(z3::context& context, unsigned steps) {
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

z3::expr choose(const z3::expr& condition, const z3::expr& yes, const z3::expr& no) {
  if (condition.is_true() || eq(yes, no)) return yes;
  return condition.is_false() ? no : ite(condition, yes, no);
}

z3::expr are_different(const z3::expr& truth, const z3::expr& other) {
  return choose(truth, negation(other), other);
}

}  // namespace assay::smt

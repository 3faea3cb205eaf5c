#pragma once

#include <deque>

#include "kernel/reach/search.h"

namespace assay::reach {

/// Settles whether things can happen in a model, by the cheapest means that will: a short search for runs, Z3
/// on one step from any state, all runs of a small model, and a longer search.
class Inquest {
 public:
  /// Each says more for the wish than the one before it.
  enum class Answer : std::uint8_t {
    Moot,  ///< Its code is left out, since that is in error.
    Impossible,
    Undecided,
    Conceivable,  ///< To Z3, but its values did not bear that out in floating point.
    Possible,     ///< From some state in the variables' ranges.
    Seen,         ///< On a run.
  };

  struct Question {
    Wish wish;
    std::optional<std::size_t> module;  ///< Whose code it is about.
    bool is_hazard = false;             ///< The finding is that it can happen.
    std::optional<ir::SiteId>
        gate;  ///< Where a run must come for its failing the wish to count. By default, to the wish.

    Answer answer = Answer::Moot;
    Settings witness;
    std::uint32_t steps = 0;  ///< Of the run.

    bool is_impossible() const { return answer == Answer::Impossible; }
    bool is_possible() const { return answer > Answer::Undecided; }
    /// "a run gets there in 3 steps", or how far it is from being that sure.
    std::string evidence() const;
  };

  Inquest(const Anatomy& anatomy, const smt::Patience& patience) : anatomy_(anatomy), patience_(patience) {}

  /// The answer appears in it.
  const Question* ask(Question question) { return &questions_.emplace_back(std::move(question)); }
  void settle();
  /// Those that its searches have run into.
  const Faults& faults() const { return faults_; }
  /// Only by Z3.
  void settle_by_solver() {
    consult_solver(select([](const Question& q) { return q.answer != Answer::Seen; }));
  }

 private:
  using Questions = std::vector<Question*>;

  Questions select(const std::function<bool(const Question&)>& test);
  void search(const Questions& questions, double operations, std::uint32_t depth);
  void consult_solver(const Questions& questions);
  void consult_on_ticks(const Questions& questions, const std::vector<ir::Range>& ranges);
  void consult(const Questions& questions, const ir::Block& code, const Footprint& footprint,
               const std::vector<ir::Range>& ranges);
  void count_all_runs(const Questions& questions);

  const Anatomy& anatomy_;
  smt::Patience patience_;
  std::deque<Question> questions_;
  Faults faults_;
};

}  // namespace assay::reach

#pragma once

#include "kernel/tesl/linear.h"
#include "kernel/tesl/model.h"
#include "kernel/tesl/zone.h"

namespace assay::tesl {

/// A tick that is owed at `offset` after a point of its island's zone.
struct Owed {
  std::uint32_t debt;
  std::uint32_t point;
  Rational offset;
  // Not part of the state, and known only along one run: its date is `delay` after that instant, or after
  // time 0.
  std::uint64_t born = 0;
  Rational delay;
};

/// The part of a state that is about tags.
struct Timing {
  static Timing initial(const Model& model);
  static Timing read(const Model& model, Reader& reader);
  void write(Writer& writer) const;

  bool is_finished(const Model& model) const;
  /// Begins an instant: time passes, but no owed date. Returns false if that cannot be.
  bool begin_instant(const Model& model, const Rules& rules);

  /// Bounds an island's `now` less a point, whole numbers and all. Each returns false if that leaves no
  /// solution.
  bool bound_now(const Model& model, GroupId island, std::uint32_t point, const Rational& most,
                 bool is_strict = false);
  bool fix_now(const Model& model, GroupId island, std::uint32_t point, const Rational& distance);
  /// Sets `now` to the date or, if that has been rounded, to one near it that fits.
  bool fix_date(const Model& model, GroupId island, const Ball& date, const Rules& rules);
  /// How far rounding may have moved the known dates of an island.
  double date_error(const Model& model, GroupId island) const {
    return date_errors.empty() ? 0 : date_errors[model.zone_of[island]];
  }
  /// Of something that ought to be zero. Returns whether it may be. If only rounding can make it so, that
  /// casts doubt, unless a trace is being followed.
  bool tolerates(const Ball& discrepancy, const Rules& rules);
  bool may_be_due(const Model& model, const Owed& tick) const;

  /// Ends an instant. Each date gets a point of its own, unless it is at a known distance from an earlier
  /// one, and all others are dropped. So states that differ only in a past that no longer matters become
  /// equal.
  void tidy(const Model& model, std::uint64_t instant);

  std::vector<Owed> owed;
  std::vector<Zone> zones;  ///< By island.
  /// What is known of the tags that equations will look back on, as forms that are zero. See tag_solver.h.
  std::vector<Form> memory;
  /// SMT-LIB, while the past holds more than zones and linear equations can say.
  std::string residue;
  /// With a residue, by island and point: the instant whose time it is, or 0.
  std::vector<std::vector<std::uint64_t>> births;
  std::vector<double> date_errors;  ///< By island, once any date has been rounded.
  bool is_doubtful = false;         ///< It could not be told whether it is consistent.

 private:
  void merge_next_dates(const Model& model, GroupId island, const Rules& rules);
};

}  // namespace assay::tesl

#pragma once

#include "kernel/tesl/linear.h"
#include "kernel/tesl/model.h"
#include "kernel/tesl/zone.h"

/// The symbolic state of time in a TESL run: the pending ticks, a zone for each time island, and what is
/// known about past tags.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *date* is a tag that measures time. The *model* is the compiled
/// form of the constraints in force. The *rules* of an instant say what else applies to it, such as the tags
/// that a *scenario* gives. A Ball is a rational `value` with a bound, `radius`, on its rounding error.
///
/// A *time island* is a group of clocks that share one time scale (tag_layout.h). Its *zone* bounds the
/// differences between some *points* in time: an origin, the current instant `now`, and the points from which
/// pending dates are measured (zone.h).
///
/// A *pending tick* is one that has not happened yet, and that a constraint requires: a *sporadic* constraint
/// at a fixed date, or a *time delay* some time after another tick. It is *met* at an instant that has its
/// date. A tick of its *reset* clock before then cancels it. Its *kind* says which clock must tick, and on
/// which island.
namespace assay::tesl {

/// A pending tick. Its date is `offset` after a point of its island's zone.
struct PendingTick {
  std::uint32_t kind;
  std::uint32_t point;
  Rational offset;
  // The next two are not part of the state, and are known only while one run is replayed. The date is `delay`
  // after the instant `start_instant`, or after time 0 if that is 0.
  std::uint64_t start_instant = 0;
  Rational delay;
  /// It also stands for this many later ticks, at the last dates of its kind. See `TeslModel::date_queues`.
  std::uint32_t later_dates = 0;
};

/// Returns the first of the later ticks that this one stands for. It stands for the others.
PendingTick next_in_queue(const TeslModel& model, const PendingTick& tick);

/// The part of a state that concerns tags.
struct TimingState {
  static TimingState initial(const TeslModel& model);
  static TimingState read(const TeslModel& model, VarintReader& reader);
  void write(VarintWriter& writer) const;

  /// Whether no tick is pending, apart from those that a reset could still cancel.
  bool is_finished(const TeslModel& model) const;
  /// Begins an instant. Time may advance, but not beyond the date of a pending tick. Returns false if that is
  /// impossible.
  bool begin_instant(const TeslModel& model, const InstantRules& rules);

  /// These add now - point <= limit (or <), and now - point = distance, to an island's zone. On an integer
  /// island the bounds are tightened to integers. Each returns false if no solution is left.
  bool bound_now(const TeslModel& model, TagGroupId island, std::uint32_t point, const Rational& limit,
                 bool is_strict = false);
  bool fix_now(const TeslModel& model, TagGroupId island, std::uint32_t point, const Rational& distance);
  /// Sets `now` to the date. If the date is rounded, it picks a value within the error that fits the zone.
  bool fix_date(const TeslModel& model, TagGroupId island, const Ball& date, const InstantRules& rules);
  /// A bound on the rounding error of the known dates of an island.
  double date_error(const TeslModel& model, TagGroupId island) const {
    return date_errors.empty() ? 0 : date_errors[model.zone_of[island]];
  }
  /// Returns whether a value that should be zero may be zero. If that depends on rounding, the state becomes
  /// uncertain, unless a trace is being monitored and the discrepancy is tiny.
  bool accept_as_zero(const Ball& discrepancy, const InstantRules& rules);
  /// Whether the zone allows the current instant to have reached the date of the tick.
  bool may_be_due(const TeslModel& model, const PendingTick& tick) const;

  /// Ends an instant by bringing the state to a normal form. Each pending date gets its own zone point,
  /// unless it is at a known distance from an earlier point, and all other points are dropped. So states
  /// become equal if they differ only in a past that no longer matters.
  void normalize(const TeslModel& model, std::uint64_t instant);

  // These convert a state in normal form between the two ways to list dates. See `TeslModel::date_queues`.
  void omit_later_dates(const TeslModel& model);
  void restore_later_dates(const TeslModel& model);

  std::vector<PendingTick> pending;
  std::vector<Zone> zones;  ///< Indexed by island.
  /// What is known about the past tags that equations will read, as forms that equal zero. See tag_solver.h.
  std::vector<LinearForm> past_equations;
  /// An SMT-LIB formula for what zones and linear equations cannot express about the past. It is usually
  /// empty.
  std::string residual;
  /// Only with a residual formula. For each island and zone point, the instant whose time the point is, or 0.
  std::vector<std::vector<std::uint64_t>> point_instants;
  std::vector<double> date_errors;  ///< Indexed by island. Empty until some date is rounded.
  bool is_uncertain = false;        ///< It could not be decided whether the state is consistent.

 private:
  void merge_next_dates(const TeslModel& model, TagGroupId island, const InstantRules& rules);
};

}  // namespace assay::tesl

// turbine.req, `online`. One step is one tick. The shaft and the tower are linear, so they advance by
// constant matrices. The air's forces change slowly, so they are taken once, at the middle of the tick. The
// tables have even steps and share their breakpoints, so one cell is found without a search and serves both.

#include <algorithm>

#include "common.h"

namespace {

constexpr int ticks = 12000;
constexpr double dt = 0.01, radius = 40, air = 3079, rated_speed = 1.8, rated_torque = 1.15e6, mean_wind = 16;
constexpr double rotor_inertia = 6e6, generator_inertia = 6e5, stiffness = 1e8, damping = 3e5;
constexpr double tower_mass = 2e5, tower_stiffness = 1.06e6, tower_damping = 1e4;

template <std::size_t Rows, std::size_t Columns>
using Matrix = std::array<std::array<double, Columns>, Rows>;

/// The matrix of one tick, by Taylor's series. The columns beyond the states belong to constant inputs.
template <std::size_t States, std::size_t Columns>
constexpr Matrix<States, Columns> over_a_tick(const Matrix<States, Columns>& slopes) {
  Matrix<States, Columns> term{};
  for (std::size_t i = 0; i < States; ++i) term[i][i] = 1;
  auto sum = term;
  for (int n = 1; n < 16; ++n) {
    Matrix<States, Columns> next{};
    for (std::size_t i = 0; i < States; ++i) {
      for (std::size_t j = 0; j < Columns; ++j) {
        for (std::size_t k = 0; k < States; ++k) next[i][j] += term[i][k] * slopes[k][j] * dt / n;
        sum[i][j] += next[i][j];
      }
    }
    term = next;
  }
  return sum;
}

/// The columns are the rotor, the generator, the twist, the generator's torque, and the air's drive.
constexpr auto shaft = over_a_tick<3, 5>({{{-damping / rotor_inertia, damping / rotor_inertia,
                                            -stiffness / rotor_inertia, 0, (radius * air) / rotor_inertia},
                                           {damping / generator_inertia, -damping / generator_inertia,
                                            stiffness / generator_inertia, -1 / generator_inertia, 0},
                                           {1, -1, 0, 0, 0}}});
/// The columns are the sway, its rate, and the air's thrust.
constexpr auto tower = over_a_tick<2, 3>(
    {{{0, 1, 0}, {-tower_stiffness / tower_mass, -tower_damping / tower_mass, air / tower_mass}}});
constexpr double pitch_share = 1 - over_a_tick<1, 1>({{{-1 / 0.2}}})[0][0];

constexpr Matrix<5, 7> cq{{{0.020, 0.030, 0.040, 0.046, 0.046, 0.040, 0.030},
                           {0.062, 0.064, 0.056, 0.040, 0.018, -0.008, -0.036},
                           {0.073, 0.058, 0.034, 0.002, -0.036, -0.078, -0.120},
                           {0.059, 0.042, 0.008, -0.040, -0.096, -0.155, -0.210},
                           {0.043, 0.026, -0.020, -0.088, -0.160, -0.240, -0.310}}};
constexpr Matrix<5, 7> ct{{{0.17, 0.17, 0.16, 0.15, 0.13, 0.10, 0.07},
                           {0.44, 0.40, 0.31, 0.20, 0.09, -0.02, -0.13},
                           {0.68, 0.51, 0.28, 0.04, -0.20, -0.43, -0.62},
                           {0.82, 0.55, 0.18, -0.22, -0.60, -0.92, -1.15},
                           {0.92, 0.55, 0.02, -0.55, -1.05, -1.40, -1.60}}};

/// Within a cell, a coefficient is linear in the ratio. Times the square of the inflow, it needs no division.
struct Patch {
  double force(double inflow, double rotor, double pitch) const {
    return inflow * ((base + by_pitch * pitch) * inflow + (by_ratio + by_both * pitch) * rotor);
  }
  double base, by_pitch, by_ratio, by_both;
};

/// The ratio here is the rotor's speed over the inflow, without the radius.
struct Cell {
  double low_ratio, high_ratio, low_pitch, high_pitch;
  Patch drive, thrust;
};

constexpr double row_step = 2 / radius, column_step = 5;

/// The first and the last row of cells lie beyond the tables, where the ratio has no effect.
constexpr Patch patch(const Matrix<5, 7>& table, int row, int column) {
  const auto& low = table[std::max(row - 1, 0)];
  const auto& high = table[std::min(row, 4)];
  const double by_pitch = (low[column + 1] - low[column]) / column_step;
  const double by_ratio = (high[column] - low[column]) / row_step;
  const double by_both = ((high[column + 1] - high[column]) / column_step - by_pitch) / row_step;
  const double ratio = row * row_step;
  const double pitch = column * column_step;
  return {low[column] - by_pitch * pitch - by_ratio * ratio + by_both * ratio * pitch,
          by_pitch - by_both * ratio, by_ratio - by_both * pitch, by_both};
}

constexpr auto cells = [] {
  std::array<std::array<Cell, 6>, 6> table{};
  for (int row = 0; row < 6; ++row) {
    for (int column = 0; column < 6; ++column) {
      table[row][column] = {row * row_step,         row == 5 ? 1e9 : (row + 1) * row_step,
                            column * column_step,   (column + 1) * column_step,
                            patch(cq, row, column), patch(ct, row, column)};
    }
  }
  return table;
}();

struct Plant {
  void advance(double wind, double torque, double demand) {
    const double turn = std::clamp(pitch_share * (demand - pitch), -8 * dt, 8 * dt);
    const double angle = pitch + 0.5 * turn;
    const double inflow = wind - rate_ahead;
    const double speed = rotor_ahead;
    if (speed < cell->low_ratio * inflow || speed > cell->high_ratio * inflow || angle < cell->low_pitch ||
        angle > cell->high_pitch) [[unlikely]] {
      cell = &cells[std::min(5, static_cast<int>(speed / (row_step * inflow)))]
                   [std::min(5, static_cast<int>(angle / column_step))];
    }
    const double drive = cell->drive.force(inflow, speed, angle);
    const double thrust = cell->thrust.force(inflow, speed, angle);
    const auto turned = [&](const auto& row) {
      return row[0] * rotor + row[2] * twist + row[1] * generator + row[4] * drive + row[3] * torque;
    };
    const auto swayed = [&](const auto& row) { return row[0] * sway + row[1] * sway_rate + row[2] * thrust; };
    const std::array next{turned(shaft[0]), turned(shaft[1]), turned(shaft[2]), swayed(tower[0]),
                          swayed(tower[1])};
    rotor_ahead = 1.5 * next[0] - 0.5 * rotor, rate_ahead = 1.5 * next[4] - 0.5 * sway_rate;
    rotor = next[0], generator = next[1], twist = next[2], sway = next[3], sway_rate = next[4];
    pitch += turn;
  }

  double rotor = rated_speed, generator = rated_speed, twist = rated_torque / stiffness;
  double sway = 0.15, sway_rate = 0, pitch = 14;
  /// These are extrapolated to the middle of the next tick.
  double rotor_ahead = rated_speed, rate_ahead = 0;
  const Cell* cell = cells[0].data();
};

/// A mode's task is in phase with the entry to that mode. The supervisor changes the mode only in the tick of
/// its own reading, so after the first change the setpoint moves one tick later than that reading.
struct Supervisor {
  void ramp() {
    setpoint = derated ? std::max(1.6, setpoint - 0.02) : std::min(rated_speed, setpoint + 0.02);
  }

  void read(double wind) {
    average += 0.2 * (wind - average);
    ++seconds;
    if (derated ? seconds >= 10 && average < 17 : average > 19) derated = !derated, seconds = 0;
  }

  double setpoint = rated_speed, average = mean_wind;
  int seconds = 0;
  bool derated = false;
};

bool run(Rng& rng, long& steps) {
  Plant plant;
  Supervisor supervisor;
  double wind = mean_wind;
  double filtered = rated_speed;
  double integral = 14;
  double demand = 14;
  for (int now = 0; now < ticks; now += 5) {
    if (now % 20 == 0) wind = std::max(4., wind + 0.015 * (mean_wind - wind) + 0.4 * rng.normal());
#pragma GCC unroll 5
    for (int i = 0; i < 5; ++i) {
      const double surprise = plant.generator + (0.002 * rng.normal() - filtered);
      filtered += 0.05 * surprise;
      const double torque = std::min(rated_torque, 3.8e5 * filtered * filtered) + 0.95 * 1.5e6 * surprise;
      if (i == 0) {
        const double error = (filtered - supervisor.setpoint) * (15 / (15 + plant.pitch));
        integral = std::clamp(integral + 1.5 * error, 0., 30.);
        demand = std::clamp(integral + 70 * error, 0., 30.);
      }
      plant.advance(wind, torque, demand);
      if (plant.generator >= 1.97 || std::fabs(plant.sway) >= 0.45) [[unlikely]] {
        steps += now + i + 1;
        return false;
      }
    }
    if (now % 100 == 0) supervisor.read(wind + 0.5 * rng.normal()), supervisor.ramp();
  }
  steps += ticks;
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
